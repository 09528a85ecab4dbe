"""Which IP addresses a public site has no business sending us to."""

from ipaddress import IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
# The rest of IPv6 is local, reserved, or a retired way to write IPv4, such as ::127.0.0.1.
_GLOBAL_UNICAST = ip_network("2000::/3")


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
