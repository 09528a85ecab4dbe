"""`nitpicker export`, `prune` and `verify`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.entrypoints.cli.output.terminal import ExitCode, counted, say


def export(
    archive: Path,
    /,
    *,
    run: int,
    output: Annotated[Path, Parameter(alias="-o")],
    force: bool = False,
) -> None:
    """Write an archive as it stood after a run.

    Parameters
    ----------
    archive
        The archive, or its site file. It is only read.
    run
        The run.
    output
        The new archive.
    force
        Overwrite --output.
    """
    path = nitpicker.create_service().export(archive, run, output, force=force)
    say(f"{path}: {archive} as it stood after run {run}")


def prune(archive: Path, /, *, keep: int) -> None:
    """Drop the history of all but the last runs.

    Parameters
    ----------
    archive
        The archive, or its site file.
    keep
        How many runs to keep.
    """
    dropped = nitpicker.create_service().prune(archive, keep)
    say(f"{archive}: dropped {counted(dropped, 'run')}")


def verify(archive: Path, /) -> ExitCode:
    """Check an archive's database, references, snapshots and history. Exit 1 on damage.

    Parameters
    ----------
    archive
        The archive, or its site file.
    """
    problems = nitpicker.create_service().verify(archive)
    for problem in problems or ["no damage found"]:
        say(f"{archive}: {problem}")
    return ExitCode.COULD_NOT_FINISH if problems else ExitCode.FINISHED
