"""Small sites with traps: a wiki, and a calendar that answers for any month."""

import re
from calendar import month_name

from tests.support.memory import World, response, short

HIDDEN = '<meta name="robots" content="noindex,nofollow">'
NOINDEX = '<meta name="robots" content="noindex">'


def html(title, body="", head=""):
    return f"<html><head><title>{title}</title>{head}</head><body><main>{body}</main></body></html>"


def links(*urls):
    return "".join(f'<p><a href="{url}">Link</a></p>' for url in urls)


class Replies(dict):
    """The replies of a MemoryFetcher, with a function for the paths that it does not hold."""

    def __init__(self, make):
        self.make = make

    def __missing__(self, url):
        return self.make(short(url))

    def __contains__(self, url):
        return self[url] is not None


def world_of(make, pages=None, **more):
    world = World({}, **more)
    world.fetcher.replies = Replies(make)
    world.edit(pages or {})
    return world


def month_url(index):
    return f"/calendar/{2026 + index // 12}/{index % 12 + 1:02}"


def month_page(index, url_of=month_url, events=(), more="", head=""):
    """`index` counts months from January 2026."""
    name = f"{month_name[index % 12 + 1]} {2026 + index // 12}"
    turn = "".join(
        f'<a href="{url_of(n)}">{month_name[n % 12 + 1]}</a> ' for n in (index - 1, index + 1)
    )
    text = "Tea tasting" if index in events else "No events"
    return html(name, f"<h1>{name}</h1><p>{turn}</p><p>{text}</p>{more}", head)


def calendar(events=(), url_of=month_url, head=""):
    months = {url_of(index): index for index in range(-3000, 3000)}

    def make(path):
        if path == "/":
            return html("Home", links(url_of(0)))
        return month_page(months[path], url_of, events, head=head) if path in months else None

    return make


class Wiki:
    """Each article has tools, and the list of changes has filters that combine without end."""

    def __init__(self, articles=30):
        self.revisions = {f"Tea_{chr(97 + n // 26)}{chr(97 + n % 26)}": n for n in range(articles)}
        self.head = ""

    def __call__(self, path):
        if path == "/":
            listed = links(*(f"/wiki/{name}" for name in self.revisions), "/w.php?title=Changes")
            return html("Home", listed, self.head)
        name = path.removeprefix("/wiki/")
        if name in self.revisions:
            tools = {
                f"/w.php?title={name}&action=edit": "Edit",
                f"/w.php?title={name}&action=history": "History",
                f"/w.php?title={name}&oldid={self.revisions[name] + 100}": "Permanent link",
                f"/wiki/Backlinks/{name}": "What links here",
            }
            menu = "".join(f'<a href="{url}">{text}</a>' for url, text in tools.items())
            return html(name, f"<p>About {name}</p><nav>{menu}</nav>", self.head)
        if "title=Changes" in path:
            more = (f"{path}&{name}=7" for name in "abcdefgh" if f"&{name}=" not in path)
            return html("Changes", links(*more), HIDDEN)
        if found := re.search(r"(?:title=|Backlinks/)(Tea_\w+)", path):
            revision = self.revisions.get(found[1], 0) + 100
            diffs = (f"/w.php?title={found[1]}&diff={n * 7}&oldid={revision}" for n in range(3))
            return html(f"Tool of {found[1]}", links(f"/wiki/{found[1]}", *diffs), HIDDEN)
        return None


def with_etags(make):
    def make_validated(path):
        text = make(path)
        return text and response(text, etag=f'"{hash(text)}"')

    return make_validated
