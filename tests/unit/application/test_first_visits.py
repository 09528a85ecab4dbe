"""A check of a page as a first-time visitor."""

import pytest

from nitpicker.application.crawling import runner
from nitpicker.domain.crawling.frontier import RowSummary
from tests.support.memory import World, full, with_cookie


@pytest.mark.parametrize("sets_cookies", [False, True])
def test_a_check_can_come_without_the_cookies_of_the_run(monkeypatch, sets_cookies):
    seen, visit_unlinked = [], runner._visit_unlinked

    async def check_too(work, plan, engine):
        await visit_unlinked(work, plan, engine)
        seen.append(engine.dispatcher.site_has_set_cookies)
        for first_visit in (True, False):
            known = RowSummary(full("/a"), full("/a"))
            _, outcome = await engine.dispatcher.check(known, first_visit=first_visit)
            seen.append(outcome.reading.meta.title)

    monkeypatch.setattr(runner, "_visit_unlinked", check_too)
    counter = with_cookie(lambda count: (f"<title>{count}</title>", int(count or 0) + 1))
    World({"/": "<a href=/a>a</a>", "/a": counter if sets_cookies else "<title>A</title>"}).crawl()
    assert seen == ([True, "None", "1"] if sets_cookies else [False, "A", "A"])
