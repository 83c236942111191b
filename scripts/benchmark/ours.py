"""Our trials, and the bare rates of the signature libraries."""

import json
import os
import resource
import shutil
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nacl.bindings import crypto_sign_open

import ledger
from ledger import Ledger
from ledger.api.ledger import connection_of
from ledger.api.receipts import result_served
from ledger.log.keyfile import LocalKey
from ledger.report.desk import Chosen, Desk
from ledger.store.transaction import Transaction
from projections.events.claims import ClaimsSubmitted
from projections.events.conversation import receipt_id
from scripts.benchmark.trial import Figures, main, require, result, seconds

ENTRY_SIZED = bytes(320)
CLAIMS = """[{"op": "<=", "left": "error_pct", "right": 3, "scope": "marginal"},
{"op": ">", "left": "rows[3].units", "right": 12, "scope": "marginal"},
{"op": "<", "left": {"op": "/", "left": "rows[0].price", "right": "total"}, "right": 0.5,
"scope": "marginal"}]"""


def bare_signing() -> Figures:
    """With libsodium, which is what we sign with, and with OpenSSL through `cryptography`."""

    def rate(sign: Callable[[bytes], bytes]) -> float:
        return 10_000 / seconds(lambda: [sign(ENTRY_SIZED) for _ in range(10_000)])

    return {"rate": rate(LocalKey().sign), "openssl": rate(Ed25519PrivateKey.generate().sign)}


def _verifications(count: int) -> float:
    key = LocalKey()
    signed, public = key.sign(ENTRY_SIZED) + ENTRY_SIZED, key.public_key()
    return count / seconds(lambda: [crypto_sign_open(signed, public) for _ in range(count)])


def bare_verifying() -> Figures:
    cores = os.cpu_count() or 1
    with ProcessPoolExecutor(cores) as pool:
        return {"rate": sum(pool.map(_verifications, [15_000] * cores))}


def appends(folder: str, database: str | None, count: int, threads: int) -> Figures:
    results = [result(n) for n in range(count)]
    with Ledger.open(folder, create=True, database=database) as log, ThreadPoolExecutor(threads) as pool:

        def append_share(thread: int) -> None:
            run = log.run(f"thread-{thread}")
            for n in range(thread, count, threads):
                run.record("stock", {"page": n}, results[n])

        log.run("first").message("user", "This loads the key.")
        return {"rate": count / seconds(lambda: list(pool.map(append_share, range(threads))))}


def bulk(folder: str, database: str | None, count: int) -> Figures:
    triples = [("stock", {"page": n}, result(n)) for n in range(count)]
    with Ledger.open(folder, create=True, database=database) as log:
        run = log.run("bulk")
        run.message("user", "This loads the key.")
        batches = [triples[start : start + 1000] for start in range(0, count, 1000)]
        return {"rate": count / seconds(lambda: [run.record_many(batch) for batch in batches])}


def grow(folder: str, database: str | None, size: int, runs: int, claims_every: int) -> Figures:
    """Fill a ledger up to `size` events. Runs take turns event by event, which is the worst case for replay.

    The public API has no bulk write across runs, so this uses the transaction beneath it.
    """

    def batch(transaction: Transaction) -> None:
        for n in range(turn, turn + 1000):
            if transaction.size >= size:
                break
            name = f"run-{n % runs}"
            run = transaction.run_named(name) or transaction.open_run(name)
            index = transaction.append(run, result_served("stock", "{}", result(n))).event.index
            if n % claims_every == 0:
                transaction.append(run, ClaimsSubmitted(receipt=receipt_id(run, index), claims=CLAIMS))

    with Ledger.open(folder, create=True, database=database) as log:
        before, spent, turn = log.size, 0.0, log.size
        while log.size < size:
            spent += seconds(partial(connection_of(log).commit, batch))
            turn += 1000
        return {"rate": (log.size - before) / spent}


def verify(folder: str, quick: bool) -> Figures:
    found = []
    spent = seconds(lambda: found.append(ledger.verify(folder, quick=quick)))
    require(found[0].ok, "the log did not verify")
    return {"rate": (found[0].size or 0) / spent, "seconds": spent}


def replay(folder: str) -> Figures:
    found = []
    spent = seconds(lambda: found.append(ledger.replay(folder)))
    require(found[0].ok and found[0].identical, "the log did not replay")
    with Ledger.open(folder, read_only=True) as log:
        return {"rate": log.size / spent, "seconds": spent}


def replay_export(export: str, key: str, workers: int) -> Figures:
    """On this machine's cores, or on a cluster of this many workers. Starting those is not timed."""
    from scripts.benchmark.cluster import cluster

    found = []
    with TemporaryDirectory(dir=Path(export).parent) as scratch, ExitStack() as stack:
        address = stack.enter_context(cluster(Path(scratch), workers)).address if workers else None
        spent = seconds(lambda: found.append(ledger.replay(export, key, cluster=address)))
        client = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    require(found[0].ok and found[0].identical, "the log did not replay")
    # A float holds this much of the digest exactly.
    return {"seconds": spent, "digest": int((found[0].digest or "")[:13], 16), "client": client}


def export(folder: str) -> Figures:
    with Ledger.open(folder, read_only=True) as log:
        rate = log.size / seconds(lambda: log.export(f"{folder}-export"))
    shutil.rmtree(f"{folder}-export")
    return {"rate": rate}


def latencies(folder: str) -> Figures:
    """Milliseconds. Opening is counted up to the end of the first append, since it is otherwise lazy."""
    served = result(1)

    def open_and_append() -> None:
        with Ledger.open(folder) as log:
            log.run("run-0").record("stock", {}, served)

    opening = [seconds(open_and_append) for _ in range(31)]
    with Ledger.open(folder) as log:
        run, size = log.run("run-0"), log.size
        appending = [seconds(lambda: run.record("stock", {}, served)) for _ in range(301)]
        proving = [seconds(partial(log.prove, n * 7919 * 7919 % size)) for n in range(101)]
    timed = {"open": opening, "append": appending, "prove": proving}
    return {name: statistics.median(times) * 1000 for name, times in timed.items()}


def turns(folder: str, count: int) -> Figures:
    """Milliseconds for a question, a result and an answer: medians of the 51 turns about each point."""
    with Ledger.open(folder, create=True) as log:
        run = log.run("long")

        def turn(n: int, served: str) -> None:
            run.message("user", f"What is the total on page {n + 20}?")
            run.record("stock", {"page": n + 20}, served)
            answer = run.answer(f"Page {n + 20} totals ${5000 + n % 4000:,}, with an error rate of 2.4%.")
            require(answer.standing == "consistent", "a sound answer was flagged")

        times = [seconds(partial(turn, n, result(n))) * 1000 for n in range(count)]
    return {"hundredth": statistics.median(times[75:126]), "last": statistics.median(times[-51:])}


def desk(folder: str, runs: int) -> Figures:
    """Milliseconds to make each page, once the indexes are up to date. Half of the runs are flagged."""
    with Ledger.open(folder, create=True) as log:
        for n in range(runs):
            run = log.run(f"run-{n}")
            run.record("stock", {}, {"total": 5000 + n, "order": f"ZX{n:05}"})
            flagged = run.answer(f"Order ZX{n:05} totals ${5000 + n if n % 2 else 93.25:,}.").index
        pages = Desk(log, "bench", True, Chosen())
        timed: dict[str, Callable[[], object]] = {
            "queue": partial(pages.queue, 0),
            "item": partial(pages.item, flagged),
            "search": lambda: Desk(log, "bench", True, Chosen(text="ZX00042")).queue(0),
        }
        return {
            name: statistics.median(seconds(page) for _ in range(21)) * 1000 for name, page in timed.items()
        }


def importing(folder: str, file: str) -> Figures:
    with Ledger.open(folder, create=True) as log:
        return {"seconds": seconds(lambda: log.import_files(file))}


def conversations(folder: str, count: int, logged: bool) -> Figures:
    """Imports conversations that all open alike, as lists of messages or as a request log."""
    file = f"{folder}/conversations.jsonl"
    with open(file, "w") as lines:
        for n in range(count):
            call = {"id": f"c{n}", "function": {"name": "stock", "arguments": json.dumps({"page": n + 20})}}
            messages = [
                {"role": "system", "content": "You look up stock."},
                {"role": "user", "content": "Hello"},
                {"role": "assistant", "content": "How can I help?"},
                {"role": "user", "content": f"What is the total on page {n + 20}?"},
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": f"c{n}", "content": result(n)},
                {"role": "assistant", "content": f"Page {n + 20} totals ${5000 + n % 4000:,}."},
            ]
            exchanges = [
                {"request": {"messages": messages[:at]}, "response": {"choices": [{"message": messages[at]}]}}
                for at in (2, 4, 6)
            ]
            print(*map(json.dumps, exchanges if logged else [messages]), sep="\n", file=lines)
    with Ledger.open(f"{folder}/ledger", create=True) as log:
        spent = seconds(lambda: require(log.import_files(file).runs == count, "a conversation was lost"))
    return {"ms": spent * 1000 / count}


if __name__ == "__main__":
    main(
        bare_signing,
        bare_verifying,
        appends,
        bulk,
        grow,
        verify,
        replay,
        export,
        replay_export,
        latencies,
        turns,
        desk,
        importing,
        conversations,
    )
