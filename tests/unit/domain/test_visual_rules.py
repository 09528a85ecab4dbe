"""What a page's facts mean beside those of its previous check, and which pages are opened."""

import pytest

from nitpicker.domain.visual.judging import LookComparison
from nitpicker.domain.visual.sample import MOST_PAGES, choose_pages
from tests.support.memory import SITE
from tests.support.viewer import sight

CDN = ["https://cdn.test/swiper.min.js"]
V1, V2 = ({f"{SITE}/s.js": digest} for digest in "12")
HIDDEN = {"seen": ["Tea"], "hidden": ["Order now"]}


def judged(*sights):
    """The kinds and weights of the flaws after the last of some checks."""
    before, flaws = None, []
    for check, now in enumerate(sights, 1):
        comparison = LookComparison(390, before, flaws, lambda url: not url.startswith(SITE), now)
        before, flaws = comparison.sight, comparison.flaws(check, check)
    return [f"{flaw.weight} {flaw.kind}" for flaw in flaws]


@pytest.mark.parametrize(
    ("sights", "flaws"),
    [
        ([sight(errors=["E"], **HIDDEN)], ["baseline script-error"]),
        ([sight(), sight(errors=["E"], script=CDN[0])], ["warning script-error"]),
        ([sight(overflow=9), sight(overflow=20)], ["baseline horizontal-overflow"]),
        ([sight(overflow=9), sight(overflow=900)], ["harm horizontal-overflow"]),
        ([sight(), sight(overflow=2)], []),
        ([sight(), sight(**HIDDEN), sight(**HIDDEN)], ["harm hidden-content"]),
        ([sight(), sight(**HIDDEN), sight(seen=["Tea"])], []),
        (
            [sight(), sight(**HIDDEN), sight([], errors=["E"]), sight(**HIDDEN)],
            ["harm hidden-content"],
        ),
        # A new build has other short names, and an old exception may come and go.
        (
            [sight(errors=["e.map is not a function"]), sight(errors=["t.map is not a function"])],
            ["baseline script-error"],
        ),
        ([sight(errors=["E"]), sight(), sight(errors=["E"])], []),
        ([sight(), sight(errors=["E"]), sight(), sight(errors=["E"])], ["harm script-error"]),
        (
            [sight(errors=["E"], scripts=V1), sight(scripts=V2), sight(errors=["E"], scripts=V1)],
            ["harm script-error"],
        ),
        # A newer browser excuses only a site that is as it was.
        ([sight(), sight(browser="2", overflow=50, errors=["E"], **HIDDEN)], []),
        ([sight(), sight(browser="2", markup="edited", **HIDDEN)], ["harm hidden-content"]),
        ([sight(scripts=V1), sight(browser="2", scripts=V2, **HIDDEN)], ["harm hidden-content"]),
        (
            [sight(loaded=CDN), sight(browser="2", loaded=[f"{CDN[0]}?v=2"], **HIDDEN)],
            ["harm hidden-content"],
        ),
        # So does another host that fails or comes back.
        ([sight(loaded=CDN), sight(lacking=CDN, markup="edited", overflow=50, errors=["E"])], []),
        ([sight(lacking=CDN), sight(loaded=CDN, **HIDDEN)], []),
        ([sight(lacking=CDN), sight(lacking=CDN, errors=["Swiper is not defined"])], []),
        (
            [sight(lacking=CDN), sight(lacking=CDN, errors=["jQuery is not defined"])],
            ["harm script-error"],
        ),
        ([sight(failing=list(V1)), sight(scripts=V1, **HIDDEN)], []),
        ([sight(), sight(errors=["TypeError: Failed to fetch"])], []),
    ],
)
def test_a_page_is_judged_against_its_previous_check(sights, flaws):
    assert judged(*sights) == flaws


def test_the_sample_has_a_cap_covers_forms_and_keeps_its_pages():
    templates = {f"{SITE}/{t}/{n}": f"key{t}" for t in range(30) for n in range(40 - t)}
    form = f"{SITE}/29/0"
    first = choose_pages(templates, [SITE], [], lambda url: url == form)
    assert len(first) == MOST_PAGES and first[:2] == [SITE, form]
    assert len({templates.get(url) for url in first}) == MOST_PAGES

    grown = {f"{SITE}/{t}/-{n}": f"key{t}" for t in range(20, 30) for n in range(50)} | templates
    assert choose_pages(grown, [SITE], first, lambda url: False) == first


def test_a_new_template_takes_the_place_of_a_second_sample():
    templates = {f"{SITE}/{t}/{n}": f"key{t}" for t in range(6) for n in range(5)}
    kept = choose_pages(templates, [], [], lambda url: False)
    now = choose_pages(templates | {f"{SITE}/new": "new"}, [], kept, lambda url: False)
    assert set(now) - set(kept) == {f"{SITE}/new"} and len(now) == MOST_PAGES
