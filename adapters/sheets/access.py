"""Signs in to Google with a service account's key, or with an OAuth client as the original does."""

import json
import os
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from google.oauth2 import credentials, service_account

from nitpicker.domain.errors import NitpickerError, UsageError

_SCOPES = ["https://www.googleapis.com/auth/spreadsheets"]
_DEFAULT = Path("credentials.json")
_TOKEN = "token.json"


def credentials_from(file: Path | None) -> Any:
    file = file or _DEFAULT
    info = _read(file)
    keys: Any = service_account.Credentials
    users: Any = credentials.Credentials
    try:
        if info.get("type") == "service_account":
            return keys.from_service_account_info(info, scopes=_SCOPES)
        client = info.get("installed") or info.get("web")
        if client is None:
            return users.from_authorized_user_info(info, _SCOPES)
        granted = {"refresh_token": _refresh_token(file, info)}
        return users.from_authorized_user_info({**client, **granted}, _SCOPES)
    except (ValueError, LookupError, TypeError):
        # The library's message may quote the key.
        raise UsageError(f"{file} is no service account's key and no OAuth client's file") from None


def how_to_renew(file: Path | None) -> str:
    """Say what to do when Google no longer takes these credentials."""
    file = file or _DEFAULT
    if _read(file).keys() & {"installed", "web"} and (kept := _token_files(file)):
        return f"delete {' and '.join(map(str, kept))}, and run this command once in a terminal"
    return f"replace {file} with a new key"


def _token_files(file: Path) -> list[Path]:
    """Return the places where an OAuth token may be.

    The original keeps its token in the current folder.
    """
    places = (file.with_name(_TOKEN).absolute(), Path(_TOKEN).absolute())
    return [place for place in dict.fromkeys(places) if place.is_file()]


def _refresh_token(file: Path, client: dict[str, Any]) -> Any:
    if kept := _token_files(file):
        return _read(kept[0])["refresh_token"]
    if not sys.stdin.isatty():
        raise NitpickerError(
            f"{file} is an OAuth client that nobody has consented to; run this command once in a "
            "terminal, or use a service account"
        )
    from google_auth_oauthlib.flow import InstalledAppFlow

    with redirect_stdout(sys.stderr):
        token = InstalledAppFlow.from_client_config(client, _SCOPES).run_local_server(port=0)
    with open(file.with_name(_TOKEN), "x", opener=partial(os.open, mode=0o600)) as new:
        json.dump({"refresh_token": token.refresh_token}, new)
    return token.refresh_token


def _read(file: Path) -> dict[str, Any]:
    try:
        return {**json.loads(file.read_bytes())}
    except OSError as error:
        raise NitpickerError(f"cannot read {file}: {str(error.strerror).lower()}") from None
    except (ValueError, TypeError):
        raise UsageError(f"{file} is not one of Google's JSON key files") from None
