"""What can be checked without trusting the server: proofs, bundles, the checkpoint and the tiles."""

from dataclasses import dataclass
from typing import Annotated, Any, NotRequired, cast

from fastapi import APIRouter, Path
from starlette.responses import Response
from typing_extensions import TypedDict

from ledger.api import disclosures
from ledger.api.ledger import connection_of
from ledger.api.live_tiles import read_tile
from ledger.api.operations import KeyRecord
from ledger.api.receipts import index_or_receipt
from ledger.http.access import ANY_TOKEN, MONITORS, READERS
from ledger.http.endpoints import LedgerRoute, RunName, Visit
from ledger.http.routes.history import EventName

router = APIRouter(tags=["Proving"], route_class=LedgerRoute)

_TEXT, _BYTES = "text/plain; charset=utf-8", "application/octet-stream"


class ProvedEntry(TypedDict):
    entry: str
    proof: str


class ProvedEvent(ProvedEntry):
    body: str | None


class Witnessed(TypedDict):
    checkpoint: str
    consistency: list[str]


class _Document(TypedDict):
    format: str
    checkpoint: str
    keys: list[ProvedEntry]
    witnessed: list[Witnessed]


class Proof(_Document, ProvedEvent):
    """Save it to a file for `claimledger verify`."""

    erasure: NotRequired[ProvedEntry]
    citation: NotRequired[dict[str, Any]]
    claim: NotRequired[list[ProvedEvent]]


class Extract(_Document):
    """Save it to a file for `claimledger verify`."""

    events: list[ProvedEvent]


class Bundle(_Document):
    """Save it to a file for `claimledger verify` or `claimledger replay`."""

    events: list[ProvedEvent]
    manifest: NotRequired[str]


@router.get("/v1/events/{event}/proof", dependencies=READERS)
def prove(visit: Visit, event: EventName) -> Proof:
    """Give the proof of one event."""
    return cast(Proof, visit.log.prove(index_or_receipt(event)))


@router.get("/v1/events/{event}/extract", dependencies=READERS)
def extract(visit: Visit, event: EventName) -> Extract:
    """Give one answer with its verdict and the results that it cites, and no more of its run."""
    return cast(Extract, visit.log.extract(visit.log.event(index_or_receipt(event)).index))


@router.get("/v1/runs/{run}/bundle", dependencies=READERS)
def bundle(visit: Visit, run: RunName) -> Bundle:
    """Give one run with its proofs, and nothing of any other run."""
    return cast(Bundle, disclosures.bundle(connection_of(visit.log), run)[0])


@dataclass(frozen=True)
class Keys:
    """`vkey` is the key in force, and `keys` all that the log has had."""

    origin: str
    vkey: str
    fingerprint: str
    keys: list[KeyRecord]


@router.get("/v1/key", dependencies=ANY_TOKEN)
def key(visit: Visit) -> Keys:
    """Give the public key. A verifier should get it by another route too."""
    keys = visit.log.keys()
    return Keys(visit.log.origin, keys[-1].vkey, keys[-1].fingerprint, keys)


@router.get(
    "/checkpoint",
    dependencies=MONITORS,
    openapi_extra={"responses": {"200": {"content": {_TEXT: {"schema": {"type": "string"}}}}}},
)
def checkpoint(visit: Visit) -> Response:
    """Give the latest signed checkpoint (c2sp.org/tlog-checkpoint)."""
    return Response(visit.log.checkpoint(), media_type=_TEXT)


@router.get(
    "/tile/{path:path}",
    dependencies=MONITORS,
    openapi_extra={"responses": {"200": {"content": {_BYTES: {}}}}},
)
def tile(
    visit: Visit, path: Annotated[str, Path(description="As in 0/000.p/5 or entries/x001/234.")]
) -> Response:
    """Give a tile of hashes or of entries (c2sp.org/tlog-tiles). Neither holds any content."""
    audience = "private" if visit.token else "public"
    headers = {"Cache-Control": f"{audience}, max-age=31536000, immutable"}
    return Response(read_tile(visit.log, f"tile/{path}"), headers=headers, media_type=_BYTES)
