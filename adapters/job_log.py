"""The JobLog port: a small file beside the archive, which a job that ends well removes."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from nitpicker.adapters.permissions import narrow_permissions
from nitpicker.domain.archive.job_records import FailedJob
from nitpicker.domain.errors import ArchiveError
from nitpicker.domain.ports.jobs import RunningJob

_PATIENCE = 0.2  # in seconds: a reader holds the lock for a moment


class FileJobLog:
    """Records how an archive's jobs end.

    The file lists the last failure, and then the job that holds the lock, as if stopped.
    """

    @contextmanager
    def running(self, archive: Path, now: datetime) -> Iterator[RunningJob]:
        from filelock import FileLock

        job = _LoggedJob(archive, now)
        with ExitStack() as stack:
            # The job meets the same obstacle at its archive, and says so itself.
            with suppress(OSError):
                if archive.parent.is_dir():
                    lock = FileLock(job.lock, timeout=_PATIENCE, thread_local=False)
                    stack.enter_context(lock)
                    stack.callback(job.remove_lock)
                    job.begin()
            yield job

    def last_failure(self, archive: Path) -> FailedJob | None:
        file = _file_of(archive)
        try:
            jobs = _read(file)
            if jobs and jobs[-1].error is None:
                is_running = _is_held(_lock_of(archive))
                jobs = _read(file)  # it may have ended meanwhile
                if is_running and jobs and jobs[-1].error is None:
                    jobs.pop()
        except (OSError, ValueError, TypeError, KeyError):
            raise ArchiveError(f"cannot read {file}, which says how the last job ended") from None
        return jobs[-1] if jobs else None


class _LoggedJob:
    """One job's entry in the log, and the lock that shows it to be alive."""

    def __init__(self, archive: Path, started: datetime) -> None:
        self._archive, self._file, self._started = archive, _file_of(archive), started
        self._has_begun = False
        self.lock = _lock_of(archive)

    def begin(self) -> None:
        self._has_begun, earlier = True, []
        with suppress(OSError, ValueError, TypeError, KeyError):
            earlier = _read(self._file)[-1:]
        self._write([*earlier, FailedJob(self._started)])

    def end(self, error: str | None) -> None:
        with suppress(OSError):  # the job then counts as stopped
            if self._has_begun and error:
                self._write([FailedJob(self._started, error)])
            elif self._has_begun:
                self._file.unlink()

    def remove_lock(self) -> None:
        with suppress(OSError):
            self.lock.unlink()

    def _write(self, jobs: list[FailedJob]) -> None:
        draft = self.lock.with_suffix(".tmp")
        draft.touch()
        narrow_permissions(draft, self._archive)
        values = [{"started": job.started.isoformat(), "error": job.error} for job in jobs]
        draft.write_text(json.dumps(values))
        draft.replace(self._file)


def _file_of(archive: Path) -> Path:
    archive = archive.resolve()
    return archive.with_name(f"{archive.name}.job")


def _lock_of(archive: Path) -> Path:
    file = _file_of(archive)
    return file.with_name(f".{file.name}.lock")


def _read(file: Path) -> list[FailedJob]:
    try:
        values = json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [FailedJob(datetime.fromisoformat(job["started"]), job["error"]) for job in values]


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(lock, blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)
