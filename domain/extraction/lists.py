"""The items of a page's lists that each stand for a link: teasers, menu entries, table rows."""

from typing import NamedTuple

from nitpicker.domain.extraction.content import Content, ContentPart
from nitpicker.domain.extraction.outline import HEADINGS, LIST_ITEMS, Block, Line

_CARDS = ("div", "section")
_MOST_LINES = 30  # more make a part of the layout, not an item
_MOST_TEXT_BESIDE_A_LIST = 60
_AROUND_THE_CONTENT = ("nav", "header", "footer", "aside")


class ListItem(NamedTuple):
    """One item of a list, with the link that it stands for. A `<dd>` takes its `<dt>` along."""

    url: str
    blocks: tuple[Block, ...]
    lines: list[Line]

    @property
    def block(self) -> Block:
        return self.blocks[-1]


def list_items(content: Content) -> dict[Block, ListItem]:
    """Return the items in the order of their links, each under its block."""
    links: dict[Block, list[ContentPart]] = {}
    for link in content.parts.get("links", ()):
        block: Block | None = link.block
        while block and block.end - block.start <= _MOST_LINES:
            if block.tag in LIST_ITEMS or block.tag in _CARDS:
                links.setdefault(block, []).append(link)
            block = block.parent
    items = (_item(block, inside, content) for block, inside in links.items())
    return {item.block: item for item in items if item}


def pages_listed(content: Content) -> list[str]:
    """Return what the main content lists, if it has next to nothing else."""
    items = list_items(content)
    in_items = {id(line) for item in items.values() for line in item.lines}
    own_text = sum(
        len(line.unlinked.strip())
        for line in content.lines
        if id(line) not in in_items and line.block.tag != "h1" and is_main(line.block, content)
    )
    if own_text > _MOST_TEXT_BESIDE_A_LIST:
        return []
    listed = (
        item.url for block, item in items.items() if block.parent and is_main(block.parent, content)
    )
    return list(dict.fromkeys(listed))


def is_main(block: Block, content: Content) -> bool:
    tags = [outer.tag for outer in block.ancestry]
    if "main" in tags:
        return "nav" not in tags
    return not content.has_main and not any(tag in _AROUND_THE_CONTENT for tag in tags)


def _item(block: Block, links: list[ContentPart], content: Content) -> ListItem | None:
    lead = links[0]
    if block.tag == "dd":
        return _definition(block, lead, content)
    lines = content.lines[block.start : block.end]
    if block.tag not in ("li", "tr"):
        if any(line.block.tag == "h1" for line in lines):
            return None
        headline = next((link for link in links if link.block.tag in HEADINGS), None)
        has_heading = any(line.block.tag in HEADINGS for line in lines)
        # A block that only links to a place in a page, as a reply form does, advertises no page.
        targets = {link.value[0] for link in links}
        is_teaser = has_heading and len(targets) == 1 and "#" not in lead.value[0]
        if not ((headline and block.tag == "article") or is_teaser or block.has_like_sibling):
            return None
        lead = headline or lead
    return ListItem(lead.value[0], (block,), lines)


def _definition(block: Block, lead: ContentPart, content: Content) -> ListItem:
    term = block.previous
    blocks = (term, block) if term and term.tag == "dt" else (block,)
    return ListItem(lead.value[0], blocks, content.lines[blocks[0].start : block.end])
