import csv
import json

import pytest

from tests.support.transcripts import flagged, save, spoken

CALL = '{"name": "fare", "arguments": {}}'
ANSWER = "It is $412.50, and $19."
TOLD = ["user: Fare?", "call fare {}", "result fare fare 412.50", f"answer: {ANSWER}"]


def turns(*pairs):
    return [{"from": speaker, "value": text} for speaker, text in pairs]


CHAT = turns(("human", "Fare?"), ("function_call", CALL), ("observation", "fare 412.50"), ("gpt", ANSWER))


@pytest.mark.parametrize(
    "middle",
    [
        [("function_call", CALL), ("observation", "fare 412.50")],
        [("function_call", f"<think>$19?</think>\n[{CALL}]"), ("observation", "fare 412.50")],
        [
            ("gpt", f"<think>$19?</think><tool_call>\n{CALL}\n</tool_call>"),
            ("tool", "<tool_response>\nfare 412.50\n</tool_response>"),
        ],
        [("gpt", f"<tool_call>{CALL}</tool_call>"), ("human", "<tool_response>fare 412.50</tool_response>")],
        [
            ("gpt", """<functioncall> {"name": "fare", "arguments": '{}'} <|endoftext|>"""),
            ("function-response", "fare 412.50"),
        ],
    ],
)
def test_each_way_of_writing_a_call(log, middle):
    told = turns(("human", "Fare?"), *middle, ("gpt", f"<think>Add $66.</think>{ANSWER}"))
    report = log.import_files(save({"conversations": told, "tools": "[]"}))
    assert (spoken(log), flagged(report), report.formats) == (TOLD, ["$19"], {"sharegpt": 1})


@pytest.mark.parametrize("record", [CHAT, [CHAT], {"items": CHAT}, {"messages": CHAT}])
def test_the_turns_under_another_key_or_none(log, record):
    log.import_files(save(record))
    assert spoken(log) == TOLD


def test_the_turns_in_a_tables_cell_with_a_system_prompt_beside_them(log):
    with open("set.csv", "w", newline="") as file:
        csv.writer(file).writerows([["system", "conversations"], ["The tax is $19.", json.dumps(CHAT)]])
    assert (flagged(log.import_files("set.csv")), spoken(log)) == ([], TOLD)


def test_rival_last_turns_are_a_run_each(log):
    report = log.import_files(save({"conversations": CHAT[:3], "chosen": CHAT[3], "rejected": "It is $66."}))
    assert (report.runs, flagged(report)) == (2, ["$19", "$66"])


def test_a_picture_and_an_unknown_speaker_are_gaps(log):
    record = {"conversations": [*CHAT, *turns(("oracle", "Hm"))], "images": ["a.png"]}
    assert len(log.import_files(save(record)).gaps) == 2


def test_examples_that_say_the_same_are_each_a_run_and_are_imported_once(log):
    examples = [{"conversations": each} for each in (CHAT[:1], CHAT, CHAT, CHAT[1:], CHAT[1:3])]
    assert log.import_files(save(*examples)).runs == 5
    log.erase("chat-3", "asked to")
    report = log.import_files("chat.jsonl")
    assert (report.runs, report.extended, report.unchanged, report.erased) == (0, 0, 4, 1)
