"""Lists of URLs as people save them."""

import pytest

from nitpicker import NitpickerService, UsageError

read = NitpickerService.read_url_list
TEA, PLAIN, COMMA = (
    "https://a.test/お茶/緑茶.html",
    "https://a.test/b?x=1#top",
    "https://a.test/c,d",
)
URLS = [TEA, PLAIN, COMMA]


@pytest.mark.parametrize("name", ["list.txt", "standard input"])
@pytest.mark.parametrize(
    "text",
    [
        f"{TEA}\n{PLAIN}\n{COMMA}",
        f"# my pages\r\n\r\n {TEA}\u3000\r\n{PLAIN} # why\r\n'{COMMA}'\r\n",
        f'Pages to check\r\r{TEA}\r{PLAIN}\r"{COMMA}"\r',
        f'URL,題名\n{TEA},"緑茶, 新"\n,\n{PLAIN},B\n"{COMMA}",C\n',
        f'{TEA},緑茶 の 頁\n{PLAIN},B\n"{COMMA}",C\n',
        f'sep=;\nReport;;\nNo.;Address;Title\n1;{TEA};"two\nlines"\n2;{PLAIN};a.b\n3;{COMMA};\n',
        f"{TEA}\t200\n{PLAIN}\t404\n{COMMA}\t200\n",
    ],
)
def test_every_layout_gives_the_same_urls(text, name):
    assert read(text.encode(), name) == (URLS, [])


@pytest.mark.parametrize(
    ("codec", "encoding"),
    [
        ("utf-8-sig", None),
        ("utf-16", None),
        ("cp932", "cp932"),
        ("cp932", "Shift_JIS"),
        ("euc-jp", "euc-jp"),
    ],
)
def test_every_encoding_gives_the_same_urls(codec, encoding):
    assert read("\r\n".join(URLS).encode(codec), encoding=encoding).urls == URLS


def test_commas_belong_to_the_urls_of_a_plain_list():
    found = read(f"{COMMA}\n{COMMA}e\n".encode(), "list.txt")
    assert found.urls == [COMMA, f"{COMMA}e"]
    assert "if it divides columns" in found.warnings[0]


def test_a_bad_line_is_named_by_number():
    found = read(f"Heading\n{PLAIN}\n\nnot a url\nftp://me:secret@a.test\n{TEA}".encode(), "l.txt")
    assert found.urls == [PLAIN, TEA]
    assert [warning.split(":")[0] for warning in found.warnings] == [
        "l.txt, line 4",
        "l.txt, line 5",
    ]
    assert "secret" not in str(found.warnings)


def test_paths_count_only_where_there_is_a_site_to_resolve_them():
    assert read(b"/about/\na.test/b\n", paths=True).urls == ["/about/", "a.test/b"]
    assert read(b"/about/\na.test/b\n").urls == ["a.test/b"]


def test_an_unknown_encoding_and_a_workbook_are_refused():
    with pytest.raises(UsageError, match="--encoding"):
        read(b"", encoding="klingon")
    with pytest.raises(UsageError, match="save it as CSV"):
        read(b"PK\x03\x04\x14\x00\x00\x00", "list.xlsx")
