"""Tells public hosts from those that the public cannot reach, or is not meant to."""

import re
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
# The rest of IPv6 is local, reserved, or a retired way to write IPv4, such as ::127.0.0.1.
_GLOBAL_UNICAST = ip_network("2000::/3")
_LOCAL = re.compile(
    r"(?!https?$)[^.]+|.*\.(?:local|localdomain|lan|internal|ddev\.site|lndo\.site)"
)
_STAGING = re.compile(r"(?:^|[.-])(?:staging|stg|preprod|uat)\d*[.-].*\.")
# Other people's public sites have these too, as dev.mysql.com does.
_OWN_STAGING = re.compile(r"(?:^|[.-])(?:stage|dev|develop|test|preview|qa)\d*(?:$|[.-])")


def literal_address(host: str) -> str | None:
    """Return the address that a host name is, or stands for without any look-up."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return "127.0.0.1"
    try:
        return str(ip_address(host.strip("[]")))
    except ValueError:
        return None


def is_private(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        carried = ip_address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or carried or address
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return True
    return not address.is_global or address.is_multicast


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
