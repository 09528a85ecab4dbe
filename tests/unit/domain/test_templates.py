"""Grouping pages by their structure, and sampling the groups."""

import pytest

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.adapters.readers.soup import SoupReader
from nitpicker.domain.extraction.templates import by_template, sample_by_template, template_of
from tests.support.memory import SITE, World, response


def key(html, url=SITE):
    keys = {template_of(reader.parse(html), url) for reader in (LexborReader(), SoupReader())}
    assert len(keys) == 1
    return keys.pop()


def post(number, text):
    return f"""<body class="single postid-{number}"><div id=page><main>
        <article id="post-{number}" class="post-{number} tag-t{number}">{text}</article>"""


def listing(length):
    return "<body class=archive><main>" + "<article class=teaser><p>Tea</article>" * length


def test_content_and_the_length_of_lists_leave_the_key_alone():
    assert key(post(1, "<p>Tea")) == key(post(22, "<h2>Cups</h2><table><td>1</table><div>x</div>"))
    assert key(listing(1)) == key(listing(9))


def test_other_containers_make_another_key():
    pages = [post(1, ""), listing(2), "<main><p>Text", "<main><form></form>", ""]
    assert len(set(map(key, pages))) == len(pages)


def test_a_body_class_counts_unless_it_names_the_page():
    assert key("<body class=template-blog>") != key("<body class=template-shop>")
    assert key("<body class=page-tea>", f"{SITE}/tea") == key(
        "<body class=page-cup>", f"{SITE}/cup"
    )


def site(**sizes):
    return {f"{SITE}/{name}/{n}": name for name, size in sizes.items() for n in range(size)}


def names(sample):
    return [url.split("/")[3] for url in sample]


def test_a_sample_takes_the_templates_in_turn_with_the_commonest_first():
    pages = site(home=1, post=50, shop=3)
    assert names(sample_by_template(pages, 5)) == ["post", "shop", "home", "post", "shop"]
    assert names(sample_by_template(pages, 5, each=1)) == ["post", "shop", "home"]
    assert sample_by_template(dict(reversed(pages.items())), 5) == sample_by_template(pages, 5)
    assert sorted(sample_by_template(pages, 99, turn=3)) == sorted(pages)
    assert sample_by_template({}, 5) == sample_by_template(pages, 0) == []


@pytest.mark.parametrize(
    "pages", [site(post=20, shop=7), site(post=6, **dict.fromkeys("abcdefgh", 1))]
)
def test_the_turns_come_round_to_every_page(pages):
    samples = [sample_by_template(pages, 4, turn) for turn in range(10)]
    assert all(len(set(sample)) == 4 and names(sample)[0] == "post" for sample in samples)
    assert set().union(*samples) == set(pages)


def test_pages_without_a_key_are_grouped_by_their_place():
    pages = dict.fromkeys([*site(blog=3, shop=2), f"{SITE}/about"])
    assert [set(names(group)) for group in by_template(pages)] == [{"blog"}, {"shop"}, {"about"}]


def test_a_new_key_is_stored_without_an_event_or_a_version():
    world = World({"/": response("<body class=a><p>Tea <a href=/gone>x</a>")}).crawl()

    def stored():
        with world.store.read(world.archive) as archive:
            return archive.pages.templates(), archive.history.version_after(SITE, 1)

    before, _ = stored()
    assert world.update({"/": response("<body class=b><p>Tea <a href=/gone>x</a>")}) == {}
    after, version = stored()
    assert list(before) == list(after) == [SITE]
    assert None is not before[SITE] != after[SITE]
    assert version is None
