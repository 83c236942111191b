"""Trials of heavy, long and many runs. They use only what release 1.0 offers, so that it can run them too."""

import http.client
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random

from ledger import Ledger
from scripts.benchmark.trial import Figures, main, require, result, seconds

_COMMAND = (sys.executable, "-P", "-m", "ledger")
_HEAVY = " ".join(f"Request {n} cost ${48_217 + 131 * n:,}.55." for n in range(60))
_PACE = 0.02


def server_log(random: Random, lines: int = 9100) -> str:
    """A megabyte of a web server's log, by default."""
    draw = random.randrange
    return "\n".join(
        f"2031-03-04T{draw(24):02}:{draw(60):02}:{draw(60):02}.{draw(1000):03}Z INFO req={draw(16**12):012x}"
        f" user={draw(10**6)} GET /api/items/{draw(10**5)} status=200 {draw(3000)}ms bytes={draw(10**6)}"
        for _ in range(lines)
    )


def logs(folder: str) -> Figures:
    with Ledger.open(folder, create=True) as log:
        random = Random(1)
        log.run("heavy").record_many([("logs", {}, server_log(random)) for _ in range(8)])
    return {}


def _p99(probe: Callable[[], object], going: Callable[[], bool]) -> float:
    """Milliseconds. Each is timed from when it was due, so a stall counts for all that it held up."""
    start, waits = time.perf_counter(), list[float]()
    while going() or start + len(waits) * _PACE < time.perf_counter() - _PACE:
        due = start + len(waits) * _PACE
        time.sleep(max(0, due - time.perf_counter()))
        probe()
        waits.append(time.perf_counter() - due)
    return statistics.quantiles(waits, n=100, method="inclusive")[-1] * 1000


def _beside(probe: Callable[[], object], heavy: Callable[[], object]) -> Figures:
    probe()
    end = time.perf_counter() + 3
    idle = _p99(probe, lambda: time.perf_counter() < end)
    with ThreadPoolExecutor(1) as pool:
        judging = pool.submit(seconds, heavy)
        return {"idle": idle, "busy": _p99(probe, lambda: not judging.done()), "seconds": judging.result()}


def from_another_process(folder: str) -> Figures:
    command = [*_COMMAND, "answer", _HEAVY, "--run", "heavy", "--ledger", folder]
    with Ledger.open(folder) as log:
        return _beside(
            partial(log.run("other").message, "user", "Hello."),
            lambda: require(
                subprocess.run(command, capture_output=True).returncode == 1, "it was not flagged"
            ),
        )


@contextmanager
def _served(folder: str) -> Iterator[Callable[..., None]]:
    made = subprocess.check_output(
        [*_COMMAND, "token", "make", "b", "--role", "writer", "--json", "--ledger", folder]
    )
    headers = {"Authorization": f"Bearer {json.loads(made)['token']}", "Content-Type": "application/json"}
    command = [*_COMMAND, "serve", "--port", "0", "--ledger", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        assert server.stdout
        port = next(int(found[1]) for line in server.stdout if (found := re.search(r"127.0.0.1:(\d+)", line)))

        def ask(path: str, body: object = None) -> None:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
            reply = connection.getresponse()
            require(reply.status < 300, reply.read().decode())
            connection.close()

        try:
            yield ask
        finally:
            server.terminate()


def through_serve(folder: str, health: bool) -> Figures:
    with _served(folder) as ask:
        append = partial(ask, "/v1/runs/other/messages", {"role": "user", "text": "Hello."})
        append()
        probe = partial(ask, "/health") if health else append
        return _beside(probe, partial(ask, "/v1/runs/heavy/answers", {"answer": _HEAVY}))


def cold_answer(folder: str) -> Figures:
    """The earlier answers are recorded as the assistant's words, and so are not judged on the way."""
    with Ledger.open(folder, create=True) as log:
        run, random = log.run("long"), Random(2)
        for n in range(1000):
            run.message("user", f"What does log {n} show?")
            run.record("logs", {"page": n}, server_log(random, 910))
            run.message("assistant", "Nothing unusual.")
    command = [*_COMMAND, "answer", "The errors cost $48,217.55.", "--run", "long", "--ledger", folder]
    return {"seconds": seconds(lambda: subprocess.run(command, capture_output=True))}


def live_runs(folder: str, count: int) -> Figures:
    """Milliseconds for the sixth turn of each, when they take turns."""
    with Ledger.open(folder, create=True) as log:

        def turn(number: int, n: int) -> None:
            run = log.run(f"run-{number}")
            run.message("user", f"What is the total on page {n + 20}?")
            run.record("stock", {"page": n + 20}, result(n))
            answer = run.answer(f"Page {n + 20} totals ${5000 + n % 4000:,}.")
            require(answer.standing == "consistent", "a sound answer was flagged")

        for round in range(6):
            spent = sum(seconds(partial(turn, number, number + 7 * round)) for number in range(count))
    return {"ms": spent * 1000 / count}


def long_trace(folder: str) -> Figures:
    """One span for each turn, with the whole history. It is settled once, at its end."""
    history: list[object] = []
    random, costs = Random(3), []
    with Ledger.open(folder, create=True) as log:
        for n in range(200):
            call = {"id": f"c{n}", "type": "function", "function": {"name": "logs", "arguments": "{}"}}
            history += [
                {"role": "user", "content": f"What does log {n} show?"},
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": f"c{n}", "content": server_log(random, 9)},
            ]
            said = [{"role": "assistant", "content": f"Nothing unusual in log {n}."}]
            sides = {"input.messages": json.dumps(history), "output.messages": json.dumps(said)}
            attributes = [
                {"key": f"gen_ai.{key}", "value": {"stringValue": value}}
                for key, value in (sides | {"operation.name": "chat"}).items()
            ]
            span = {
                "traceId": "ab" * 16,
                "spanId": f"{n + 2:016x}",
                "parentSpanId": f"{1:016x}",
                "name": "chat",
            }
            span |= {"startTimeUnixNano": str(10 * n + 1), "endTimeUnixNano": str(10 * n + 5)}
            request = json.dumps(
                {"resourceSpans": [{"scopeSpans": [{"spans": [span | {"attributes": attributes}]}]}]}
            )
            spent = seconds(partial(log.receive_spans, request))
            costs.append(spent / len(request))
            history += said
        settling = seconds(partial(log.settle_traces, quiet=0, patience=0))
    stored = sum(file.stat().st_size for file in Path(folder).iterdir())
    return {
        "disk": stored / len(json.dumps(history)),
        "growth": statistics.median(costs[-5:]) / statistics.median(costs[17:22]),
        "seconds": settling,
    }


if __name__ == "__main__":
    main(logs, from_another_process, through_serve, cold_answer, live_runs, long_trace)
