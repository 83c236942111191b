"""The values check: what it catches, and what it flags that it should not."""

import json
from pathlib import Path

from projections.events.conversation import ResultServed
from projections.events.quotes import ValueStatus, spellings
from projections.values.v1.record import ValueRecord
from scripts.evaluation import values_planting, values_quintd, values_twins


def report(data: Path) -> None:
    tau_bench = json.loads((data / "transcripts/taubench-airline.json").read_text(encoding="utf-8"))
    values_planting.report("tau-bench", [each["traj"] for each in tau_bench])
    print()
    values_planting.report("the model-written conversations", written_conversations())
    print()
    values_twins.report()
    print()
    _storage_network(data / "figures/storage-network-answers.json")
    print()
    values_quintd.report(data / "figures/quintd.jsonl")


def written_conversations() -> list[values_planting.Messages]:
    """Invented conversations in other domains and languages, all of whose answers are correct."""
    written = json.loads(Path(__file__).with_name("conversations.json").read_text(encoding="utf-8"))
    return [each["messages"] for each in written]


def _storage_network(file: Path) -> None:
    fixture = json.loads(file.read_text(encoding="utf-8"))

    def flagged(answer: str) -> set[str]:
        record = ValueRecord()
        for index, (tool, result) in enumerate(fixture["TOOL_RESULTS"].items()):
            record.add_result(index, ResultServed(tool=tool, arguments="{}", result=json.dumps(result)))
        findings = record.check_answer(len(fixture["TOOL_RESULTS"]), answer)
        return {spelling.lower() for spelling in spellings(findings, ValueStatus.UNSUPPORTED)}

    correct, invented = fixture["CORRECT_ANSWERS"], fixture["FABRICATED_ANSWERS"]
    passed = sum(not flagged(answer) for answer in correct)
    caught = sum(flagged(case["answer"]) == set(case["mustFlag"]) for case in invented)
    print("Values check on the storage-network answers")
    print(f"  correct answers passed: {passed} of {len(correct)}")
    print(f"  invented answers caught, naming just the invented values: {caught} of {len(invented)}")
