"""The review desk's pages. Its decisions go to the same routes as any reviewer's."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query
from starlette.responses import HTMLResponse, RedirectResponse, Response

from ledger.http.access import BROWSERS
from ledger.http.bodies import MAX_INDEX
from ledger.http.endpoints import After, LedgerRoute, RunName, Visit
from ledger.http.tokens import Role
from ledger.report import assets
from ledger.report.desk import Chosen, Desk

router = APIRouter(tags=["Review desk"], route_class=LedgerRoute)

Kind = Annotated[Literal["", "call", "answer", "claim"], Query(description="Only items of this kind.")]
Reason = Annotated[str, Query(pattern="^[a-z_-]*$", description="Only items with this reason's code.")]
Label = Annotated[str, Query(description="Only runs with this label, as in subject=4417.")]
Text = Annotated[str, Query(description="Only runs that hold these words.")]

_PAGE: dict[str, Any] = {"responses": {"200": {"content": {"text/html": {"schema": {"type": "string"}}}}}}


def page_reply(html: str, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    policy = f"{assets.policy(assets.DESK)}; frame-ancestors 'none'"
    return HTMLResponse(html, status, {**(headers or {}), "Content-Security-Policy": policy})


@router.get("/desk", dependencies=BROWSERS, openapi_extra=_PAGE)
def desk(
    visit: Visit, kind: Kind = "", reason: Reason = "", where: Label = "", text: Text = "", after: After = 0
) -> Response:
    """Show what waits for a person, gravest first. In a browser, give the token as the password."""
    return page_reply(_desk(visit, Chosen(kind, reason, where.strip(), text.strip())).queue(after))


@router.get("/desk/next", dependencies=BROWSERS, openapi_extra=_PAGE)
def desk_next(
    visit: Visit, kind: Kind = "", reason: Reason = "", where: Label = "", text: Text = "", after: After = 0
) -> Response:
    """Lead to the next item, or to the queue if there is none."""
    return RedirectResponse(_desk(visit, Chosen(kind, reason, where, text)).following(after), 303)


@router.get("/desk/items/{verdict}", dependencies=BROWSERS, openapi_extra=_PAGE)
def desk_item(
    visit: Visit,
    verdict: Annotated[
        int, Path(ge=0, le=MAX_INDEX, description="Its index, or that of the event that it is on.")
    ],
    kind: Kind = "",
    reason: Reason = "",
    where: Label = "",
    text: Text = "",
) -> Response:
    """Show one verdict beside its evidence, and take a decision on it."""
    return page_reply(_desk(visit, Chosen(kind, reason, where, text)).item(verdict))


@router.get("/desk/runs/{run}", dependencies=BROWSERS, openapi_extra=_PAGE)
def desk_run(visit: Visit, run: RunName) -> Response:
    """Show a run. With its id, this address lasts."""
    return page_reply(_desk(visit, Chosen()).run(run))


def _desk(visit: Visit, chosen: Chosen) -> Desk:
    return Desk(visit.log, visit.name, visit.token is not None and visit.token.role is Role.REVIEWER, chosen)
