"""Rows of a question, what was retrieved for it, and the answer, as Ragas, DeepEval and their like save them.

A reference answer or an ideal context is what the model should have had, and so is no evidence.
"""

import re
from collections.abc import Iterator

from ledger.importers.exchanges import instructions_of
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import Gap, Item, Omitted
from ledger.importers.jsonvalues import Object, as_list, as_object, content, first, literal, word
from ledger.importers.labels import id_in, label, labels_in, merged
from ledger.importers.messages import PASSAGES, is_message, items_of, passages_in, time_in, tools_in
from ledger.importers.table_rows import column_name
from projections.events.conversation import Missing
from projections.exactjson import Json

QUESTIONS = ("user_input", "question", "query", "input", "prompt", "request")
ANSWERS = ("actual_output", "response", "generated_answer", "answer", "output", "prediction", "result")

_EVIDENCE = {*PASSAGES, "tools_called"}
_REFERENCES = ("reference", "ground_truth", "ground_truths", "gt_answer", "expected_output")
_NO_CONTEXTS = Gap(Missing.RESULT, "what was retrieved for a question")
# DeepEval joins a cell's passages with a bar. In a table of Markdown a bar has a space beside it.
_BAR = re.compile(r"(?<=[^\s|:-])\|(?=[^\s|:-])")


def _spelled(row: Object) -> Object:
    """With its names as a table's header would give them, too."""
    return {column_name(key): cell for key, cell in row.items()} | row


def _recognises(record: Object) -> bool:
    row = _spelled(record)
    question, answer = first(row, *QUESTIONS), first(row, *ANSWERS)
    # Ragas leaves out a member that has no value.
    ragas = "user_input" in row and not row.keys().isdisjoint(("response", "retrieved_contexts"))
    named = ragas or "actual_output" in row
    if not isinstance(question, str) or not (named or (row.keys() & _EVIDENCE and row.keys() & set(ANSWERS))):
        return False
    held = (question, row.get("messages"), row.get("chat_history"))
    return not any(map(_holds_messages, held)) and (named or not isinstance(answer, list | dict))


def _holds_messages(value: Json) -> bool:
    listed = literal(value) if isinstance(value, str) else value
    return isinstance(listed, list) and any(map(is_message, listed))


def _read(record: Object) -> Iterator[Found]:
    row = _spelled(record)
    if not (_answer(row) or any(row.get(key) for key in _EVIDENCE)):
        yield Omitted("row with neither an answer nor contexts")
        return
    yield _conversation(row, _items(row, _has_contexts(row)))


def _answer(row: Object) -> Json:
    """Where a row has the model's answer under a name of its own, `answer` is the right one."""
    return next((row[key] for key in ANSWERS if key in row), None)


def _has_contexts(row: Object) -> bool:
    """An empty list says that nothing was found. A null or an empty cell says only that none was kept."""
    return any(row.get(key) not in (None, "") for key in _EVIDENCE)


def _items(row: Object, whole: bool) -> list[Item]:
    passages: Object = {key: _passages(row, row[key]) for key in PASSAGES if key in row}
    answer = _answer(row)
    return [
        *instructions_of(row),
        *items_of([{"role": "user", "content": word(row, *QUESTIONS)}]),
        *tools_in(row),
        *passages_in(passages),
        *([] if whole else [_NO_CONTEXTS]),
        *items_of([{"role": "assistant", "content": "" if answer is None else content(answer)}]),
        *([Omitted("reference answer")] if any(row.get(key) for key in _REFERENCES) else []),
    ]


def _passages(row: Object, cell: Json) -> Json:
    if isinstance(cell, str) and "actual_output" in row:
        return _BAR.sub("\n\n", cell)
    return [cell] if isinstance(cell, dict) and cell else cell


def _conversation(holder: Object, items: list[Item]) -> Conversation:
    labels = labels_in(holder)
    thread = label(labels, "thread")
    own = () if thread else id_in(holder)
    return Conversation(
        items, thread, time_in(holder), merged(labels, own), turns=bool(thread), example=not (thread or own)
    )


def _turns(case: Object) -> list[Object]:
    """DeepEval once kept a conversation as a list of rows. A whole test run has no `success` of its own."""
    listed = case.get("turns") or ("success" in case and case.get("testCases"))
    turns = [as_object(each) for each in as_list(listed)]
    return list(map(_spelled, turns)) if all(map(_recognises, turns)) else []


def _read_turns(case: Object) -> Iterator[Found]:
    turns = _turns(case)
    whole = any(map(_has_contexts, turns))
    yield _conversation(case, [item for turn in turns for item in _items(turn, whole)])


def _cells(column: Json) -> Object:
    """By row: a data set keeps a column as a list, and pandas as an object."""
    return (
        {str(at): cell for at, cell in enumerate(column)} if isinstance(column, list) else as_object(column)
    )


def _rows(table: Object) -> Iterator[Object]:
    if names := as_list(table.get("columns")):
        # As pandas splits a table.
        for cells in as_list(table.get("data")):
            yield dict(zip(map(content, names), as_list(cells), strict=False))
        return
    columns = {name: _cells(column) for name, column in table.items()}
    for at in _cells(first(table, *QUESTIONS)):
        yield {name: cells[at] for name, cells in columns.items() if at in cells}


def _is_by_column(table: Object) -> bool:
    listed = isinstance(first(table, *QUESTIONS), list | dict) and isinstance(
        first(table, *ANSWERS), list | dict
    )
    return (listed or "columns" in table) and _recognises(next(_rows(table), {}))


_TITLE = "rows of a question, contexts and an answer, in JSON or CSV"
FORMAT = Format("rows", _TITLE, _recognises, _read)
BY_COLUMN = Format(
    "rows", _TITLE, _is_by_column, lambda table: (found for row in _rows(table) for found in _read(row))
)
TURNS = Format("rows", _TITLE, lambda case: bool(_turns(case)), _read_turns)
