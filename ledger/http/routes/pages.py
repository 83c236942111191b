"""The health check, the metrics, the OpenAPI document, and the report for a browser."""

from typing import Annotated, Any, NotRequired
from urllib.parse import urlencode

from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, Response
from typing_extensions import TypedDict

from ledger.api import records
from ledger.api.ledger import connection_of
from ledger.audit.selection import Selection
from ledger.explain.periods import Dates, parse_where
from ledger.http.access import ANY_TOKEN, BROWSERS, EVERYONE
from ledger.http.bodies import MAX_INDEX
from ledger.http.endpoints import Dated, FromDay, Labelled, LedgerRoute, ToDay, Visit
from ledger.report.served_pages import report_page

router = APIRouter(tags=["Service"], route_class=LedgerRoute)


class Health(TypedDict):
    ok: bool
    # Only under a schedule: false while a timestamp authority or a witness fails.
    vouched: NotRequired[bool]


@router.get("/health", dependencies=EVERYONE)
def health(visit: Visit) -> Health:
    """Say whether the ledger can be read. It tells nothing of what is in it."""
    # Nothing is handed out, so it does not wait for a standby as `Ledger.checkpoint` does.
    found = Health(ok=bool(records.checkpoint(connection_of(visit.log))))
    if vouchers := visit.request.app.state.service.vouchers:
        found["vouched"] = all(each.working() for each in vouchers)
    return found


@router.get(
    "/metrics",
    dependencies=ANY_TOKEN,
    openapi_extra={"responses": {"200": {"content": {"text/plain": {"schema": {"type": "string"}}}}}},
)
def metrics(visit: Visit) -> Response:
    """Give counts and times for Prometheus. They name no run."""
    return Response(visit.request.app.state.service.metrics.text(), media_type="text/plain; version=0.0.4")


@router.get("/openapi.json", dependencies=ANY_TOKEN)
def openapi(visit: Visit) -> dict[str, Any]:
    """Give this document."""
    document: dict[str, Any] = visit.request.app.openapi()
    return document


@router.get(
    "/report",
    dependencies=BROWSERS,
    openapi_extra={"responses": {"200": {"content": {"text/html": {"schema": {"type": "string"}}}}}},
)
async def report(
    visit: Visit,
    run: Annotated[tuple[str, ...], Query(description="Only these runs, by name or id.")] = (),
    where: Labelled = (),
    from_date: FromDay = "",
    to_date: ToDay = "",
    dates: Dated = Dates.EITHER,
    page: Annotated[int, Query(ge=1, le=MAX_INDEX)] = 1,
) -> Response:
    """Show the auditor's report, newest runs first. In a browser, give the token as the password."""
    selection = Selection.parse(run, parse_where(where, from_date, to_date, dates))
    kept = [(name, value) for name, value in visit.request.query_params.multi_items() if name != "page"]

    def link(number: int) -> str:
        return "?" + urlencode([*kept, ("page", number)])

    async with visit.service.reporting:
        shown = await run_in_threadpool(report_page, visit.log.path, selection, page, link)
    return HTMLResponse(shown.html, headers={"Content-Security-Policy": shown.policy})
