"""Submitting, verifying, listing and resolving claims that cite a source."""

import builtins
from collections.abc import Callable, Mapping, Sequence
from uuid import uuid4

from ledger.api.connection import Connection
from ledger.api.idempotency import resume
from ledger.api.journal import Journal
from ledger.api.lifecycle.advice import Advice, advise
from ledger.api.lifecycle.batches import (
    Submission,
    batch_of,
    checked_field,
    checked_url,
    read_batch,
    submission,
)
from ledger.api.lifecycle.checked_reports import CheckedReport, write_checked
from ledger.api.lifecycle.claim_set import ClaimSet, Statuses, word_of
from ledger.api.lifecycle.exchange import ClaimsExported, ClaimsImported, export_folder, import_folder
from ledger.api.lifecycle.reports import SubmittedReport, is_report, submit_report
from ledger.api.lifecycle.review_queue import ReviewQueue
from ledger.api.lifecycle.verification import Verification, verify_claims
from ledger.api.receipts import Receipt
from ledger.api.reviewer import Reviewer, attributed, name_of
from ledger.errors import InputError, NotFoundError
from ledger.explain.claim_records import SourcedClaim, worst_first
from ledger.files import StrPath
from ledger.sources.limits import CaptureLimits
from ledger.sources.model_endpoint import ModelEndpoint
from projections.events.lifecycle import (
    ClaimStatus,
    DeviationType,
    Offered,
    PersonsView,
    ResolutionAction,
    Severity,
    StatementAssessed,
    StatementResolved,
    StatementSubmitted,
)

DEFAULT_RUN = "claims"
MAX_WORKERS = 64

Records = builtins.list[SourcedClaim]


class Claims:
    """A set of sourced claims is a run, which also holds the captures of their sources.

    Wherever a claim is asked for, give its record, its id, or enough of the start of its id.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def submit(
        self,
        statement: str,
        source_url: str,
        source_title: str = "",
        *,
        by: str | None = None,
        agent: bool = False,
        run: str = DEFAULT_RUN,
    ) -> SourcedClaim:
        """Record one claim as `unverified`. With `agent`, the name `by` cannot resolve it."""
        return self._submit([submission(statement, source_url, source_title)], by, agent, run)[0]

    def submit_many(
        self, claims: object, *, by: str | None = None, agent: bool = False, run: str = DEFAULT_RUN
    ) -> Records:
        """Record a batch, all or none: mappings with `statement`, `source_url` and optionally `source_title`,
        or `{"claims": [...], "submitted_by": name}`. `by` overrides any submitter that the batch names.
        """
        return self._submit(batch_of(claims), by, agent, run)

    def submit_file(
        self, path: StrPath, *, by: str | None = None, agent: bool = False, run: str = DEFAULT_RUN
    ) -> Records:
        """Record a batch from a JSON or CSV file, or the claims of a report, all or none."""
        if is_report(path):
            return list(self.submit_report(path, by=by, agent=agent, run=run).claims)
        return self._submit(read_batch(path), by, agent, run)

    def submit_report(
        self,
        path: StrPath,
        *,
        name: str | None = None,
        format: str | None = None,
        by: str | None = None,
        agent: bool = False,
        run: str = DEFAULT_RUN,
    ) -> SubmittedReport:
        """Record each cited sentence of a Markdown or HTML report as a claim, one for each of its sources.

        A report with the `name` of an earlier one, by default its file's, keeps the claims that are the same.
        """
        submitter = "user" if by is None else checked_field(by, "by", "Name the submitter.")
        recorded = ClaimSet(Journal.named(self._connection, run))
        return submit_report(recorded, path, name, format, submitter, bool(agent))

    def write_report(
        self,
        path: StrPath,
        *,
        name: str | None = None,
        format: str | None = None,
        overwrite: bool = False,
        run: str = DEFAULT_RUN,
    ) -> CheckedReport:
        """Write a report back with notes on its claims, and their citation files in a folder beside it.

        `name` chooses among several reports. Only an earlier copy is replaced, unless you `overwrite`.
        """
        return write_checked(ClaimSet(Journal.named(self._connection, run)), path, name, format, overwrite)

    def verify(
        self,
        *claims: SourcedClaim | str,
        status: Statuses = None,
        model: ModelEndpoint | None = None,
        copy: StrPath | None = None,
        limits: CaptureLimits | None = None,
        workers: int = 8,
        progress: Callable[[int, int], None] | None = None,
        run: str = DEFAULT_RUN,
    ) -> Records:
        """Capture each claim's source afresh and assess it, and give those claims, worst first.

        With neither claims nor `status`, it takes those that are `unverified` or `source_unavailable`.
        `copy` is a file to read in place of fetching. `progress` is called with (done, total).
        """

        if type(workers) is not int or not 1 <= workers <= MAX_WORKERS:
            raise InputError(f"The number of workers is {workers!r}. Give one from 1 to {MAX_WORKERS}.")
        if not claims and status is None:
            status = ClaimStatus.UNVERIFIED, ClaimStatus.SOURCE_UNAVAILABLE
        recorded = self._with_claims(run)
        chosen = recorded.selected(claims, status)
        if copy is not None and len({claim.source_url.partition("#")[0] for claim in chosen}) > 1:
            raise InputError("A copy stands for one source, and these claims cite several. Name the claims.")
        earlier = resume(self._connection, recorded.run.id)
        done = {event.body.claim for event in earlier if isinstance(event.body, StatementAssessed)}
        if earlier:
            # A retry finishes the first attempt's work, and takes on none that came since.
            chosen = [claim for claim in chosen if claim.id not in done and claim.index < earlier[0].index]
            recorded = self._recorded(run)
        verify_claims(recorded, chosen, Verification(model, None, copy, limits, workers, progress))
        done.update(claim.id for claim in chosen)
        return worst_first(claim for claim in recorded.claims.values() if claim.id in done)

    def review(
        self,
        claim: SourcedClaim | str,
        *,
        by: str,
        findings: Sequence[Mapping[str, str]] = (),
        support: str | None = None,
        copy: StrPath | None = None,
        limits: CaptureLimits | None = None,
        run: str = DEFAULT_RUN,
    ) -> SourcedClaim:
        """Verify a claim with what a person found: the source's words that `support` it, or `findings`, each
        with `type`, `severity`, `excerpt` and `explanation`. See the result's `rejected` for any set aside.

        It stands over later verifications. Support withdraws the same person's earlier findings.
        """

        if bool(findings) == bool(support):
            raise InputError("Give either findings or the words that support the claim.")
        person = PersonsView(
            by=checked_field(by, "by", "Name the person."),
            findings=tuple(map(_offered, findings)),
            support=checked_field(support, "support") if support else None,
        )
        recorded = self._recorded(run)
        found = recorded.find(claim)
        verify_claims(recorded, [found], Verification(None, person, copy, limits))
        return recorded.claims[found.id]

    def queue(
        self, *claims: SourcedClaim | str, limits: CaptureLimits | None = None, run: str = DEFAULT_RUN
    ) -> ReviewQueue:
        """The unverified claims, or those of them that are named, for a person to read and decide."""
        recorded = self._with_claims(run)
        return ReviewQueue(recorded, recorded.selected(claims), limits)

    def withdraw(
        self,
        claim: SourcedClaim | str,
        *,
        by: str,
        copy: StrPath | None = None,
        limits: CaptureLimits | None = None,
        run: str = DEFAULT_RUN,
    ) -> SourcedClaim:
        """Withdraw all that people have found of a claim, support included, and verify it without that."""
        person = PersonsView(by=checked_field(by, "by", "Name the person."))
        recorded = self._recorded(run)
        found = recorded.find(claim)
        verify_claims(recorded, [found], Verification(None, person, copy, limits, withdraws=True))
        return recorded.claims[found.id]

    def list(
        self,
        *claims: SourcedClaim | str,
        status: Statuses = None,
        submitted_by: str | None = None,
        removed: bool = False,
        run: str = DEFAULT_RUN,
    ) -> Records:
        """The claims that pass every filter given, worst first, as their verdicts were recorded.

        Unless they are named, those that their report no longer has are given only with `removed`, and alone.
        """
        return worst_first(self._recorded(run).selected(claims, status, submitted_by, removed=removed))

    def show(self, claim: SourcedClaim | str, *, run: str = DEFAULT_RUN) -> SourcedClaim:
        return self._recorded(run).find(claim)

    def resolve(
        self,
        claim: SourcedClaim | str,
        action: ResolutionAction | str,
        *,
        by: str | Reviewer,
        rationale: str,
        statement: str | None = None,
        source_url: str | None = None,
        source_title: str | None = None,
        run: str = DEFAULT_RUN,
    ) -> SourcedClaim:
        """Record what the person named `by` decided about all the deviations of a `deviated` claim.

        A `source_unavailable` claim can be `discarded` or given an `alternative_source`.
        `corrected` needs the new `statement`, and `alternative_source` a `source_url` and a `source_title`.
        Given a record, it is refused if the claim has changed since that record was read.
        """
        chosen = word_of(ResolutionAction, action, "an action")
        name = checked_field(name_of(by), "by", "Name the person who decided.")
        reason = checked_field(rationale, "rationale", "Say why.")
        recorded = self._recorded(run)
        found = recorded.find(claim)
        resolution = StatementResolved(
            claim=found.id,
            action=chosen,
            rationale=reason,
            resolved_by=name,
            corrected_statement=checked_field(statement, "statement") or None,
            alternative_source_url=checked_url(source_url, "source_url") if source_url else None,
            alternative_source_title=checked_field(source_title, "source_title") or None,
            seen=(claim if isinstance(claim, SourcedClaim) else found).index,
        )
        recorded.commit([attributed(recorded.run, by, resolution)])
        return recorded.claims[found.id]

    def import_folder(self, path: StrPath, *, run: str = DEFAULT_RUN) -> ClaimsImported:
        """Record a cogni-claims folder with every field. Its statuses are marked as imported."""

        return import_folder(ClaimSet(Journal.named(self._connection, run)), path)

    def export_folder(
        self, path: StrPath, *, overwrite: bool = False, run: str = DEFAULT_RUN
    ) -> ClaimsExported:
        """Write the claims, their histories and their sources as a cogni-claims folder."""

        return export_folder(ClaimSet(Journal.named(self._connection, run)), path, overwrite)

    def advise(self, check: int | Receipt | str, model: ModelEndpoint) -> builtins.list[Advice]:
        """Ask a model whether each `sentence` given to `Run.check` fits its formula, and record what it says.

        `check` is the index of a `claims.submitted`, or a receipt for the latest check against it. No verdict
        reads the advice.
        """

        return advise(self._connection, check, model)

    def _recorded(self, run: str) -> ClaimSet:
        recorded = ClaimSet(Journal.named(self._connection, run))
        recorded.read()
        return recorded

    def _with_claims(self, run: str) -> ClaimSet:
        recorded = self._recorded(run)
        if not recorded.claims:
            raise NotFoundError(f"The run {run!r} has no claims. Submit some, or name another run.")
        return recorded

    def _submit(self, batch: Sequence[Submission], by: str | None, agent: bool, run: str) -> Records:
        name = None if by is None else checked_field(by, "by", "Name the submitter.")
        recorded = ClaimSet(Journal.named(self._connection, run))
        recorded.commit(
            StatementSubmitted(
                claim=f"claim-{uuid4()}",
                statement=each.statement,
                source_url=each.source_url,
                source_title=each.source_title,
                submitted_by=name or each.submitted_by or "user",
                agent=bool(agent),
            )
            for each in batch
        )
        return list(recorded.claims.values())


def _offered(finding: Mapping[str, str]) -> Offered:
    if not isinstance(finding, Mapping):
        raise InputError('A finding is a mapping with "type", "severity", "excerpt" and "explanation".')
    return Offered(
        type=word_of(DeviationType, finding.get("type"), "a type of deviation"),
        severity=word_of(Severity, finding.get("severity"), "a severity"),
        excerpt=checked_field(finding.get("excerpt", finding.get("source_excerpt")), "excerpt"),
        explanation=checked_field(finding.get("explanation"), "explanation"),
    )
