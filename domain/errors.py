"""The errors that Nitpicker raises on purpose. Each message names its cause."""

# The README's way to install, for messages about a part that is missing.
REINSTALL = "run `pipx install --force '.[all]'` in Nitpicker's folder"
NEEDS_BROWSER = (
    "needs a browser and the extra `browser`: install Chromium or Chrome, or name one with "
    f"--browser-path, and {REINSTALL}"
)


class NitpickerError(Exception):
    """The work could not be finished."""


class UsageError(NitpickerError):
    """The arguments are wrong or conflict with each other."""


class ArchiveError(NitpickerError):
    """An archive is missing, damaged, too new, or cannot be written."""


class NotFoundError(ArchiveError):
    """There is no such archive, or no unfinished work on it."""


class ArchiveLockedError(ArchiveError):
    """Another process is writing the archive."""


class DamagedContentError(ArchiveError):
    """Stored HTML or JSON is not what was written."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the archive holds damaged content ({cause}); run `nitpicker verify`")
        self.cause = cause


class RunRefusedError(NitpickerError):
    """The site looked down or walled off, so nothing was saved."""


class FetchError(NitpickerError):
    """A request got no usable answer. `retry` says whether asking again could help."""

    def __init__(self, message: str, retry: bool = True) -> None:
        super().__init__(message)
        self.retry = retry
