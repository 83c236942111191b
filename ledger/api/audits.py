"""Checking a ledger, an export, a bundle or a proof. It needs no private key, and changes nothing."""

from collections.abc import Iterable

from ledger.audit.audited_paths import Audit, audited
from ledger.audit.results import Replay, Verification
from ledger.audit.trust import trust_from
from ledger.audit.verification import Terms, damaged
from ledger.errors import DamageError
from ledger.files import StrPath
from ledger.progress import Progress, halves


def verify(
    path: StrPath,
    key: StrPath | None = None,
    since: StrPath | bytes | None = None,
    *,
    quick: bool = False,
    strict: bool = False,
    witnesses: Iterable[StrPath] = (),
    quorum: int | None = None,
    reviewers: Iterable[StrPath] = (),
    tsa_roots: Iterable[StrPath] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
    cluster: str | None = None,
) -> Verification:
    """Check signatures, hashes and proofs. A failed check is a result whose `ok` is false.

    `key` and each of `witnesses` is a vkey or a file that holds one, and `since` a checkpoint or such a file.
    `key` is needed unless `path` is a ledger. `quorum` of the witnesses must have cosigned: by default all.
    `quick` leaves out the signatures of ordinary entries. `strict` also fails on a missing manifest, absent
    bodies and unwitnessed entries. `progress` is called with (done, total). `reviewers` are the vkeys of
    those whose signed decisions count as established. If any is named, `strict` fails on every other
    decision. `tsa_roots` are files with the root certificates of timestamp authorities. If any is given,
    the result says by when each entry existed, and `strict` fails on those that have no timestamp.

    An export's `path` can be an http(s):// or s3:// address. `cluster` is that of a Dask scheduler, whose
    workers then do the work. Each must be able to read `path`.
    """
    terms = Terms(trust_from(key, since, witnesses, quorum, reviewers, tsa_roots), quick, strict)
    return audited(
        path,
        terms,
        lambda audit: audit.verification,
        jobs=jobs,
        progress=progress,
        reread=False,
        cluster=cluster,
    )


def replay(
    path: StrPath,
    key: StrPath | None = None,
    since: StrPath | bytes | None = None,
    *,
    quick: bool = False,
    strict: bool = False,
    witnesses: Iterable[StrPath] = (),
    quorum: int | None = None,
    reviewers: Iterable[StrPath] = (),
    tsa_roots: Iterable[StrPath] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
    cluster: str | None = None,
) -> Replay:
    """Verify as `verify` does, then recompute every verdict and compare it with the recorded one.

    `strict` also fails unless the result is `complete`.
    """
    from ledger.audit.log_replay import replay_audit

    terms = Terms(trust_from(key, since, witnesses, quorum, reviewers, tsa_roots), quick, strict)
    verifying, replaying = halves(progress)
    begun: list[Audit] = []

    def use(audit: Audit) -> Replay:
        begun.append(audit)
        return replay_audit(audit, strict, replaying)

    try:
        return audited(path, terms, use, jobs=jobs, progress=verifying, cluster=cluster)
    except DamageError as error:
        # It was altered between the two passes.
        last = begun[-1]
        verification = damaged(last.verification.kind, last.verified().signed.data, error, terms)
        return Replay(False, False, verification, failure=verification.failure)
