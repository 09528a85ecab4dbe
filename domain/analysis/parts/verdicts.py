"""What axe said of the parts that it judged, and which other pages that answers for."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nitpicker.domain.analysis.parts.dividing import Part
from nitpicker.domain.analysis.rules.axe import Audit, AxeFault

_ANY_LAYOUT = -1
_ALWAYS_JUDGED = 24


class PartVerdict(NamedTuple):
    """A part's faults, their elements counted from its start, and the stylesheets it lacked."""

    faults: tuple[AxeFault, ...] = ()
    missing: tuple[str, ...] = ()


@dataclass(slots=True)
class Verdicts:
    """The verdicts on some parts. Those of one page also have the `texts` of its parts.

    A verdict holds for every part of its make, unless it depends on the layout. Then the make has
    a `reach`: how many wrappers up the content must be the same too.
    """

    by_key: dict[int, PartVerdict] = field(default_factory=dict)
    reach: dict[int, int] = field(default_factory=dict)
    texts: list[int] = field(default_factory=list)

    def reach_of(self, part: Part) -> int:
        return self.reach.get(part.make, _ANY_LAYOUT)

    def on(self, parts: Sequence[Part], part: Part) -> PartVerdict | None:
        return self.by_key.get(_key(parts, part, self.reach_of(part)))

    def encode(self) -> bytes:
        return json.dumps([[*self.by_key.items()], [*self.reach.items()], self.texts]).encode()

    @classmethod
    def decode(cls, record: bytes) -> "Verdicts":
        verdicts, reach, texts = json.loads(record)
        by_key = {
            key: PartVerdict(tuple(AxeFault(*fault) for fault in faults), tuple(missing))
            for key, (faults, missing) in verdicts
        }
        return cls(by_key, dict(reach), texts)


class Judged:
    """All that is known of a batch of pages: from those judged now, and from each one's past.

    Every judged page also tests what is known. A make with two different verdicts answers for
    no page, and if a page's past was wrong, no page's past verdicts are believed.
    """

    def __init__(self, pages: Mapping[str, Sequence[Part]], past: Mapping[str, Verdicts]) -> None:
        self._pages = pages
        self._past = past
        self._now = Verdicts()
        self._edits = {url: _edit(pages[url], verdicts) for url, verdicts in past.items()}
        self._edits_judged: set[int | None] = {None}
        self._unsteady: set[int] = set()
        self._believes_past = True

    def learn(self, url: str, audit: Audit) -> Verdicts:
        """Take in a page that axe judged, and return the verdicts to keep as its past."""
        parts, past, now = self._pages[url], self._past.get(url, Verdicts()), self._now
        own = Verdicts(reach=_reaches(parts, audit), texts=[part.text for part in parts])
        now.reach |= {make: max(far, now.reach.get(make, 0)) for make, far in own.reach.items()}
        self._edits_judged.add(self._edits.get(url))
        twofold = set()
        for part, verdict in zip(parts, _verdicts(parts, audit), strict=True):
            if past.on(parts, part) not in (None, verdict):
                self._believes_past = False
            if now.by_key.setdefault(_key(parts, part, now.reach_of(part)), verdict) != verdict:
                self._unsteady.add(part.make)
            key = _key(parts, part, own.reach_of(part))
            if own.by_key.setdefault(key, verdict) != verdict:
                twofold.add(key)
        own.by_key = {key: verdict for key, verdict in own.by_key.items() if key not in twofold}
        return own

    def to_judge(self, urls: Iterable[str], all_at_once: bool) -> list[str]:
        """Choose pages so that each open question is put to axe once, or by every page."""
        chosen, asked = [], set[int]()
        for url in urls:
            questions = set(self._questions(url))
            if not questions <= asked:
                chosen.append(url)
                asked |= set() if all_at_once else questions
        return chosen

    def answer(self, url: str) -> tuple[Audit, Verdicts]:
        """Put together the audit of a page that has no open question, and its verdicts to keep."""
        parts, faults = self._pages[url], []
        own = Verdicts(texts=[part.text for part in parts])
        missing: Sequence[str] = ()
        for part in parts:
            verdict, reach = self._verdict(url, part)
            assert verdict is not None
            own.by_key[_key(parts, part, reach)] = verdict
            if reach != _ANY_LAYOUT:
                own.reach[part.make] = reach
            faults += [one._replace(element=part.start + one.element) for one in verdict.faults]
            missing = missing or verdict.missing
        return Audit(faults, missing), own

    def _questions(self, url: str) -> Iterator[int]:
        # Each edit is seen on some page, so one that a page has to itself is always judged.
        if (edit := self._edits.get(url)) not in self._edits_judged:
            yield hash(edit)
        parts = self._pages[url]
        for part in parts:
            verdict, reach = self._verdict(url, part)
            if part.make in self._unsteady:
                yield hash(url)
            elif verdict is None:
                yield _key(parts, part, reach)

    def _verdict(self, url: str, part: Part) -> tuple[PartVerdict | None, int]:
        """Return the verdict, from this run if it can be, and its reach."""
        parts, past = self._pages[url], self._past.get(url)
        reach = max(self._now.reach_of(part), past.reach_of(part) if past else _ANY_LAYOUT)
        verdict = self._now.by_key.get(_key(parts, part, reach))
        if verdict is None and past and self._believes_past and (old := past.on(parts, part)):
            return old, past.reach_of(part)
        return verdict, reach


def first_to_judge(urls: Sequence[str], parts: Mapping[str, Sequence[Part]]) -> list[str]:
    """Return an even sample, which is all of a few pages, and the pages that have no parts."""
    sample = {urls[len(urls) * step // _ALWAYS_JUDGED] for step in range(_ALWAYS_JUDGED)}
    return [url for url in urls if url in sample or not parts[url]]


def _edit(parts: Sequence[Part], past: Verdicts) -> int | None:
    """Return what stands for the texts that a page has gained and lost."""
    change = Counter(part.text for part in parts)
    change.subtract(past.texts)
    changed = frozenset(pair for pair in change.items() if pair[1])
    return hash(changed) if changed else None


def _verdicts(parts: Sequence[Part], audit: Audit) -> Iterator[PartVerdict]:
    faults = defaultdict[int, list[AxeFault]](list)
    for fault in audit.faults:
        start = _holding(parts, fault.element).start
        faults[start].append(fault._replace(element=fault.element - start, html=""))
    for part in parts:
        missing = () if part.start else tuple(audit.missing)
        yield PartVerdict(tuple(faults.get(part.start, ())), missing)


def _reaches(parts: Sequence[Part], audit: Audit) -> dict[int, int]:
    reaches: dict[int, int] = {}
    for element, ancestor in audit.layout_bound:
        part = around = _holding(parts, element)
        reach = 0
        while around.start > ancestor:
            around, reach = parts[around.parent], reach + 1
        reaches[part.make] = max(reach, reaches.get(part.make, 0))
    return reaches


def _holding(parts: Sequence[Part], element: int) -> Part:
    return parts[bisect_right(parts, element, key=lambda part: part.start) - 1]


def _key(parts: Sequence[Part], part: Part, reach: int) -> int:
    if reach == _ANY_LAYOUT:
        return part.make
    around = part
    for _ in range(reach):
        around = parts[around.parent]
    return hash((part.make, around.content, part.start - around.start))
