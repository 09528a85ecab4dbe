"""What axe said of the parts that it judged, and which other pages that answers for."""

import json
from bisect import bisect_right
from collections import defaultdict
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
    """The verdicts on some parts, and the texts that were in them.

    A verdict holds for every part of its make, unless it depends on the layout. Then the make has
    a `reach`: how many wrappers up the content must be the same too.
    """

    by_key: dict[int, PartVerdict] = field(default_factory=dict)
    reach: dict[int, int] = field(default_factory=dict)
    texts: set[int] = field(default_factory=set)

    def on(self, parts: Sequence[Part], part: Part, least_reach: int) -> PartVerdict | None:
        reach = max(self.reach.get(part.make, _ANY_LAYOUT), least_reach)
        return self.by_key.get(_key(parts, part, reach))

    def encode(self) -> bytes:
        return json.dumps([[*self.by_key.items()], [*self.reach.items()], [*self.texts]]).encode()

    @classmethod
    def decode(cls, record: bytes) -> "Verdicts":
        verdicts, reach, texts = json.loads(record)
        by_key = {
            key: PartVerdict(tuple(AxeFault(*fault) for fault in faults), tuple(missing))
            for key, (faults, missing) in verdicts
        }
        return cls(by_key, dict(reach), set(texts))


class Judged:
    """All that is known of a batch of pages: from those judged now, and from each one's past.

    Every judged page also tests what is known. A make with two different verdicts answers for
    no page, and if a page's past was wrong, no page's past verdicts are believed.
    """

    def __init__(self, pages: Mapping[str, Sequence[Part]], past: Mapping[str, Verdicts]) -> None:
        self._pages = pages
        self._past = past
        self._now = Verdicts()
        self._unsteady: set[int] = set()
        self._believes_past = True

    def learn(self, url: str, audit: Audit) -> Verdicts:
        """Take in a page that axe judged, and return the verdicts to keep as its past."""
        parts, own, now = self._pages[url], Verdicts(), self._now
        starts = [part.start for part in parts]
        faults = defaultdict[int, list[AxeFault]](list)
        for fault in audit.faults:
            start = starts[bisect_right(starts, fault.element) - 1]
            faults[start].append(fault._replace(element=fault.element - start, html=""))
        for element, around in audit.layout_bound:
            part, reach = parts[bisect_right(starts, element) - 1], 0
            make = part.make
            while part.start > around:
                part, reach = parts[part.parent], reach + 1
            own.reach[make] = max(reach, own.reach.get(make, 0))
            now.reach[make] = max(reach, now.reach.get(make, 0))
        past, doubtful = self._past.get(url, Verdicts()), []
        for part in parts:
            missing = () if part.start else tuple(audit.missing)
            verdict = PartVerdict(tuple(faults.get(part.start, ())), missing)
            if past.on(parts, part, _ANY_LAYOUT) not in (None, verdict) and part.text in past.texts:
                self._believes_past = False
            for verdicts in (own, now):
                key = _key(parts, part, verdicts.reach.get(part.make, _ANY_LAYOUT))
                verdicts.texts.add(part.text)
                if verdicts.by_key.setdefault(key, verdict) != verdict:
                    self._unsteady.add(part.make)
                    doubtful += [key] * (verdicts is own)
        for key in doubtful:
            own.by_key.pop(key, None)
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
        parts, own, faults = self._pages[url], Verdicts(), []
        missing: Sequence[str] = ()
        for part in parts:
            verdict, reach = self._verdict(url, part)
            assert verdict is not None
            own.by_key[_key(parts, part, reach)] = verdict
            own.texts.add(part.text)
            if reach != _ANY_LAYOUT:
                own.reach[part.make] = reach
            faults += [one._replace(element=part.start + one.element) for one in verdict.faults]
            missing = missing or verdict.missing
        return Audit(faults, missing), own

    def _questions(self, url: str) -> Iterator[int]:
        parts, past = self._pages[url], self._past.get(url)
        for part in parts:
            verdict, reach = self._verdict(url, part)
            if part.make in self._unsteady:
                yield hash(url)
            elif verdict is None:
                yield _key(parts, part, reach)
            # Text that someone has just written is always looked at, whatever its make.
            if past and part.text not in past.texts and part.text not in self._now.texts:
                yield part.text

    def _verdict(self, url: str, part: Part) -> tuple[PartVerdict | None, int]:
        parts, past = self._pages[url], self._past.get(url)
        reach = self._now.reach.get(part.make, _ANY_LAYOUT)
        if past:
            own_reach = past.reach.get(part.make, _ANY_LAYOUT)
            is_same = self._believes_past and part.text in past.texts
            if is_same and (verdict := past.on(parts, part, own_reach)) is not None:
                return verdict, own_reach
            reach = max(reach, own_reach)
        return self._now.on(parts, part, reach), reach


def first_to_judge(urls: Sequence[str], parts: Mapping[str, Sequence[Part]]) -> list[str]:
    """Return an even sample, which is all of a few pages, and the pages that have no parts."""
    sample = {urls[len(urls) * step // _ALWAYS_JUDGED] for step in range(_ALWAYS_JUDGED)}
    return [url for url in urls if url in sample or not parts[url]]


def _key(parts: Sequence[Part], part: Part, reach: int) -> int:
    if reach == _ANY_LAYOUT:
        return part.make
    around = part
    for _ in range(reach):
        around = parts[around.parent]
    return hash((part.make, around.content, part.start - around.start))
