"""Which URLs may be fetched, and which addresses may be connected to. Nothing here touches the network."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from ledger.sources.limits import Network

MAX_URL = 8192

# From IANA's special-purpose registries. `is_global` is not used, as it differs between Python's releases.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"),
        *("192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15"),
        *("198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"),
        # Azure's host agent, which has a public-looking address.
        "168.63.129.16/32",
        # All outside global unicast (2000::/3), then the reserved parts within it, Teredo among them.
        *("::/3", "4000::/2", "8000::/1", "2001::/23", "2001:db8::/32", "3fff::/20"),
    )
)
_NAT64 = ip_network("64:ff9b::/96")
_CREDENTIALS = re.compile(r"^([^/]*//)[^/?#]*@")


def may_connect(address: str, allowed: Sequence[Network] = ()) -> bool:
    """Whether an IP address is public, or in a network that the operator allows."""
    try:
        target = _unwrapped(ip_address(address))
    except ValueError:
        return False
    return any(target in net for net in allowed) or not any(target in net for net in _NOT_PUBLIC)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one leads to, if it is mapped, 6to4 or NAT64."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def url_problem(url: str) -> str | None:
    """Why this URL is never fetched, if it is not."""
    if len(url) > MAX_URL:
        return f"it is over {MAX_URL:,} characters long"
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", url):
        return "it has a control character"
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return "its host or port is malformed"
    if parts.scheme not in ("http", "https"):
        return "only http and https are fetched"
    if not parts.hostname or port == 0:
        return "it names no host" if port != 0 else "its port is 0"
    if "@" in parts.netloc:
        return "it holds a user name or password"
    return None


def without_credentials(url: str) -> str:
    """A URL that is safe to record or to print, whatever is wrong with it."""
    return _CREDENTIALS.sub(r"\1***@", url)[:MAX_URL]
