"""Labels, search, reviews, samples, rates, judging again, and requests about a person."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field, StrictBool
from pydantic.json_schema import SkipJsonSchema
from starlette.responses import Response

from ledger.api import pages, rejudging
from ledger.api.ledger import connection_of
from ledger.api.oversight.rates import StatsGroup
from ledger.api.oversight.retention import ErasureReport
from ledger.api.oversight.search import SearchHit
from ledger.api.pages import Page
from ledger.api.records import Review
from ledger.api.rejudging import Rejudged
from ledger.errors import InputError
from ledger.explain.periods import Dates, Where, parse_where
from ledger.explain.sampling import Sample
from ledger.http.access import CUSTODIANS, READERS, REVIEWERS, WRITERS_AND_REVIEWERS
from ledger.http.bodies import MAX_INDEX, DecisionBody, Index, MaybeVerbatim, RequestBody
from ledger.http.endpoints import (
    After,
    Dated,
    FromDay,
    Labelled,
    LedgerRoute,
    Limit,
    RunName,
    ToDay,
    Unescaped,
    Visit,
)
from ledger.http.tokens import Role
from ledger.report.subjects import archive
from projections.events.reviews import ReviewOutcome

router = APIRouter(tags=["Auditing"], route_class=LedgerRoute)

_ZIP = "application/zip"


class LabelsRequest(RequestBody):
    labels: dict[str, str | list[str]]


@router.post("/v1/runs/{run}/labels", dependencies=WRITERS_AND_REVIEWERS)
def label(visit: Visit, run: RunName, body: LabelsRequest) -> dict[str, list[str]]:
    """Add labels to a run, and give all that it has. Only a writer can open a run so."""
    opens = visit.token is not None and visit.token.role is Role.WRITER
    return visit.log.run(run, create=opens, labels=body.labels).labels()


@router.get("/v1/search", dependencies=READERS)
def search(
    visit: Visit,
    text: Annotated[str, Query(description="Words, and phrases in quotes.")],
    where: Labelled = (),
    from_date: FromDay = "",
    to_date: ToDay = "",
    dates: Dated = Dates.EITHER,
    after: After = 0,
    limit: Limit = 100,
) -> Page[SearchHit]:
    """List the runs that hold all of these words and phrases, in the order opened."""
    return pages.search(visit.log, text, parse_where(where, from_date, to_date, dates), after, limit)


class VerdictReviewRequest(DecisionBody):
    outcome: ReviewOutcome
    note: str = ""


@router.post("/v1/verdicts/{verdict}/reviews", dependencies=REVIEWERS)
def review(
    visit: Visit,
    verdict: Annotated[int, Path(ge=0, le=MAX_INDEX, description="Its index.")],
    body: VerdictReviewRequest,
) -> Review:
    """Record what a person made of a verdict, under the token's name. The verdict stays."""
    return visit.log.review(verdict, body.outcome, by=visit.reviewer(body.signed), note=body.note)


@router.get("/v1/sample", dependencies=READERS)
def sample(
    visit: Visit,
    size: Annotated[int, Query(ge=1, le=MAX_INDEX, description="How many answers.")],
    seed: Annotated[str, Query(description="The auditor's own words.")],
    at: Annotated[
        int | SkipJsonSchema[None],
        Query(ge=1, le=MAX_INDEX, description="The checkpoint's size. Default: the latest."),
    ] = None,
    where: Labelled = (),
    from_date: FromDay = "",
    to_date: ToDay = "",
    dates: Dated = Dates.EITHER,
) -> Sample:
    """Draw answers in a way that anyone can repeat. Once they are reviewed, it has the error rate."""
    return visit.log.sample(size, seed, at=at, where=parse_where(where, from_date, to_date, dates))


@router.get("/v1/stats", dependencies=READERS)
def stats(
    visit: Visit,
    by: Annotated[str, Query(description="By month, or by a label such as model.")] = "month",
    where: Labelled = (),
    from_date: FromDay = "",
    to_date: ToDay = "",
    dates: Dated = Dates.EITHER,
) -> list[StatsGroup]:
    """Compare how often answers are flagged."""
    return visit.log.stats(by, where=parse_where(where, from_date, to_date, dates))


class ChoiceBody(RequestBody):
    where: Annotated[dict[str, str | list[str]], Field(default_factory=dict)]
    """The labels that a run must have."""
    from_date: Annotated[str | None, Field(alias="from")] = None
    to_date: Annotated[str | None, Field(alias="to")] = None
    dates: Dates = Dates.EITHER

    def chosen(self) -> Where:
        return Where(self.where, self.from_date, self.to_date, self.dates)


class RejudgeRequest(ChoiceBody):
    rules: MaybeVerbatim = None
    """Rules to stand in for those that were declared."""
    runs: Annotated[list[str], Field(default_factory=list)]
    """Only these, by name or id."""


@router.post("/v1/rejudge", dependencies=READERS)
def rejudge(visit: Visit, body: RejudgeRequest) -> Rejudged:
    """List each verdict that today's rule versions, or other rules, would change. It writes nothing."""
    # Any other text would name a file on the server.
    if body.rules is not None and not body.rules.startswith("{"):
        raise InputError('"rules" must be the rules, as a JSON object.')
    return rejudging.rejudge(visit.log.path, rules=body.rules, runs=body.runs, where=body.chosen())


@router.get(
    "/v1/subjects/{subject}",
    dependencies=CUSTODIANS,
    openapi_extra={
        "responses": {"200": {"content": {_ZIP: {"schema": {"type": "string", "format": "binary"}}}}}
    },
)
def gather(
    visit: Visit, subject: Annotated[str, Path(description="The label's value."), Unescaped]
) -> Response:
    """Gather one person's runs for an access request: as a report, as JSON and as bundles."""
    return Response(archive(connection_of(visit.log), subject)[0], media_type=_ZIP)


class EraseRequest(ChoiceBody):
    runs: list[str] | None = None
    """Only these, by name or id. An empty list erases nothing."""
    older_than: Index | None = None
    """Only runs that ended over so many days ago."""
    reason: str = ""
    """It is kept for good: leave personal data out."""
    dry_run: StrictBool = False


@router.post("/v1/erasures", dependencies=CUSTODIANS)
def erase(visit: Visit, body: EraseRequest) -> ErasureReport:
    """Erase runs by label, age or name, under the token's name, and give the certificate."""
    return visit.log.erase_where(
        body.chosen(),
        runs=body.runs,
        older_than=body.older_than,
        reason=body.reason,
        by=visit.name,
        dry_run=body.dry_run,
    )
