"""`nitpicker findings` and `accept`."""

from datetime import date
from pathlib import Path

import nitpicker
from nitpicker.domain.analysis.findings.tracked import tally
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.text.words import ENGLISH
from nitpicker.entrypoints.cli.output.finding_lines import print_advice, print_findings
from nitpicker.entrypoints.cli.output.terminal import counted, say, say_json_lines


def findings(
    archive: Path,
    /,
    *,
    new: bool = False,
    fixed: bool = False,
    accepted: bool = False,
    rule: str | None = None,
    url: str | None = None,
    json: bool = False,
) -> None:
    """List what there is to fix, each thing once, the new first.

    Parameters
    ----------
    archive
        The archive, or its site file.
    new
        List only the findings that are new in the latest run.
    fixed
        List the findings that the latest run has fixed.
    accepted
        List the accepted findings.
    rule
        List one rule's findings with all their pages, and say how to fix them.
    url
        List the findings of one page.
    json
        Print one finding per line, as JSON.
    """
    states = [name for name, on in (("new", new), ("fixed", fixed), ("accepted", accepted)) if on]
    if len(states) > 1:
        raise UsageError("give only one of --new, --fixed and --accepted")
    found = nitpicker.create_service().findings(archive, rule=rule, url=url)
    if found is None:
        raise NitpickerError(f"{archive} has no current analysis; run `nitpicker analyze`")
    shown = [one for one in found if (one.state in states if states else one.needs_action)]
    if json:
        return say_json_lines(shown)
    say(tally(found, ENGLISH))
    print_findings(shown, every_page=rule is not None)
    return print_advice(shown if rule else ())


def accept(
    archive: Path,
    /,
    *id: str,
    reason: str | None = None,
    until: str | None = None,
    undo: bool = False,
) -> None:
    """Let findings pass --fail-on. They stay listed under `findings --accepted`.

    Parameters
    ----------
    archive
        The archive, or its site file.
    id
        The ids that `findings` shows.
    reason
        Why they need no fix. Required.
    until
        The last day on which they are accepted, as YYYY-MM-DD.
    undo
        Take an acceptance back.
    """
    service = nitpicker.create_service()
    if undo and (reason or until):
        raise UsageError("--undo takes neither --reason nor --until")
    if undo:
        service.reopen(archive, id)
    else:
        service.accept(archive, id, reason or "", until=None if until is None else _day(until))
    say(f"{archive}: {'reopened' if undo else 'accepted'} {counted(len(set(id)), 'finding')}")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"--until takes a date as YYYY-MM-DD, not {text!r}") from None
