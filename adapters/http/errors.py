"""Says in plain words what went wrong with a request."""

import os
import socket
import ssl
from collections.abc import Iterator

import httpx

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.errors import FetchError


def explained(error: Exception) -> FetchError:
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return FetchError(f"the URL cannot be requested: {error}", retry=False)
    if isinstance(error, httpx.LocalProtocolError):
        # Its text would quote the header, which may be a secret.
        return FetchError("a header cannot be sent as it is", retry=False)
    if isinstance(error, httpx.TimeoutException):  # an embedder's client has its own limits
        return FetchError(failure_codes.TIMED_OUT)
    # Innermost first: the libraries wrap an error in look-alikes that say less.
    for cause in reversed(list(_causes(error))):
        if isinstance(cause, ssl.SSLCertVerificationError):
            message = f"bad certificate: {cause.verify_message}; see --ca-bundle and --insecure"
            return FetchError(message, retry=False)
        if isinstance(cause, socket.gaierror):
            return FetchError("the host name does not resolve")
        if isinstance(cause, ConnectionError) and cause.errno:
            return FetchError(os.strerror(cause.errno).lower())
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLWantReadError):
            return FetchError(f"TLS failed: {cause.reason or cause}")
    return FetchError(" ".join(str(error).split())[:200] or "the connection was dropped")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        if isinstance(error, BaseExceptionGroup):  # one member for each address that was tried
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__
