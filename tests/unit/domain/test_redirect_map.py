"""A relaunch's map, as people save it."""

from io import BytesIO

import openpyxl
import pytest

from nitpicker import UsageError
from nitpicker.adapters.workbook import read_workbook
from nitpicker.domain.relaunch.redirect_map import parse_map, rows_of_text

SITE = "https://a.test"
MEANT = {f"{SITE}/a": f"{SITE}/%E8%8C%B6/", f"{SITE}/b?id=1": None}


def pairs(rows):
    found = parse_map(rows, "map", SITE, drop_query=False)
    return {old: row.new and row.new.url for old, row in found.items()}


def read(text):
    return pairs(rows_of_text(text, "map"))


@pytest.mark.parametrize(
    "text",
    [
        "/a,/茶/\n/b?id=1,410",
        "/a,/茶/\r\n/b?id=1\r\n",
        'Redirects for https://a.test/\n\n旧URL;新URL;備考\n" /a ";/茶/;a, b\n;;\n/b?id=1;;',
        "\tOld/source\tNew/target\n\ta.test/a\thttps://a.test/%E8%8C%B6/\n\t/b?id=1\t410.0",
        "old,new\n/a,/茶/\n# later\nold,new\n/a,/茶/\n/b?id=1,410 Gone",
    ],
)
def test_the_forms_of_a_map(text):
    assert read(text) == MEANT


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("old,new\n\n/a,/b\n/c,ask the client", "line 4: 'ask the client' is not a URL"),
        ("old,new\nabout.html,/about/\n/a,/b", "line 2: 'about.html' is not a URL"),
        ("about.html,410\n/a,/b", "line 1: 'about.html' is not a URL"),
        ("/a,/b\n,/c", "line 2: the old URL is missing"),
        ('/a,/b,"two\nlines"\n/a,/c', "line 3: '/a' leads elsewhere in line 1"),
        ("/a,/b\n/\ufffd,/c", "line 2: it is not UTF-8"),
        ("old,new\n/a,\n/b,", "no row with an old and a new URL"),
        ("/a\n/b", "no row with an old and a new URL"),
        ("/a /b\n/c /d", "no row with an old and a new URL"),
        ("", "no row with an old and a new URL"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(text, fault):
    with pytest.raises(UsageError, match=fault):
        read(text)


def workbook(*rows):
    book, file = openpyxl.Workbook(), BytesIO()
    book.active.append(["A cover sheet"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)
    return read_workbook(file.getvalue(), "map")


def test_a_workbook_is_read_from_the_sheet_that_has_the_urls():
    assert pairs(workbook(["Map"], [], ["Old", "New"], ["/a", "/茶/"], ["/b?id=1", 410])) == MEANT


@pytest.mark.parametrize("cell", [7, '=A1&"/new"'])
def test_a_cell_that_is_no_url_or_has_no_result_is_not_a_removal(cell):
    with pytest.raises(UsageError, match="line 3"):
        pairs(workbook(["/a", "/b"], [], ["/c", cell]))


def test_a_damaged_workbook_is_refused():
    with pytest.raises(UsageError, match="cannot be read as an XLSX workbook"):
        read_workbook(b"PK\x03\x04 and no more", "map")
