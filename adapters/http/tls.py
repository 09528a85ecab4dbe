"""Which certificate authorities are trusted, and how long a certificate lasts."""

import ssl
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import certifi

from nitpicker.domain.errors import UsageError

# Python leaves these TLS 1.2 ciphers out. Browsers offer them last, and some servers have no other.
_OLDER_CIPHERS = (
    "ECDHE-ECDSA-AES128-SHA:ECDHE-ECDSA-AES256-SHA:ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES256-SHA:"
    "AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA"
)
# Browsers also talk to a server that lacks RFC 5746. Python names this option from 3.12 on.
_LEGACY_SERVER_CONNECT = 0x4


def tls_context(insecure: bool, ca_bundle: str | None) -> ssl.SSLContext:
    """Return a context that trusts the system's store, with SSL_CERT_FILE and SSL_CERT_DIR.

    `ca_bundle` adds to it, since external links still need the usual authorities.
    """
    context = ssl.create_default_context()
    # Python 3.13 turns this on, and then refuses certificates that browsers accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.options |= _LEGACY_SERVER_CONNECT
    usual = (cipher["name"] for cipher in context.get_ciphers())
    context.set_ciphers(":".join((*usual, _OLDER_CIPHERS)))
    if not context.cert_store_stats()["x509_ca"]:  # as with python.org's build for macOS
        context.load_verify_locations(certifi.where())
    if insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if ca_bundle:
        try:
            context.load_verify_locations(ca_bundle)
        except OSError as error:
            cause = "not PEM certificates" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(f"--ca-bundle {ca_bundle}: {cause}") from None
    return context


def certificate_expiry(extensions: Mapping[str, Any]) -> str | None:
    """Read it from an httpx response. Python shows only a certificate that it has verified."""
    certificate = extensions.get("certificate")
    if stream := extensions.get("network_stream"):
        tls = stream.get_extra_info("ssl_object")
        certificate = tls and tls.getpeercert()
    if not certificate:
        return None
    return datetime.fromtimestamp(
        ssl.cert_time_to_seconds(certificate["notAfter"]), UTC
    ).isoformat()
