"""Rows of a question, what was retrieved for it, and the answer, as Ragas, DeepEval and their like save them.

A reference answer or an ideal context is what the model should have had, and so is no evidence.
"""

import re
from collections.abc import Iterator

from ledger.importers.exchanges import instructions_of
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import Gap, Item, Omitted
from ledger.importers.jsonvalues import Object, as_object, content, first, literal, word
from ledger.importers.labels import id_in, label, labels_in, merged
from ledger.importers.messages import PASSAGES, is_message, items_of, passages_in, time_in, tools_in
from projections.events.conversation import Missing
from projections.exactjson import Json

QUESTIONS = ("user_input", "question", "query", "input", "prompt")
ANSWERS = ("actual_output", "actualOutput", "response", "generated_answer", "answer", "output", "prediction")

_EVIDENCE = {*PASSAGES, "tools_called", "toolsCalled"}
_REFERENCES = ("reference", "ground_truth", "ground_truths", "gt_answer", "expected_output", "expectedOutput")
_NO_CONTEXTS = Gap(Missing.RESULT, "what was retrieved for a question")
# DeepEval joins a cell's passages with a bar. In a table of Markdown a bar has a space beside it.
_BAR = re.compile(r"(?<=[^\s|:-])\|(?=[^\s|:-])")


def _recognises(row: Object) -> bool:
    question, answer = first(row, *QUESTIONS), first(row, *ANSWERS)
    named = row.keys() >= {"user_input", "response"} or row.keys() & {"actual_output", "actualOutput"}
    if not isinstance(question, str) or not (named or (row.keys() & _EVIDENCE and row.keys() & set(ANSWERS))):
        return False
    held = (question, row.get("messages"), row.get("chat_history"))
    return not any(map(_holds_messages, held)) and (bool(named) or not isinstance(answer, list | dict))


def _holds_messages(value: Json) -> bool:
    listed = literal(value) if isinstance(value, str) else value
    return isinstance(listed, list) and any(map(is_message, listed))


def _read(row: Object) -> Iterator[Found]:
    # Where a row has the model's answer under a name of its own, `answer` is the right one.
    answer = next((row[key] for key in ANSWERS if key in row), None)
    if not answer and not any(row.get(key) for key in _EVIDENCE):
        yield Omitted("row with neither an answer nor contexts")
        return
    if "actual_output" in row:
        row = {
            key: _BAR.sub("\n\n", each) if key in PASSAGES and isinstance(each, str) else each
            for key, each in row.items()
        }
    items: list[Item] = [
        *instructions_of(row),
        *items_of([{"role": "user", "content": word(row, *QUESTIONS)}]),
        *tools_in(row),
        *passages_in(row),
        *([] if row.keys() & _EVIDENCE else [_NO_CONTEXTS]),
        *items_of([{"role": "assistant", "content": "" if answer is None else content(answer)}]),
    ]
    if any(row.get(key) for key in _REFERENCES):
        items.append(Omitted("reference answer"))
    labels = labels_in(row)
    thread = label(labels, "thread")
    yield Conversation(
        items, thread, time_in(row), merged(labels, () if thread else id_in(row)), turns=bool(thread)
    )


def _cells(column: Json) -> Object:
    """By row: a data set keeps a column as a list, and pandas as an object."""
    return (
        {str(at): cell for at, cell in enumerate(column)} if isinstance(column, list) else as_object(column)
    )


def _rows(table: Object) -> Iterator[Object]:
    columns = {name: _cells(column) for name, column in table.items()}
    for at in _cells(first(table, *QUESTIONS)):
        yield {name: cells[at] for name, cells in columns.items() if at in cells}


def _is_by_column(table: Object) -> bool:
    listed = isinstance(first(table, *QUESTIONS), list | dict) and isinstance(
        first(table, *ANSWERS), list | dict
    )
    return listed and _recognises(next(_rows(table), {}))


_TITLE = "rows of a question, contexts and an answer, in JSON or CSV"
FORMAT = Format("rows", _TITLE, _recognises, _read)
BY_COLUMN = Format(
    "rows", _TITLE, _is_by_column, lambda table: (found for row in _rows(table) for found in _read(row))
)
