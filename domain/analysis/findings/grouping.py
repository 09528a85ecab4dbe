"""Makes one finding of the faults that have one fix, under an id that later analyses find again."""

import re
from base64 import b32encode
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256

from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.rule import Grouping
from nitpicker.domain.archive.ledger import LedgerEntry

FEWEST_FOR_A_TEMPLATE = 3
_DIGITS = re.compile(r"\d+")

Group = dict[str, Finding]  # by page
# Given pages that newly have a fault, and the ids of those that had it, the ids that they join.
HostsOf = Callable[[Sequence[str], Mapping[str, str]], Mapping[str, str]]


def grouped(
    analyzer: str,
    found: Iterable[PageFinding],
    known: Sequence[LedgerEntry],
    pages: int,
    hosts_of: HostsOf = lambda newcomers, owners: {},
) -> dict[str, tuple[str, Group]]:
    """Return each finding's subject and pages by its id. `known` are the open findings."""
    alike: defaultdict[tuple[str, str, Grouping], Group] = defaultdict(dict)
    for url, finding in found:
        alike[finding.rule, *_subject_of(analyzer, finding)].setdefault(url, finding)
    by_subject = defaultdict(list)
    copies: dict[tuple[str, str], str] = {}
    for entry in known:
        by_subject[entry.rule, entry.subject].append(entry)
        if (entry.rule, entry.subject, Grouping.PAGES) not in alike:
            copies |= {(entry.rule, url): entry.id for url in (*entry.urls, *entry.unchecked)}
    groups: dict[str, tuple[str, Group]] = {}
    for (rule, subject, grouping), group in alike.items():
        entries, name = by_subject[rule, subject], (analyzer, rule, subject)
        if grouping is Grouping.TEMPLATE:
            ids = dict(_ids_by_template(name, group, entries, pages, hosts_of))
        else:
            earlier = [entry.id for entry in entries]
            if grouping is Grouping.PAGES:
                earlier += (copies[rule, url] for url in group if (rule, url) in copies)
            ids = dict.fromkeys(group, next((i for i in earlier if i not in groups), id_of(*name)))
        for url, finding in group.items():
            groups.setdefault(ids[url], (subject, {}))[1][url] = finding
    return groups


def _subject_of(analyzer: str, finding: Finding) -> tuple[str, Grouping]:
    if rule := rule_of(analyzer, finding.rule):
        return finding.subject, rule.grouping
    if subject := finding.subject or finding.code:
        return subject, Grouping.SUBJECT
    return _DIGITS.sub("", finding.message), Grouping.TEMPLATE


def _ids_by_template(
    name: tuple[str, str, str],
    group: Group,
    entries: Sequence[LedgerEntry],
    pages: int,
    hosts_of: HostsOf,
) -> Iterator[tuple[str, str]]:
    """Yield the id of each page's finding.

    A page stays with its finding. Others join one that is plainly a template's, or are news.
    """
    owners = {url: entry.id for entry in entries for url in (*entry.urls, *entry.unchecked)}
    owners |= hosts_of([url for url in group if url not in owners], owners)
    yield from ((url, owners[url]) for url in group if url in owners)
    newcomers = [url for url in group if url not in owners]
    widest = max(entries, key=lambda entry: len(entry.urls), default=None)
    # A subject names an element, which says more for a template than a mere lack does.
    if (
        widest
        and _is_template(len(widest.urls), pages)
        and (name[2] or len(widest.urls) > pages / 2)
    ):
        yield from ((url, widest.id) for url in newcomers)
    elif _is_template(len(newcomers), pages):
        shared = id_of(*name, *(newcomers[:1] if entries else ()))
        yield from ((url, shared) for url in newcomers)
    else:
        yield from ((url, id_of(*name, url)) for url in newcomers)


def _is_template(count: int, pages: int) -> bool:
    return count >= max(2, min(FEWEST_FOR_A_TEMPLATE, pages))


def id_of(*parts: str) -> str:
    digest = sha256("\n".join(parts).encode(errors="replace")).digest()
    return b32encode(digest[:5]).decode().lower()
