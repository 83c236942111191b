import gzip
import json
import random
from pathlib import Path

import pytest

from tests.support.transcripts import (
    export,
    fare_chat,
    model_span,
    root,
    save,
    says,
    story,
    tool_span,
    user,
    value_statuses,
)


def test_unsupported_values_are_printed_with_their_place_and_context(cli, log):
    done = cli("import", save(fare_chat(), fare_chat("Good news:\x1b[H it is $399 today.")))
    index = next(event.index for event in log.events("chat-2") if event.type == "answer.served")
    assert done.code == 0
    assert f"chat-2, event {index}: $399\n    Good news:\\x1b[H it is $399 today." in done.out
    assert "Recorded 2 runs, 2 tool results and 2 answers." in done.out


def test_json_counts_only_what_is_new(cli):
    piped = gzip.compress(json.dumps(fare_chat()).encode("utf-16"))
    reports = [cli("import", "-", "--json", stdin=piped).json for _ in range(2)]
    assert [[report[key] for key in ("runs", "results", "answers")] for report in reports] == [
        [1, 1, 1],
        [0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"messages": [{"role": "user", "content": "Hi', "not JSON"),
        ('[{"role": "user", "content": "Hi"}, {"role": "assis', "not JSON"),
        ('[{"role": "user", "content": "Hi"}, 7, {"role": "user", "content": "Ho"}]', '"role"'),
        ('{"messages": [{"role": "user", "content": "Hi"}, 7]}', "message 2: it is not an object"),
        ('{"weather": "fine"}', "not a conversation"),
        ("nonsense", "not JSON"),
    ],
)
def test_a_broken_record_stops_everything_unless_told_to_keep_going(cli, line, fault):
    Path("f.jsonl").write_text(f"{json.dumps(fare_chat())}\n\n{line}\n{json.dumps(fare_chat('No.'))}\n")
    stopped = cli("import", save(fare_chat("Sound.")), "f.jsonl")
    assert (stopped.code, stopped.out) == (2, "")
    assert "f.jsonl, line 3" in stopped.err and fault in stopped.err and "--keep-going" in stopped.err
    assert not Path(".claimledger").exists()
    went_on = cli("import", "f.jsonl", "--keep-going", "--json")
    assert (went_on.code, went_on.json["runs"]) == (0, 2)
    assert [record["line"] for record in went_on.json["broken"]] == [3]
    assert "Skipped f.jsonl, line 3" in went_on.err


def test_a_broken_message_on_a_line_of_its_own_becomes_a_gap(cli, log):
    Path("f").write_text(
        f'{json.dumps(user("Fare?"))}\n{{"role": "tool", "con\n{json.dumps(says("$412.50"))}\n'
    )
    cli("import", "f", "--keep-going")
    assert story(log) == ["user: Fare?", "gap message", "answer: $412.50"]
    assert value_statuses(log) == ["unchecked"]


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b"a,b\n1,2\n", b"\x89PNG\0\0", b"\x1f\x8b\x08bad", b"[" * 5000]
)
@pytest.mark.parametrize("options", [(), ("--keep-going",)])
def test_a_file_with_no_conversation_is_refused(cli, content, options):
    Path("f").write_bytes(content)
    done = cli("import", "f", *options)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert not Path(".claimledger").exists()


def test_rules_are_applied_from_a_file(cli):
    Path("rules.json").write_text('{"answer": {"required_tools": ["identify"]}}')
    assert cli("import", save(fare_chat()), "--rules", "rules.json", "--json").json["standings"] == {
        "not-sure": 1
    }


def test_a_call_is_held_to_its_tools_schema_after_the_fact(cli, log):
    Path("rules.toml").write_text('[tools.fare.schema]\ntype = "object"\nrequired = ["route"]\n')
    assert cli("import", save(fare_chat()), "--rules", "rules.toml", "--json").json["results"] == 1
    (call,) = [record.verdict for record in log.verdicts() if record.kind == "call"]
    assert (call.action, call.retrospective) == ("reject", True)


@pytest.mark.parametrize("rules", ["{", '{"posture": "stern"}', "[]"])
def test_bad_rules_are_named_and_write_nothing(cli, rules):
    Path("rules.json").write_text(rules)
    done = cli("import", save(fare_chat()), "--rules", "rules.json")
    assert (done.code, "rules.json" in done.err, Path(".claimledger").exists()) == (2, True, False)


def test_what_is_missing_or_erased_is_said(cli, log):
    file = save(export(root(), model_span(2)))
    assert "Not in the source: a model's input that was not captured (1)" in cli("import", file).err
    log.erase(next(log.runs()).id, "asked to")
    assert "Skipped 1 conversation that had been erased" in cli("import", file).err


def test_a_value_of_the_wrong_type_anywhere_never_gives_a_traceback(cli):
    chat, chance = fare_chat(), random.Random(1)
    samples = [
        {"messages": chat},
        {"request": {"messages": chat[:3]}, "response": {"choices": [{"message": chat[3]}]}},
        export(root(), tool_span(3, "7"), model_span(4, chat[:3], chat[3:])),
    ]

    def spoiled(value):
        if chance.random() < 0.04:
            return chance.choice([None, True, 7, 1.5, "", "x", [], {}, [[]], [None], {"type": []}])
        if isinstance(value, dict):
            return {key: spoiled(each) for key, each in value.items()}
        return [spoiled(each) for each in value] if isinstance(value, list) else value

    done = cli("import", save(*(spoiled(each) for each in samples * 100)), "--keep-going", "--json")
    assert done.code == 0
    assert done.json["broken"] and done.json["runs"]


@pytest.mark.parametrize(
    "content", ['{"weather": "fine"}\n{"weather": "wet"}', "name,role\nAnn,clerk", "Dear Ann,"]
)
def test_a_file_in_no_known_format_is_told_the_formats_and_not_to_keep_going(cli, content):
    Path("f").write_text(content)
    done = cli("import", "f")
    assert (done.code, "--keep-going" in done.err) == (2, False)
    assert "The formats are: lists of messages" in done.err and "OTLP" in done.err


def test_an_import_that_judges_no_answer_says_so(cli):
    assert "No answer was judged" in cli("import", save(fare_chat()[:3])).err
    assert "No answer" not in cli("import", save(fare_chat())).err


def test_a_folder_imports_its_files_and_names_those_with_no_conversation(cli, log):
    Path("logs/may/.cache").mkdir(parents=True)
    for name in ("logs/b.jsonl", "logs/may/a.jsonl", "logs/may/.cache/c.jsonl"):
        save(fare_chat(name), name=name)
    Path("logs/notes.md").write_text("[Notes](notes) on May")
    done = cli("import", "logs")
    assert [run.name for run in log.runs()] == ["b-1", "a-1"]
    assert "file with no conversation, logs/notes.md" in done.err
    Path("logs/cut.json").write_text('{"messages": [{"role": "us')
    assert "logs/cut.json, line 1: this is not JSON" in cli("import", "logs").err


def test_a_folder_with_no_conversation_is_refused(cli):
    Path("logs").mkdir()
    assert "logs: no file in this folder has a conversation" in cli("import", "logs").err


def test_a_system_prompt_from_a_file_is_evidence_and_lets_nothing_erased_back_in(cli, log):
    Path("prompt.txt").write_text("Bags cost £35.", encoding="utf-16")
    file = save([user("Bags?"), says("£35.")])
    reports = [cli("import", file, "--system", "prompt.txt", "--json").json for _ in range(2)]
    assert [(each["runs"], each["unsupported"]) for each in reports] == [(1, []), (0, [])]
    assert story(log)[0] == "system: Bags cost £35."
    log.erase("chat-1", "asked to")
    assert cli("import", file, "--json").json["erased"] == 1


def test_a_link_to_nothing_in_a_folder_is_named_and_fails_the_gate(cli):
    Path("logs").mkdir()
    save(fare_chat(), name="logs/a.jsonl")
    Path("logs/latest.jsonl").symlink_to("gone.jsonl")
    refused = cli("import", "logs")
    assert refused.code == 2 and "logs/latest.jsonl: this is a link" in refused.err
    assert cli("import", "logs", "--keep-going", "--fail-on", "not-sure").code == 1
