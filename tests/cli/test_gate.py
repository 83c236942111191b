import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.transcripts import export, fare_chat, root, save, says, tool_span, user
from tests.support.transcripts import model_span as model

WRONG = fare_chat("The fare is $399.")


def cases(path="out/gate.xml"):
    tree = ElementTree.parse(path)
    return [(case.get("classname"), [each.tag for each in case]) for case in tree.iter("testcase")]


def test_a_retry_fails_as_the_first_try_did(cli):
    file = save(fare_chat(), WRONG)
    for _ in range(2):
        done = cli("import", file, "--fail-on", "not-sure", "--junit", "out/gate.xml", "--json")
        assert done.code == 1 and "The gate failed: 1 of 2 answers." in done.err and "runs" in done.json
        assert cases() == [("chat-1", []), ("chat-2", ["failure"])]
    assert "$399" in ElementTree.parse("out/gate.xml").find(".//failure").get("message")


def test_a_retry_of_a_trace_fails_too(cli):
    spans = [root(), tool_span(2, '{"fare": 412.50}'), model(3, [user("Fare?")], [says("It is $399.")])]
    file = save(export(*spans))
    assert ["1 of 1 answer" in cli("import", file, "--fail-on", "not-sure").err for _ in range(2)] == [
        True
    ] * 2


def test_only_the_answers_of_the_given_files_count(cli):
    short, grown = (
        save(fare_chat()),
        save([*fare_chat(), user("And now?"), says("$399.")], name="grown.jsonl"),
    )
    assert [cli("import", file, "--fail-on", "not-sure").code for file in (short, grown, short)] == [0, 1, 0]
    assert cli("import", grown, short, "--fail-on", "not-sure").code == 1
    assert cli("verdicts", "--fail-on", "not-sure").code == 1


def test_an_earlier_answer_of_a_conversation_that_has_grown_counts(cli):
    cli("import", save(WRONG))
    assert cli("import", save([*WRONG, user("Sure?"), says("$412.50.")]), "--fail-on", "not-sure").code == 1


@pytest.mark.parametrize(
    "words", [["ask", "consistent"], ["ask,consistent"], ["ask", "--fail-on", "consistent"]]
)
def test_several_standings_can_be_named(cli, words):
    assert cli("import", "--fail-on", *words, save(fare_chat())).code == 1
    assert cli("verdicts", "--fail-on", "ask", "not-sure").code == 0


def test_a_misspelt_standing_is_refused_before_anything_is_recorded(cli):
    done = cli("import", save(WRONG), "--fail-on", "unsure")
    assert done.code == 2 and "not-sure" in done.err and not Path(".claimledger").exists()


def test_it_fails_if_no_answer_was_judged(cli):
    done = cli("import", save(fare_chat()[:-1]), "--junit", "out/gate.xml")
    assert done.code == 1 and cases() == [("gate", ["error"])]
    assert cli("verdicts", "--fail-on", "ask").code == 1


def test_it_fails_on_a_record_that_was_passed_over(cli, log):
    Path("chat.jsonl").write_text(json.dumps(fare_chat()) + "\nnonsense\n")
    done = cli("import", "chat.jsonl", "--keep-going", "--fail-on", "ask")
    assert done.code == 1 and "line 2, was not judged" in done.err
    log.erase("chat-1", "asked to")
    assert "erased" in log.gate(log.import_files(save(fare_chat(), WRONG)), fail_on="ask").problems[0]


def test_an_unchecked_value_fails_unless_that_is_allowed(cli):
    file = save(export(root(), tool_span(2), model(3, [user("Fare?")], [says("It is $399.")])))
    assert "$399" in cli("import", file, "--fail-on", "ask").err
    assert cli("verdicts", "--fail-on", "ask").code == 1
    assert cli("verdicts", "--fail-on", "ask", "--allow-unchecked").code == 0


def test_what_a_listing_leaves_out_still_counts(cli):
    cli("import", save(fare_chat(), WRONG))
    assert cli("verdicts", "--outcome", "consistent", "--fail-on", "not-sure").code == 1
    assert cli("verdicts", "--run", "chat-1", "--fail-on", "not-sure").code == 0


def test_recorded_text_cannot_break_the_xml(log):
    run = log.run('<a> & "b" é')
    run.record("fare\x1b", {}, "[]")
    run.answer("It is $399.")
    gate = log.gate(run, fail_on=["not-sure"])
    object.__setattr__(gate.answers[0], "faults", ("\x1b\udc80]]>",))
    case = ElementTree.fromstring(gate.junit().encode()).find(".//testcase")
    assert (case.get("classname"), case[0].text) == (run.name, "\\x1b\\udc80]]>")


def test_a_gate_that_failed_is_false(log):
    run = log.run("r")
    run.record("fare", {}, {"fare": 412.5})
    sound = run.answer("It is $412.50.")
    assert log.gate() and not run.judge_answer(sound, by="detector", passed=None)
    run.answer("It is $399.")
    assert not log.gate()
