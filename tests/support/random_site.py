"""A seeded site that is edited at random, and a model of the events its edits must give."""

import re
import secrets
from dataclasses import dataclass, field, replace

from tests.support.memory import SITE, dropped, moved, response

FIELDS = ("title", "text", "links", "images", "noindex")


@dataclass(frozen=True)
class Node:
    kind: str = "page"  # or "redirect", or "gone"
    title: int = 0
    text: int = 0
    links: tuple = ()
    images: tuple = ()
    noindex: bool = False
    to: str = ""


class RandomSite:
    def __init__(self, rng, size=14, noisy=False):
        self.rng = rng
        self.noisy = noisy
        self.paths = ["/", *(f"/p{number}" for number in range(1, size))]
        self.nodes = {path: Node(links=self._some_links()) for path in self.paths}
        self.blocked = set()
        self.down = set()
        for _ in range(size):
            self.edit()

    def edit(self):
        rng = self.rng
        position = rng.randrange(len(self.paths))
        path, later = self.paths[position], self.paths[position + 1 :]
        node = self.nodes[path]
        edits = [
            {"title": node.title + 1},
            {"text": node.text + 1},
            {"links": self._some_links()},
            {"images": tuple(rng.sample(range(4), rng.randint(0, 2)))},
            {"noindex": not node.noindex},
            {"kind": "page"},
            {"kind": "page"},
        ]
        if position:
            edits.append({"kind": "gone"})
            if rng.random() < (0.5 if path in self.blocked else 0.08):
                self.blocked ^= {path}
        if position and later:  # a redirect points forward, so none loops
            edits.append({"kind": "redirect", "to": rng.choice(later)})
        self.nodes[path] = replace(node, **rng.choice(edits))

    def replies(self):
        rules = "".join(f"Disallow: {path}$\n" for path in sorted(self.blocked))
        replies = {f"{SITE}/robots.txt": response(f"User-agent: *\n{rules}", 200, "text/plain")}
        replies |= {f"{SITE}/{n}.png": response("", 200, "image/png") for n in range(4)}
        return replies | {SITE + path: self._reply(path) for path in self.paths}

    def destination(self, path):
        node = self.nodes[path]
        ends_here = node.kind != "redirect" or path in self.blocked
        return path if ends_here else self.destination(node.to)

    def _some_links(self):
        return tuple(self.rng.sample(self.paths, self.rng.randint(1, 4)))

    def _reply(self, path):
        node = self.nodes[path]
        if path in self.down:
            return self.rng.choice([dropped, response("busy", 503), response("slow down", 429)])
        if node.kind == "redirect":
            return moved(node.to)
        if node.kind == "gone":
            return response("<title>Not found</title>", 404)
        # Half of the pages answer 304 when they can. The rest, if noisy, never repeat a body.
        is_steady = not self.noisy or self.paths.index(path) % 2
        token = "0" if is_steady else secrets.token_hex(4)
        robots = '<meta name="robots" content="noindex">' if node.noindex else ""
        body = (
            f'<title>Title {node.title}</title>{robots}<script nonce="~{token}~"></script>'
            f'<input type="hidden" name="csrf" value="~{token}~"><p>Text {node.text}</p>'
            f'<div class="clock">~{token}~</div>'
            + "".join(f'<a href="{link}"></a>' for link in node.links)
            + "".join(f'<img src="/{number}.png" alt="picture">' for number in node.images)
        )
        return response(body, etag=f'"{hash(body)}"')


def without_noise(picture):
    return {
        path: page | {"snapshot": page["snapshot"] and re.sub(r"~\w+~", "", page["snapshot"])}
        for path, page in picture.items()
    }


@dataclass
class Memory:
    state: str = "new"
    fetched: bool = False
    links: tuple = ()
    good: object = None  # the Node, or the destination, of the last good state
    holds_pointer: bool = False


@dataclass
class Model:
    """Works out events from the site's own description, sharing no code with the product."""

    site: RandomSite
    seen: dict = field(default_factory=dict)
    blocked: set | None = None

    def may_go_down(self):
        """A failing redirect is followed by its old pointer, which has tests of its own."""
        return [
            path
            for path in self.site.paths[1:]
            if self.site.nodes[path].kind != "redirect"
            and not self.seen.get(path, Memory()).holds_pointer
        ]

    def run(self):
        """Return {path: (kind, changed fields or None where the fields are not modelled)}."""
        events, reached, queue = {}, set(), ["/"]
        if self.blocked not in (None, self.site.blocked):
            events["/robots.txt"] = ("changed", None)
        self.blocked = set(self.site.blocked)
        while queue:
            path = queue.pop()
            if path not in reached:
                reached.add(path)
                memory = self.seen.setdefault(path, Memory())
                if event := self._visit(path, memory):
                    events[path] = event
                queue += memory.links
        for path, memory in self.seen.items():
            if path not in reached and memory.state != "unlinked":
                memory.state, memory.links = "unlinked", ()
                if memory.fetched:
                    events[path] = ("unlinked", None)
        return events

    def _visit(self, path, memory):
        site, node = self.site, self.site.nodes[path]
        before, was_fetched, was_good = memory.state, memory.fetched, memory.good
        if path in site.blocked:
            memory.state, memory.links, memory.holds_pointer = "skipped", (), False
        elif path in site.down:
            memory.state = "failed"
        elif node.kind == "gone":
            memory.state, memory.links, memory.holds_pointer = "gone", (), False
        elif node.kind == "redirect":
            memory.state, memory.links, memory.holds_pointer = "redirecting", (node.to,), True
            memory.good = site.destination(path)
        else:
            memory.state, memory.links, memory.holds_pointer = "present", node.links, False
            memory.good = node
        memory.fetched |= memory.state != "skipped"

        if not was_fetched:
            return ("added", None) if memory.fetched else None
        if memory.state not in ("present", "redirecting"):
            return (memory.state, None) if memory.state != before else None
        fields = None
        if isinstance(was_good, Node) and memory.state == "present":
            fields = {name for name in FIELDS if getattr(was_good, name) != getattr(node, name)}
        if before not in ("present", "redirecting"):
            return ("recovered", fields)
        if "redirecting" in (before, memory.state):
            return ("redirected", None) if was_good != memory.good else None
        return ("changed", fields) if fields else None
