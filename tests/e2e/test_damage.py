"""Damaged and foreign files get a message, and are never modified."""

import gzip
import io
import tarfile
import zipfile

import pytest

from nitpicker import ArchiveError, Limits, Options, create_service
from tests.support.archives import Stored, editing_database, members, write_tar
from tests.support.server import html

FILE = "site.nitpicker"
DATABASE, ZIP = "site/db.sqlite", "site/snapshot-html.zip"


@pytest.fixture
def archive(serve, tmp_path):
    site = serve({"/": html("Home", "words " * 200, "/a"), "/a": html("A")})
    service = create_service()
    service.crawl_sync(site.url, tmp_path / FILE)
    site.routes["/a"] = html("A2")
    service.update_sync(tmp_path / FILE)
    return tmp_path / FILE


def bytes_become(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


def member_becomes(name, change):
    def damage(path):
        files = members(path)
        data = change(files.pop(name))
        write_tar(path, files if data is None else files | {name: data})

    return damage


def sql(statement):
    def damage(path):
        with editing_database(path) as db:
            db.execute(statement)

    return damage


UNOPENABLE = {
    "is empty": bytes_become(lambda data: b""),
    "not a TAR file": bytes_become(lambda data: b"<html>Sign in</html>" * 100),
    "ends early": bytes_become(lambda data: data[: len(data) // 2]),
    "the TAR file ends": bytes_become(lambda data: data[:-1024]),
    "cut off": bytes_become(lambda data: gzip.compress(data)[:-100]),
    "has no db.sqlite": member_becomes(DATABASE, lambda data: None),
    "not a database": member_becomes(DATABASE, lambda data: b"x" * 4096),
    "no info or pages": member_becomes(DATABASE, lambda data: b""),
    "damaged database": member_becomes(DATABASE, lambda data: data[:8192]),
    "has no snapshot-html.zip": member_becomes(ZIP, lambda data: None),
    "damaged snapshot ZIP": member_becomes(ZIP, lambda data: data[:-30]),
    "format version 99": sql("PRAGMA user_version = 99"),
    "damaged info": sql("DELETE FROM info"),
    "damaged info table": sql("UPDATE info SET scope = '['"),
}


@pytest.mark.parametrize("cause", UNOPENABLE)
def test_the_message_names_the_file_and_the_cause(archive, cause, tmp_path):
    UNOPENABLE[cause](archive)
    before, service = archive.read_bytes(), create_service()
    for attempt in (service.update_sync, service.verify):
        with pytest.raises(ArchiveError, match=f"{FILE}.*{cause}"):
            attempt(archive)
    assert (archive.read_bytes(), list(tmp_path.iterdir())) == (before, [archive])


HIDDEN = {
    "snapshot 1.html is damaged": member_becomes(ZIP, lambda zip: zip[:50] + b"\0" * 9 + zip[59:]),
    "snapshot 9.html is damaged: it is missing": sql("UPDATE pages SET html = 'x/9.html'"),
    "anchors point to a missing row": sql("UPDATE anchors SET hrefId = 99"),
    "page_versions point to a missing row": sql("DELETE FROM contents"),
    "past content": sql("UPDATE contents SET deflated = x'00'"),
    "events point to a missing row of runs": sql("DELETE FROM runs WHERE id = 1"),
    "not JSON": sql("UPDATE events SET changes = '{'"),
    "details that cannot be read": sql("UPDATE events SET details = x'789c00'"),
}


@pytest.mark.parametrize("cause", HIDDEN)
def test_verify_finds_damage_inside(archive, cause):
    assert create_service().verify(archive) == []
    HIDDEN[cause](archive)
    assert cause in " ".join(create_service().verify(archive))


def test_verify_exits_1_on_damage(archive, cli):
    HIDDEN["past content"](archive)
    assert "damaged" in cli("verify", FILE, code=1).stdout
    assert "verify" in cli("diff", FILE, "/a", code=1).stderr


@pytest.mark.parametrize(
    ("damage", "command"),
    [
        ("events SET changes = '{', details = NULL", ["changes"]),
        ("events SET details = '['", ["changes"]),
        ("events SET details = x'789c00'", ["changes"]),
        ("pages SET responseHeaders = '{'", ["diff", "/a"]),
        ("page_traces SET loaded = '['", ["crawl", "--update"]),
        ("file_versions SET record = '{'", ["crawl", "--update"]),
    ],
)
def test_a_command_that_meets_a_damaged_value_says_so(archive, cli, damage, command):
    sql(f"UPDATE {damage}")(archive)
    arguments = [*command, FILE] if command[0] == "crawl" else [command[0], FILE, *command[1:]]
    before, result = archive.read_bytes(), cli(*arguments, code=1)
    assert "damaged" in result.stderr
    assert archive.read_bytes() == before


def test_members_never_land_outside_the_work_folder(archive, tmp_path):
    outside = tmp_path / "outside"
    snapshots = io.BytesIO(members(archive)[ZIP])
    with zipfile.ZipFile(snapshots, "a") as appended:
        appended.writestr("../outside", "x")
    hostile = dict.fromkeys(["site/../../outside", "../outside", str(outside)], b"x")
    write_tar(archive, members(archive) | hostile | {ZIP: snapshots.getvalue()})
    with tarfile.open(archive, "a") as tar:
        link = tarfile.TarInfo("site/db.sqlite-wal")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        tar.addfile(link)
    create_service().update_sync(archive)
    assert list(tmp_path.iterdir()) == [archive]
    assert set(members(archive)) == {DATABASE, ZIP}
    assert sorted(Stored(archive).zip.namelist()) == ["1.html", "2.html"]


def test_an_archive_that_unpacks_past_the_limit_is_refused(archive):
    archive.write_bytes(gzip.compress(archive.read_bytes() + bytes(5_000_000)))
    with pytest.raises(ArchiveError, match="--max-archive-size"):
        create_service().update_sync(archive, options=Options(limits=Limits(max_archive_size=1)))


def test_a_zip_without_compression_is_read(archive):
    old, plain = Stored(archive).zip, io.BytesIO()
    with zipfile.ZipFile(plain, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    member_becomes(ZIP, lambda _: plain.getvalue())(archive)
    assert create_service().update_sync(archive).events == []
    assert create_service().verify(archive) == []
