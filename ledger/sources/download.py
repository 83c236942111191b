"""One guarded HTTP GET, with its redirects. Whatever goes wrong is a result, never an exception."""

import zlib
from contextlib import closing
from dataclasses import dataclass, field

import httpcore
import httpx

from ledger.inflater import inflated
from ledger.sources.addresses import url_problem, without_credentials
from ledger.sources.limits import CaptureLimits
from ledger.sources.network import AddressRefused, Deadline, GuardedTransport
from projections.events.evidence import Failure, Loss

_HEADERS = {
    "User-Agent": "claimledger/1 (source capture)",
    "Accept": "text/html, application/xhtml+xml, application/pdf, text/*;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_LOGIN_STATUSES = (401, 402, 407, 511)


@dataclass
class Download:
    """As far as it got."""

    final_url: str | None = None
    status: int | None = None
    content_type: str | None = None
    data: bytearray = field(default_factory=bytearray)
    loss: Loss | None = None
    failure: Failure | None = None
    error: str | None = None


class _Failed(Exception):
    def __init__(self, failure: Failure, error: str) -> None:
        self.failure, self.error = failure, error


def download(url: str, limits: CaptureLimits) -> Download:
    got = Download()
    try:
        transport = GuardedTransport(limits.allowed_networks(), Deadline(limits.timeout))
        # Some sites set a cookie and redirect to themselves. The client keeps it, for this fetch alone.
        with httpx.Client(transport=transport, headers=_HEADERS, timeout=None, trust_env=False) as client:
            _follow(client, url, limits, got)
    except _Failed as failed:
        got.failure, got.error = failed.failure, failed.error
    except AddressRefused as refused:
        got.failure, got.error = Failure.ADDRESS_REFUSED, f"{refused} is not a public address"
    except (TimeoutError, httpcore.TimeoutException):
        got.failure, got.error = Failure.TIMEOUT, f"not done within {limits.timeout:g} s"
    except (httpx.InvalidURL, ValueError) as error:
        got.failure, got.error = Failure.BAD_URL, str(error)
    except (httpcore.NetworkError, httpcore.ProtocolError, httpx.HTTPError, OSError) as error:
        got.failure, got.error = Failure.UNREACHABLE, str(error) or type(error).__name__
    except zlib.error as error:
        got.failure, got.error = Failure.UNREADABLE, f"its compression is damaged: {error}"
    return got


def _follow(client: httpx.Client, url: str, limits: CaptureLimits, got: Download) -> None:
    request: httpx.Request | None = None
    for _ in range(limits.max_redirects + 1):
        got.final_url, got.status = without_credentials(url), None
        if problem := url_problem(url):
            raise _Failed(Failure.BAD_URL, problem)
        with closing(client.send(request or client.build_request("GET", url), stream=True)) as response:
            got.status, request = response.status_code, response.next_request
            if request is None:
                _receive(response, limits.max_bytes, got)
                return
        url = str(request.url)
    raise _Failed(Failure.TOO_MANY_REDIRECTS, f"over {limits.max_redirects} redirects")


def _receive(response: httpx.Response, max_bytes: int, got: Download) -> None:
    got.content_type = response.headers.get("content-type")
    if not response.is_success:
        failure = Failure.LOGIN_WALL if response.status_code in _LOGIN_STATUSES else Failure.ERROR_STATUS
        phrase = httpx.codes.get_reason_phrase(response.status_code)
        raise _Failed(failure, f"HTTP {response.status_code} {phrase}".rstrip())
    # httpx would inflate each chunk whole, however large it became.
    pieces = response.iter_raw()
    codings = [c.lower() for c in response.headers.get_list("content-encoding", split_commas=True)]
    codings = [coding for coding in codings if coding not in ("", "identity", "none", "utf-8")]
    if len(codings) > 1 or not set(codings) <= {"gzip", "x-gzip", "deflate"}:
        raise _Failed(Failure.UNREADABLE, f"it came encoded as {', '.join(codings)}, which was not asked for")
    try:
        for piece in inflated(pieces) if codings else pieces:
            got.data += piece
            if len(got.data) > max_bytes:
                del got.data[max_bytes:]
                got.loss = Loss.SIZE_CAP
                return
    except (httpcore.RemoteProtocolError, httpcore.ReadError, EOFError):
        got.loss = Loss.CUT_SHORT
    if response.status_code == httpx.codes.PARTIAL_CONTENT:
        got.loss = Loss.CUT_SHORT
