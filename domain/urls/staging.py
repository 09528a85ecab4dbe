"""Hosts that the public is not meant to reach."""

import re
from functools import lru_cache

from nitpicker.domain.urls.addresses import is_private, literal_address

_LOCAL = re.compile(
    r"(?!https?$)[^.]+|.*\.(?:local|localdomain|lan|internal|ddev\.site|lndo\.site)"
)
_STAGING = re.compile(r"(?:^|[.-])(?:staging|stg|preprod|uat)\d*[.-].*\.")
# Other people's public sites have these too, as dev.mysql.com does.
_OWN_STAGING = re.compile(r"(?:^|[.-])(?:stage|dev|develop|test|preview|qa)\d*(?:$|[.-])")


@lru_cache(maxsize=4096)
def is_staging(host: str, site_host: str) -> bool:
    if address := literal_address(host):
        return is_private(address)
    if _LOCAL.fullmatch(host) or _STAGING.search(host):
        return True
    if host.endswith(".test") and not site_host.endswith(".test"):
        return True
    domain = "." + site_host.removeprefix("www.")
    return host.endswith(domain) and bool(_OWN_STAGING.search(host.removesuffix(domain)))


def is_public(host: str) -> bool:
    first, _, domain = host.partition(".")
    return not (is_staging(host, host) or ("." in domain and _OWN_STAGING.search(first)))
