"""Which finding a page's violation belongs to. A finding has only its first page's words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nitpicker.domain.analysis.findings.tracked import Fault, TrackedFinding
from nitpicker.domain.reporting.results import StoredViolation
from nitpicker.domain.text.sentences import urls_in


def owners_of(
    violations: Sequence[StoredViolation], findings: Sequence[TrackedFinding]
) -> Iterator[str]:
    """Yield a finding's id for each violation, or "". Both are worded in the same language."""
    faults: defaultdict[tuple[str, ...], list[Fault]] = defaultdict(list)
    for found in findings:
        for fault in (Fault(found.id, found.message, found.code, found.urls), *found.alike):
            of_finding = fault._replace(id=found.id)
            for page in fault.urls:
                faults[page, found.analyzer, found.rule].append(of_finding)
    places = [(one.page, one.validator, one.rule) for one in violations]
    counts = Counter(places)
    for place, one in zip(places, violations, strict=True):
        near, named = faults.get(place, []), _subject(one.message)
        if named:
            near = [fault for fault in near if _subject(fault.message) == named]
        elif counts[place] > 1:
            near = [fault for fault in near if fault[1:3] == (one.message, one.code)]
        ids = {fault.id for fault in near}
        yield ids.pop() if len(ids) == 1 else ""


def _subject(message: str) -> str:
    return next(iter(urls_in(message)), "").partition("#")[0]
