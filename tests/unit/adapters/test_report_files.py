"""The spreadsheet writers, read back with other libraries."""

import csv
import errno
import os
import tomllib
from pathlib import Path

import pytest
from openpyxl import load_workbook

from nitpicker import create_service
from nitpicker.adapters.reports.csv import CsvWriter
from nitpicker.adapters.reports.xlsx import XlsxWriter
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.reporting.table import Table
from nitpicker.domain.reporting.tables import TABLES
from nitpicker.entrypoints.cli.commands import report as command

WRITERS = {".xlsx": XlsxWriter, ".csv": CsvWriter}
FORMULAS = ["=1+1", "@a", "+1", "-1+2", "\t=1", "＝1+1"]
OTHER_TEXT = ["{=A1}", "<r><t>x</t></r>", "https://a.test", "007", 'お茶,"①"\n二行目', "a;=1"]


def column(*cells, title="Titles"):
    return Table(title, ["Title"], ([cell] for cell in cells))


def test_a_workbook_holds_text_as_text(tmp_path):
    path = tmp_path / "r.xlsx"
    WRITERS[".xlsx"]().write([column(*FORMULAS, *OTHER_TEXT, "\x1b[0m", -1, True)], path)
    *texts, number, flag = load_workbook(path).active["A"][1:]
    assert [cell.value for cell in texts] == [*FORMULAS, *OTHER_TEXT, "\\x1b[0m"]
    assert {(cell.data_type, cell.hyperlink) for cell in texts} == {("s", None)}
    assert [(cell.value, cell.data_type) for cell in (number, flag)] == [(-1, "n"), (True, "b")]


def test_csv_is_marked_as_utf8_and_starts_no_formula(tmp_path):
    path = tmp_path / "r.csv"
    WRITERS[".csv"]().write([column(*FORMULAS, *OTHER_TEXT, -1)], path)
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"Title"\r\n')
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for [cell] in csv.reader(file)]
    assert cells[1:] == [*(f"'{formula}" for formula in FORMULAS), *OTHER_TEXT, "-1"]


@pytest.mark.parametrize(
    ("rows", "parts"),
    [(0, [[]]), (3, [[0, 1, 2]]), (4, [[0, 1, 2], [3]]), (7, [[0, 1, 2], [3, 4, 5], [6]])],
)
def test_a_full_sheet_continues_on_another(tmp_path, rows, parts):
    path, title = tmp_path / "r.xlsx", "Resources Relational Table"
    XlsxWriter(sheet_rows=4).write([column(*range(rows), title=title)], path)
    book = load_workbook(path)
    assert book.sheetnames == [title, f"{title} (2)", f"{title} (3)"][: len(parts)]
    for sheet, part in zip(book, parts, strict=True):
        assert [cell.value for cell in sheet["A"]] == ["Title", *part]
        assert sheet.freeze_panes == "A2"
        assert sheet.auto_filter.ref == (f"A1:A{len(part) + 1}" if part else "A1")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_failed_write_leaves_the_old_report_and_nothing_else(tmp_path, suffix):
    def rows():
        yield ["first"]
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / f"r{suffix}"
    path.write_text("last week's")
    with pytest.raises(NitpickerError, match="cannot write .*: no space left"):
        WRITERS[suffix]().write([Table("T", ["C"], rows())], path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "last week's")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_a_replaced_report_keeps_its_permissions_and_its_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    WRITERS[".csv"]().write([column("new")], link)
    assert link.is_symlink() and b"new" in real.read_bytes()
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "table", "error", "words"),
    [
        ("r.pdf", None, UsageError, "must end in .html, .xlsx, .csv or .xml"),
        ("r.html", "pages", UsageError, "table of a .csv report"),
        ("r.csv", "page", UsageError, "one of summary, changes, pages"),
        ("nowhere/r.csv", None, NitpickerError, "folder does not exist"),
        ("folder.html", None, NitpickerError, "is a folder"),
    ],
)
def test_a_request_that_cannot_be_met(tmp_path, name, table, error, words):
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(error, match=words) as raised:
        create_service().report("any.nitpicker", tmp_path / name, table=table)
    assert type(raised.value) is error


def test_the_help_names_every_table():
    assert set(TABLES) <= set(command.report.__doc__.replace(",", " ").replace(".", " ").split())


def test_an_untested_xlsxwriter_is_refused_with_the_version_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr("xlsxwriter.__version__", "9.0")
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    [pinned] = (one for one in project["project"]["dependencies"] if one.startswith("xlsxwriter"))
    with pytest.raises(NitpickerError, match=f"9.0; it needs {pinned}, so run `pipx install"):
        XlsxWriter().write([column("a")], tmp_path / "r.xlsx")
    assert not any(tmp_path.iterdir())
