"""On a random site with traps, every real page is read, and every run leaves out the same URLs."""

from random import Random

import pytest

from nitpicker import Limits, NitpickerError, Selection
from tests.support.traps import HIDDEN, NOINDEX, Wiki, calendar, html, links, with_etags, world_of

ITEMS = ["/item?id={}", "/w.php?id={}&title=Item", "/p/{}", "/2020/05/{}", "/?p=20{}", "/x{}/edit"]
PAGERS = ["/list?page={}", "/list/page/{}", "/w.php?offset={}&title=List", "/list?k=v&z={}"]


def catalogue(random):
    """Real pages, however alike, behind a pager or one behind another."""
    item, pager = random.choice(ITEMS), random.choice(PAGERS)
    head, size = random.choice(["", NOINDEX, HIDDEN]), random.choice([1, 3, 10])
    items = [item.format(n) for n in range(1, random.randint(30, 50))]
    is_a_chain = random.random() < 0.3
    pages = {
        url: html("Item", links(*items[n + 1 : n + 2]) * is_a_chain) for n, url in enumerate(items)
    }
    lists = range(0, 1 if is_a_chain else len(items), size)
    for n, at in enumerate(lists):
        more = [pager.format(n + 1)] * (n + 1 < len(lists))
        pages[pager.format(n)] = html("List", links(*items[at : at + size], *more), head)
    return pager.format(0), pages


def random_site(seed):
    random = Random(seed)
    wiki, (entrance, pages) = Wiki(random.randint(6, 12)), catalogue(random)
    events = [random.randint(-20, 20) for _ in range(3)]
    months = calendar(events)
    button = '<a rel=nofollow href="/x/7/like">Like</a>'
    pages["/"] = wiki("/").replace("</main>", links(entrance, "/calendar/2026/01") + button)
    real = {*pages, *(f"/wiki/{name}" for name in wiki.revisions)}
    real |= {f"/calendar/{2026 + n // 12}/{n % 12 + 1:02}" for n in events}
    return with_etags(lambda path: pages.get(path) or wiki(path) or months(path)), real


def states(world):
    return {path: page.state for path, page in world.pages().items()}


@pytest.mark.parametrize("seed", range(8))
def test_real_pages_are_read_and_quiet_updates_are_quiet(seed):
    make, real = random_site(seed)
    world = world_of(make).crawl(parallels=1 + seed % 3 * 5, limits=Limits(max_pages=600))
    first = states(world)
    assert world.result.complete and "/x/7/like" not in world.requested()
    assert real <= {path for path, state in first.items() if state == "present"}
    assert world.update(selection=Selection(urls=sorted(first)[::3])) == {}
    assert world.update(parallels=3) == {}
    assert states(world) == first


@pytest.mark.parametrize("seed", range(3))
def test_an_interruption_changes_nothing(seed):
    make, _ = random_site(seed)
    whole = world_of(make).crawl()
    world = world_of(make)
    stop_at = Random(seed).randint(10, len(whole.requested()) - 1)

    def stop(progress):
        if progress.done >= stop_at:
            raise NitpickerError("stopped")

    with pytest.raises(NitpickerError, match="stopped"):
        world.service.crawl_sync("https://a.test", world.archive, on_progress=stop)
    world.service.resume_sync(world.archive)
    assert states(world) == states(whole)
    with pytest.raises(NitpickerError, match="stopped"):
        world.service.update_sync(world.archive, on_progress=stop)
    assert not world.service.resume_sync(world.archive).events
