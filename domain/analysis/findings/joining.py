"""Puts the faults of an analysis into families, where a new one may join what is there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nitpicker.domain.analysis.findings.families import Families
from nitpicker.domain.archive.ledger import Acceptance, LedgerEntry, key_of_family


def with_families(
    seen: Sequence[LedgerEntry],
    before: Mapping[str, LedgerEntry],
    families: Families,
    acceptances: dict[str, Acceptance],
) -> Iterator[LedgerEntry]:
    """Yield the entries, each with its family.

    `before` were open. Only a family's acceptance as a whole passes to those that join it.
    """
    names, groups = families.names(seen), defaultdict(list)
    for entry in seen:
        groups[entry.rule, names[entry.id] or entry.id].append(entry)
    taken = {entry.id for entry in seen}
    for group in groups.values():
        old = sorted((e for e in group if e.id in before), key=lambda entry: entry.first_run)
        own = {entry.id for entry in group}
        former = (before[entry.id].family for entry in old)
        family = next(
            (k for k in former if k and (k in own or k not in taken)), (old or group)[0].id
        )
        taken.add(family)
        whole = acceptances.get(key_of_family(family))
        hosts = [entry for entry in old if entry.id not in acceptances] or (old if whole else [])
        for entry in group:
            if hosts and entry.id not in before and families.joins(entry):
                if whole and hosts[0].id in acceptances:
                    acceptances[entry.id] = whole
                entry = entry._replace(
                    first_run=hosts[0].first_run, is_baseline=hosts[0].is_baseline
                )
            yield entry._replace(family=family)
