"""Runs us and the peers in turn, with 1 KB results, and prints medians and ratios."""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from scripts.benchmark import releases
from scripts.benchmark.trial import Figures, require, seconds

AUDITED = 100_000


def trial(python: str, module: str, name: str, *arguments: object) -> Figures:
    command = [python, "-m", f"scripts.benchmark.{module}", name, json.dumps(arguments)]
    figures: Figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return figures


def ours(name: str, *arguments: object) -> Figures:
    return trial(sys.executable, "ours", name, *arguments)


def peer(name: str, *arguments: object) -> Figures:
    return trial(options.peers, "peers", name, *arguments)


def in_turn(**trials: Callable[[], Figures]) -> dict[str, Figures]:
    """Each round runs every trial once, so that a slow spell of the machine falls on all alike."""
    rounds = [{name: run() for name, run in trials.items()} for _ in range(options.rounds)]
    return {
        name: {figure: statistics.median(each[name][figure] for each in rounds) for figure in rounds[0][name]}
        for name in trials
    }


def folder() -> str:
    return tempfile.mkdtemp(dir=scratch)


def row(measure: str, figure: str, beside: str = "") -> None:
    print(f"{measure:<52}{figure:>16}  {beside}", flush=True)


def per_second(figures: Figures) -> str:
    return f"{figures['rate']:,.0f}/s"


def ratio(first: Figures, second: Figures, figure: str = "rate") -> float:
    return first[figure] / second[figure]


def appending() -> None:
    got = in_turn(
        one=lambda: ours("appends", folder(), None, 3000, 1),
        obsigna=lambda: peer("obsigna_appends", folder(), 1000),
        signet=lambda: peer("signet_appends", folder(), 1000, True),
        many=lambda: ours("appends", folder(), None, 8000, 16),
        bulk=lambda: ours("bulk", folder(), None, 20_000),
        bare=lambda: ours("bare_signing"),
    )
    one = got["one"]
    row("Durable appends, one at a time", per_second(one))
    for name, label in (("obsigna", "obsigna"), ("signet", "signet-auth with a sync")):
        row(f"  {label}", per_second(got[name]), f"ours is {ratio(one, got[name]):.2f} times")
    row(
        "Durable appends from 16 threads", per_second(got["many"]), f"{ratio(got['many'], one):.2f} times one"
    )
    row("record_many", per_second(got["bulk"]), f"{ratio(got['bulk'], got['bare']):.0%} of bare signing")
    row("  bare signing, libsodium", per_second(got["bare"]))
    openssl = got["bare"]["openssl"]
    row("  bare signing, cryptography", f"{openssl:,.0f}/s", f"ours is {got['bulk']['rate'] / openssl:.0%}")


def auditing() -> None:
    results, claimed, theirs = folder(), folder(), folder()
    ours("bulk", results, None, AUDITED)
    ours("grow", claimed, None, AUDITED, 100, 1)
    peer("signet_appends", theirs, 5000, False)
    got = in_turn(
        full=lambda: ours("verify", results, False),
        signet=lambda: peer("signet_verify", theirs),
        bare=lambda: ours("bare_verifying"),
        quick=lambda: ours("verify", results, True),
        first=lambda: ours("verify", claimed, False),
        replay=lambda: ours("replay", claimed),
    )
    full, signet = got["full"], got["signet"]
    row("verify, every signature", per_second(full), f"{ratio(full, got['bare']):.0%} of bare libsodium")
    row("  bare libsodium on all cores", per_second(got["bare"]))
    row("  signet-auth, chain and signatures", per_second(signet), f"ours is {ratio(full, signet):.2f} times")
    alone = signet["signatures"]
    row("  signet-auth, signatures alone", f"{alone:,.0f}/s", f"ours is {full['rate'] / alone:.2f} times")
    row("verify --quick", per_second(got["quick"]), f"{ratio(got['quick'], full):.2f} times full verify")
    slower = ratio(got["replay"], got["first"], "seconds")
    row("replay, 3 claims on each result", per_second(got["replay"]), f"{slower:.2f} times verify's time")


def importing() -> None:
    def each(count: int, logged: bool) -> Figures:
        return ours("conversations", folder(), count, logged)

    def both() -> Figures:
        made = folder()
        spent = ours("importing", made, options.transcripts)["seconds"]
        return {"import": spent, "replay": ours("replay", made)["seconds"]}

    for logged, label in ((False, "lists of messages"), (True, "a request log")):
        got = in_turn(few=partial(each, 1000, logged), many=partial(each, 10_000, logged))
        beside = f"{ratio(got['many'], got['few'], 'ms'):.2f} times the time each of 1,000"
        row(f"Each of 10,000 conversations, as {label}", f"{got['many']['ms']:.2f} ms", beside)
    if options.transcripts:
        for name, spent in in_turn(both=both)["both"].items():
            row(f"{os.path.basename(options.transcripts)}: {name}", f"{spent:.2f} s")


def judging() -> None:
    codes = {"today": releases.TODAY, "first": releases.unpack_first(folder())}

    def compare(measure: str, work: Callable[[str, str], Figures]) -> dict[str, Figures]:
        got = in_turn(
            **{name: partial(lambda code: work(code, folder()), code) for name, code in codes.items()}
        )
        times = ratio(got["first"], got["today"], "seconds")
        beside = f"release 1.0 takes {times:.2f} times as long ({got['first']['seconds']:.2f} s)"
        row(measure, f"{got['today']['seconds']:.2f} s", beside)
        return got

    got = compare("A first answer after 8 MB of logs", releases.first_answer)
    today, first = ("yes" if got[name]["caught"] else "no" for name in codes)
    row("  its invented figure is caught", today, f"release 1.0: {first}")
    if options.answers:
        files = sorted(map(str, Path(options.answers).resolve().glob("*.jsonl")))
        compare("Importing and judging the answers", partial(releases.importing, files=files))


def stalls() -> None:
    first, today = releases.unpack_first(folder()), releases.TODAY

    def beside(maker: str, code: str, name: object, *arguments: object) -> Figures:
        releases.stall(maker, "logs", made := folder())
        return releases.stall(code, str(name), made, *arguments)

    def both(name: str, *arguments: object) -> list[Figures]:
        trials = {
            code: lambda code=code: releases.stall(code, name, folder(), *arguments)
            for code in (today, first)
        }
        return list(in_turn(**trials).values())

    codes = {"today": (today, today), "today, a run of 1.0": (first, today), "release 1.0": (first, first)}
    for measure, how in {
        "An append from another process": ("from_another_process",),
        "An append through serve": ("through_serve", False),
        "/health": ("through_serve", True),
    }.items():
        for label, got in in_turn(**{k: partial(beside, *pair, *how) for k, pair in codes.items()}).items():
            more = f"idle {got['idle']:.1f} ms; the answer took {got['seconds']:.1f} s"
            row(f"{measure}: {label}", f"p99 {got['busy']:,.1f} ms", more)
    now, then = both("cold_answer")
    slower = f"release 1.0 takes {ratio(then, now, 'seconds'):.1f} times as long ({then['seconds']:.1f} s)"
    row("A first answer after 1,000 results of 100 KB", f"{now['seconds']:.2f} s", slower)
    for label, few, many in zip(
        ("today", "release 1.0"), both("live_runs", 200), both("live_runs", 2000), strict=True
    ):
        more = f"{ratio(many, few, 'ms'):.2f} times that of 200; {many['megabytes']:.0f} MB"
        row(f"A turn among 2,000 live runs: {label}", f"{many['ms']:.1f} ms", more)
    for label, got in zip(("today", "release 1.0"), both("long_trace"), strict=True):
        more = f"last span by the byte: {got['growth']:.2f} times the 20th; settled in {got['seconds']:.1f} s"
        row(f"A trace of 200 turns on disk: {label}", f"{got['disk']:.1f} times", more)


def long_run() -> None:
    got = ours("turns", folder(), 10_000)
    beside = f"{got['last'] / got['hundredth']:.2f} times the hundredth ({got['hundredth']:.2f} ms)"
    row("Turn 10,000 of one run", f"{got['last']:.2f} ms", beside)


def desk() -> None:
    few, many = (ours("desk", folder(), runs) for runs in (100, 10_000))
    for page in ("queue", "item", "search"):
        row(
            f"The desk's {page} at 10,000 runs",
            f"{many[page]:.1f} ms",
            f"{ratio(many, few, page):.2f} times at 100",
        )


def starting() -> None:
    def started(*arguments: str) -> Figures:
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        return {"ms": min(seconds(run) for _ in range(3)) * 1000}

    got = in_turn(
        bare=lambda: started("-c", "pass"),
        help=lambda: started("-m", "ledger", "--help"),
        api=lambda: started("-c", "from ledger import Ledger"),
    )
    for name, label in (("bare", "Python alone"), ("help", "--help"), ("api", "from ledger import Ledger")):
        row(label, f"{got[name]['ms']:.0f} ms")


@contextmanager
def schema() -> Iterator[str]:
    import psycopg

    name = f"bench_{os.urandom(4).hex()}"
    with psycopg.connect(options.database, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}".encode())
        try:
            yield f"{options.database}{'&' if '?' in options.database else '?'}options=-csearch_path%3D{name}"
        finally:
            connection.execute(f"DROP SCHEMA {name} CASCADE".encode())


def postgres() -> None:
    def fresh(name: str, *arguments: int) -> Figures:
        with schema() as database:
            return ours(name, folder(), database, *arguments)

    if not options.database:
        return
    with schema() as database:
        ours("grow", filled := folder(), database, 30_000, 100, 1)
        got = in_turn(
            one=lambda: fresh("appends", 1000, 1),
            many=lambda: fresh("appends", 3200, 16),
            bulk=lambda: fresh("bulk", 10_000),
            verify=lambda: ours("verify", filled, False),
            replay=lambda: ours("replay", filled),
        )
    labels = ("appends, one at a time", "appends from 16 threads", "record_many", "verify", "replay")
    for label, figures in zip(labels, got.values(), strict=True):
        row(f"PostgreSQL: {label}", per_second(figures))


def scale() -> None:
    for runs in options.runs:
        made, layout = folder(), f"{runs:,} run{'s' * (runs > 1)}"
        ours("grow", made, None, 1000, runs, 10)
        few, sizes = ours("latencies", made), []
        for size in (options.largest // 10, options.largest):
            steps = {
                "append in bulk": ("grow", made, None, size, runs, 10),
                "verify": ("verify", made, False),
            }
            steps |= {"replay": ("replay", made), "export": ("export", made)}
            sizes.append({name: ours(*step) for name, step in steps.items()})  # type: ignore[arg-type]
        for name, large in sizes[1].items():
            beside = f"{ratio(sizes[0][name], large):.2f} times the time per event at a tenth"
            row(
                f"{options.largest:,} events, {layout}: {name}",
                per_second(large),
                f"{beside}; {large['megabytes']:.0f} MB",
            )
        many = ours("latencies", made)
        for name in ("open", "append", "prove"):
            beside = f"{ratio(many, few, name):.2f} times its time at 1,000"
            row(f"{options.largest:,} events, {layout}: {name}", f"{many[name]:.2f} ms", beside)


def cluster() -> None:
    made, export = folder(), os.path.join(folder(), "export")
    ours("grow", made, None, options.largest, options.runs[-1], 10)
    subprocess.run(
        [sys.executable, "-m", "ledger", "export", export, "--ledger", made], check=True, capture_output=True
    )
    replay = partial(ours, "replay_export", export, os.path.join(made, "log.vkey"))
    got = in_turn(local=partial(replay, 0), one=partial(replay, 1), two=partial(replay, 2))
    require(len({each["digest"] for each in got.values()}) == 1, "the digests differ")
    for name, label in (("local", "this machine"), ("one", "one worker"), ("two", "two workers")):
        memory = f"largest process {got[name]['megabytes']:.0f} MB, the command {got[name]['client']:.0f} MB"
        row(f"Replay of {options.largest:,} events: {label}", f"{got[name]['seconds']:.1f} s", memory)
    row("  two workers' speed over one's", f"{ratio(got['one'], got['two'], 'seconds'):.2f} times")
    row("  two workers' time over this machine's", f"{ratio(got['two'], got['local'], 'seconds'):.2f} times")


_ON_ONE_MACHINE = appending, auditing, importing, judging, stalls, long_run, desk, starting, postgres, scale
PARTS = {part.__name__: part for part in (*_ON_ONE_MACHINE, cluster)}

parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="part", help=f"any of {', '.join(PARTS)} (default: all)")
parser.add_argument("--peers", required=True, help=argparse.SUPPRESS)
parser.add_argument("--rounds", type=int, default=3, help="trials behind each median (default: 3)")
parser.add_argument("--folder", default=".", help="where to write: the disk that is measured (default: here)")
parser.add_argument("--transcripts", metavar="FILE", help="a file for the importing part")
parser.add_argument("--answers", metavar="FOLDER", help="conversations in JSON Lines for the judging part")
parser.add_argument("--database", metavar="URL", help="a PostgreSQL database for the postgres part")
parser.add_argument("--largest", type=int, default=1_000_000, help="events in the scale and cluster parts")
parser.add_argument(
    "--runs", type=int, nargs="+", default=[1, 10_000], help="interleaved runs in the scale part"
)
options = parser.parse_args()
if unknown := [part for part in options.parts if part not in PARTS]:
    parser.error(f"there is no part {unknown[0]!r}")
print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}")
for chosen in options.parts or PARTS:
    with tempfile.TemporaryDirectory(prefix="bench-", dir=os.path.abspath(options.folder)) as scratch:
        PARTS[chosen]()
