"""Holds a log that agrees with itself to what the auditor trusts: the signer, a checkpoint, the witnesses."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from ledger.audit.checkpoints import Signed
from ledger.audit.results import AuditAnswer, AuditOutcome, Cosigning, Witnessed
from ledger.audit.trust import Trust
from ledger.log.cosignature import cosigned_at
from ledger.log.keychain import KeyChain
from ledger.log.note import FormatError, VerifierKey


def signer_answer(chain: KeyChain, pinned: VerifierKey | None, named: VerifierKey | None) -> AuditAnswer:
    """`named` is the key that a ledger's own directory gives, which is used when none is pinned."""
    signer, key = chain.keys[-1], pinned or named
    if key not in chain.keys:
        whose = "the key that you gave" if pinned else "the key in the ledger's log.vkey"
        return AuditAnswer(
            AuditOutcome.NO, f"It is signed by {signer}, which is not {whose} or a successor of it."
        )
    if pinned is None:
        return AuditAnswer(AuditOutcome.UNCHECKED, f"No --key was given. It is signed by {signer}.")
    if pinned == signer:
        return AuditAnswer(AuditOutcome.YES, "It is signed by the key that you gave.")
    return AuditAnswer(
        AuditOutcome.YES, f"It is signed by {signer}, to which the key that you gave handed over."
    )


def extends_answer(
    since: Signed | None, signed: Signed, chain: KeyChain, root_at: Callable[[int], bytes | None]
) -> AuditAnswer:
    """`root_at` gives the verified root of an earlier size, where that can be known."""
    if since is None:
        return AuditAnswer(AuditOutcome.UNCHECKED, "No --since was given.")
    if since.checkpoint.origin != signed.checkpoint.origin:
        return AuditAnswer(
            AuditOutcome.NO, f"Your checkpoint is of another log, {since.checkpoint.origin[:255]}."
        )
    if since.size > signed.size:
        return AuditAnswer(
            AuditOutcome.NO,
            f"Your checkpoint has {since.size:,} entries and this log has {signed.size:,}:"
            " it was cut back, or this copy is the older.",
        )
    root = signed.checkpoint.root if since.size == signed.size else root_at(since.size)
    if root is None:
        return AuditAnswer(
            AuditOutcome.UNCHECKED,
            f"The file has no proof from your checkpoint of {since.size:,} entries to its own."
            " Check yours against an export, or name a witness.",
        )
    if root != since.checkpoint.root:
        return AuditAnswer(
            AuditOutcome.NO,
            f"Its first {since.size:,} entries are not those of your checkpoint: the log forked.",
        )
    try:
        since.check(chain)
    except FormatError as error:
        return AuditAnswer(AuditOutcome.NO, f"Your checkpoint is not this log's: {error}.")
    return AuditAnswer(AuditOutcome.YES, f"Its first {since.size:,} entries are those of your checkpoint.")


def witnessed_answer(trust: Trust, checkpoints: Sequence[Signed], audited: Sequence[int]) -> Witnessed:
    """The log extends each of `checkpoints`. `audited` are the rising indexes that need vouching for."""
    try:
        found = [_best(witness, checkpoints, audited[-1] + 1) for witness in trust.witnesses]
    except FormatError as error:
        return Witnessed(AuditOutcome.NO, f"A witnessed checkpoint is forged: {error}.", trust.quorum, ())
    witnesses = tuple(
        Cosigning(str(witness), best and best[0], None if best is None else _time(best[1]))
        for witness, best in zip(trust.witnesses, found, strict=True)
    )
    ranked = sorted(filter(None, found), key=lambda best: (-min(best[0], audited[-1] + 1), best[1]))
    if len(ranked) < trust.quorum:
        detail = f"{len(ranked)} of your {len(found)} witnesses cosigned this log, and {trust.quorum} must."
        return Witnessed(AuditOutcome.NO, detail, trust.quorum, witnesses)
    sizes, times = zip(*ranked[: trust.quorum], strict=True)
    size, time = min(sizes), _time(max(times))
    detail = f"{trust.quorum} of your {len(found)} witnesses had seen its first {size:,} entries by {time}."
    unwitnessed = len(audited) - bisect_left(audited, size)
    return Witnessed(AuditOutcome.YES, detail, trust.quorum, witnesses, size, time, unwitnessed)


def _best(witness: VerifierKey, checkpoints: Sequence[Signed], needed: int) -> tuple[int, int] | None:
    """The size and time of the cosignature that covers most of what is needed, and did so first."""
    found = [
        (each.size, time) for each in checkpoints if (time := cosigned_at(each.note, witness)) is not None
    ]
    return min(found, key=lambda each: (-min(each[0], needed), each[1]), default=None)


def _time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
