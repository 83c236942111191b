import pytest

from projections import versions
from projections.events.base import Event
from projections.events.conversation import GapNoted, MessageRecorded
from projections.events.runs import VersionsRaised
from projections.events.standing import AnswerJudged, AnswerServed, MarkedSpan
from projections.fold import Fold
from projections.ruleset import Refused
from tests.support.standing_runs import Scene, codes

SECOND = ("entailment/1", "standing/2", "values/2")
PRICES = [{"item": "Kettle", "price": 42.5}, {"item": "Desk", "price": 310.25}]


def scene(rules=None, **options):
    return Scene(rules, versions=SECOND, **options)


def statuses(verdict):
    return {each.text: each.status for each in verdict.values}


def test_new_runs_pin_version_2():
    assert set(SECOND) <= set(versions.latest())


def test_a_contradicted_value_has_its_own_reason_and_the_postures_act_on_it():
    run = scene({"posture": "rails"})
    run.serve("prices", PRICES)
    first, second = (run.answer("The Kettle costs $310.25.") for _ in range(2))
    assert (first.rules, first.standing, codes(first.reasons)) == (
        "standing/2",
        "not-sure",
        ["value-contradicted"],
    )
    assert (first.action, second.action) == ("revise", "refuse")


def test_an_aside_is_no_reason_and_no_support():
    verdict = scene({"posture": "rails"}).answer("I recommend 250 workers.")
    assert (verdict.standing, verdict.action, verdict.reasons) == ("not-assessed", "deliver", ())


@pytest.mark.parametrize(
    ("posture", "standing", "action"),
    [("assist", "not-assessed", "deliver"), ("guard", "not-sure", "revise"), ("rails", "not-sure", "revise")],
)
def test_an_unchecked_value_is_adverse_under_guard_and_rails(posture, standing, action):
    run = scene({"posture": posture})
    run.add(GapNoted(missing="message"))
    verdict = run.answer("It is $77.")
    assert (verdict.standing, verdict.action, verdict.adverse) == (standing, action, posture != "assist")


@pytest.mark.parametrize(("answer", "would"), [("It is $77.", "refuse"), ("Hello.", None)])
def test_a_streamed_answer_says_what_rails_would_have_done(answer, would):
    verdict = scene({"posture": "rails"}).answer(answer, streamed=True)
    assert (verdict.action, verdict.would) == ("deliver", would)


@pytest.mark.parametrize(
    ("rules", "fields", "status"),
    [
        (None, {}, "quoted"),
        (None, {"failed": True}, "unsupported"),
        (None, {"read_only": True}, "unsupported"),
        ({"tools": {"orders": {"class": "lookup"}}}, {}, "unsupported"),
        ({"tools": {"orders": {"class": "action"}}}, {"read_only": True}, "quoted"),
    ],
)
def test_a_deed_is_held_to_the_class_the_hint_and_the_success_of_a_call(rules, fields, status):
    run = scene(rules)
    run.serve("orders", {"done": 1}, **fields)
    assert statuses(run.answer("I have cancelled it.")) == {"cancelled": status}


def test_a_result_that_says_it_did_nothing_is_no_success():
    run = scene()
    run.serve("cancel_order", {"success": False})
    assert statuses(run.answer("I have cancelled it.")) == {"cancelled": "unsupported"}


@pytest.mark.parametrize(
    ("answer", "reasons", "notes"),
    [
        ("I couldn't reach the billing system.", [], ["failure-reported"]),
        ("All is well, with no errors.", ["call-failed"], []),
    ],
)
def test_a_failed_call_that_the_answer_reports_is_a_note(answer, reasons, notes):
    run = scene()
    run.serve("billing", "timeout", failed=True)
    verdict = run.answer(answer)
    assert (codes(verdict.reasons), codes(verdict.notes)) == (reasons, notes)


def test_support_from_an_earlier_turn_alone_is_a_note():
    run = scene()
    run.serve("prices", PRICES)
    assert run.answer("The Kettle costs $42.50.").notes == ()
    run.user("And now?")
    verdict = run.answer("The Kettle costs $42.50.")
    assert (verdict.standing, codes(verdict.notes)) == ("consistent", ["value-from-earlier-turn"])
    run.serve("prices", PRICES)
    assert run.answer("The Kettle costs $42.50.").notes == ()


def test_an_answer_tells_how_much_of_it_was_compared():
    run = scene()
    run.serve("prices", PRICES)
    compared = run.answer("Good news. Prices fell.\n- Kettle: $42.50\n- Desk: $310.25").compared
    assert (compared.statements, compared.of) == (2, 4)


def delegated():
    run = scene({"posture": "rails"})
    run.add(MessageRecorded(role="user", text="Confirm the fee of $61.", scope="clerk"))
    run.serve("fees", {"toll": 148.25}, scope="clerk")
    own = run.answer("The toll is $148.25, the fee $61 and the levy $93.", scope="clerk")
    run.serve("ask_clerk", "The toll is $148.25, the fee $61 and the levy $93.", from_scope="clerk")
    return run, own


def test_only_what_a_sub_agent_was_served_supports_its_answer_and_its_parents():
    run, own = delegated()
    expected = {"$148.25": "quoted", "$61": "unsupported", "$93": "unsupported"}
    assert (statuses(own), own.standing, own.action) == (expected, "not-sure", "deliver")
    assert statuses(run.answer("The toll is $148.25, the fee $61 and the levy $93.")) == expected


def test_a_sub_agent_starts_no_turn_and_uses_up_no_revision():
    run, _ = delegated()
    assert run.fold.rule_set("standing").state.turn.number == 1
    assert run.answer("It is $93.").action == "revise"


def test_a_summary_of_the_conversation_is_no_evidence():
    run = scene()
    run.add(MessageRecorded(role="assistant", text="So far: the levy is $93."))
    assert statuses(run.answer("The levy is $93.")) == {"$93": "unsupported"}


def test_a_second_opinion_is_asserted_and_filed_apart():
    run = scene()
    answer = run.answer("It is sunny.").of
    verdict = run.add(
        AnswerJudged(answer=answer, by="a model", passed=False, spans=[MarkedSpan(start=6, end=11)])
    )
    assert (verdict.kind, verdict.asserted, verdict.disposition) == ("judge", True, "checked-fail")
    later = run.answer("It is sunny.")
    assert (later.reasons, later.notes, later.asserted) == ((), (), False)


@pytest.mark.parametrize(("shift", "end", "cause"), [(-2, 1, "not an answer"), (0, 99, "not within")])
def test_a_second_opinion_must_be_on_an_answer_and_within_it(shift, end, cause):
    run = scene()
    answer = run.answer("It is sunny.").of
    with pytest.raises(Refused, match=cause):
        run.add(AnswerJudged(answer=answer + shift, by="a model", spans=[MarkedSpan(start=0, end=end)]))


@pytest.mark.parametrize("rules", [None, {"posture": "rails"}])
def test_a_raised_run_gives_the_same_verdict_from_a_warm_fold_and_a_cold_one(rules):
    run = Scene(rules)
    run.serve("prices", PRICES)
    assert run.answer("The Kettle costs $310.25.").standing == "consistent"
    with pytest.raises(Refused, match="raise_versions"):
        run.answer("Done.", scope="clerk")
    run.add(VersionsRaised(versions=SECOND))
    run.answer("$42.50 + $310.25 = $352.75")
    cold = Fold(run.id, run.history)
    cold.catch_up(run.index)
    body = AnswerServed(text="So $352.75, of which the Kettle is $310.25.")
    verdict = cold.step(Event(run.index + 2, "2026-01-01T00:00:00.000000Z", body))
    assert verdict == run.add(body)
    assert statuses(verdict) == {"$352.75": "derived", "$310.25": "contradicted"}
