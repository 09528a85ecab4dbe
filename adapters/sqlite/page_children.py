"""The rows that hang on a page: anchors, images, references and resource referrers."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from nitpicker.adapters.sqlite.codec import IMAGE, decode_reference
from nitpicker.adapters.sqlite.database import EACH, Database, each
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.archive.page import Link, Page, make_link
from nitpicker.domain.ports.site_content import IsExternal

CHILD_TABLES = ("anchors", "images", '"resources-referrers"', "page_references")
_IMAGE_COLUMNS = ", ".join(IMAGE.keys)
_SELECT_LINKS = f"""
    SELECT a.pageId, p.url, a.hash, coalesce(a.textContent, '')
    FROM anchors a JOIN pages p ON p.id = a.hrefId WHERE a.pageId IN {EACH} ORDER BY a.pageId, a.id
"""
_SELECT_IMAGES = f"""
    SELECT pageId, {_IMAGE_COLUMNS} FROM images WHERE pageId IN {EACH} ORDER BY pageId, id
"""
_SELECT_RESOURCES = f"""
    SELECT rr.pageId, r.url FROM "resources-referrers" rr JOIN resources r ON r.id = rr.resourceId
    WHERE rr.pageId IN {EACH} ORDER BY rr.pageId, rr.id
"""
_SELECT_REFERENCES = f"""
    SELECT r.pageId, p.url, r.relation FROM page_references r JOIN pages p ON p.id = r.hrefId
    WHERE r.pageId IN {EACH} ORDER BY r.rowid
"""
_EDIT_LINK = """
    UPDATE anchors SET hrefId = ?, hash = ?, textContent = ?
    WHERE id = (SELECT id FROM anchors WHERE pageId = ? ORDER BY id LIMIT 1 OFFSET ?)
"""
_MOST_LINKS_EDITED_IN_PLACE = 8

Links = tuple[Link, ...]


class PageChildren:
    """Reads and replaces the child rows of many pages at once."""

    def __init__(self, db: Database, page_ids: RowIds, resource_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids
        self._resource_ids = resource_ids

    def attach(self, pages: Mapping[int, Page]) -> list[Page]:
        db, ids = self._db, each(pages)
        links, images, resources = defaultdict(list), defaultdict(list), defaultdict(list)
        for row in db.rows(_SELECT_LINKS, ids):
            links[row[0]].append(make_link(row[1:]))
        for page_id, src, current, alt, lazy, code, *sizes in db.rows(_SELECT_IMAGES, ids):
            row = (src or "", current or "", alt or "", bool(lazy), code or "", *sizes)
            images[page_id].append(IMAGE.from_row(row))
        for page_id, url in db.rows(_SELECT_RESOURCES, ids):
            resources[page_id].append(url)
        references = defaultdict(list)
        for row in db.rows(_SELECT_REFERENCES, ids):
            references[row[0]].append(decode_reference(row[1:]))
        return [
            page._replace(
                links=tuple(links[key]),
                images=tuple(images[key]),
                resources=tuple(resources[key]),
                references=tuple(references[key]),
            )
            if key in links or key in images or key in resources or key in references
            else page
            for key, page in pages.items()
        ]

    def replace(
        self, pages: Sequence[Page], stored: Mapping[str, Page], is_external: IsExternal
    ) -> None:
        """Write the pages' child rows.

        Rows that `stored` shows to be right already are left alone.
        """
        pairs = [(self._page_ids[page.url], page, stored.get(page.url)) for page in pages]
        self._replace_links(
            [(key, p.links, old and old.links) for key, p, old in pairs], is_external
        )

        images = {key: p.images for key, p, old in pairs if not old or old.images != p.images}
        self._rewrite(
            "images",
            ("pageId", *IMAGE.keys),
            images,
            [v for key in images for image in images[key] for v in (key, *IMAGE.to_row(image))],
        )

        ids = self._page_ids
        named = {
            k: p.references for k, p, old in pairs if not old or old.references != p.references
        }
        ids.ensure([url for references in named.values() for url, _ in references], is_external)
        self._rewrite(
            "page_references",
            ("pageId", "hrefId", "relation"),
            named,
            [v for key in named for url, how in named[key] for v in (key, ids[url], how.value)],
        )

        ids = self._resource_ids
        loads = {k: p.resources for k, p, old in pairs if not old or old.resources != p.resources}
        ids.ensure([url for urls in loads.values() for url in urls], is_external)
        self._rewrite(
            '"resources-referrers"',
            ("pageId", "resourceId"),
            loads,
            [value for key, urls in loads.items() for url in urls for value in (key, ids[url])],
        )

    def _replace_links(
        self, pages: Sequence[tuple[int, Links, Links | None]], is_external: IsExternal
    ) -> None:
        whole: dict[int, Links] = {}
        edits: list[tuple[Link, int, int]] = []
        for key, links, old in pages:
            if old is not None and len(old) == len(links):
                differing = [(link, key, at) for at, link in enumerate(links) if link != old[at]]
                if len(differing) <= _MOST_LINKS_EDITED_IN_PLACE:
                    edits += differing
                    continue
            whole[key] = links
        ids = self._page_ids
        linked = [link.url for links in whole.values() for link in links]
        ids.ensure(linked + [link.url for link, _, _ in edits], is_external)
        anchors: list[object] = []
        for key, links in whole.items():
            for url, fragment, text in links:
                anchors += (key, ids[url], fragment, text)
        self._rewrite("anchors", ("pageId", "hrefId", "hash", "textContent"), whole, anchors)
        self._db.run_many(_EDIT_LINK, [(ids[link.url], *link[1:], *at) for link, *at in edits])

    def _rewrite(
        self, table: str, columns: Sequence[str], owners: Collection[int], values: list[Any]
    ) -> None:
        if owners:
            self._db.run(f"DELETE FROM {table} WHERE pageId IN {EACH}", each(owners))
            self._db.insert(f"{table} ({', '.join(columns)})", len(columns), values)
