"""How several sites stand, read from their archives."""

from datetime import date

import pytest

from nitpicker import Selection, UsageError
from tests.support.agency import Agency, page
from tests.support.jobs import Killed


@pytest.fixture
def agency(tmp_path):
    agency = Agency(tmp_path, ["ale", "bun", "tea"])
    agency.run()
    return agency


def standings(agency):
    return {name: site.verdict.level for name, site in agency.status().items()}


def test_the_worst_come_first_with_their_harm_and_since_when(agency):
    agency.wait(7)
    agency.edit("tea", {"/a": None})
    agency.run()
    broken = agency.world.clock.now().date()
    agency.wait(7)
    agency.edit("tea", {"/b": page("B", "New prices")})
    agency.run("tea", "ale")
    agency.wait(2)
    agency.world.fetcher.requests.clear()
    writes = agency.world.store.archives.writes

    sites = agency.status()
    assert list(standings(agency).items()) == [
        ("tea", "action"),
        ("bun", "incomplete"),
        ("ale", "ok"),
    ]
    [harm], [change] = sites["tea"].harm, sites["tea"].changes
    assert "/a" in harm.message and harm.since.date() == broken and "/b" in change.summary
    assert [site.age.days for site in sites.values()] == [2, 9, 2]
    assert [s.meets(["harmful"]) for s in sites.values()] == [True, False, False]
    assert [s.meets(["incomplete"]) for s in sites.values()] == [False, True, False]
    assert "遅れています" in agency.status(lang="ja")["bun"].verdict.gaps[0]
    assert not agency.world.fetcher.requests and agency.world.store.archives.writes == writes


def test_a_site_file_says_when_it_is_overdue_and_a_partial_run_does_not_count(agency):
    agency.write("ale", "overdue-after-days = 31")
    agency.write("bun", "overdue-after-days = 1.5")
    agency.wait(2)
    assert standings(agency) == {"ale": "ok", "bun": "incomplete", "tea": "ok"}
    agency.wait(7)
    agency.service.update_sync(agency.files[2], Selection(urls=["/a"]))
    agency.service.analyze(agency.files[2])
    assert [name for name, site in agency.status().items() if site.is_overdue] == ["bun", "tea"]


@pytest.mark.parametrize("value", ["0", "-1", "nan", '"a week"'])
def test_a_limit_that_is_no_number_of_days_is_refused(agency, value):
    with pytest.raises(UsageError, match="overdue-after-days"):
        agency.service.read_site_file(agency.write("ale", f"overdue-after-days = {value}"))


@pytest.mark.parametrize("trouble", ["down", "undelivered", "variable", "killed"])
def test_a_failed_job_is_incomplete_until_one_ends_well(agency, trouble):
    pages = {"/": page("tea", "", "/a", "/b"), "/a": page("A"), "/b": page("B", "Edited")}
    agency.edit("tea", dict.fromkeys(pages) if trouble == "down" else pages)
    agency.outbox.down = {"json://x"} if trouble == "undelivered" else set()
    agency.write("tea", 'sheet = "${NO_SUCH_VARIABLE}"' if trouble == "variable" else "")
    if trouble == "killed":
        agency.steps.name = "save"
        with pytest.raises(Killed):
            agency.run("tea")
    else:
        assert agency.run("tea")[0].error
    assert standings(agency) == {"tea": "incomplete", "ale": "ok", "bun": "ok"}
    assert "the job" in agency.status()["tea"].verdict.gaps[0]

    agency.edit("tea", pages)
    agency.outbox.down = set()
    agency.write("tea")
    agency.run("tea")
    assert set(standings(agency).values()) == {"ok"} and not list(agency.folder.glob("*.job*"))


def test_a_running_job_is_no_failed_one(agency):
    seen = []
    agency.run("tea", on_progress=lambda _: seen.append(agency.status()["tea"].verdict))
    assert seen[0].level == "ok" and not any("job" in str(one.gaps) for one in seen)


def test_it_needs_no_secret(agency):
    top = 'lang = "${NO_LANG}"\n[login]\nurl = "${NO_HOST}/in"\nfields = { pwd = "${NO_PWD}" }'
    file = agency.write("tea", top, ["${NO_HOOK}"])
    file.write_text(file.read_text() + '\ncookie-file = "lost.txt"\nauth = "${NO_AUTH}"')
    assert agency.status()["tea"].verdict.reasons == []
    assert len(agency.service.history(file)) == 1 and agency.service.analyze(file).pages == 3


@pytest.mark.parametrize(
    ("top", "said"),
    [
        ("= =", "not TOML"),
        ("overdue = 3", "overdue-after-days"),
        ('archive = "${NO_FOLDER}/a"', "NO_FOLDER"),
        ('archive = "ale.nitpicker"', "is the archive of"),
        ('archive = "new.nitpicker"', "not been crawled"),
    ],
)
def test_a_wrong_file_hides_no_other(agency, top, said):
    agency.write("tea", top)
    assert standings(agency) == {"tea": "incomplete", "ale": "ok", "bun": "ok"}
    [gap] = agency.status()["tea"].verdict.gaps
    assert said in gap


def test_the_index_replaces_no_report(agency):
    with pytest.raises(UsageError, match="report of a site"):
        agency.status(output=agency.folder / "tea.html")
    agency.world.fetcher.requests.clear()
    with pytest.raises(UsageError, match="must end in"):
        agency.run(index=agency.files[0])
    assert not agency.world.fetcher.requests


def test_since_takes_a_day_and_keeps_the_runs_of_that_day(agency):
    days = []
    for text in ("One", "Two"):
        agency.wait(7)
        agency.edit("tea", {"/a": page("A", text)})
        days.append(agency.run("tea") and agency.world.clock.now().astimezone().date())

    def runs(since):
        return {event.run for event in agency.service.changes(agency.files[2], since=since).events}

    assert runs(days[0]) == runs(days[0].isoformat()) == runs("1") == {2, 3}
    assert (runs(days[1]), runs(date.max), runs(date.min)) == ({3}, set(), {1, 2, 3})
    for wrong in ("monday", "2026-02-30", ""):
        with pytest.raises(UsageError, match="YYYY-MM-DD"):
            runs(wrong)


def test_an_update_by_hand_replaces_the_changes_that_the_job_kept(agency):
    agency.edit("tea", {"/b": page("B", "New prices")})
    agency.run("tea")
    assert "変更" in agency.status(lang="ja")["tea"].changes[0].summary
    agency.edit("tea", {"/a": None})
    agency.service.update_sync(agency.files[2])
    site = agency.status()["tea"]
    assert [change.harmful for change in site.changes] == [True] and "/a" in site.harm[0].message
