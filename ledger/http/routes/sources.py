"""Capturing sources, looking for claims in them and citing them. No route reads a file of the server.

A retried citation is given under the latest checkpoint. A retried capture may fetch the URL again.
"""

from base64 import b64decode
from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import APIRouter, Path
from pydantic import Field

from ledger.api.evidence.results import Attestation, Capture, Search
from ledger.errors import InputError
from ledger.http.access import PARTICIPANTS, WRITERS
from ledger.http.bodies import Index, RequestBody
from ledger.http.endpoints import LedgerRoute, RunName, Unescaped, Visit
from ledger.http.routes.proofs import Proof
from projections.events.evidence import MAX_MATCHES, Block

router = APIRouter(tags=["Sources"], route_class=LedgerRoute)

CaptureId = Annotated[str, Path(description="A capture's id, such as s12-3fa9."), Unescaped]


class CaptureRequest(RequestBody):
    """Give one of `url`, `text` and `base64`."""

    url: str | None = None
    text: str | None = None
    base64: str | None = None
    """A file's bytes, as of a PDF."""
    media_type: str | None = None
    """How to read `text` or `base64`."""
    name: str | None = None
    """What to call them in citations."""


@router.post("/v1/runs/{run}/sources", dependencies=WRITERS)
def capture(visit: Visit, run: RunName, body: CaptureRequest) -> Capture:
    """Record a source as blocks. A fetch that fails is recorded too, so look at `failure`."""
    if [body.url, body.text, body.base64].count(None) != 2:
        raise InputError('Give one of "url", "text" and "base64".')
    limits = None if body.url is None else visit.service.fetching()
    text = body.text if body.base64 is None else _decoded(body.base64)
    return visit.run(run).capture(
        body.url, text=text, media_type=body.media_type, name=body.name, limits=limits
    )


@dataclass(frozen=True, kw_only=True)
class Source(Capture):
    """A capture with its blocks, which are numbered from 0."""

    blocks: tuple[Block, ...] = ()


@router.get("/v1/sources/{capture}", dependencies=PARTICIPANTS)
def source(visit: Visit, capture: CaptureId) -> Source:
    """Give a capture with its blocks."""
    found = visit.log.source(capture)
    return Source(**vars(found), blocks=found.blocks)


class AttestRequest(RequestBody):
    claim: str


class FindRequest(AttestRequest):
    top: Annotated[int, Field(strict=True, ge=1, le=MAX_MATCHES)] = 3


@router.post("/v1/sources/{capture}/find", dependencies=WRITERS)
def find(visit: Visit, capture: CaptureId, body: FindRequest) -> Search:
    """Give the blocks nearest to a claim. It shows where to look, and takes no side."""
    return visit.log.run_of_source(capture).find(capture, body.claim, top=body.top)


@router.post("/v1/sources/{capture}/attest", dependencies=WRITERS)
def attest(visit: Visit, capture: CaptureId, body: AttestRequest) -> Attestation:
    """Say whether the source states a claim in nearly the same words. A cautious heuristic."""
    return visit.log.run_of_source(capture).attest(capture, body.claim)


class CiteRequest(RequestBody):
    block: Index
    claim: str | None = None
    """The claim to show, by its text or id. Default: the block's latest."""
    alone: bool = False
    """Show no claim, and no headings."""


@router.post("/v1/sources/{capture}/cite", dependencies=WRITERS)
def cite(visit: Visit, capture: CaptureId, body: CiteRequest) -> Proof:
    """Give the proof that one block was in a signed capture, with the claim and a table's headings."""
    return cast(Proof, visit.log.cite(capture, body.block, claim=body.claim, alone=body.alone))


def _decoded(text: str) -> bytes:
    try:
        return b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise InputError('"base64" is not base64. Use the standard alphabet, with padding.') from None
