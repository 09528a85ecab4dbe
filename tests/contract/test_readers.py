"""One contract for both page readers."""

import pytest

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.adapters.readers.soup import SoupReader
from nitpicker.domain.extraction.outline import visible_lines
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.extraction.reading import read_page
from nitpicker.domain.fetching.visits import ReadingRules

URL = "https://a.test/dir/page.html"


@pytest.fixture(params=[LexborReader(), SoupReader()], ids=lambda reader: reader.name)
def reader(request):
    return request.param


@pytest.fixture
def read(reader):
    def reading(html, encoding="utf-8", **rules):
        return read_page(parse_document(reader, html), URL, encoding, ReadingRules(**rules))

    return reading


def paths(urls):
    return [url.removeprefix("https://a.test") for url in urls]


def test_metadata(read):
    meta = read("""<html lang="ja"><title> A &amp; <b>B </title>
        <meta name="Description" content="first"><meta name="description" content="second">
        <meta name="robots" content="NOINDEX"><meta name="robots" content="follow,noarchive">
        <link rel="Canonical" href="../c"><link rel="alternate" href="/ja/">
        <meta property="og:image" content="/i.png">
        <meta name="twitter:card" content="summary">""").meta
    assert (meta.lang, meta.title, meta.description) == ("ja", " A & <b>B ", "first")
    assert (meta.noindex, meta.nofollow, meta.noarchive) == (True, False, True)
    assert (meta.canonical, meta.alternate) == ("https://a.test/c", "https://a.test/ja/")
    assert (meta.og_image, meta.twitter_card, meta.keywords) == ("/i.png", "summary", "")


def test_an_icons_title_is_not_the_pages(read):
    assert read("<body><svg><title>Icon</title></svg>").meta.title == ""
    assert read("<body><svg><title>Icon</title></svg><title>Late</title>").meta.title == "Late"


def test_links_keep_order_repeats_fragments_and_names(read):
    links = read("""<a href="b#x"> Two\n <b>words</b></a><a href="b" aria-label="Label">x</a>
        <a href="/c"><img alt="Logo"></a><map><area href="/d" alt="Area"></map>
        <a href="mailto:x@a.test">m</a><a href="javascript:go()">j</a><a name="n">n</a>""").links
    assert [(*paths([url]), fragment, text) for url, fragment, text in links] == [
        ("/dir/b", "#x", "Two words"),
        ("/dir/b", None, "Label"),
        ("/c", None, "Logo"),
        ("/d", None, "Area"),
    ]


def test_the_first_base_applies_to_every_link(read):
    links = read('<a href="p"></a><base href="/app/"><base href="/no/"><a href="#t"></a>').links
    assert paths(link.url for link in links) == ["/app/p", "/app/"]


def test_a_malformed_link_does_not_hide_a_good_one(read):
    links = read('<a href="http://[bad"></a><a href="http://a b/"></a><a href=" /good\n">').links
    assert paths(link.url for link in links) == ["/good"]


def test_a_query_is_written_in_the_documents_encoding(read):
    [link] = read('<a href="/茶?q=日本">', encoding="cp932").links
    assert link.url == "https://a.test/%E8%8C%B6?q=%93%FA%96%7B"


@pytest.mark.parametrize(
    ("srcset", "expected"),
    [
        ("/i/w_1,h_2/a.jpg 1x,/b.jpg 2x", ["/i/w_1,h_2/a.jpg", "/b.jpg"]),
        ("/a.jpg, /b.jpg 2x", ["/a.jpg", "/b.jpg"]),
        ("\n/a.jpg\t100w ,\n, /b.jpg", ["/a.jpg", "/b.jpg"]),
        ("data:image/gif;base64,AAAA 1x, /b.jpg 2x", ["/b.jpg"]),
    ],
)
def test_srcset(read, srcset, expected):
    assert paths(read(f'<img srcset="{srcset}">').resources) == expected


def test_every_kind_of_resource_is_listed_once(read):
    reading = read("""<link rel="stylesheet" href="/s.css"><link rel="shortcut icon" href="/f.ico">
        <link rel="preconnect" href="https://b.test"><script src="/s.js"></script><script>1</script>
        <picture><source srcset="/p.webp"><img src="/p.png" loading="LAZY" alt='a"b'></picture>
        <video src="/v.mp4" poster="/p.png"><track src="/t.vtt"></video><audio src="/a.mp3"></audio>
        <iframe src="/frame"></iframe><object data="/o.pdf"></object><img src="">""")
    assert paths(reading.resources) == [
        *("/s.css", "/f.ico", "/s.js", "/p.webp", "/p.png", "/v.mp4", "/t.vtt", "/a.mp3"),
        *("/frame", "/o.pdf"),
    ]
    image = reading.images[0]
    assert (image.src, image.alt, image.is_lazy) == ("https://a.test/p.png", 'a"b', True)
    assert image.source_code == '<img src="/p.png" loading="LAZY" alt="a&quot;b">'
    assert (image.width, image.natural_width, image.viewport_width) == (0, 0, 0)


def test_without_images_their_files_are_still_resources(read):
    reading = read('<img src="/p.png">', images=False)
    assert (reading.images, paths(reading.resources)) == ((), ["/p.png"])


def test_what_a_browser_leaves_inert_is_not_read(read):
    reading = read("""<head><noscript><img src="/pixel"></noscript><title>T</title></head>
        <template><a href="/t"></a></template><!-- <a href="/c"> --><textarea><a href="/x">""")
    assert (reading.links, reading.resources, reading.meta.title) == ((), (), "T")


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; URL='/new'", "https://a.test/new"),
        ("5,next", "https://a.test/dir/next"),
        ("30", None),
        ("1800; url=/logout", None),
    ],
)
def test_refresh(read, content, target):
    assert read(f'<meta http-equiv="Refresh" content="{content}">').refresh_to == target


def test_visible_text_is_one_line_for_each_block(reader):
    root = parse_document(
        reader,
        """<title>T</title><style>p{}</style><h1>緑<b>茶</b></h1>
        lead<p>one\n two<br>three<!-- no -->
        <p hidden>no<script>no</script></p><noscript>no</noscript><table><td>a<td>b</table>""",
    )
    assert visible_lines(root) == ("緑茶", "lead", "one two", "three", "a", "b")


@pytest.mark.parametrize("html", ["", "\0", "<frameset><frame src=/f>", "<div>" * 400])
def test_odd_documents_are_read(reader, read, html):
    assert read(html).meta.title == ""
    assert visible_lines(parse_document(reader, html)) == ()


def test_selectors_are_checked(reader):
    assert reader.accepts("div.ad > p, #clock")
    assert not reader.accepts("div[")
