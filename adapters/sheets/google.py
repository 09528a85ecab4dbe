"""The Spreadsheets port, on gspread."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from google.auth.exceptions import GoogleAuthError, TransportError
from gspread.exceptions import APIError
from gspread.http_client import HTTPClient

from nitpicker.adapters.sheets.access import credentials_from, how_to_renew
from nitpicker.adapters.sheets.tabs import Request, SheetTab, TabReplacement, batches, deleting
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.reporting.table import Table

API = "https://sheets.googleapis.com/v4/spreadsheets"
# Quotas are by the minute, which these waits outlast.
WAITS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)
_SECONDS_FOR_A_REQUEST = 200
_ADDRESS = re.compile(r"https://docs\.google\.com/spreadsheets/(?:u/\d+/)?d/([\w-]+)", re.ASCII)
_LONGEST_MESSAGE = 2000


class GoogleSheets:
    """Replaces our tabs of a Google spreadsheet with a report's tables."""

    def check(self, url: str, credentials: Path | None) -> None:
        _key_of(url)
        credentials_from(credentials)

    def write(self, tables: Sequence[Table], url: str, credentials: Path | None) -> None:
        sheet = _Spreadsheet(_key_of(url), credentials)
        replacement = TabReplacement(tables, sheet.tabs())
        drafts = [draft.id for draft in replacement.drafts]
        try:
            sheet.change(replacement.preparing(), lambda ids: drafts[0] in ids)
            for draft in replacement.drafts:
                for batch in batches(draft):
                    sheet.send("post", "/values:batchUpdate", json=batch)
            sheet.change(replacement.finishing(), lambda ids: drafts[0] not in ids)
        except BaseException:
            with suppress(NitpickerError):  # else the next report removes them
                sheet.send("post", ":batchUpdate", (), json={"requests": deleting(drafts)})
            raise
        if filters := replacement.filtering():
            with suppress(NitpickerError):  # the rows are in place, and a filter may no longer fit
                sheet.send("post", ":batchUpdate", json={"requests": filters})


class _Spreadsheet:
    """One spreadsheet, with retries for each call to it."""

    def __init__(self, key: str, credentials: Path | None) -> None:
        self._credentials = credentials
        self._url = f"{API}/{key}"
        self._client = HTTPClient(credentials_from(credentials))
        self._client.set_timeout(_SECONDS_FOR_A_REQUEST)

    def tabs(self) -> list[SheetTab]:
        fields = "sheets(properties,developerMetadata,basicFilter)"
        answer = self.send("get", "", params={"fields": fields})
        return [SheetTab.of(sheet) for sheet in answer.get("sheets", ())]

    def change(self, requests: list[Request], has_worked: Callable[[set[int]], bool]) -> None:
        """Apply one batch of requests.

        A batch may have worked though its answer was lost. Its repeat is then refused.
        """
        try:
            self.send("post", ":batchUpdate", json={"requests": requests})
        except _Refused:
            if not has_worked({tab.id for tab in self.tabs()}):
                raise

    def send(
        self, method: str, path: str, waits: Sequence[float] | None = None, **parts: Any
    ) -> Any:
        for wait in (*(WAITS if waits is None else waits), None):
            try:
                return self._client.request(method, self._url + path, **parts).json()
            except APIError as error:
                status = error.response.status_code
                message = str(error.error.get("message"))[:_LONGEST_MESSAGE]
                cause = f"{status} {message}{self._advice(status, error.error)}"
                if status != 429 and status < 500:
                    raise _Refused(f"Google refused to change the spreadsheet: {cause}") from None
            except (OSError, TransportError) as error:
                cause = f"no answer ({type(error).__name__})"
            except GoogleAuthError as error:
                cause = f"{error.args[0]}; {how_to_renew(self._credentials)}"
                raise NitpickerError(f"Google refused the credentials: {cause}") from None
            if wait is not None:
                time.sleep(wait)
        raise NitpickerError(f"Google Sheets keeps failing, and the tabs are as they were: {cause}")

    def _advice(self, status: int, error: Mapping[str, Any]) -> str:
        """Say what to do about an error.

        An error with a reason, such as an API that is not enabled, brings its own advice.
        """
        reasons = {detail.get("reason") for detail in error.get("details", ())} - {None}
        if status == 401 or "ACCESS_TOKEN_SCOPE_INSUFFICIENT" in reasons:
            return f"; {how_to_renew(self._credentials)}"
        if status == 403 and not reasons and "https://" not in str(error.get("message")):
            return "; share it with the account as an editor"
        return "; check its URL" if status == 404 else ""


class _Refused(NitpickerError):
    """An error of the API that asking again would not help."""


def _key_of(url: str) -> str:
    if found := _ADDRESS.match(url.strip()):
        return found[1]
    raise UsageError("--sheet takes a URL that starts with https://docs.google.com/spreadsheets/d/")
