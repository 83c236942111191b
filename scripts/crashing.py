"""Kills writers with SIGKILL at random moments, and checks that nothing acknowledged was lost or doubled."""

import argparse
import os
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NoReturn

from ledger import Ledger, replay
from projections.events.conversation import ResultServed

WRITERS = 3
CLAIM = '[{"op": ">=", "left": "n", "right": 0, "scope": "marginal"}]'


def work(log: Ledger, name: str, acknowledgements: int) -> NoReturn:
    """Each mark is written to the file only after its commit has returned."""
    chance = random.Random(name)
    for n in count():
        run, mark = log.run(f"run-{chance.randrange(40)}"), f"{name}-{n}"
        receipt = run.record(mark, {}, {"n": n, "padding": "x" * chance.randrange(9000)})
        os.write(acknowledgements, f"{mark}\n".encode())
        if chance.random() < 0.3:
            run.check(receipt, CLAIM)
        if chance.random() < 0.1:
            run.answer(f"That makes {n}.")
        if chance.random() < 0.03:
            log.rotate_key()
    raise AssertionError


def start_writer(folder: Path, name: str, database: str | None) -> int:
    if process := os.fork():
        return process
    # A writer only ever ends by being killed, so any exit of its own is a failure.
    threading.excepthook = lambda raised: fail(raised.exc_value)
    try:
        acknowledgements = os.open(folder / "acknowledged", os.O_WRONLY | os.O_APPEND)
        log = Ledger.open(folder / "ledger", create=True, database=database)
        threading.Thread(target=work, args=(log, f"{name}a", acknowledgements)).start()
        work(log, f"{name}b", acknowledgements)
    except BaseException as error:
        fail(error)


def fail(error: BaseException | None) -> NoReturn:
    traceback.print_exception(error)
    os._exit(1)


def kill(process: int) -> None:
    os.kill(process, signal.SIGKILL)
    if not os.WIFSIGNALED(os.waitpid(process, 0)[1]):
        raise RuntimeError("a writer failed before it was killed")


def await_progress(acknowledged: Path) -> None:
    before, deadline = acknowledged.stat().st_size, time.monotonic() + 120
    while acknowledged.stat().st_size == before:
        if time.monotonic() > deadline:
            raise RuntimeError("the writers that are left have stopped writing")
        time.sleep(0.005)


def crash(folder: Path, kills: int, seed: int, database: str | None) -> str:
    # Loading the rule sets here lets each forked writer start writing at once.
    with Ledger.open(folder / "warm", create=True) as log:
        run = log.run("warm")
        run.check(run.record("warm", {}, {"n": 1}), CLAIM)
        run.answer("That makes 100.")
    (folder / "acknowledged").touch()
    chance = random.Random(seed)
    alive: list[int] = []
    try:
        for number in range(kills + WRITERS - 1):
            if number < kills:
                alive.append(start_writer(folder, f"w{number}", database))
            if number >= WRITERS - 1:
                # Most kills wait until writing is under way, however slow the machine. The rest fall
                # while a writer is still creating or opening the ledger.
                if number % 4 != 2:
                    await_progress(folder / "acknowledged")
                time.sleep(chance.uniform(0, 0.1))
                kill(alive.pop(chance.randrange(len(alive))))
    finally:
        for process in alive:
            os.kill(process, signal.SIGKILL)
    return audit(folder, kills, database)


def audit(folder: Path, kills: int, database: str | None) -> str:
    acknowledged = (folder / "acknowledged").read_text().split()
    with Ledger.open(folder / "ledger", create=True, database=database) as log:
        log.run("afterwards").message("user", "The ledger takes writes with no repair step.")
        bodies = (event.body for run in log.runs() for event in log.events(run.id))
        recorded = Counter(body.tool for body in bodies if isinstance(body, ResultServed))
        keys, size = log.keys(), log.size
    lost = [mark for mark in acknowledged if mark not in recorded]
    doubled = [mark for mark, times in recorded.items() if times > 1]
    replayed = replay(folder / "ledger", key=keys[0].vkey)
    if lost or doubled or not replayed.ok or not acknowledged:
        raise RuntimeError(
            f"acknowledged {len(acknowledged)}, lost {lost}, doubled {doubled}, replay {replayed}"
        )
    return (
        f"{kills} kills: {len(acknowledged)} acknowledged results, none lost or doubled;"
        f" {size} events under {len(keys)} keys verify, and {replayed.verdicts} verdicts replay."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/crash", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database", metavar="URL", help="an empty PostgreSQL database (default: SQLite)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            print(crash(Path(scratch), max(options.kills, WRITERS), options.seed, options.database))
        except RuntimeError as failure:
            sys.exit(f"FAILED: {failure}")
