import pytest

from nitpicker.domain.archive.page import UNANSWERED, Answer, Page
from nitpicker.domain.crawling.left_out import Coverage, LeftOutReason, coverage_of
from nitpicker.domain.urls.actions import is_action_link, is_surely_an_action
from nitpicker.domain.urls.patterns import UrlPatterns

SITE = "https://a.test"
NOFOLLOW = {"rel": "noopener nofollow"}


def acts(path, attributes):
    return is_surely_an_action(SITE + path) or is_action_link(SITE + path, attributes)


@pytest.mark.parametrize(
    "path",
    [
        "/shop/?add-to-cart=7",
        "/?add_to_wishlist=7",
        "/cart/?_wpnonce=ab12&remove_item=c9f0",
        "/index.php?product_id=7&route=checkout%2Fcart%2Fadd",
        "/cart/add?id=7",
        "/cart/remove/7",
        "/add-to-basket/7",
        "/posts/7/delete",
        "/delete.php?id=7",
        "/post.php?action=delete&post=7",
        "/post.php?_wpnonce=ab12&action=trash&post=7",
        "/answers/7/upvote",
    ],
)
def test_some_urls_act_whatever_their_markup(path):
    assert acts(path, {})


@pytest.mark.parametrize(
    "path", ["/vote?how=up&id=7", "/posts/7/like", "/?like=7", "/poll?do=vote", "/x?nonce=ab12"]
)
def test_a_weak_verb_acts_when_its_link_says_nofollow(path):
    assert (acts(path, NOFOLLOW), acts(path, {})) == (True, False)


@pytest.mark.parametrize("name", ["data-method", "data-turbo-method", "hx-delete"])
def test_a_link_that_a_script_sends_with_another_method_acts(name):
    assert acts("/posts/7", {name: "delete"})
    assert not acts("/posts/7", {"data-method": "GET"})


@pytest.mark.parametrize(
    "path",
    [
        *("/cart", "/wishlist", "/vote", "/vote/2024", "/subscribe", "/docs/api/delete"),
        *("/blog/7/how-to-delete-a-cart", "/search?q=delete", "/tags?name=like", "/item?id=7"),
        *("/icons/7/delete.png", "/watch?v=dQw4w9WgXcQ", "/subscribe?plan=monthly"),
        *("/subscribe?utm_source=blog", "/login?next=%2Fcart", "/w.php?action=history&id=7"),
        *("/docs/cart/add", "/help/add-to-cart", "/watch/123", "/buy/123", "/hotels?rate=3"),
    ],
)
def test_a_link_to_a_page_does_not_act_even_with_nofollow(path):
    assert not acts(path, NOFOLLOW)


def test_only_the_star_is_special_in_a_pattern():
    patterns = UrlPatterns(["/a?x[]=*", "/お茶/*"])
    assert patterns.match(f"{SITE}/a?x[]=1/2")
    assert patterns.match(f"{SITE}/%E3%81%8A%E8%8C%B6/1")
    assert not patterns.match(f"{SITE}/abx[]=1")


@pytest.mark.parametrize(
    ("fields", "coverage"),
    [
        ({"answer": Answer(200)}, Coverage.READ),
        ({"answer": Answer(404)}, Coverage.READ),
        ({"skip_reason": LeftOutReason.EMPTY.reason("/--max-pages/*")}, Coverage.LEFT_OUT),
        ({"skip_reason": "excluded"}, Coverage.LEFT_OUT),
        ({"skip_reason": "past --max-pages 5"}, Coverage.NOT_READ),
        ({"answer": UNANSWERED}, Coverage.NOT_READ),
        ({"scraped": False}, Coverage.NOT_READ),
    ],
)
def test_what_is_rightly_left_out_is_no_gap(fields, coverage):
    assert coverage_of(Page(SITE, **{"scraped": True} | fields)) is coverage
