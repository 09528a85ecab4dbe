"""Lists an archive's findings, and accepts them."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from nitpicker.application.history.lookup import first_start, run_numbers, stored_url
from nitpicker.domain.analysis.catalogue import RULES
from nitpicker.domain.analysis.findings.tracked import TrackedFinding, current_findings
from nitpicker.domain.archive.ledger import Acceptance, Ledger, key_of_family
from nitpicker.domain.config.unknown_keys import refuse_unknown
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.urls.typed_urls import typed_address


def list_findings(
    archive: Archive, today: date, rule: str | None = None, url: str | None = None
) -> list[TrackedFinding] | None:
    ledger, run = archive.ledger.load(), run_numbers(archive)[-1]
    if not ledger.analyzers_of(run):
        return None
    findings = current_findings(ledger, run, today, with_repeats=rule is not None)
    if rule is not None:
        # Of the rules that are not built in, only those that have found something are known.
        if "/" not in rule:
            refuse_unknown("rule", [rule], {*RULES, *(entry.rule for entry in ledger.entries)})
        findings = [f for f in findings if rule in (f.rule, f"{f.analyzer}/{f.rule}")]
    if url is not None:
        page = typed_address(url, first_start(archive)).url
        page = page if any(page in found.urls for found in findings) else stored_url(archive, url)
        findings = [found for found in findings if page in found.urls]
    return findings


def accept(
    work: Workspace, ids: Sequence[str], reason: str, until: date | None, today: date
) -> None:
    if not reason.strip():
        raise UsageError("--reason must say why the finding is accepted")
    if until and until < today:
        raise UsageError(f"--until {until} has passed")
    ledger = work.ledger.load()
    open_ids = {entry.id for entry in ledger.entries if entry.closed_in is None}
    meant = _faults_by_id(work, ledger, today)
    for key in _cleaned(ids):
        if open_ids.isdisjoint(faults := meant.get(key, [key])):
            raise NitpickerError(f"{work.path} has no open finding {key}; `findings` lists the ids")
        ledger.acceptances |= dict.fromkeys(faults, Acceptance(reason.strip(), until))
    work.ledger.save(ledger)
    work.publish()


def reopen(work: Workspace, ids: Sequence[str], today: date) -> None:
    ledger = work.ledger.load()
    meant = _faults_by_id(work, ledger, today)
    for key in _cleaned(ids):
        lifted = [ledger.acceptances.pop(fault, None) for fault in meant.get(key, [key])]
        if not any(lifted):
            raise NitpickerError(f"{work.path} has no accepted finding {key}")
    work.ledger.save(ledger)
    work.publish()


def _faults_by_id(archive: Archive, ledger: Ledger, today: date) -> dict[str, list[str]]:
    """Return the faults under each id.

    A finding's id stands for the faults that are listed under it. If those are a whole family, it
    also stands for the faults that will join them.
    """
    families = {entry.id: entry.family for entry in ledger.entries if entry.closed_in is None}
    sizes, meant = Counter(families.values()), {}
    for found in current_findings(ledger, run_numbers(archive)[-1], today, with_repeats=True):
        family = families.get(found.ids[0], "")
        whole = key_of_family(family)
        is_whole = len(found.ids) == sizes[family] and (
            len(found.ids) > 1 or whole in ledger.acceptances
        )
        meant[found.id] = [*found.ids, whole] if family and is_whole else list(found.ids)
    return meant


def _cleaned(ids: Sequence[str]) -> set[str]:
    if not ids:
        raise UsageError("give the id of a finding; `findings` lists them")
    return {key.strip().lower() for key in ([ids] if isinstance(ids, str) else ids)}
