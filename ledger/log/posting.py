"""One POST to a witness or a timestamp authority, at an address that the operator gave.

Redirects are not followed. HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply, except to the loopback address.
"""

import http.client
import urllib.request
from urllib.parse import urlsplit

from ledger.errors import InputError, StorageError
from ledger.log.witness_protocol import Reply


def check_address(url: str, whose: str, example: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isascii() or not url.isprintable() or set(url) & set(" ?#@"):
        raise InputError(f"{url!r} is not {whose} address. Give one like {example}.")


def post(url: str, body: bytes, media_type: str, *, who: str, timeout: float, limit: int) -> Reply:
    # With only these handlers, no redirect is followed and every status comes back as a response.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    if urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        opener.add_handler(urllib.request.ProxyHandler())
    request = urllib.request.Request(url, body, {"Content-Type": media_type, "User-Agent": "claimledger"})
    try:
        with opener.open(request, timeout=timeout) as response:
            return Reply(response.status, response.read(limit))
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise StorageError(f"{who} did not answer: {str(cause)[:200]}.") from None
