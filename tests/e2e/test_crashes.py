"""Kills, faults, full disks and second writers."""

import errno
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from nitpicker import ArchiveError, create_service
from nitpicker.adapters.archive import byte_ranges, snapshots, work_folder
from nitpicker.adapters.sqlite import database
from tests.conftest import COMMAND
from tests.support.archives import Stored
from tests.support.kills import kill_updates
from tests.support.server import html

FILE = "site.nitpicker"
WORK = f".{FILE}.work"


@pytest.fixture
def site(serve, tmp_path):
    site = serve({"/": html("Home", "", "/a"), "/a": html("A", "", "/b"), "/b": html("B")})
    create_service().crawl_sync(site.url, tmp_path / FILE)
    site.routes["/a"] = html("A2", "", "/b")
    return site


def heed_ctrl_c():
    """A test run in the background would pass on its deafness to SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def stalled(site, tmp_path):
    """Start an update that hangs at its last page, after it has committed the others."""
    processes = []

    def start(*arguments):
        reached, page = threading.Event(), site.routes["/b"]

        def hang(handler):
            if "If-None-Match" not in handler.headers:  # a spot check, before the visits
                return page
            site.routes["/b"] = page
            site.closing.wait(2)  # the run commits twice a second
            reached.set()
            site.closing.wait()
            return None

        site.routes["/b"] = hang
        command = [*COMMAND, "crawl", "-U", FILE, *arguments]
        processes.append(
            subprocess.Popen(
                command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
            )
        )
        assert reached.wait(60)
        site.seen.clear()
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def title(tmp_path, site):
    return Stored(tmp_path / FILE, site.url).pages["/a"]["title"]


@pytest.mark.slow
def test_real_kills_at_random_moments():
    assert kill_updates(5).total() >= 5


def test_ctrl_c_exits_130_and_resume_goes_on_with_the_same_overrides(site, stalled, cli, tmp_path):
    process = stalled("--user-agent", "Once/1")
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert (process.returncode, "--resume" in message, "Traceback" in message) == (130, True, False)
    assert title(tmp_path, site) == "A"
    assert "parallels" in cli("crawl", "--resume", FILE, "-P", 1, code=2).stderr
    cli("crawl", "--resume", WORK)
    assert (site.paths()[0], site.seen[-1].headers["user-agent"]) == ("/b", "Once/1")
    assert set(site.paths()) == {"/a", "/b"}  # a changed page is fetched again
    assert title(tmp_path, site) == "A2"
    assert [path.name for path in tmp_path.iterdir()] == [FILE]


def test_a_second_writer_is_told_to_wait_and_a_reader_is_not(stalled, cli):
    stalled()
    assert "being written by another" in cli("crawl", "-U", FILE, code=1).stderr
    assert "crawl" in cli("history", FILE).stdout


def test_unfinished_work_is_dropped_only_by_a_new_update(site, stalled, cli, tmp_path):
    process = stalled("--auth", "me:hunter2")
    process.kill()
    process.wait()
    assert not any(b"hunter2" in file.read_bytes() for file in (tmp_path / WORK).iterdir())
    assert "credentials" in cli("crawl", "-R", FILE, code=2).stderr
    assert "unfinished work" in cli("prune", FILE, "--keep", 1, code=1).stderr
    cli("crawl", "-U", FILE, "--dry-run")
    assert "starting afresh" in cli("crawl", "-U", FILE).stderr
    assert len(create_service().history(tmp_path / FILE)) == 2


@pytest.mark.parametrize("harmed", [FILE, f"{WORK}/snapshots.spool"])
def test_work_is_not_resumed_on_a_changed_archive_or_after_damage(stalled, tmp_path, harmed):
    process = stalled()
    process.kill()
    process.wait()
    (tmp_path / harmed).write_bytes((tmp_path / harmed).read_bytes()[:-8] + bytes(8))
    with pytest.raises(ArchiveError, match="run it again"):
        create_service().resume_sync(tmp_path / FILE)


STEPS = [
    (database.Database, "seal", "old"),
    (byte_ranges.ByteRange, "copy_to", "old"),
    (snapshots.SnapshotStore, "write_zip", "old"),
    (work_folder.shutil, "copymode", "old"),
    (work_folder.os, "fsync", "old"),
    (work_folder.WorkFolder, "mark", "old"),
    (work_folder, "_rename", "old"),
    (work_folder, "_sync_folder", "new"),
    (work_folder.WorkFolder, "remove", "new"),
]


@pytest.mark.parametrize(("owner", "step", "left"), STEPS, ids=[step for _, step, _ in STEPS])
def test_a_fault_at_each_step_of_publishing(site, tmp_path, monkeypatch, owner, step, left):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fail_once_crawled(progress):
        if progress.url == f"{site.url}/b":
            monkeypatch.setattr(owner, step, fail)

    service, archive = create_service(), tmp_path / FILE
    with pytest.raises(ArchiveError, match="no space left"):
        service.update_sync(archive, on_progress=fail_once_crawled)
    monkeypatch.undo()
    assert (title(tmp_path, site), service.verify(archive)) == ({"old": "A", "new": "A2"}[left], [])
    site.close()
    result = service.resume_sync(archive)
    assert (result.run, result.counts.changed, title(tmp_path, site)) == (2, 1, "A2")
    assert [path.name for path in tmp_path.iterdir()] == [FILE]


@pytest.mark.parametrize("room", [0.2, 1.5])
def test_a_disk_that_fills_up_leaves_the_old_archive(site, cli, tmp_path, room):
    before = (tmp_path / FILE).read_bytes()
    site.routes["/b"] = html("B", os.urandom(len(before) * 2).hex())
    most = int(len(before) * room)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))  # noqa: E731
    assert FILE in cli("crawl", "-U", FILE, code=1, preexec_fn=limit).stderr
    assert (tmp_path / FILE).read_bytes() == before
    cli("crawl", "--resume" if (tmp_path / WORK).exists() else "--update", FILE)
    assert title(tmp_path, site) == "A2"


@pytest.mark.skipif(sys.platform != "linux", reason="drops a Linux capability")
def test_a_read_only_folder_gets_a_message_and_can_still_be_read(site, cli, tmp_path):
    def as_anyone():
        import ctypes

        drop_from_bounding_set, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)

    tmp_path.chmod(0o555)
    try:
        assert "permission denied" in cli("crawl", "-U", FILE, code=1, preexec_fn=as_anyone).stderr
        cli("verify", FILE, preexec_fn=as_anyone)
    finally:
        tmp_path.chmod(0o755)


def test_permissions_symlinks_and_neighbours_are_kept(site, tmp_path):
    (tmp_path / FILE).chmod(0o640)
    (tmp_path / "site").mkdir()
    link = tmp_path / "site" / "link.nitpicker"
    link.symlink_to(tmp_path / FILE)
    create_service().update_sync(link)
    assert link.is_symlink() and title(tmp_path, site) == "A2"
    assert (tmp_path / FILE).stat().st_mode & 0o777 == 0o640
