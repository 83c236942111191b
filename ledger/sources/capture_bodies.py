"""A URL, a file or text as the two bodies of a capture. These functions are safe across threads."""

import os
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import urlsplit

from ledger.errors import InputError, MissingExtraError
from ledger.files import MAX_CONTENT, StrPath, name_of, read_bytes
from ledger.sources.addresses import without_credentials
from ledger.sources.extraction import Extraction, Unextractable
from ledger.sources.formats import PLAIN, extract
from ledger.sources.limits import CaptureLimits
from projections.events.encoding import bytes_of
from projections.events.evidence import Failure, Loss, SourceBlocks, SourceCaptured, Via
from projections.events.tokens import TOKEN
from projections.evidence.v1 import BlockTree

_LOGIN_PATH = re.compile(r"/(?:log[-_]?[io]n|sign[-_]?[io]n|sso|oauth2?|authorize)(?:[/.]|$)", re.I)
_LOGIN_PLEA = re.compile(
    r"(?:(?:log|sign) ?in|subscribe)(?: or \w+(?: \w+){0,2})? to (?:continue|read|view|see|access)"
    r"|must be (?:logged|signed) in|(?:login|authentication|subscription) (?:is )?required",
    re.IGNORECASE,
)
# A page with more text than this has content of its own, whatever else it asks for.
_WALL_TEXT = 1000


class CaptureBodies(NamedTuple):
    """Commit them together, in this order."""

    blocks: SourceBlocks
    captured: SourceCaptured


def capture_url(url: str, limits: CaptureLimits | None = None) -> CaptureBodies:
    """Every failure, a malformed URL included, is in the result. Raises only MissingExtraError."""
    try:
        from ledger.sources.download import download
    except ModuleNotFoundError:
        raise MissingExtraError("sources") from None
    limits = limits or CaptureLimits()
    if TOKEN.search(url):
        problem = (
            "part of its address was redacted, so it was not fetched. Check the claim against a saved copy"
        )
        asked = {"via": Via.URL, "url": without_credentials(url)}
        return _bodies(Extraction(limits.max_blocks), None, asked, Failure.BAD_URL, problem)
    got = download(url, limits)
    found = Extraction(limits.max_blocks, losses={got.loss} if got.loss else set())
    data = None if got.failure else bytes(got.data)
    failure, error = got.failure, got.error
    try:
        if data is not None:
            if got.loss is Loss.SIZE_CAP and limits.max_bytes == MAX_CONTENT:
                raise Unextractable(Failure.TOO_LARGE, f"it is over the limit of {MAX_CONTENT >> 20} MiB")
            extract(data, got.content_type, urlsplit(got.final_url or url).path, found)
            if _is_login_wall(found, url, got.final_url or url):
                raise Unextractable(Failure.LOGIN_WALL, "the page asks for a login")
    except Unextractable as problem:
        failure, error = problem.failure, str(problem)
    where = {
        "via": Via.URL,
        "url": without_credentials(url),
        "final_url": got.final_url,
        "status": got.status,
    }
    return _bodies(found, data, where, failure, error)


def capture_file(
    path: StrPath, limits: CaptureLimits | None = None, media_type: str | None = None, name: str | None = None
) -> CaptureBodies:
    """Only the file's own name is recorded, since a citation discloses it. Raises InputError."""
    name = name or (None if path == "-" else os.path.basename(path))
    return _local(read_bytes(path), media_type, {"via": Via.FILE, "name": name}, name_of(path), limits)


def capture_text(
    text: str | bytes,
    limits: CaptureLimits | None = None,
    media_type: str | None = None,
    name: str | None = None,
) -> CaptureBodies:
    """Plain text, unless `media_type` says otherwise. Raises InputError."""
    return _local(text, media_type or PLAIN, {"via": Via.TEXT, "name": name}, "The text", limits)


def _local(
    source: str | bytes,
    media_type: str | None,
    where: Mapping[str, object],
    label: str,
    limits: CaptureLimits | None,
) -> CaptureBodies:
    limits = limits or CaptureLimits()
    found = Extraction(limits.max_blocks)
    data = source if isinstance(source, bytes) else bytes_of(source)
    if len(data) > limits.max_bytes:
        data = data[: limits.max_bytes]
        source = data if isinstance(source, bytes) else data.decode("utf-8", "ignore")
        found.losses.add(Loss.SIZE_CAP)
    try:
        content = source.removeprefix("\ufeff") if isinstance(source, str) else source
        extract(content, media_type, label if where["via"] is Via.FILE else "", found)
    except Unextractable as problem:
        raise InputError(f"{label}: {problem}. Give a readable HTML, PDF, Markdown or text file.") from None
    return _bodies(found, data, where)


def _is_login_wall(found: Extraction, url: str, final_url: str) -> bool:
    sent_to_login = bool(_LOGIN_PATH.search(urlsplit(final_url).path)) and not _LOGIN_PATH.search(url)
    if sent_to_login and found.asks_for_password:
        return True
    if sum(len(block.text) for block in found.blocks) > _WALL_TEXT or found.losses:
        return False
    is_page = "html" in (found.media_type or "")
    pleads = is_page and any(_LOGIN_PLEA.search(block.text) for block in found.blocks)
    return sent_to_login or found.asks_for_password or pleads


def _bodies(
    found: Extraction,
    data: bytes | None,
    where: Mapping[str, object],
    failure: Failure | None = None,
    error: str | None = None,
) -> CaptureBodies:
    if failure is None and not found.blocks:
        failure, error = Failure.NO_TEXT, "no text was found in it"
    content = SourceBlocks(seed=os.urandom(32).hex(), blocks=() if failure else tuple(found.blocks))
    facts = {
        "media_type": found.media_type,
        "encoding": found.encoding,
        "extractor": found.extractor,
        "sha256": None if data is None else sha256(data).hexdigest(),
        "size": len(data or b""),
        "count": len(content.blocks),
        "root": BlockTree(content).root().hex(),
        "complete": failure is None and not found.losses,
        "losses": sorted(found.losses),
        "failure": failure,
        "error": error and error[:300],
    }
    return CaptureBodies(content, SourceCaptured.model_validate({**where, **facts}))
