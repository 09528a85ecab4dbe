"""What all parts of the service share: the adapters, the limits, and opening an archive."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from nitpicker.application.environment import Environment
from nitpicker.domain.archive.file_names import is_site_file
from nitpicker.domain.config.limits import Limits, in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import UsageError
from nitpicker.domain.ports.storage import Archive

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.domain.analysis.options import AnalysisOptions

StrPath = str | Path
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def blocking(
    method: Callable[Arguments, Coroutine[Any, Any, Result]],
) -> Callable[Arguments, Result]:
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        import anyio
        import sniffio

        with suppress(sniffio.AsyncLibraryNotFoundError):
            sniffio.current_async_library()
            name = method.__name__
            raise UsageError(f"{name}_sync would block the event loop; use `await service.{name}`")
        return anyio.run(partial(method, *args, **kwargs))

    run.__doc__ = f"`{method.__name__}` for code without an event loop."
    return run


def optional_path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def listed(urls: Sequence[str]) -> list[str]:
    return [urls] if isinstance(urls, str) else list(urls)


def with_access(archive: StrPath, options: Options | None) -> Options:
    if is_site_file(file := Path(archive)):
        from nitpicker.application.workflows.site_parts import with_access_of

        return with_access_of(file, options or Options())
    return options or Options()


class ServiceBase:
    """Holds the adapters, and finds what a site file says in place of an archive."""

    def __init__(self, environment: Environment, limits: Limits | None = None) -> None:
        self._environment = environment
        self._store = environment.store
        self._limits = limits or Limits()
        self._max_size = in_bytes(self._limits.max_archive_size)

    def archive_of(self, path: StrPath) -> Path:
        """Return the archive of a site file, which ends in `.toml`. Any other path is its own.

        Every method that takes an archive does this first.
        """
        if is_site_file(file := Path(path)):
            from nitpicker.application.workflows.site_parts import archive_of

            return archive_of(file)
        return Path(path)

    def analysis_of(
        self, path: StrPath, flags: Mapping[str, Any] | None = None
    ) -> "AnalysisOptions | None":
        """Return a site file's analysis, with `flags` over it. An archive has none."""
        if is_site_file(file := Path(path)):
            from nitpicker.application.workflows.site_parts import analysis_of

            return analysis_of(file, flags or {}, self._environment)
        return None

    def _options(self, options: Options | None) -> Options:
        return (options or Options()).with_default_limits(self._limits.given())

    def _read(self, archive: StrPath) -> AbstractContextManager[Archive]:
        return self._store.read(self.archive_of(archive), self._max_size)
