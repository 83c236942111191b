import csv
import gzip
import io
import json
import tracemalloc
from itertools import islice
from pathlib import Path

import pytest

from ledger import InputError
from ledger.importers.input_files import records_of
from tests.support.transcripts import fare_chat, save, story

QUESTION, ANSWER = "What is the café's toll?", "It is £63.40,\nand a permit is £19."
PASSAGES = ["The bridge's toll: £63.40.", 'It is "shut" in May; see below.']
ROW = {
    "user_input": QUESTION,
    "retrieved_contexts": PASSAGES,
    "response": ANSWER,
    "reference": "A permit: £19.",
}
STORY = [f"user: {QUESTION}", "result retrieval " + "\n\n".join(PASSAGES), f"answer: {ANSWER}"]


def table(*rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def saved(content):
    Path("rows.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "rows.csv"


PLAIN = table(ROW, ROW.values())
FILES = {
    "JSON Lines": json.dumps(ROW),
    "JSON": json.dumps({"results": [ROW]}, indent=1),
    "by column": json.dumps({key: {"0": value} for key, value in ROW.items()}),
    "lists": json.dumps({"question": [QUESTION], "contexts": [PASSAGES], "answer": [ANSWER]}),
    "DeepEval": json.dumps(
        {
            "input": QUESTION,
            "actual_output": ANSWER,
            "retrieval_context": "|".join(PASSAGES),
            "context": "£19",
        }
    ),
    "DeepEval's run": json.dumps(
        {"testCases": [{"input": QUESTION, "actualOutput": ANSWER, "retrievalContext": PASSAGES}]}
    ),
    "CSV": PLAIN,
    "a row of totals": table([*ROW, "score"], [*ROW.values(), 1], ["Total", "", "", "", 1]),
    "JSON in a cell": table(ROW, [QUESTION, json.dumps(PASSAGES), ANSWER]),
    "NumPy in a cell": table(ROW, [QUESTION, "[" + "\n ".join(map(repr, PASSAGES)) + "]", ANSWER]),
    "semicolons": "sep=;\n" + table(ROW, ROW.values(), delimiter=";"),
    "tabs in UTF-16": table(ROW, ROW.values(), delimiter="\t").encode("utf-16"),
    "Windows": PLAIN.replace("\r\n", "\n").replace("\n", "\r\n").encode("cp1252"),
    "marked and zipped": gzip.compress(PLAIN.encode("utf-8-sig")),
    "a title and empty rows": table(
        ["Tolls"],
        [],
        ["", "User Input", "Retrieved Contexts", "Response "],
        [""] * 4,
        ["0", QUESTION, PASSAGES, ANSWER],
    ),
}


@pytest.mark.parametrize("form", FILES)
def test_a_row_is_the_same_however_it_was_saved(log, form):
    report = log.import_files(saved(FILES[form]))
    assert (story(log), report.unsupported[0].values, report.formats) == (STORY, ("£19",), {"rows": 1})
    assert log.import_files(save(ROW)).unchanged == 1


def test_a_row_without_its_contexts_has_a_gap_and_one_that_found_none_has_not(log):
    row = {"user_input": QUESTION, "response": ANSWER}
    assert log.import_files(save(row)).gaps == {"what was retrieved for a question": 1}
    assert log.import_files(save(row | {"retrieved_contexts": []})).unsupported[0].values == ("£63.40", "£19")


def test_the_tools_that_a_row_lists_are_calls_with_results(log):
    used = [{"name": "toll", "inputParameters": {"at": "B"}, "output": {"toll": 63.4}}]
    log.import_files(
        saved(table(["input", "actual_output", "tools_called"], ["Toll?", "63.4", json.dumps(used)]))
    )
    assert story(log)[1:3] == ['call toll {"at":"B"}', 'result toll {"toll":63.4}']


def test_a_table_may_hold_messages_in_a_cell_or_one_to_a_row(log):
    log.import_files(
        saved(table(["thread_id", "messages"], ["a", json.dumps(fare_chat())], ["b", fare_chat()]))
    )
    log.import_files(
        saved(table(["Session ID", "Role", "Content"], ["c", "user", "Hi"], ["c", "assistant", "Ho"]))
    )
    assert [(run.name, run.results, run.answers) for run in log.runs()] == [
        ("a", 1, 1),
        ("b", 1, 1),
        ("c", 0, 1),
    ]


@pytest.mark.parametrize(
    ("row", "fault"), [("a,b,It is 1,200,c", "too many cells"), ('a,b,"It is', "cannot be read")]
)
def test_a_row_whose_quotes_are_wrong_is_named(log, row, fault):
    with pytest.raises(InputError, match=f"rows.csv, line 4: .*{fault}"):
        log.import_files(saved(PLAIN + row))


def test_a_large_table_is_not_held_in_memory_and_its_last_row_decides_its_encoding():
    row = table(["q", "x" * 200_000, "a"])
    file = saved((table(ROW) + row * 100 + table(ROW.values())).encode("cp1252"))
    records = records_of(file)
    tracemalloc.start()
    assert sum(1 for _ in islice(records, 99)) == 99
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < Path(file).stat().st_size / 4
    assert list(records)[-1].value["user_input"] == QUESTION
