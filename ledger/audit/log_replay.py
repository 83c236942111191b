"""Replays every run of what has been verified, and sums up."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise, tee
from os import pwrite
from struct import iter_unpack
from typing import IO

from ledger.audit.audited_paths import Audit
from ledger.audit.contents import Contents, LogContents, bound_rows
from ledger.audit.results import AuditAnswer, AuditFailure, AuditOutcome, Replay
from ledger.audit.run_index import IndexedRun
from ledger.audit.run_replay import Tally, in_log_order, replay_own_run, replay_part, replay_runs
from ledger.audit.source import Kind, Reader, read
from ledger.audit.verification import NOT_REPLAYED
from ledger.audit.workers import Shared
from ledger.errors import InputError
from ledger.log.entry import LOG_RUN
from ledger.progress import Progress
from projections import versions
from projections.merkle import HASH_SIZE

NOT_PASSES = "That the agent did well: an adverse verdict reproduces too. `report` shows what they say."

# In events. Larger batches are read faster, and smaller ones are shared out more evenly.
_BATCH, _LARGEST_BATCH = 512, 4096
_SHORTEST_PART = 2048
# Each part reads all that comes before it, so more would gain little.
_MOST_PARTS = 8
_SECONDS_PER_EVENT = 60e-6
_SECONDS_PER_BYTE = 0.3e-6


@dataclass(frozen=True)
class _Batch:
    size: int
    runs: list[IndexedRun]
    # The events to replay, if it is only a part of one run.
    part: range | None = None


def replay_audit(audit: Audit, strict: bool = False, progress: Progress | None = None) -> Replay:
    """Call it within `audited`. Raises DamageError if the source has changed since it was verified."""
    verification, contents = audit.verification, audit.contents
    if contents is None:
        return Replay(False, False, verification, failure=verification.failure)
    if verification.kind is Kind.CERTIFICATE:
        raise InputError("A certificate of erasure holds no run to replay. Check it with `verify`.")
    if verification.kind and not verification.kind.has_whole_runs:
        holds = (
            "An extract holds one answer" if verification.kind is Kind.EXTRACT else "A proof holds one event"
        )
        raise InputError(f"{holds}, and replay needs a whole run. Ask for the run's bundle.")
    if not contents.has_bodies:
        raise InputError(
            "This export has no bodies, so it cannot be replayed. `verify` can check its entries."
        )
    if audit.spread:
        return _summed_up(audit, *audit.spread.replay(progress), strict)
    total, done = Tally(), 0
    with closing(_Digest(contents)) as digest:
        for tally, events in _tallies(audit, contents):
            total.add(tally)
            digest.add(tally.hashes)
            if progress:
                progress(done := done + events, verification.events)
        if progress:
            progress(verification.events, verification.events)
        return _summed_up(audit, total, digest.hex(), strict)


def _tallies(audit: Audit, contents: Contents) -> Iterator[tuple[Tally, int]]:
    """Each with the number of events that it covers."""
    if not isinstance(contents, LogContents) or not audit.workers:
        with contents.reading() as rows:
            yield replay_runs(rows, list(contents.runs())), audit.verification.events
        return
    own = contents.index.run(LOG_RUN)
    assert own
    yield replay_own_run(contents.rows(own)), len(own.indexes)
    workers, size = audit.workers, contents.signed.size
    seconds = size * _SECONDS_PER_EVENT + contents.log.body_bytes * _SECONDS_PER_BYTE
    # A short log that is one run is one task, so there is nothing to share out.
    seconds *= contents.log.totals.runs > 1 or size >= 2 * _SHORTEST_PART
    batches, asked = tee(_batches(contents.runs(), size, min(workers.jobs, _MOST_PARTS)))
    parts: list[tuple[Tally, int]] = []
    for tally, batch in zip(workers.map(_replay_batch, asked, seconds, ahead=32), batches, strict=True):
        events = sum(len(run.indexes) for run in batch.runs)
        if batch.part is None:
            yield tally, events
            continue
        parts.append((tally, len(batch.part)))
        if batch.part.stop == events:
            if any(part.different for part, _ in parts):
                # What follows a difference depends on what came before, and must not depend on the cuts.
                parts = [(_replay_batch(workers.shared, _Batch(size, batch.runs)), events)]
            yield from parts
            parts = []


def _batches(runs: Iterable[IndexedRun], size: int, jobs: int) -> Iterator[_Batch]:
    """Short runs go together. One that is so long that it would leave other workers idle is cut up."""
    batch, events = [], 0
    enough = max(_BATCH, min(size // (8 * jobs), _LARGEST_BATCH))
    for run in (run for run in runs if run.erased is None):
        length = len(run.indexes)
        parts = min(round(jobs * length / size), length // _SHORTEST_PART)
        if parts > 1:
            cuts = [length * part // parts for part in range(parts + 1)]
            yield from (_Batch(size, [run], range(*ends)) for ends in pairwise(cuts))
            continue
        batch.append(run)
        events += length
        if events >= enough:
            yield _Batch(size, batch)
            batch, events = [], 0
    if batch:
        yield _Batch(size, batch)


def _replay_batch(shared: Shared, batch: _Batch) -> Tally:
    def work(reader: Reader) -> Tally:
        with bound_rows(shared, reader, batch.size) as rows:
            if batch.part is None:
                return replay_runs(rows, batch.runs)
            return replay_part(rows, batch.runs[0], batch.part.start, batch.part.stop)

    return read(shared.source, work)


class _Digest:
    """Verdicts come run by run and are hashed in log order, so a log's wait in a file, each at its index."""

    def __init__(self, contents: Contents) -> None:
        self._hash = sha256()
        self._file: IO[bytes] | None = None
        if isinstance(contents, LogContents):
            self._file = tempfile.TemporaryFile(prefix="claimledger-")  # noqa: SIM115

    def add(self, hashes: bytearray) -> None:
        if self._file is None:
            self._hash.update(in_log_order(hashes))
            return
        descriptor = self._file.fileno()
        for index, digest in iter_unpack(f">Q{HASH_SIZE}s", hashes):
            pwrite(descriptor, digest, index * HASH_SIZE)

    def hex(self) -> str:
        start, nothing = 0, bytes(HASH_SIZE)
        while self._file and (block := self._file.read(HASH_SIZE << 14)):
            for index, (digest,) in enumerate(iter_unpack(f"{HASH_SIZE}s", block), start):
                if digest != nothing:
                    self._hash.update(index.to_bytes(8, "big") + digest)
            start += len(block) // HASH_SIZE
        return self._hash.hexdigest()

    def close(self) -> None:
        if self._file:
            self._file.close()


def _summed_up(audit: Audit, total: Tally, digest: str, strict: bool) -> Replay:
    verification = audit.verification
    differences = tuple(sorted(total.differences, key=lambda difference: difference.index))
    rules = dict(sorted(total.rules.items()))
    superseded = {name: count for name, count in rules.items() if versions.superseded(name)}
    shortfalls = [
        f"{what} ({count:,})"
        for what, count in (
            ("verdicts are asserted", total.asserted),
            ("runs are erased", verification.erased),
        )
        if count
    ] + [f"the {verification.kind} has no manifest"] * (verification.manifest is False)

    notes = [note for note in verification.not_established if note != NOT_REPLAYED]
    if total.verdicts:
        notes.append(NOT_PASSES)
    if total.imported_runs:
        notes.insert(
            0,
            f"That the imported runs ({total.imported_runs:,}) were unaltered until their import, when they"
            " were signed.",
        )
    if total.asserted:
        notes.insert(
            0,
            f"The asserted verdicts ({total.asserted:,}). Each rests on a callback, a model or an imported"
            " status, which replay reads and cannot redo.",
        )
    if superseded:
        notes.insert(0, f"That today's rules give the verdicts made under {', '.join(superseded)}.")
    counted = f"{total.identical:,} of {total.verdicts:,} were recomputed, and are identical."
    failure = None
    if differences:
        failure = AuditFailure(differences[0].index, differences[0].message)
        reproduces = AuditAnswer(AuditOutcome.NO, f"{counted} Differences: {total.different:,}.")
    else:
        reproduces = AuditAnswer(AuditOutcome.YES, counted)
        if strict and shortfalls:
            failure = AuditFailure(
                None, f"Incomplete, which --strict does not allow: {', '.join(shortfalls)}."
            )
    return Replay(
        ok=failure is None,
        complete=not shortfalls and not differences,
        verification=replace(verification, reproduces=reproduces, not_established=tuple(notes)),
        verdicts=total.verdicts,
        identical=total.identical,
        asserted=total.asserted,
        digest=digest,
        runs=verification.runs - verification.erased,
        erased=verification.erased,
        rules=rules,
        superseded=superseded,
        different=total.different,
        differences=differences,
        failure=failure,
    )
