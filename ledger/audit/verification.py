"""Puts an audit's answers together, with all that it did not establish."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ledger.audit import questions
from ledger.audit.certificates import CertifiedErasure
from ledger.audit.checkpoints import Signed
from ledger.audit.dating import misdated, timestamped_answer
from ledger.audit.decisions import TYPES, check_decisions, unestablished
from ledger.audit.excerpt import Excerpt
from ledger.audit.results import AuditAnswer, AuditFailure, AuditOutcome, Decisions, ProvedEvent, Verification
from ledger.audit.source import Fault, Kind
from ledger.audit.trust import Trust
from ledger.audit.whole_log import WholeLog
from ledger.errors import DamageError
from ledger.log.note import TIMESTAMP, FormatError, VerifierKey
from projections.merkle import leaf_hash

NOT_REPLAYED = "That the verdicts follow from the inputs. `replay` checks that."
_NO_WHOLE_RUN = "That the verdict follows from the inputs. Replay needs the whole run: ask for its bundle."
_OTHER_EVENTS = "Anything about the log's other events, or about what became of this one's run."
_ALWAYS = "That what was recorded is true, or is all that happened. Times are the writer's own word."


@dataclass(frozen=True)
class Terms:
    trust: Trust
    quick: bool = False
    strict: bool = False


def damaged(kind: Kind | None, checkpoint: object, error: DamageError, terms: Terms) -> Verification:
    failure = AuditFailure(error.index if isinstance(error, Fault) else None, str(error))
    try:
        signed = Signed.parse(checkpoint if isinstance(checkpoint, bytes) else b"")
    except FormatError:
        signed = None
    return Verification(
        False,
        kind,
        signed.size if signed else None,
        signed.checkpoint.origin if signed else None,
        b64encode(signed.checkpoint.root).decode() if signed else None,
        AuditAnswer(AuditOutcome.NO, failure.message),
        failure=failure,
        quick=terms.quick,
    )


def of_log(
    kind: Kind,
    log: WholeLog,
    terms: Terms,
    named: VerifierKey | None,
    root_at: Callable[[int], bytes],
    time_of: Callable[[int], str],
    leaf_of: Callable[[int], bytes],
) -> Verification:
    totals, size = log.totals, log.signed.size
    gaps = [] if log.has_bodies else ["Any content: this export has no bodies, so none was checked."]
    if log.scrub_owed:
        gaps.append(
            "That erasure is complete: a scrub is owed, so erased bytes may still be in the database's files."
            " Run `erase` again."
        )
    notes = []
    if totals.erased_runs:
        notes.append(f"The content of the erased runs ({totals.erased_runs:,}).")
    if totals.left_over:
        notes.append(
            f"That erasure is complete: bodies of erased runs are still here ({totals.left_over:,})."
        )
    if terms.trust.since is None and not terms.trust.witnesses:
        notes.append(
            "That the log was not cut back or rewritten by whoever holds its key."
            " Only a checkpoint kept elsewhere (--since) or a witness (--witness) shows that."
        )
    elif terms.trust.since and terms.trust.since.size < size and not terms.trust.witnesses:
        notes.append("That entries later than your checkpoint were not cut back or rewritten.")
    else:
        notes.append(
            "That this is the latest copy: a log cut back to this size would pass. Only a newer checkpoint"
            " shows that, such as the one that a witness holds now."
        )
    intact = f"The entries ({size:,}), their bodies ({totals.bodies:,}), the tree and the checkpoint agree."
    decisions = check_decisions(log.decisions, leaf_of, terms.trust.reviewers)
    (gaps if terms.trust.reviewers else notes).extend(unestablished(decisions))
    answered = _answered(kind, log, terms, named, root_at, range(size), time_of, intact, gaps, notes)
    return replace(answered, decisions=decisions, runs=totals.runs, erased=totals.erased_runs)


def of_excerpt(excerpt: Excerpt, terms: Terms) -> Verification:
    first, kind, size = excerpt.entries[0], excerpt.parts.kind, excerpt.signed.size
    body, count, runs = excerpt.parts.events[0].body, len(excerpt.entries), {e.run for e in excerpt.entries}
    gaps, notes = [], []
    if kind is Kind.PROOF:
        intact = f"Entry {first.position} ({first.type}) is in the log of {size:,} entries."
        notes.append(_OTHER_EVENTS)
        if body is None:
            why = f"its run was erased by entry {excerpt.erased}" if excerpt.erased else "it is private"
            gaps.append(f"The event's content: {why}.")
    elif kind is Kind.EXTRACT:
        intact = f"An answer, its verdict and results that it cites ({count - 2:,}) are in the log."
        notes.append("Anything about the rest of the run, such as the question, or a later answer.")
    else:
        which = (
            f"run {first.run} from its start" if len(runs) == 1 else f"{len(runs):,} runs from their start"
        )
        intact = f"The events ({count:,}) are in the log, and are {which}."
        if not excerpt.ended:
            gaps.append(f"That the run ends here: the {kind} has no manifest, so its end is not vouched for.")
        else:
            notes.append(
                "That the run ends here. The operator has signed only that it did at this checkpoint,"
                " which may be an old one. A current export would show."
            )
    if terms.trust.since is None and not terms.trust.witnesses:
        notes.append("That others are shown the same log. A witness (--witness) shows that.")
    roots = {each.size: each.checkpoint.root for each in excerpt.witnessed}
    indexes = sorted(entry.position for entry in excerpt.entries)
    times = {entry.position: entry.time for entry in excerpt.entries}
    decisions = _decisions_in(excerpt, terms)
    (gaps if terms.trust.reviewers else notes).extend(unestablished(decisions))
    answered = _answered(
        kind, excerpt, terms, None, roots.get, indexes, times.__getitem__, intact, gaps, notes
    )
    answered = replace(answered, decisions=decisions)
    if kind.has_whole_runs:
        return replace(
            answered, run=first.run if len(runs) == 1 else None, runs=len(runs), manifest=excerpt.ended
        )
    # What a file says is shown only once it is known who said it.
    event = ProvedEvent(first.position, first.time, first.type, None if body is None else body.decode())
    shown = replace(answered, event=event) if answered.ok and kind is Kind.PROOF else answered
    return replace(shown, run=first.run, erased=int(excerpt.erased is not None))


def of_certificate(erasures: Sequence[CertifiedErasure], terms: Terms) -> Verification:
    each = [of_excerpt(erasure.excerpt, terms) for erasure in erasures]
    shown = next((one for one in each if not one.ok), each[-1])
    runs = {erasure.order.target for erasure in erasures}
    erased = f"these runs ({len(runs):,}): {', '.join(sorted(runs))}"
    intact = AuditAnswer(AuditOutcome.YES, f"The log has signed that it erased {erased}.")
    limits = (
        "That no copy is left, in a backup or an export. The certificate is the operator's signed word.",
        "Whose runs they were, or that they are all of that person's.",
        *(note for note in shown.not_established[:-2] if note != _OTHER_EVENTS),
    )
    shown = replace(shown, events=len(erasures), runs=len(runs), erased=len(runs))
    return replace(shown, kind=Kind.CERTIFICATE, intact=intact, not_established=limits, event=None, run=None)


def _decisions_in(excerpt: Excerpt, terms: Terms) -> Decisions | None:
    pairs = list(zip(excerpt.entries, excerpt.parts.events, strict=True))
    leaves = {entry.position: leaf_hash(event.entry) for entry, event in pairs}
    stored = [
        (entry.position, entry.type, event.body)
        for entry, event in pairs
        if entry.type in TYPES and event.body
    ]
    # A bundle holds all that its run's decisions can be about.
    missing = b"" if excerpt.parts.kind.has_whole_runs else None
    return check_decisions(stored, lambda index: leaves.get(index, missing), terms.trust.reviewers)


def _answered(
    kind: Kind,
    found: WholeLog | Excerpt,
    terms: Terms,
    named: VerifierKey | None,
    root_at: Callable[[int], bytes | None],
    indexes: Sequence[int],
    time_of: Callable[[int], str],
    intact: str,
    gaps: list[str],
    notes: list[str],
) -> Verification:
    """`gaps` and `notes` both say what was not established. Gaps fail a strict audit."""
    trust, signed, chain = terms.trust, found.signed, found.chain
    signer = questions.signer_answer(chain, trust.key, named)
    extends = questions.extends_answer(trust.since, signed, chain, root_at)
    checkpoints = [*found.witnessed, signed]
    witnessed = questions.witnessed_answer(trust, checkpoints, indexes) if trust.witnesses else None
    stamped = timestamped_answer(trust, checkpoints, indexes) if trust.tsa_roots else None
    gaps += misdated(indexes, time_of, checkpoints, trust.witnesses, stamped.existed if stamped else ())
    if stamped is None and any(
        line.name == TIMESTAMP for each in checkpoints for line in each.note.signatures
    ):
        notes.append("By when the entries existed: its timestamps were not checked (--tsa-root).")
    if stamped and stamped.unstamped:
        gaps.append(f"By when the latest entries existed: {stamped.unstamped:,} here have no timestamp.")
    if witnessed and witnessed.unwitnessed:
        gaps.append(
            f"That entries from {witnessed.size} on were not cut back or rewritten:"
            f" {witnessed.unwitnessed:,} here are unwitnessed."
        )
    if trust.key is None:
        notes.insert(0, "Who the signer is: the key is only the one that the ledger names. Give --key.")
    if terms.quick:
        notes.append(
            "Each entry's own signature, which --quick leaves out. The checkpoint's covers their bytes."
        )

    problems = [
        each.detail
        for each in (signer, extends, witnessed, stamped)
        if each and each.answer == AuditOutcome.NO
    ]
    if trust.since and extends.answer == AuditOutcome.UNCHECKED:
        problems.append(extends.detail)
    if terms.strict:
        problems += [f"Not established, which --strict does not allow: {gap}" for gap in gaps]
    return Verification(
        not problems,
        kind,
        signed.size,
        signed.checkpoint.origin,
        b64encode(signed.checkpoint.root).decode(),
        AuditAnswer(AuditOutcome.YES, intact),
        signer,
        extends,
        AuditAnswer(AuditOutcome.UNCHECKED, "They were not replayed."),
        witnessed,
        AuditFailure(None, problems[0]) if problems else None,
        (*gaps, *notes, _NO_WHOLE_RUN if kind is Kind.EXTRACT else NOT_REPLAYED, _ALWAYS),
        terms.quick,
        tuple(map(str, chain.keys)),
        len(indexes),
        timestamped=stamped,
    )
