"""Values that a program made up: nonces, build ids, timings and counters."""

import re

from nitpicker.domain.archive.changes import Change, Minor, Noise
from nitpicker.domain.changes.noise.clock import seems_a_stamp
from nitpicker.domain.changes.noise.renamed_files import names_a_file
from nitpicker.domain.changes.noise.survey import Candidate, Survey
from nitpicker.domain.changes.swaps import Swap, swaps_of
from nitpicker.domain.text.alignment import common_start
from nitpicker.domain.text.code import is_random
from nitpicker.domain.urls.asset_names import without_cache_busters
from nitpicker.domain.urls.tokens import looks_like_token

_RUNS_IN_A_ROW = 3
_FEWEST_PAGES = 3
_FEWEST_WITH_A_COUNTER = 5
_NONCE = re.compile(r"nonce|csrf|xsrf|token$|viewstate|eventvalidation|form_?key", re.IGNORECASE)
_MADE_UP = re.compile(
    r"\b(?:token|security|hash|checksum|signature|build|cache|etag|commit|revision|request|trace"
    r"|correlation|sess|session|seed|rand|random|integrity)\b"
)
_TIMING = re.compile(
    r"(?:cpu|wall|response|render|load|exec|query|queue)\w*time|timing|elapsed", re.IGNORECASE
)
_CHOSEN = re.compile(
    r"\b(?:api|access|public|publishable|client|site|project|payment|price|amount|total|cost|fee"
    r"|tax|rate|phone|tel|iban|account|e?mail|deadline|countdown|until|end|start|launch"
    r"|lat|lng|latitude|longitude)\b"
)
_KEY = re.compile(r"\b(?:key|id|dsn)\b")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Such as pk_live_51H, G-4XK2P9 and ca-pub-123, but not a random run that has a dash in it.
_PREFIXED = re.compile(
    r"[a-z]{2,4}[_-][a-z]{3,7}[_-]|[A-Z]{1,4}-[A-Z\d-]+$|[a-z]{2}[._]\w{20}|AIza"
)
_FILE = re.compile(r"\.(?:m?js|css|json|map|wasm|woff2?|png|jpe?g|svg|webp|avif)$")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_SECONDS = re.compile(r"\d+\.\d{3}|100\.00|\d\d?\.\d\d")
_COUNT = re.compile(r"\d{1,3}(?:[,.]\d{3})+|\d+")
_VISITS = re.compile(
    r"\b(?:view|visit|hits|reads|like|aufruf|vues)|閲覧|アクセス|浏览", re.IGNORECASE
)
_MONEY = re.compile(
    r"[$€£¥￥₩₹%％円元]|\b(?:yen|eur|usd|gbp|jpy|chf|kr|euros?|dollars?|pounds?|price|preis|prix"
    r"|precio|costs?|fee)\b|価格|料金|金額",
    re.IGNORECASE,
)


def changes_by_itself(survey: Survey, case: Candidate) -> str:
    """The rule for a place in code or a URL that has had a new value in several runs in a row."""
    _, change, swap = case
    if not (swap and swap.is_figure and (change.is_code or any(change.urls))) or is_chosen(swap):
        return ""
    is_token = len(swap.old) == len(swap.new) and (is_random(swap.old) or is_random(swap.new))
    if _KEY.search(_parts_of(swap.name)) and not is_token:
        return ""
    # A link's parameter may choose the page that it leads to, as of this week's video.
    if not (change.is_code or _is_a_token_in_a_link(survey, case) or _is_a_cache_buster(case)):
        return ""
    return Noise.TOKEN if survey.count_streak(swap.context) >= _RUNS_IN_A_ROW else ""


def seems_generated(survey: Survey, case: Candidate) -> str:
    """The rule for a value that visitors do not read, with a name or a look that programs give."""
    url, change, swap = case
    if not (swap and swap.is_single):
        return ""
    if any(change.urls):
        is_made_up = _is_a_token_in_a_link(survey, case) or _is_a_cache_buster(case)
        return Minor.GENERATED if is_made_up else ""
    if not change.is_code or is_chosen(swap):
        return ""
    is_made_up = looks_generated(swap, change.texts[1]) or (
        swap.is_figure
        and not _KEY.search(_parts_of(swap.name))
        and (_differs_by_page(survey, swap) or _is_in_a_report(survey, case, swap))
    )
    return Minor.GENERATED if is_made_up else ""


def seems_a_counter(survey: Survey, case: Candidate) -> str:
    """The rule for a count that has risen, or one of visits, on several pages and run after run."""
    _, change, swap = case
    if not (swap and change.field == "text" and not change.is_code and _COUNT.fullmatch(swap.new)):
        return ""
    is_named = bool(_VISITS.search(f"{change.label} {change.texts[1]}"))
    if not (is_named or _has_risen(*swap[:2])):
        return ""
    pages, figures = survey.spread(swap)
    if len(pages) < _FEWEST_WITH_A_COUNTER or is_money(change):
        return ""
    if (key := ("counter", swap.context)) not in survey.memo:
        survey.memo[key] = 4 * sum(_has_risen(*pair) for pair in figures) > 3 * len(figures)
    is_counter = (is_named or survey.memo[key]) and survey.count_streak(
        swap.context
    ) >= _RUNS_IN_A_ROW
    return Minor.COUNTER if is_counter else ""


def is_money(change: Change) -> bool:
    return bool(_MONEY.search(f"{change.label} {change.texts[1]}"))


def is_chosen(swap: Swap) -> bool:
    """Whether its name or its look says that somebody chose it, as a price or a payment key."""
    return bool(_CHOSEN.search(_parts_of(swap.name)) or all(map(_PREFIXED.match, swap[:2])))


def looks_generated(swap: Swap, line: str) -> bool:
    old, new = swap[:2]
    if _NUMBER.fullmatch(old) and _NUMBER.fullmatch(new) and _TIMING.search(swap.name):
        return True
    if _NONCE.search(swap.name) and min(len(old), len(new)) >= 6:
        return swap.is_figure or len(old) == len(new)
    if _MADE_UP.search(_parts_of(swap.name)) and min(len(old), len(new)) >= 6:
        return swap.is_figure and not new.startswith("/") or _is_a_hashed_name(old, new)
    at = line.find(new)
    is_identifier = line[at - 1 : at] not in "\"'`" and re.match(r"_\w+(?:\.|$)", new)
    return bool(is_identifier and swap.is_figure) or _is_a_hashed_name(old, new)


def _is_a_hashed_name(old: str, new: str) -> bool:
    parts = _differing_parts(old, new)
    is_hash = all(re.fullmatch(r"[\da-f]+|.*[A-Z].*", part[1:-1]) for part in parts)
    if not (len(old) == len(new) and _FILE.search(new) and is_hash and any(map(is_random, parts))):
        return False
    # On another host, a name of nothing but a code is that of an account.
    return "//" not in new or bool(re.search(r"/[A-Za-z][\w~]*[-.][\w.-]{6,}\.\w+$", new))


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    """Return the parts that differ.

    They get a character more at each end, since two hashes may begin or end alike by chance.
    """
    start = max(0, common_start(old, new) - 1)
    end = len(old) + 1 - common_start(old[::-1], new[::-1])
    return old[start:end].strip("./-_"), new[start:end].strip("./-_")


def _differs_by_page(survey: Survey, swap: Swap) -> bool:
    """Whether each page got a value of its own.

    Nobody gives page after page another fraction of a second, or another random word.
    """
    if not (_SECONDS.fullmatch(swap.new) or is_random(swap.new)):
        return False
    pages, figures = survey.spread(swap)
    return min(len(pages), len({new for _, new in figures})) >= _FEWEST_PAGES


def _is_in_a_report(survey: Survey, case: Candidate, swap: Swap) -> bool:
    """Whether a number stands in a script of timings.

    A script with timings reports how its page was made. With a new stamp, all numbers vary.
    """
    url, change, _ = case
    if not (change.label and _NUMBER.fullmatch(swap.new)):
        return False
    if (key := ("report", url, change.label)) not in survey.memo:
        script = (other for other in survey.events[url].items if other.label == change.label)
        swaps = [(other, swap) for other in script for swap in swaps_of(other)]
        is_timed = any(_TIMING.search(other.texts[1]) for other, _ in swaps)
        is_stamped = is_timed and any(
            seems_a_stamp(survey, Candidate(url, *found)) for found in swaps
        )
        survey.memo[key], survey.memo[key, "stamped"] = is_timed, is_stamped
    return survey.memo[key, "stamped"] or (survey.memo[key] and bool(_SECONDS.fullmatch(swap.new)))


def _is_a_token_in_a_link(survey: Survey, case: Candidate) -> bool:
    _, change, swap = case
    if not (swap and looks_like_token(swap.name, swap.new) and swap.old):
        return False
    # A page of the site has been tried with the other value, and has not proved to be the same.
    page = survey.evidence.after.page(change.urls[1])
    return not (page and page.is_target)


def _is_a_cache_buster(case: Candidate) -> bool:
    _, change, swap = case
    assert swap
    name = "" if swap.name == "?" else f"{swap.name}="
    # On a file of another host, `?v=` may also choose which video's picture is meant.
    is_version = all(re.fullmatch(r"[\dvV][\w.-]*|[\da-f]+|", value) for value in swap[:2])
    is_buster = without_cache_busters(f"?{name}{swap.new or swap.old}") == ""
    return names_a_file(change) and is_buster and (is_version or swap.name != "v")


def _has_risen(old: str, new: str) -> bool:
    if not (_COUNT.fullmatch(old) and _COUNT.fullmatch(new)) or max(len(old), len(new)) > 15:
        return False
    return int(re.sub(r"\D", "", new)) > int(re.sub(r"\D", "", old))


def _parts_of(name: str) -> str:
    return " ".join(_NAME_PART.findall(name)).lower()
