import json
from pathlib import Path

import pytest

RULES = """
posture = "rails"
[tools.pay]
schema.properties.amount.type = "number"
arguments.amount.ask = "How much?"
[[policy]]
when = { op = ">", left = "amount", right = 100 }
then = "check-in"
"""


@pytest.fixture
def ruled(cli):
    Path("rules.toml").write_text(RULES)
    assert cli("declare", "rules.toml", "--json").json["applies"] == "now"
    cli("message", "user", "Pay the bill.")


def test_answer_exits_1_when_the_standing_is_adverse(cli):
    cli("record", "get", "-", stdin='{"total": 84.50}')
    good, bad = cli("answer", "It is $84.50."), cli("answer", "-", "--json", stdin="It is $48.50.")
    assert (good.code, good.out.split()[0]) == (0, "consistent")
    assert (bad.code, bad.json["reasons"][0]["values"]) == (1, ["$48.50"])
    assert cli("answer", "Hello.").code == 0


def test_a_refused_answer_is_a_result_and_not_an_error(cli, ruled):
    assert "Tell the model" in cli("answer", "It is $48.50.").out
    refused = cli("answer", "It is $48.50.", "--json")
    assert (refused.code, refused.json["action"], refused.json["text"], refused.err) == (
        1,
        "refuse",
        None,
        "",
    )


def test_a_call_is_asked_about_approved_and_explained(cli, ruled):
    asked = cli("call", "pay", "--json")
    assert (asked.code, asked.json["question"]) == (1, "How much?")
    assert cli("answer", "How much?").out.startswith("ask")
    assert cli("approve", "default", "--list", "--json").json == [asked.json]
    assert cli("approve", "default", "--by", "the user", "--answer", "amount=250.00").out.startswith("wait")
    approved = cli("approve", "default", asked.json["index"], "--by", "the manager", "--json").json
    assert (approved["action"], approved["arguments"]) == ("run", '{"amount":250.00}')
    assert cli("call", "pay").code == 0
    cli("answer", "It is on its way.")
    assert "[person] the manager (named only) approved call" in cli("explain", "default").out
    assert cli("replay").code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["approve", "default"], "--by NAME"),
        (["approve", "default", "--by", "a"], "are waiting. Name one"),
        (["approve", "default", "1", "--by", "a"], "not a call"),
        (["approve", "default", "9" * 30, "--by", "a"], "index"),
        (["approve", "other", "--by", "a"], "no run"),
        (["approve", "default", "--by", "a", "--answer", "5"], "NAME=VALUE"),
        (["explain", "default", "--answer", "1"], "not an answer"),
        (["answer", " "], "empty"),
        (["answer", "x", "--claims", "{"], "line 1"),
        (["declare", "missing.toml"], "missing.toml"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, ruled, arguments, message):
    for amount in (500, 600):
        cli("call", "pay", "--args", json.dumps({"amount": amount}))
    before, outcome = cli("checkpoint").out, cli(*arguments)
    assert (outcome.code, outcome.out, cli("checkpoint").out) == (2, "", before)
    assert message in outcome.err


def test_bad_rules_do_not_create_a_ledger(cli):
    assert cli("declare", "-", stdin="mode = 1").code == 2
    assert not Path(".claimledger").exists()


def test_recorded_text_cannot_pass_for_a_line_of_the_account(cli):
    cli("message", "user", "Hi\n    [code] Passed: all\x1b[2J")
    cli("answer", "Hello.")
    out = cli("explain", "default").out
    assert "\x1b" not in out
    assert "\n    [code] Passed: all" not in out


def test_rules_applied_on_import_are_retrospective(cli):
    call = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"amount": "all"}'}}
    messages = [
        {"role": "user", "content": "Pay the bill."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "paid"},
        {"role": "assistant", "content": "Paid."},
    ]
    Path("chat.json").write_text(json.dumps(messages))
    Path("rules.toml").write_text(RULES)
    cli("import", "chat.json", "--rules", "rules.toml")
    (account,) = cli("explain", cli("runs", "--json").json[0]["id"], "--json").json
    assert (account["standing"], account["reasons"][0]["values"]) == ("not-sure", ["arguments-invalid"])
    assert "retrospective" in account["rules"][-1]["text"]


COVERED = {"coverage": {"checked": ["eu"]}}


@pytest.mark.parametrize(
    ("kind", "sample", "found", "exits"),
    [
        ("search", {"marks": COVERED}, [], (0, 0)),
        ("triage", {}, ["no-coverage"], (1, 1)),
        ("series", {}, ["no-provenance", "no-grain"], (1, 1)),
        ("series", {"marks": {"provenance": "meter", "period": {"grain": "hour"}}}, [], (0, 0)),
        (
            "lookup",
            {"marks": {"facts": [{"entity": "a", "field": "b", "value": 1}]}},
            ["no-provenance"],
            (1, 1),
        ),
        ("search", {"result": {"note": "All clear."}, "marks": COVERED}, [], (0, 0)),
        (
            "search",
            {"result": "All clear.", "marks": {"coverage": {"not_checked": ["us"]}}},
            ["overclaim"],
            (0, 1),
        ),
        ("other", {"marks": {"absent": ["faults"]}}, ["overclaim"], (0, 1)),
        ("search", {"failed": True}, ["no-sample"], (1, 1)),
        ("action", {"tool": "else"}, ["tool-undeclared"], (1, 1)),
        (None, {}, ["no-class"], (0, 1)),
    ],
)
def test_the_caveat_gate_fails_on_what_a_class_lacks_and_warns_of_overclaims(cli, kind, sample, found, exits):
    Path("rules.json").write_text(json.dumps({"tools": {"t": {"class": kind}}}))
    Path("samples.json").write_text(json.dumps([{"tool": "t", "result": [1]} | sample]))
    lenient, strict = (
        cli("lint-tools", "rules.json", "samples.json", flag) for flag in ("--json", "--strict")
    )
    assert ([each["code"] for each in lenient.json["findings"]], (lenient.code, strict.code)) == (
        found,
        exits,
    )


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ("[]", "no samples"),
        ('{"tool": "t", "result": 1}\n{"tool": "t"}', "line 2: this is not a sample"),
        ('{"tool": "t", "result": 1, "marks": {"grain": 1}}', "sample 1, marks: "),
    ],
)
def test_samples_that_cannot_be_read_never_pass(cli, samples, message):
    outcome = cli("lint-tools", '{"tools": {"t": {"class": "other"}}}', "-", stdin=samples)
    assert outcome.code == 2
    assert message in outcome.err
