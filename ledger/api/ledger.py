"""An open ledger."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import ledger
from ledger.api import erasure, idempotency, operations, records
from ledger.api.connection import Connection, connect
from ledger.api.content import as_name
from ledger.api.deferred import Deferred
from ledger.api.journal import Journal
from ledger.api.labels import Labels
from ledger.api.oversight import choice, twins
from ledger.api.receipts import Receipt, id_of
from ledger.api.records import EventRecord, RunSummary, VerdictRecord
from ledger.api.run import Run
from ledger.errors import InputError
from ledger.explain.periods import Where, as_where
from ledger.files import StrPath
from ledger.log.note import Signer
from ledger.progress import Progress
from ledger.store.head import key_in_force
from ledger.store.views import RunRow

if TYPE_CHECKING:
    from ledger.api import cosignatures, disclosures, exports, feed, gated_answers, outcomes
    from ledger.api.evidence import citations
    from ledger.api.imports import traces, transcripts
    from ledger.api.oversight import rates, retention, reviews, samples, search
    from ledger.redaction.choices import Choice
else:
    cosignatures, disclosures = Deferred("cosignatures"), Deferred("disclosures")
    exports, outcomes, citations = Deferred("exports"), Deferred("outcomes"), Deferred("evidence.citations")
    feed, gated_answers = Deferred("feed"), Deferred("gated_answers")
    traces, transcripts = Deferred("imports.traces"), Deferred("imports.transcripts")
    rates, retention = Deferred("oversight.rates"), Deferred("oversight.retention")
    reviews, samples, search = (Deferred(f"oversight.{name}") for name in ("reviews", "samples", "search"))

# Labels that a run must have, or those with dates.
Chosen: TypeAlias = Where | Mapping[str, object] | None


class Ledger:
    """A signed log in a directory. It is safe across threads and forks, and many processes can write."""

    def __init__(self, connection: Connection) -> None:
        if not isinstance(connection, Connection):
            raise InputError("Open a ledger with Ledger.open(path), and add create=True to make one.")
        self._connection = connection

    @classmethod
    def open(
        cls,
        path: StrPath,
        *,
        create: bool = False,
        origin: str | None = None,
        database: str | None = None,
        signer: Signer | None = None,
        passphrase: str | None = None,
        read_only: bool = False,
        redact: Sequence[Choice] = (),
    ) -> Self:
        """Open the ledger in a directory.

        With `create`, a missing one is made: named `origin`, and kept in the PostgreSQL `database` if one is
        given. The key is the directory's key file, unlocked by `passphrase` or CLAIMLEDGER_PASSPHRASE, unless
        a `signer` holds it. Reading needs no key, and with `read_only` changes nothing on disk. An export can
        be opened so too.

        `redact` adds to what `ledger.toml` keeps out of the record: "emails", "cards", "credentials",
        `{"key": name}`, a compiled pattern, or a function from a text to the (start, end) of each value.
        """
        return cls(connect(path, create, origin, database, signer, passphrase, read_only, redact))

    @classmethod
    def load(
        cls,
        export: StrPath,
        path: StrPath,
        *,
        key: StrPath | None = None,
        database: str | None = None,
        progress: Progress | None = None,
        erasures: Iterable[StrPath] = (),
    ) -> Self:
        """Verify an export against `key`, put it into an empty store with the same checkpoint, and open that.

        An export has no private key. To write to the ledger, put `log.key` in its directory. `erasures` are
        certificates: the runs that they show to have been erased since the export was made are loaded as
        erased.
        """
        exports.load(export, expanduser(path), key, database, progress, erasures)
        return cls.open(path)

    def idempotent(self, key: str, request: bytes = b"") -> AbstractContextManager[None]:
        """Within this block, writes that were already made under `key` return what they returned then.

        That holds across processes and restarts. The same key with another `request` is a ConflictError.
        Without a `request`, so is another message, call, result, check, quote or answer.
        """
        return idempotency.idempotent(as_name(key, "idempotency key"), request)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Ledger({self._connection.directory.name!r})"

    # The log

    @property
    def path(self) -> Path:
        return self._connection.directory.path

    @property
    def vkey(self) -> str:
        """The public key in force, which is all that a verifier needs."""
        return str(self._connection.read(key_in_force))

    @property
    def origin(self) -> str:
        return self._connection.read(key_in_force).name

    @property
    def size(self) -> int:
        """How many events the log has."""
        return records.size(self._connection)

    def checkpoint(self) -> str:
        """The latest signed checkpoint. Kept elsewhere, it shows later whether the log was cut back."""
        note = records.checkpoint(self._connection)
        self._connection.await_standby()
        return note

    # Runs and what is recorded in them

    def run(self, name: str, *, create: bool = True, labels: Labels | None = None) -> Run:
        """Open the run of this name, or go on with it. A new one is recorded with its first event.

        A run that exists may be given by its id. With `create=False` it must exist. Those of `labels` that
        it lacks are recorded at once: `subject`, `model`, `agent`, `environment`, `happened` or your own.
        """
        connection = self._connection
        run = Run(
            Journal.named(connection, name) if create else Journal.existing(connection, self._row(name))
        )
        run.label(labels or {})
        return run

    def run_of(self, receipt: Receipt | str) -> Run:
        """The run in which a result was served."""
        return self.run(self.event(receipt).run, create=False)

    def runs(self, *, where: Chosen = None) -> Iterator[RunSummary]:
        """Every run, in the order opened, or those that have these labels or fit this `Where`."""
        return map(
            partial(records.summary_of, self._connection), choice.chosen(self._connection, as_where(where))
        )

    def summary(self, run: Run | str) -> RunSummary:
        return records.summary_of(self._connection, self._row(run))

    def event(self, reference: int | Receipt | str) -> EventRecord:
        """One event, by its index or by a receipt."""
        return records.event(self._connection, reference if isinstance(reference, int) else id_of(reference))

    def events(self, run: Run | str) -> Iterator[EventRecord]:
        return records.events(self._connection, self._row(run))

    def follow(
        self,
        after: int | None = None,
        *,
        types: Iterable[str] | str | None = None,
        timeout: float | None = None,
    ) -> Iterator[EventRecord]:
        """Every event after the one at index `after`, in the log's order, and then each as it is committed.

        `types` keeps those of that type or those types. It ends when none has come for `timeout` seconds:
        never by default, and at the end of the log with 0.
        """
        return feed.follow(self._connection, after, types, timeout)

    def verdicts(
        self,
        run: Run | str | None = None,
        *,
        outcome: Iterable[str] | str | None = None,
        adverse: bool = False,
        follow: bool = False,
        where: Chosen = None,
        unreviewed: bool = False,
    ) -> Iterator[VerdictRecord]:
        """The recorded verdicts of one run or of all, run by run.

        `outcome` keeps those with that word or those words, and `adverse` those that a person should look at.
        `unreviewed` keeps those that no person has reviewed. With `follow` it gives only new ones, as they
        are committed, and never ends.
        """
        wanted, row = outcomes.verdict_filter(outcome, adverse), None if run is None else self._row(run)
        if follow:
            return feed.new_verdicts(self._connection, self.size, row, wanted, as_where(where))
        found = records.verdicts(self._connection, self._chosen(row, where), wanted)
        return (each for each in found if not (unreviewed and each.reviews))

    def gate(
        self,
        of: ledger.ImportReport | Run | str | None = None,
        *,
        fail_on: Iterable[str] | str = ("ask", "not-sure"),
        allow_unchecked: bool = False,
        where: Chosen = None,
    ) -> ledger.Gate:
        """Pass or fail the answers of the ledger, of a run, or of the files that an import was given.

        It fails on an answer with a standing in `fail_on`, if no answer was judged and, unless that is
        allowed, if a value went unchecked. An import's answers count whether it recorded or only found them.
        """
        if isinstance(of, ledger.ImportReport):
            if where:
                raise InputError("An import's gate covers all of its files. Leave out `where`.")
            return gated_answers.of_import(self._connection, of, fail_on, allow_unchecked)
        row = None if of is None else self._row(of)
        return gated_answers.of_ledger(self._connection, self._chosen(row, where), fail_on, allow_unchecked)

    @property
    def claims(self) -> ledger.Claims:
        """Submit, verify, list and resolve claims that cite a source."""
        return ledger.Claims(self._connection)

    # For auditors and reviewers

    def search(self, text: str, *, where: Chosen = None) -> Iterator[ledger.SearchHit]:
        """The runs that hold each word and "quoted phrase", whatever its case, accents or escapes."""
        return search.search(self._connection, text, as_where(where))

    def review(
        self, verdict: int, outcome: str, *, by: str | ledger.Reviewer, note: str = ""
    ) -> ledger.Review:
        """Record that a verdict is "confirmed", a "false-alarm" or a "missed-error". The verdict stays.

        Give its index, or that of the event that it is on.
        """
        return reviews.review(self._connection, verdict, outcome, by, note)

    def sample(self, size: int, seed: str, *, at: int | None = None, where: Chosen = None) -> ledger.Sample:
        """Draw answers from the checkpoint of `at` entries, or the latest. Once reviewed, it has rates."""
        return samples.sample(self._connection, size, seed, at, as_where(where))

    def stats(self, by: str = "month", *, where: Chosen = None) -> list[ledger.StatsGroup]:
        """The rate of flagged answers by "month", or by a label such as "model"."""
        return rates.stats(self._connection, by, as_where(where))

    def twins(self, run: Run | str) -> ledger.Twins:
        """The other runs that hold its conversation. Holds and erasures reach those that are the same."""
        return self._connection.read(partial(twins.twins_of, run=self._row(run)))

    # What happened elsewhere

    def import_files(
        self,
        *files: StrPath,
        rules: object = None,
        keep_going: bool = False,
        progress: Progress | None = None,
        system: str | None = None,
        afresh: bool = False,
    ) -> ledger.ImportReport:
        """Record the conversations in these files or folders, and judge each answer.

        Only what the ledger lacks is added, so an interrupted import is finished by running it again.
        `rules`, as `Run.declare` takes them, are applied to each conversation after the fact. All is
        read before anything is written: a broken record is an InputError or, with `keep_going`, is reported
        and passed over. `progress` is given (done, total), and no total while the files are being read.
        `system` is the text of a system prompt that the files do not hold. `afresh` makes a new run of each
        conversation that release 1.0 misread.
        """
        return transcripts.import_files(self._connection, files, rules, keep_going, progress, system, afresh)

    def receive_spans(self, request: str | bytes, *, rules: object = None) -> ledger.SpansReceived:
        """Store the spans of one OTLP export request, given as JSON. They are durable when this returns.

        Spans may come in any order, and more than once. A malformed span, or one of an erased trace, is
        rejected; a malformed request is an InputError. A trace's answers are judged at once only where no
        later span could change their standing. The rest wait for `settle_traces`. `rules`, as `Run.declare`
        takes them, are declared in each run that this opens.
        """
        return traces.receive_spans(self._connection, request, rules)

    def receive_logs(self, request: str | bytes, *, rules: object = None) -> ledger.SpansReceived:
        """The same for log records, in which some tracers send the messages, before or after their span."""
        return traces.receive_logs(self._connection, request, rules)

    def settle_traces(self, *, quiet: float = 10.0, patience: float = 300.0) -> ledger.ImportReport:
        """Record the conversations of the traces that have stopped growing, and judge their answers.

        A trace has stopped when no span of it has come for `quiet` seconds or, if a span on its way could
        still clear one of its answers, for `patience` seconds. With both at 0, all are settled
        now. Call it every few seconds: the waiting spans are in the log, so it takes up those that came
        before a restart, or to another process. A trace that cannot be settled holds up no other: its error
        is raised when they are done.
        """
        return traces.settle_traces(self._connection, self._backlog, quiet, patience)

    # Sources

    def source(self, capture: ledger.Capture | str) -> ledger.Capture:
        """An earlier capture, by its id."""
        return citations.source(self._connection, capture)

    def run_of_source(self, capture: ledger.Capture | str) -> Run:
        """The run in which a source was captured."""
        return Run(citations.journal_of_source(self._connection, capture))

    def cite(
        self,
        capture: ledger.Capture | str,
        block: int,
        path: StrPath | None = None,
        *,
        claim: str | None = None,
        alone: bool = False,
    ) -> dict[str, Any]:
        """The proof that one block was in a signed capture. It is written to `path`, if one is given.

        It also discloses the latest claim that the block decided, or the `claim` with this text or id, and
        the first row of a cited row's table, unless the block is cited `alone`. Unless the ledger is
        read-only, the citing is recorded, so that a later capture reports whether the block has changed.
        """
        if alone and claim is not None:
            raise InputError("A block that is cited alone shows no claim. Leave one of the two out.")
        return citations.cite(self._connection, capture, block, path, claim or not alone, not alone)

    def dataset(
        self,
        name: str,
        sources: Iterable[StrPath],
        path: StrPath,
        *,
        limits: ledger.CaptureLimits | None = None,
        progress: Progress | None = None,
    ) -> ledger.Dataset:
        """Capture each source in the run `name`, and write that whole run as a bundle to `path`.

        A string is a URL, and a `pathlib.Path` a file. One that fails does not stop the others.
        """
        return citations.dataset(self._connection, name, sources, path, limits, progress)

    # For outsiders

    def export(self, path: StrPath, *, progress: Progress | None = None) -> ledger.Exported:
        """Write the whole log, with its bodies, as static files. A ledger that is damaged is refused.

        Exporting again to the same folder adds what is new and removes what was erased.
        """
        return exports.export(self._connection, path, progress)

    def bundle(self, run: Run | str, path: StrPath) -> ledger.Bundled:
        """Write one run, with its proofs and nothing of any other run, to a file ("-" is standard output)."""
        return disclosures.write_bundle(self._connection, self._row(run).id, path)

    def prove(self, event: int | Receipt | str) -> dict[str, Any]:
        """The proof of one event, by its index or a receipt, ready for `json.dump`."""
        return disclosures.prove(
            self._connection, event if isinstance(event, int) else self.event(event).index
        )

    def extract(self, answer: int, path: StrPath | None = None) -> dict[str, Any]:
        """The answer at this index, with its verdict and the results that it cites, and no more of its run.

        It can be verified, but not replayed. It is written to `path`, if one is given.
        """
        return disclosures.extract(self._connection, answer, path)

    def cosign(self, url: str, witness: StrPath, *, timeout: float = 30) -> ledger.Cosigned:
        """Have the witness at `url` cosign the latest checkpoint, and keep its cosignature with the log.

        `witness` is its vkey, or a file that holds it. The witness learns the log's origin, size and root,
        and nothing of its content. A log that forked or went back raises WitnessRefusedError.
        """
        return cosignatures.cosign(self._connection, url, witness, timeout)

    def timestamp(
        self, tsa: str, *, tsa_root: StrPath | None = None, timeout: float = 30
    ) -> ledger.Timestamp:
        """Have the RFC 3161 authority at the URL `tsa` date the latest checkpoint, and keep its token.

        With `tsa_root`, a file of certificates, a token that does not lead to one of them is refused.
        """
        return cosignatures.timestamp(self._connection, tsa, tsa_root, timeout)

    # For operators

    def keys(self) -> list[ledger.KeyRecord]:
        """Every key that the log has had. The last is in force."""
        return operations.keys(self._connection)

    def rotate_key(self, signer: Signer | None = None) -> ledger.KeyRecord:
        """Hand signing over to a new key file, or to `signer`. The old key file is removed.

        All that the old key signed still verifies, under either key. Rotation is not revocation.
        """
        return operations.rotate_key(self._connection, signer)

    def set_passphrase(self, passphrase: str | None) -> None:
        """Encrypt the key file under a new passphrase or, with None, store it plain."""
        operations.set_passphrase(self._connection, passphrase)

    def hold(self, run: Run | str, reason: str, *, by: str | None = None) -> int:
        """Keep a run from being erased until `release`. Gives the event's index. The reason is permanent."""
        return operations.hold(self._connection, self._row(run).id, reason, by)

    def release(self, run: Run | str, reason: str = "", *, by: str | None = None) -> int:
        """Lift a run's hold. Gives the event's index."""
        return operations.release(self._connection, self._row(run).id, reason, by)

    def erase(
        self, run: Run | str, reason: str, *, by: str | None = None, wait: float = 30.0
    ) -> ledger.Erasure:
        """Remove a run's bodies for good, and record who and why. The reason itself is permanent.

        It returns only when the bytes are gone from the directory. If a reader keeps them there for over
        `wait` seconds it raises StorageError. The run's summary then says `scrub_owed`, until the run is
        erased again or the ledger is next opened for writing.
        """
        return self.erase_many([run], reason, by=by, wait=wait)[0]

    def erase_many(
        self, runs: Iterable[Run | str], reason: str, *, by: str | None = None, wait: float = 30.0
    ) -> list[ledger.Erasure]:
        """Erase these runs and their twins, with one rewrite of the database. If one is held, none is."""
        if isinstance(runs, str):
            raise InputError("Give erase_many a list of runs. For one run, call erase.")
        return erasure.erase(self._connection, [self._row(run) for run in runs], reason, by, wait)

    def erase_where(
        self,
        where: Chosen = None,
        *,
        runs: Iterable[Run | str] | str | None = None,
        older_than: int | None = None,
        reason: str = "",
        by: str | None = None,
        dry_run: bool = False,
        wait: float = 30.0,
    ) -> ledger.ErasureReport:
        """Erase the `runs` that fit `where` and ended over `older_than` days ago, unless they must stay."""
        named = None if runs is None else list(map(self._row, [runs] if isinstance(runs, str) else runs))
        return retention.erase_where(
            self._connection, as_where(where), named, older_than, reason, by, dry_run, wait
        )

    def certificate(self, erasures: Iterable[ledger.Erasure]) -> dict[str, Any] | None:
        """The signed record of these erasures, ready for `json.dump`. `verify` checks it."""
        return retention.certificate(self._connection, list(erasures))

    def rebuild(self, *, progress: Progress | None = None) -> int:
        """Make the read models again from the log, which is left as it is. Gives the number of events."""
        return operations.rebuild(self._connection, progress)

    @cached_property
    def _backlog(self) -> traces.Backlog:
        return traces.Backlog()

    def _chosen(self, only: RunRow | None, where: Chosen) -> Iterable[RunRow]:
        if only and not where:
            return [only]
        return (
            row for row in choice.chosen(self._connection, as_where(where)) if not only or row.id == only.id
        )

    def _row(self, run: Run | str) -> RunRow:
        return records.run_row(self._connection, run.name if isinstance(run, Run) else run)


def connection_of(log: Ledger) -> Connection:
    """For the other interfaces, which need a few things that are not public."""
    return log._connection
