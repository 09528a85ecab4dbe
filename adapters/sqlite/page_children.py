"""The rows that hang on a page: anchors, images and resource referrers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from nitpicker.adapters.sqlite.database import EACH, Database, each
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.page import Image, Link, Page
from nitpicker.domain.storage import IsExternal

CHILD_TABLES = ("anchors", "images", '"resources-referrers"')
_IMAGE_COLUMNS = (
    "src, currentSrc, alt, isLazy, sourceCode,"
    " width, height, naturalWidth, naturalHeight, viewportWidth"
)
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


class PageChildren:
    def __init__(self, db: Database, page_ids: RowIds, resource_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids
        self._resource_ids = resource_ids

    def attach(self, pages: Mapping[int, Page]) -> list[Page]:
        db, ids = self._db, each(pages)
        links, images, resources = defaultdict(list), defaultdict(list), defaultdict(list)
        for page_id, url, fragment, text in db.rows(_SELECT_LINKS, ids):
            links[page_id].append(Link(url, fragment, text))
        for page_id, src, current, alt, lazy, code, *sizes in db.rows(_SELECT_IMAGES, ids):
            image = Image(src or "", current or "", alt or "", bool(lazy), code or "", *sizes)
            images[page_id].append(image)
        for page_id, url in db.rows(_SELECT_RESOURCES, ids):
            resources[page_id].append(url)
        return [
            page._replace(
                links=tuple(links[key]), images=tuple(images[key]), resources=tuple(resources[key])
            )
            if key in links or key in images or key in resources
            else page
            for key, page in pages.items()
        ]

    def replace(self, pages: Sequence[Page], is_external: IsExternal) -> None:
        if not pages:
            return
        db, ids, resource_ids = self._db, self._page_ids, self._resource_ids
        ids.ensure([link.url for page in pages for link in page.links], is_external)
        resource_ids.ensure([url for page in pages for url in page.resources], is_external)
        owners = [(ids[page.url], page) for page in pages]
        for table in CHILD_TABLES:
            db.run(f"DELETE FROM {table} WHERE pageId IN {EACH}", each(key for key, _ in owners))
        anchors: list[object] = []
        images: list[object] = []
        referrers: list[object] = []
        for key, page in owners:
            for url, fragment, text in page.links:
                anchors += (key, ids[url], fragment, text)
            for image in page.images:
                images += (key, *image)
            for url in page.resources:
                referrers += (key, resource_ids[url])
        db.insert("anchors (pageId, hrefId, hash, textContent)", 4, anchors)
        db.insert(f"images (pageId, {_IMAGE_COLUMNS})", 1 + len(Image._fields), images)
        db.insert('"resources-referrers" (pageId, resourceId)', 2, referrers)
