"""Every export must give one run and no gap, with the invented figure flagged in each answer."""

import argparse
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import ThreadingHTTPServer
from pathlib import Path

from ledger import InputError, Ledger
from scripts.message_libraries.writer import written
from scripts.trace_libraries.collector import Collector

_WRITERS = Path(__file__).parent / "writers"
_CLIENTS = "openai_chat openai_responses anthropic_messages"
_LANGCHAIN = "langchain_team langchain_structured langchain_summarised langchain_retrieval"
_HELD = {
    "opentelemetry": "openai_chat pydantic_team pydantic_structured",
    "opentelemetry_latest": "openai_chat",
    "openinference": f"{_CLIENTS} {_LANGCHAIN} agents_team",
    "openllmetry": f"{_LANGCHAIN} agents_team",
    "langfuse": f"openai_chat openai_responses {_LANGCHAIN}",
    "langsmith": f"{_CLIENTS} {_LANGCHAIN}",
    "langsmith_otlp": "openai_chat langchain_team",
    "mlflow": f"{_CLIENTS} {_LANGCHAIN} agents_team pydantic_team pydantic_structured",
}
# Calls and answers, where they are not 1 and 2. A team has a sub-agent, and one team a handoff too.
_COUNTS = {"agents_team": (3, 3), "team": (2, 3), "retrieval": (2, 2)}


def writers(python: Path, node: Path) -> Iterator[tuple[str, tuple[object, ...]]]:
    for tracer, conversations in _HELD.items():
        for each in conversations.split():
            yield f"{tracer}.{each}", (python, "-B", "-W", "ignore", _WRITERS / "tracers.py", tracer, each)
    vercel = "node", _WRITERS / "vercel.mjs"
    yield "vercel6.team", (*vercel, node / "6")
    yield "vercel7.team", (*vercel, node / "7", "OpenTelemetry")
    yield "vercel7_legacy.team", (*vercel, node / "7", "LegacyOpenTelemetry")


def fault(file: Path) -> str | None:
    with tempfile.TemporaryDirectory() as scratch, Ledger.open(Path(scratch, "ledger"), create=True) as log:
        try:
            report = log.import_files(file)
        except InputError as error:
            return str(error)
    name = file.parent.name
    calls, answers = next((counts for end, counts in _COUNTS.items() if name.endswith(end)), (1, 2))
    flagged = [answer.values for answer in report.unsupported]
    got = (report.runs, report.calls, report.results, report.answers, flagged, report.gaps)
    invented = [("19.75" if "structured" in name else "$19",)] * answers
    return None if got == (1, calls, calls, answers, invented, {}) else f"got {got}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-traces", description=__doc__)
    for name in ("tracers", "node"):
        parser.add_argument(f"--{name}", required=True, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("only", nargs="*", metavar="NAME", help="only the tracers or conversations so named")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the exports in this new folder")
    options, faults = parser.parse_args(), dict[str, str | None]()
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none", "ANTHROPIC_API_KEY": "none"}
        addresses = "ANTHROPIC_BASE_URL OTEL_EXPORTER_OTLP_ENDPOINT LANGSMITH_ENDPOINT LANGFUSE_BASE_URL"
        settings |= dict.fromkeys(addresses.split(), url)
        for name, command in writers(options.tracers, options.node):
            if options.only and not any(each in name for each in options.only):
                continue
            (folder := Path(options.keep or scratch, name)).mkdir(parents=True)
            Collector.file = folder / "sent.jsonl"
            written(folder, *command, **settings)
            files = sorted({Collector.file, *folder.glob("*.json*")})
            faults |= {f"{name}/{file.name}": fault(file) for file in files}
        server.shutdown()
    wrong = {name: problem for name, problem in faults.items() if problem}
    for name, problem in wrong.items():
        print(f"{name}: {problem}")
    print(f"{len(faults)} exports: {len(wrong)} wrong.")
    return 1 if wrong or not faults else 0


sys.exit(main())
