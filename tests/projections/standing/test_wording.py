import pytest

from ledger.explain.reasons import call_message, correction, sentence, standing_line
from projections.events.conversation import GapNoted
from projections.events.standing import Code, Reason
from tests.support.standing_runs import Scene


@pytest.mark.parametrize("values", [(), ("{0}",), ("a", "b", "c")])
def test_every_code_has_a_sentence_of_its_own(values):
    sentences = {sentence(Reason(check="values", code=code, subject="{s}", values=values)) for code in Code}
    assert len(sentences) == len(Code)
    assert all(each.endswith(".") for each in sentences)


def test_the_line_names_checks_that_could_not_run_and_what_was_assumed():
    scene = Scene({"tools": {"get": {"arguments": {"window": {"assume": "seven\ndays"}}}}})
    scene.add(GapNoted(missing="result", call=scene.call("get").of))
    assert standing_line(scene.answer("It is $41.70.")) == (
        "Nothing in this answer could be confirmed from the record; it assumes window=seven days;"
        " the empty or failed and values checks could not run."
    )


def test_the_line_of_an_answer_that_is_not_delivered_repeats_nothing_of_it():
    scene = Scene({"posture": "rails"})
    assert ["41.70" in standing_line(scene.answer("It is $41.70.")) for _ in range(2)] == [False, False]


def test_a_correction_names_only_what_is_to_be_revised():
    said = correction(
        Scene({"posture": "guard", "answer": {"required_tools": ["ledger"]}}).answer("It is $41.70.")
    )
    assert "$41.70" in said
    assert "ledger" not in said


def test_the_model_is_told_why_its_call_did_not_run():
    scene = Scene({"policy": [{"name": "closed", "message": "Try on Monday.", "then": "deny"}]})
    assert call_message(scene.call("pay")) == (
        "The call was not run. The policy denies this call of pay (closed: Try on Monday)."
    )
