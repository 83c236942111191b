import json
import re
from pathlib import Path

import pytest

import ledger
from ledger import ConflictError, InputError, Ledger
from projections.events.tokens import TOKEN
from tests.support import first_release
from tests.support.transcripts import bodies, save

EMAIL, CARD, KEY = "mia.li@example.org", "4111 1111 1111 1111", "sk-" + "a1" * 16
ACCOUNT = {"email": EMAIL, "card": CARD, "key": KEY, "ssn": "078-05-1120", "due": 84.5}
SECRETS = (EMAIL, CARD, KEY, ACCOUNT["ssn"])
CHOICES = ["emails", "cards", "credentials", {"key": "ssn"}]


def leaks(*folders):
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    return [(file.name, each) for file in files for each in SECRETS if each.encode() in file.read_bytes()]


@pytest.fixture
def log():
    with Ledger.open(".claimledger", create=True, redact=CHOICES) as log:
        yield log
        assert (leaks(log.path), ledger.replay(log.path).ok) == ([], True)


@pytest.fixture
def run(log):
    run = log.run("r", labels={"subject": EMAIL})
    run.message("user", f"I am {EMAIL}.")
    run.record("account", {"email": EMAIL}, ACCOUNT)
    return run


def test_redacted_values_still_match_and_are_placed_in_the_real_answer(run):
    text = (
        f"{EMAIL.title()} (078-05-1120), card ending in 1111, owes $84.50. Ask max@example.org about $9.75."
    )
    answer = run.answer(text)

    assert (answer.text, answer.unsupported) == (text, ("max@example.org", "$9.75"))
    assert [text[each.start : each.end] for each in answer.values] == [each.text for each in answer.values]
    assert [each.text for each in answer.values if each.status == "quoted"] == [
        *(EMAIL.title(), "078-05-1120", "1111", "$84.50")
    ]


def test_the_record_says_what_was_redacted_and_links_no_two_runs(log, run):
    log.run("other").message("user", f"I am {EMAIL}.")
    run.message("user", "Thanks.")
    first, plain = bodies(log, "message.recorded", "r")
    (other,) = bodies(log, "message.recorded", "other")
    assert (first.redacted, plain.redacted, first.text == other.text) == (True, False, False)


def test_the_model_is_corrected_in_its_own_words_and_told_no_other_secret(run):
    run.declare({"posture": "guard"})
    run.message("user", "What is my email?")
    correction = run.answer("Your email is max@example.org.").correction
    assert "max@example.org" in correction
    assert EMAIL not in correction


def test_a_tool_gets_the_real_arguments_and_a_persons_real_answer(log, run):
    run.declare({"tools": {"send": {"arguments": {"to": {"ask": "To whom?"}}}}})
    run.message("user", "Send it.")
    call = run.call("send", {"from": EMAIL})
    whole = {"from": EMAIL, "to": "max@example.org"}
    assert json.loads(run.approve(call, by="desk", answers={"to": whole["to"]}).arguments) == whole
    assert json.loads(run.decision(call).arguments) == whole
    assert EMAIL not in run.decision(call.index).arguments

    with (
        Ledger.open(log.path, redact=CHOICES) as other,
        pytest.raises(ConflictError, match="another process"),
    ):
        other.run("r").decision(call)
    assert json.loads(run.call("send", {"from": EMAIL}).arguments) == whole


@pytest.mark.parametrize(("then", "action"), [("deny", "reject"), ("check-in", "wait"), ("allow", "reject")])
@pytest.mark.parametrize("op", [">", "<", "!="])
def test_a_condition_on_a_redacted_value_is_unsettled(log, op, then, action):
    rule = {"tool": "file", "when": {"op": op, "left": "ssn", "right": 100}, "then": then}
    run = log.run("r")
    run.declare({"policy": [rule, {"tool": "file", "then": "deny" if then == "allow" else "allow"}]})
    assert run.call("file", {"ssn": 78051120}).action == action


@pytest.mark.parametrize(("then", "action"), [("deny", "reject"), ("check-in", "wait"), ("allow", "reject")])
@pytest.mark.parametrize(
    ("path", "given"), [("to", EMAIL), ("to", f"Mia <{EMAIL}>"), ("to[1]", ["desk", EMAIL])]
)
def test_a_list_of_texts_is_unsettled_on_a_redacted_one(log, path, given, then, action):
    rule = {
        "tool": "send",
        "when": {"op": "in", "left": path, "right": ["desk", "max@example.org"]},
        "then": then,
    }
    run = log.run("r")
    run.declare({"policy": [rule, {"tool": "send", "then": "deny" if then == "allow" else "allow"}]})
    assert run.call("send", {"to": given}).action == action


def test_a_condition_on_another_argument_is_still_settled(log):
    rule = {"tool": "send", "when": {"op": "in", "left": "kind", "right": ["bulk"]}, "then": "deny"}
    run = log.run("r")
    run.declare({"policy": [rule]})
    assert [run.call("send", {"to": EMAIL, "kind": each}).action for each in ("bulk", "reply")] == [
        "reject",
        "run",
    ]


def test_a_run_of_the_first_release_takes_no_redacted_call_until_it_is_raised():
    first_release.cli("message", "user", "Hello", "--run", "r")
    with Ledger.open(".claimledger", redact=["emails"]) as log:
        with pytest.raises(ConflictError, match="raise_versions"):
            log.run("r").call("send", {"to": EMAIL})
        log.run("r").raise_versions()
        assert log.run("r").call("send", {"to": EMAIL}).action == "run"


def test_the_settings_name_a_function_by_its_entry_point(cli, monkeypatch):
    Path("finder-1.dist-info").mkdir()
    Path("finder-1.dist-info/METADATA").write_text("Name: finder\nVersion: 1\n")
    Path("finder-1.dist-info/entry_points.txt").write_text(
        "[claimledger.redactors]\nnames = name_finder:find\n"
    )
    Path("name_finder.py").write_text("find = lambda text: [(0, 3)] * text.startswith('Mia')")
    monkeypatch.syspath_prepend(Path.cwd())
    configure(cli, '[{ function = "names" }]')
    cli("message", "user", "Mia here")
    with Ledger.open(".claimledger") as log:
        assert TOKEN.sub("*", bodies(log, "message.recorded")[0].text) == "* here"


def test_every_kind_of_body_is_redacted(log, run):
    receipt = run.record("note", {}, f"Ask {EMAIL}.")
    assert run.quote(receipt, f"It is {EMAIL}.").verdict == "supported"
    run.finding(KEY)
    run.record_step("load", wrote={"to": EMAIL})
    answer = run.answer(f"{EMAIL} owes $9.75 or so.")
    by_words = run.judge_answer(answer, by="m", passed=False, spans=[EMAIL], note=EMAIL)
    by_place = run.judge_answer(answer, by="m", passed=False, spans=[(24, 29)])
    assert (bool(TOKEN.fullmatch(by_words.spans[0].text)), by_place.spans[0].text) == (True, "$9.75")
    capture = run.capture(text=f"The harbour master is {EMAIL} this year.")
    assert run.attest(capture, f"The harbour master is {EMAIL} this year.").status == "supported"
    log.hold("r", f"A request by {EMAIL}")
    log.export("out")
    log.bundle("r", "out/r.json")
    key = (log.path / "redaction.key").read_bytes().strip()
    assert leaks("out") == []
    assert not any(key in file.read_bytes() for file in Path("out").rglob("*") if file.is_file())


def test_a_report_is_checked_and_keeps_its_claims(log):
    Path("report.md").write_text(
        f"The harbour master is {EMAIL} this year.[^1]\n\n[^1]: https://example.com\n"
    )
    Path("page.txt").write_text(f"The harbour master is {EMAIL} this year.")
    log.claims.submit_report("report.md")
    assert [each.status for each in log.claims.verify(copy="page.txt")] == ["verified"]
    assert log.claims.submit_report("report.md").added == ()


def configure(cli, setting):
    cli("init")
    with open(".claimledger/ledger.toml", "a") as settings:
        settings.write(f"redact = {setting}\n")


def test_an_import_of_messages_and_spans_obeys_the_settings(cli):
    configure(cli, '["emails", "cards", { key = "ssn" }]')
    messages = [
        {"role": "user", "content": f"I am {EMAIL}, {CARD}."},
        {"role": "assistant", "content": EMAIL},
    ]
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps(messages[:1]),
        "gen_ai.output.messages": json.dumps(messages[1:]),
        "user.ssn": ACCOUNT["ssn"],
    }
    listed = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "name": "chat", "attributes": listed}
    file = save(
        {"messages": messages, "user": EMAIL}, {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    )

    assert cli("import", file, "--json").json["standings"] == {"consistent": 2}
    assert cli("import", file, "--json").json["unchanged"] == 2
    assert (leaks(".claimledger"), cli("replay").code) == ([], 0)


def test_a_pattern_and_a_function_find_further_values():
    def names(text):
        return [found.span() for found in re.finditer("Mia Li", text)]

    with Ledger.open("audit", create=True, redact=[re.compile(r"M-\d+"), names]) as log:
        log.run("r").message("user", "Mia Li, M-4417")
        assert TOKEN.sub("*", bodies(log, "message.recorded")[0].text) == "*, *"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('["email"]', "'email' is not"),
        ('"emails"', "is a list"),
        ('[{ pattern = "(" }]', "cannot be read"),
        ('[{ function = "os:system" }]', "no installed package"),
    ],
)
def test_a_setting_that_cannot_be_obeyed_stops_every_writer(cli, setting, cause):
    configure(cli, setting)
    refused = cli("message", "user", EMAIL)
    assert (refused.code, cause in refused.err, leaks(".claimledger")) == (2, True, [])
    with pytest.raises(InputError, match="toml"):
        Ledger.open(".claimledger")
