"""Each edit is told once, on a blog whose markup is nobody's in particular."""

from collections import Counter
from dataclasses import dataclass, field

import pytest

from tests.support.memory import World, file, moved
from tests.support.server import html

ITEMS = {
    "list": ("<ul>{}</ul>", '<li><time>{day}</time> <a href="{url}">{title}</a></li>'),
    "cards": (
        "<div>{}</div>",
        '<div class="card"><h3>{title}</h3><p>On {title}.</p><a href="{url}">More</a></div>',
    ),
    "articles": ("{}", '<article><h2><a href="{url}">{title}</a></h2><p>Published</p></article>'),
    "terms": ("<dl>{}</dl>", '<dt>{day}</dt><dd><a href="{url}">{title}</a></dd>'),
    "table": ("<table>{}</table>", '<tr><td>{day}</td><td><a href="{url}">{title}</a></td></tr>'),
}


@dataclass
class Blog:
    markup: str
    name: str = "Tea Shop"
    posts: list = field(default_factory=lambda: list(range(12, 0, -1)))
    menu: list = field(default_factory=lambda: ["/about", "/prices"])
    price: int = 900
    about: str = "Since 1950."
    script: str = ""

    def listed(self, posts):
        outer, item = ITEMS[self.markup]
        return outer.format(
            "".join(item.format(url=f"/post/{n}", title=f"Post {n}", day=f"5/{n}") for n in posts)
        )

    def page(self, title, body):
        menu = "".join(f'<li><a href="{url}">{url[1:]}</a></li>' for url in self.menu)
        recent = "".join(f'<li><a href="/post/{n}">Post {n}</a></li>' for n in self.posts[:3])
        return (
            f'<title>{title} | {self.name}</title>{self.script}<header><a href="/">{self.name}</a>'
            f"<nav><ul>{menu}</ul></nav></header><main><h1>{title}</h1>{body}</main>"
            f"<aside><ul>{recent}</ul><p>All posts ({len(self.posts)})</p></aside>"
            f"<footer>© {self.name}</footer>"
        )

    def pages(self):
        chunks = [self.posts[at : at + 4] for at in range(0, len(self.posts), 4)]
        urls = ["/", *(f"/page/{n}" for n in range(2, len(chunks) + 1))]
        pager = (
            "<nav>"
            + " ".join(f'<a href="{url}">{n}</a>' for n, url in enumerate(urls, 1))
            + "</nav>"
        )
        pages = {
            url: self.page(f"News {url}", self.listed(posts) + pager)
            for url, posts in zip(urls, chunks, strict=True)
        }
        pages |= {
            f"/post/{n}": self.page(f"Post {n}", f"<p>About tea {n}.</p>") for n in self.posts
        }
        return pages | {
            "/about": self.page("About", f'<p>{self.about}</p><p><a href="/jobs">Jobs</a></p>'),
            "/jobs": self.page("Jobs", ""),
            "/prices": self.page("Prices", f"<table><tr><td>Sencha<td>{self.price} yen</table>"),
        }


def told(blog, more=None, **edits):
    world = World(blog.pages()).crawl()
    vars(blog).update(edits)
    world.update(blog.pages() | (more or {}))
    events, causes = world.result.events, world.result.causes
    parts = Counter(part for cause in causes for part in cause.parts if part[1])
    assert parts == Counter((event.url, change) for event in events for change in event.items)
    assert {url for cause in causes for url in cause.urls} == {event.url for event in events}
    return world.summaries()


@pytest.mark.parametrize("markup", ITEMS)
def test_a_new_post_is_one_cause(markup):
    assert told(Blog(markup), posts=list(range(13, 0, -1))) == [
        'added /post/13 "Post 13 | Tea Shop": now linked from 19 pages; '
        "1 new listing page; 3 listings shifted"
    ]


@pytest.mark.parametrize("markup", ITEMS)
def test_a_deleted_post_is_one_cause(markup):
    blog = Blog(markup, posts=list(range(13, 0, -1)))
    [summary] = told(blog, posts=[13, *range(11, 0, -1)])
    assert summary.startswith('unlinked /post/12 "Post 12 | Tea Shop"')
    assert "1 listing page went" in summary


@pytest.mark.parametrize("markup", ITEMS)
def test_nothing_is_swallowed_by_a_new_post(markup):
    edits = {"name": "Tea House", "price": 950, "menu": ["/about", "/prices", "/jobs"]}
    script = '<script>track("x")</script>'
    about = 'We have moved. See <a href="/post/13">the news</a>.'
    summaries = told(
        Blog(markup), posts=list(range(13, 0, -1)), script=script, about=about, **edits
    )
    assert summaries[:2] == [
        'changed /about: text: "Since 1950." -> "We have moved. See the news."',
        "changed /prices: Sencha: 900 yen -> 950 yen",
    ]
    assert summaries[2].startswith("added /post/13")
    assert sorted(summary.partition(": ")[2] for summary in summaries[3:]) == [
        'link + /jobs "jobs"',
        'script + "track(\\"x\\")"',
        'title: "Tea Shop" -> "Tea House"',
    ]


def test_a_menu_item_that_gives_way_to_a_new_page_is_told():
    new = {"/sale": Blog("list").page("Sale", "")}
    summaries = told(
        Blog("list", menu=["/about", "/prices", "/jobs"]), new, menu=["/about", "/prices", "/sale"]
    )
    assert [summary.split()[0] for summary in summaries] == ["added", "changed"]
    assert summaries[1].endswith('link - /jobs "jobs"')


def test_the_harmful_come_first():
    summaries = told(Blog("list"), {"/jobs": None}, price=950)
    assert summaries == [
        'gone /jobs "Jobs | Tea Shop": status: 200 -> 404; linked from /about',
        "changed /prices: Sencha: 900 yen -> 950 yen",
    ]


def test_a_page_that_moves_is_one_cause():
    world = World({"/": html("Home", "", "/old"), "/old": html("Tea")}).crawl()
    world.update({"/old": moved("/new"), "/new": html("Tea")})
    assert world.summaries() == ['added /new "Tea": now linked from ; moved from /old']


def test_a_sliding_pager_and_a_reordered_list_of_tags_follow_the_new_post():
    def edition(count):
        def items(links):
            return "".join(f'<li><a href="{u}" aria-label="To {t}">{t}</a></li>' for u, t in links)

        posts = [(f"/post/{n}", f"Post {n}") for n in range(count, 0, -1)]
        lists = [posts[start : start + 2] for start in range(0, count, 2)]
        numbers = [(f"/list/{n}", n + 1) for n in range(len(lists))][-4:]
        tags = sorted("abc", key=lambda tag: tag != "abc"[count % 3])
        pages = {url: html(title, f"On {title}") for url, title in posts}
        for n, listed in enumerate(lists):
            body = f'<ul>{items(listed)}</ul><ul class="pages">{items(numbers)}</ul>'
            pages[f"/list/{n}"] = html(f"List {n}", body)
        for n, tag in enumerate("abc"):
            tagged = [post for post in posts if int(post[0][6:]) % 3 == n]
            pages[f"/tag/{tag}"] = html(tag, f"<ul>{items(tagged)}</ul>")
        index = f"<ul>{items((f'/tag/{tag}', f'tag {tag}') for tag in tags)}</ul>"
        return pages | {"/": html("Home", index, "/list/0", "/list/1")}

    world = World(edition(10)).crawl()
    world.update(edition(11))
    [summary] = world.summaries()
    assert summary.startswith('added /post/11 "Post 11"')


def guides(folder, refund="Refunds in 30 days.", redirects=None):
    posts = {
        f"/{folder}/{name}": html(name, f"<p>On {name}.</p>", f"/{folder}/") for name in "abcde"
    }
    posts[f"/{folder}/e"] = html("e", f"<p>{refund}</p>", f"/{folder}/")
    posts = {url: page.replace(f"to /{folder}", "to") for url, page in posts.items()}
    index = "".join(f'<li><a href="{url}">{url[-1]}</a></li>' for url in posts)
    pages = posts | {f"/{folder}/": html("Guides", f"<ul>{index}</ul>")}
    old = {url.replace(folder, redirects): moved(url) for url in pages} if redirects else {}
    return pages | old | {"/": html("Home", f'<a href="/{folder}/">Guides</a>')}


@pytest.mark.parametrize("redirects", ["blog", None])
def test_a_moved_section_is_one_entry_and_an_edit_in_it_another(redirects):
    world = World(guides("blog")).crawl()
    assert world.week(guides("guides", "No refunds.", redirects)) == [
        "changed /blog/ moved to /guides/: 6 pages have moved",
        'changed /guides/e: text: "Refunds in 30 days." -> "No refunds."',
    ]


def test_a_page_that_moves_and_is_hidden_on_the_way_is_harmful():
    world = World({"/": html("Home", "", "/old"), "/old": html("Tea")}).crawl()
    hidden = html("Tea", head='<meta name="robots" content="noindex">')
    told = world.week({"/old": moved("/new"), "/new": hidden})
    assert told[0] == "changed /new: Newly hidden from search engines; noindex: off -> on"
    assert world.result.causes[0].harmful


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Warranty (3 years)", "Warranty (2 years)"),
        ("Warranty (2 years)", "Warranty (3 years)"),
        ("Seats left (3)", "Seats left (2)"),
        ("Delivery takes 3 days", "Delivery takes 4 days"),
        ("At most 3 items in an order", "At most 4 items in an order"),
    ],
)
def test_a_new_page_does_not_swallow_a_number(before, after):
    world = World({"/": html("Home", f"<p>{before}</p>")}).crawl()
    told = world.week({"/": html("Home", f"<p>{after}</p>", "/new"), "/new": html("New")})
    assert after in "\n".join(told)


@pytest.mark.parametrize(
    "notice",
    [
        '<ul><li>All prices rise by 20% in April. <a href="/new">More</a></li></ul>',
        '<p><a href="/new">All prices rise by 20% in April.</a></p>',
        '<ul><li><a href="/new">4月から全商品を値上げします。All prices rise</a></li></ul>',
    ],
)
def test_a_new_page_does_not_swallow_the_notice_that_links_to_it(notice):
    world = World({"/": html("Home", "<p>Welcome</p>")}).crawl()
    told = world.week({"/": html("Home", f"<p>Welcome</p>{notice}"), "/new": html("News")})
    assert "All prices rise" in "\n".join(told)


def test_a_pager_that_says_how_many_pages_there_are_follows_the_new_post():
    def edition(count):
        posts = [f"/post/{n}" for n in range(count, 0, -1)]
        lists = [posts[start : start + 2] for start in range(0, count, 2)]
        pages = {url: html(url) for url in posts}
        for n, listed in enumerate(lists):
            items = "".join(f'<li><a href="{url}">{url}</a></li>' for url in listed)
            older = f'<a href="/?page={n + 2}">Older</a>' * (n + 1 < len(lists))
            body = f"<ul>{items}</ul><p>Page {n + 1} of {len(lists)}</p>{older}"
            pages[f"/?page={n + 1}" if n else "/"] = html("Blog", body)
        return pages

    [summary] = World(edition(6)).crawl().week(edition(7))
    assert summary.startswith("added /post/7")


def test_the_date_of_an_edit_follows_that_edit():
    def edition(day, *texts):
        pages = {f"/{n}": f"<p>{t}</p><p>Last edited on {day}</p>" for n, t in enumerate(texts)}
        return pages | {"/": html("Home", "", *pages)}

    world = World(edition("1 May 2025", "Green tea", "Open daily")).crawl()
    assert len(world.week(edition("5 March 2026", "Black leaves", "Closed for now"))) == 2


def test_a_tag_count_a_link_to_the_next_post_and_a_feed_follow_the_new_post():
    def edition(count):
        posts = {f"/post/{n}": f"Post {n}" for n in range(count)}
        tags = f'<p><a href="/tag">green <sup>{count}</sup></a> <a href="/index.xml">RSS</a></p>'
        items = "".join(f'<li><a href="{url}">{title}</a></li>' for url, title in posts.items())
        pages = {"/": html("Home") + tags, "/tag": html("Tag", f"<ul>{items}</ul>") + tags}
        for n, (url, title) in enumerate(posts.items(), 1):
            link = f'<p>Next: <a href="/post/{n}">Post {n}</a></p>' * (n < count)
            pages[url] = html(title, link) + tags
        return pages | {"/index.xml": file(f"<rss>{items}</rss>", "application/xml")}

    [summary] = World(edition(3)).crawl().week(edition(4))
    assert summary.startswith("added /post/3")


def test_an_edit_that_a_description_and_a_teaser_repeat_is_one_cause():
    def edition(price):
        text = f"A bag costs {price} euros."
        head = f'<meta name="description" content="{text}">'
        return {
            "/": html("Home", f"<p>{text}</p>", "/tea"),
            "/tea": html("", f"<p>{text}</p>", head=head),
        }

    [summary] = World(edition(12)).crawl().week(edition(14))
    assert summary.startswith("changed 2 pages, such as /tea")


def test_a_page_that_joins_several_forms_of_a_menu_is_one_cause():
    def edition(is_listed):
        link = '<a href="/about">About</a>' * is_listed
        menus = [
            f"<nav><ul><li>{link}</ul></nav>",
            f"<footer>{link.replace('About', 'Next: About')}</footer>",
        ]
        pages = {f"/{n}": html(str(n)) + menus[n % 2] for n in range(4)}
        previous = '<footer><a href="/3">Previous: 3</a></footer>' * is_listed
        return pages | {"/": html("Home", "", "/about", *pages), "/about": html("About") + previous}

    assert len(World(edition(False)).crawl().week(edition(True))) == 1


def test_a_page_that_moves_with_a_new_title_is_known_by_its_text():
    def edition(url, title, refunds):
        terms = "<p>" + "These terms hold for every order in our shop. " * 2 + "</p>"
        return {"/": f'<a href="{url}">Terms</a>', url: html(title, f"{terms}<p>{refunds}</p>")}

    world = World(edition("/terms", "Terms", "Refunds in 30 days")).crawl()
    edit, move = world.week(edition("/legal", "Legal", "No refunds"))
    assert "No refunds" in edit and "moved from /terms" in move


def test_a_new_post_is_no_move_of_a_deleted_one_that_shares_its_boilerplate():
    def edition(*names):
        note = "<p>" + "Your address will not be published with your comment. " * 3 + "</p>"
        posts = {f"/{name}": html(name, f"<p>On {name}.</p>{note}") for name in names}
        return posts | {"/": html("Home", "", *posts)}

    told = World(edition("sencha", "matcha")).crawl().week(edition("sencha", "bancha"))
    assert not any("moved" in summary for summary in told) and len(told) == 2
