"""What users and models are told of contradictions, actions, asides, ties and the extent of a check."""

import csv
import io
import json

import pytest

from ledger import AnswerBlockedError
from ledger.api.run import journal_of
from projections.events.conversation import GapNoted, Missing

PRICES = '[{"name": "lamp", "price": 42.50}, {"name": "desk", "price": 310.25}]'
WRONG = "The lamp costs $310.25."
AGAINST = "The record contradicts $310.25: price of lamp is 42.50."


def asked(log, result=PRICES, rules=None):
    run = log.run("shop")
    if rules:
        run.declare(rules)
    run.message("user", "Tell me.")
    run.record("look_up", {}, result)
    return run


def found(run):
    return [each.text for each in run.explain()[-1].found]


def test_a_contradiction_says_what_the_record_holds_and_the_user_sees_no_fields_name(log):
    run = asked(log, rules={"posture": "rails"})
    draft = run.answer(WRONG)
    assert (draft.unsupported, draft.reasons[0].sentence) == (("$310.25",), AGAINST)
    assert AGAINST in draft.correction and AGAINST in found(run)
    with pytest.raises(AnswerBlockedError, match=r"was refused\. .* price of lamp is 42\.50"):
        run.answer(WRONG)
    assert run.answer(WRONG, streamed=True).line.startswith(
        "This answer may not be reliable: the record contradicts $310.25 (it has 42.50);"
    )


def test_words_on_a_field_are_set_in_quotation_marks(log):
    run = asked(log, {"sku": "K-220", "in_stock": False})
    wrong = run.answer("K-220 is in stock.")
    assert wrong.line == "This answer may not be reliable: the record contradicts “in stock”."
    assert wrong.reasons[0].sentence == "The record contradicts “in stock”: in_stock is false."
    run.answer("K-220 is not in stock.")
    assert any(text.endswith("in stock” agrees with a field in event 3.") for text in found(run))


def test_an_action_that_no_call_did_has_its_own_sentence(log):
    run = asked(log, {"order": "A-1234"})
    alone = run.answer("I have cancelled order A-1234.")
    undone = "The answer says “cancelled”, but no successful call could have done that."
    assert (alone.unsupported, alone.reasons[0].sentence) == (("cancelled",), undone)
    assert alone.line.endswith("reliable: it says “cancelled”, but the record shows no such action.")
    both = run.answer("I have cancelled order A-1234. The fee was $77.15.")
    assert both.reasons[0].sentence == f"The record does not support $77.15. {undone}"
    receipt = run.record("cancel_order", {"order": "A-1234"}, {"ok": True})
    assert run.answer("I have cancelled order A-1234.").unsupported == ()
    assert f"“cancelled” could have been done by the call in event {receipt.index}." in found(run)


def test_the_account_tells_of_ties_and_asides(log):
    run = asked(log, [{"id": "A-1", "fare": 100}, {"id": "A-2", "fare": 100}])
    assert run.answer("The fare is $100. For example, try `sleep 450`.").unsupported == ()
    assert "$100 is in event 3. It fits 2 places equally." in found(run)
    assert "450 is in an example, advice or suggested code, so it is not held to the record." in found(run)


def test_a_passed_answer_says_when_only_a_part_was_compared(log, cli):
    run = asked(log)
    assert run.answer("The lamp costs $42.50.").line.endswith("which is not verification.")
    part = run.answer("The lamp costs $42.50. It is lovely. Everyone likes it.")
    extent = "1 of 3 statements had something to compare with the record."
    assert (part.compared.statements, part.compared.of) == (1, 3) and part.line.endswith(f"; only {extent}")
    assert extent in [each.text for each in run.explain()[-1].checked]
    assert "0 of 1 statement had" in cli("answer", "It is lovely.", "--run", "shop").out


def test_an_earlier_turn_and_a_reported_failure_are_notes(log):
    run = asked(log)
    run.message("user", "And now?")
    run.record("refresh", {}, "Timeout", failed=True)
    answer = run.answer("The refresh failed. The lamp costs $42.50.")
    assert answer.standing == "consistent"
    assert {note.sentence for note in answer.notes} == {
        "refresh failed, and the answer reports a failure.",
        "Only an earlier turn supports $42.50, which may have changed since.",
    }


@pytest.mark.parametrize("posture", ["assist", "guard"])
def test_an_unchecked_value_is_named_to_the_user_where_it_is_a_reason(log, posture):
    run = asked(log, rules={"posture": posture})
    journal_of(run).commit(GapNoted(missing=Missing.RESULT))
    answer = run.answer("The fee is $77.15.")
    if posture == "guard":
        assert "so $77.15 could not be checked" in answer.correction
        assert "reliable: $77.15 could not be checked" in run.answer("The fee is $77.15.").line
    else:
        assert answer.line.endswith("from the record; the empty or failed and values checks could not run.")


def test_a_streamed_answer_says_that_it_would_have_been_refused(log):
    run = asked(log, rules={"posture": "rails"})
    stream = run.stream(["The lamp costs ", "$310.25."])
    assert "".join(stream) == WRONG and stream.answer.would == "refuse"
    assert "it would have been refused had it not been shown as it was written" in stream.answer.line
    assert found(run)[-1].endswith("Otherwise it would have been refused.")
    assert list(log.verdicts("shop", adverse=True))[-1].detail == (
        "value-contradicted $310.25; price of lamp is 42.50; streamed, or it would have been refused"
    )


def test_a_quote_lists_a_contradicted_value_as_unsupported(log, cli):
    receipt = log.run("shop").record("look_up", {}, PRICES)
    quoted = log.run("shop").quote(receipt, WRONG)
    assert (bool(quoted), quoted.unsupported, quoted.contradictions) == (False, ("$310.25",), (AGAINST,))
    printed = cli("quote", receipt, WRONG)
    assert printed.code == 1 and "$310.25  money  contradicted  price of lamp is 42.50" in printed.out
    row = list(csv.DictReader(io.StringIO(cli("verdicts", "--csv").out)))[-1]
    assert row["detail"] == "$310.25; price of lamp is 42.50"


def test_an_import_lists_contradictions_with_what_the_record_holds(cli):
    call = {"id": "c", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Tell me."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": PRICES},
        {"role": "assistant", "content": WRONG},
    ]
    assert AGAINST in cli("import", "-", stdin=json.dumps(messages)).out
