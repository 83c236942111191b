"""Second opinions on answers."""

import json

import pytest

import ledger
from ledger import InputError, ModelEndpoint, NotFoundError
from ledger.sources.model_prompts import EVIDENCE_BUDGET
from tests.support.claim_servers import standing_in

TEXT = "🌉 It is 1284 m long, and the oldest in the land."
RESULT = '{"length_m": 1284}'


@pytest.fixture
def run(log):
    run = log.run("bridge")
    run.message("user", "How long?")
    run.record("search", {}, RESULT)
    return run


@pytest.fixture
def answer(run):
    return run.answer(TEXT)


@pytest.fixture
def site():
    with standing_in() as server:
        yield server


def objecting(*words):
    return json.dumps({"objections": [{"words": each, "why": "It may be invented."} for each in words]})


def test_an_objection_is_filed_apart_as_asserted_and_moves_no_standing(log, run, answer):
    spans = ["the oldest", (2, 4), (5, 7, "why"), {"start": 8, "end": 12, "confidence": 0.9}]
    opinion = run.judge_answer(answer, by="detector", passed=False, spans=spans, note="Unsure.")
    assert [(each.text, each.note) for each in opinion.spans] == [
        ("the oldest", ""),
        ("It", ""),
        ("is", "why"),
        ("1284", ""),
    ]
    verdict = list(log.verdicts("bridge"))[-1]
    assert (verdict.kind, verdict.outcome, verdict.asserted) == ("judge", "checked-fail", True)
    again = run.answer(TEXT)
    assert (again.standing, again.asserted, again.notes) == ("consistent", False, ())
    first, second = run.explain()
    assert (first.standing, second.opinions) == ("consistent", ())
    assert first.opinions[1].text == "detector objects to “the oldest”."
    assert {(each.rests_on, each.events) for each in first.opinions} == {("model", (opinion.index,))}
    assert ledger.replay(log.path, key=log.vkey).ok


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"spans": [(3, 900)]}, "not within the answer's 48 characters"),
        ({"spans": [(4, 4)]}, "not within"),
        ({"spans": ["the newest"]}, "does not have the words 'the newest'"),
        ({"spans": "the oldest"}, "as a list"),
        ({"spans": [7]}, "A span is"),
        ({"spans": ["oldest"], "passed": True}, "has not passed"),
        ({"passed": "no"}, "true, false or None"),
        ({"by": " "}, "name is empty"),
    ],
)
def test_a_bad_opinion_is_refused_and_nothing_is_recorded(log, run, answer, given, problem):
    size = log.size
    with pytest.raises(InputError, match=problem):
        run.judge_answer(answer, **{"by": "detector", "passed": False} | given)
    assert log.size == size


def test_an_opinion_is_on_an_answer_of_its_own_run(log, run, answer):
    for index in (answer.index - 1, log.run("other").answer("Hello.").index):
        with pytest.raises(NotFoundError, match="not an answer in this run"):
            run.judge_answer(index, by="detector", passed=True)


def test_a_detector_is_shown_the_evidence_before_the_answer_and_no_models_words(run):
    run.scope("reader").message("user", "A prompt.")
    run.scope("reader").record("read", {}, "A page.")
    run.record("delegate", {}, "A reply.", from_scope="reader")
    run.message("assistant", "A summary.")
    answer, seen = run.answer(TEXT), []
    run.record("later", {}, "Too late.")
    run.second_opinion(answer, lambda *given: seen.extend(given))
    assert seen == [TEXT, ["How long?", RESULT, "A page."]]


@pytest.mark.parametrize(
    ("detector", "passed", "note"),
    [
        (lambda *_: True, True, ""),
        (lambda *_: [], True, ""),
        (lambda *_: [{"start": 2, "end": 4}], False, ""),
        (lambda *_: None, None, ""),
        (lambda *_: 1 / 0, None, "ZeroDivisionError: division by zero"),
        (lambda *_: 0.93, None, "InputError: Give the spans as a list."),
    ],
)
def test_a_detector_that_fails_has_given_no_view(run, answer, detector, passed, note):
    opinion = run.second_opinion(answer, detector, by="detector")
    assert (opinion.by, opinion.passed, opinion.note) == ("detector", passed, note)


@pytest.mark.parametrize(
    ("reply", "passed", "words", "note"),
    [
        (objecting(), True, [], ""),
        (objecting("the oldest"), False, ["the oldest"], ""),
        (objecting("the newest"), None, [], "not in the answer: 'the newest'"),
        ("Looks fine.", None, [], "not the JSON that was asked for: Looks fine."),
        ((404, "no such model"), None, [], "HTTP 404"),
    ],
)
def test_a_models_objections_are_placed_in_the_answer(run, answer, site, reply, passed, words, note):
    site.replies = [reply]
    opinion = run.second_opinion(answer, ModelEndpoint(site.url, "reader-1"))
    assert (opinion.by, opinion.passed, [each.text for each in opinion.spans]) == ("reader-1", passed, words)
    assert note in opinion.note and bool(note) == bool(opinion.note)
    shown = json.loads(site.asked[0]["messages"][1]["content"])
    assert shown == {"evidence": ["How long?", RESULT], "answer": TEXT}


def test_an_opinion_says_when_its_model_saw_only_a_part(run, site):
    site.replies = [objecting()]
    run.record("dump", {}, "word " * EVIDENCE_BUDGET)
    opinion = run.second_opinion(run.answer(TEXT), ModelEndpoint(site.url, "reader-1"))
    assert "shown only the latest 48,000 characters" in opinion.note
    assert len(site.asked[0]["messages"][1]["content"]) < EVIDENCE_BUDGET + 200


def test_the_command_files_an_opinion_or_asks_a_model(cli, answer, site):
    judge = ("judge-answer", "bridge", answer.index)
    assert cli(*judge, "--by", "detector", "--passed").code == 0
    objected = cli(
        *judge, "--by", "detector", "--failed", "--spans", '[{"text": "the oldest", "note": "Not shown."}]'
    )
    assert objected.code == 1 and "“the oldest” Not shown." in objected.out
    site.replies = [objecting("in the land")]
    asked = cli(*judge, "--model", "reader-1", "--model-url", site.url, "--json")
    assert (asked.code, asked.json["spans"][0]["text"]) == (1, "in the land")
    assert "reader-1 objects to “in the land”." in cli("explain", "bridge").out.split("Second opinions")[1]
    no_view = ("--by", "detector", "--spans", '["the oldest"]')
    for wrong in ((), no_view, ("--model", "reader-1", "--passed"), ("--by", "detector", "--spans", "[1,")):
        assert cli(*judge, *wrong).code == 2
