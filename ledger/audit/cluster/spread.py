"""The client's side. It joins the stretches as one machine does, and keeps a handle for each, never an event.

Dask places the tasks, moves their results, and does again whatever a lost worker held.
"""

import pickle
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from functools import partial
from hashlib import sha256
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

from ledger.audit.cluster import tasks
from ledger.audit.cluster.regrouping import regrouped
from ledger.audit.run_index import RunIndex, Segment, Totals
from ledger.audit.run_replay import Tally
from ledger.audit.scan import Scanned, Stretch
from ledger.audit.source import Fault, Source
from ledger.errors import InputError, MissingExtraError, StorageError
from ledger.log.entry import Entry
from ledger.progress import Progress

try:
    import distributed
    from distributed.comm.addressing import get_address_host_port
except ImportError:
    raise MissingExtraError("cluster") from None

# A task that has been submitted.
Future: TypeAlias = Any

_PATIENCE = 30
# For each thread of the cluster.
_AHEAD = 4


@contextmanager
def spread_over(address: str, source: Source) -> Iterator["Spread"]:
    with _connected(address) as client, closing(RunIndex()) as orders:
        for worker, code in client.run(tasks.code, on_error="return").items():
            if code != tasks.code():
                raise tasks.other_code(worker)
        try:
            yield Spread(client, source, orders)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise StorageError(f"The cluster at {address} gave up: {str(error)[:300]}") from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    connect: Any = distributed.Client
    try:
        # With an empty address Dask would start a cluster of its own.
        get_address_host_port(address)
        client = connect(address, timeout=_PATIENCE, set_as_default=False)
    except ValueError:
        raise InputError(
            f"{address!r} is not a scheduler's address. Give one like tcp://host:8786."
        ) from None
    except OSError:
        raise StorageError(f"No Dask scheduler answered at {address}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise StorageError(f"The cluster at {address} has no worker.") from None
        yield client


class Spread:
    """A log's runs, on the workers. It answers for them as `Runs`, and then replays them."""

    def __init__(self, client: Any, source: Source, orders: RunIndex) -> None:
        self._client, self._source, self._orders = client, pickle.dumps(source), orders
        self._submit: Callable[..., Future] = partial(client.submit, pure=False)
        self._erasures: list[Entry] = []
        self._size = 0
        # The stretch that was last given out, and the parcels of those that were then added.
        self._offered: tuple[Future, Scanned, list[int]] | None = None
        self._accepted: list[Future] = []
        # The shares that have any run. A checkpoint's size is not believed until the scan has reached it.
        self._dealt: set[int] = set()
        self._shares: list[Future] = []
        self._links: list[tasks.Links] = []

    def scan(self, stretches: Iterable[Stretch], seconds: float) -> Generator[Scanned, None, None]:
        def begun(stretch: Stretch) -> tuple[Future, Future]:
            self._size = stretch.size
            whole = self._submit(tasks.scan_stretch, tasks.code(), self._source, stretch)
            return whole, self._submit(tasks.summary_of, whole, priority=1)

        for whole, summary in self._ahead(map(begun, stretches)):
            self._offered = whole, *summary.result()
            yield self._offered[1]

    def add(self, segments: Iterable[Segment]) -> None:
        """The segments stayed with the worker that scanned them."""
        assert self._offered
        (whole, scanned, shares), self._offered = self._offered, None
        self._dealt.update(shares)
        self._accepted.append(self._submit(tasks.accepted, whole, pickle.dumps(tasks.mark_of(scanned))))

    def obey(self, order: Entry) -> None:
        if order.type == "run.erased":
            self.note_erasure(order)
        self._orders.obey(order)

    def note_erasure(self, order: Entry) -> None:
        self._erasures.append(order)
        self._links = []

    def first_broken_link(self) -> tuple[Fault | None, int]:
        return self._first("broken"), sum(each.totals.runs for each in self._asked())

    def first_after_erasure(self) -> Fault | None:
        return self._first("after_erasure")

    def first_missing_body(self) -> Fault | None:
        return self._first("missing_body")

    def totals(self, runs: int) -> Totals:
        _, *sums = map(sum, zip(*(astuple(each.totals) for each in self._asked()), strict=True))
        return Totals(runs, *sums)

    def replay(self, progress: Progress | None) -> tuple[Tally, str]:
        """The sum of every share's tally, and the digest."""
        total, digest, folded = Tally(), sha256(), self._on_each_share(tasks.fold_share)
        tallies = [self._submit(itemgetter(0), each, priority=1) for each in folded]
        hashes = [self._submit(itemgetter(1), each) for each in folded]
        for done, tally in enumerate(tallies, 1):
            total.add(tally.result())
            if progress:
                progress(self._size * done // len(tallies), self._size)
        parts = regrouped(self._submit, hashes, range(tasks.shares_of(self._size)))
        for part in self._ahead(self._submit(tasks.digest_part, part) for part in parts):
            digest.update(part.result())
        return total, digest.hexdigest()

    def _ahead(self, begun: Iterable[Future]) -> Iterator[Future]:
        """Gives each once enough later ones are under way to keep the cluster busy."""
        pending, enough = deque[Future](), _AHEAD * max(1, sum(self._client.nthreads().values()))
        for each in begun:
            pending.append(each)
            if len(pending) > enough:
                yield pending.popleft()
        while pending:
            yield pending.popleft()

    def _first(self, name: str) -> Fault | None:
        faults = filter(None, map(attrgetter(name), self._asked()))
        return min(faults, key=attrgetter("index"), default=None)

    def _asked(self) -> list[tasks.Links]:
        self._links = self._links or self._client.gather(self._on_each_share(tasks.check_links))
        return self._links

    def _on_each_share(self, task: Callable[..., object]) -> list[Future]:
        count, dealt = tasks.shares_of(self._size), sorted(self._dealt)
        if not self._shares:
            self._shares, self._accepted = [*regrouped(self._submit, self._accepted, dealt)], []
        erasures = defaultdict[int, list[Entry]](list)
        for each in self._erasures:
            erasures[tasks.share_of(each.target or "", count)].append(each)
        return [
            self._submit(task, tasks.code(), parcels, pickle.dumps(erasures[share]))
            for share, parcels in zip(dealt, self._shares, strict=True)
        ]
