"""Gives the verdict on an archive. It sends no request, and reads no page."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from nitpicker.application.reporting.gathering import gather
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.reporting.verdict import Situation, Verdict, verdict_of
from nitpicker.domain.text.words import Words


def judge(
    archive: Archive,
    now: datetime,
    words: Words,
    error: str | None = None,
    checks: Collection[str] = (),
) -> Verdict:
    """Return the verdict.

    `error` says why the job could not finish. `checks` are the analyzers that must have run.
    """
    situation = situation_of(archive, now, words)
    return verdict_of(situation._replace(error=error, named=checks), words)


def situation_of(archive: Archive, now: datetime, words: Words) -> Situation:
    return replace(gather(archive, now, words), ledger_only=True).situation
