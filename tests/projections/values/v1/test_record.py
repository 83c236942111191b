import base64
import json
import sys
from random import Random

import pytest

from projections.events.conversation import Role
from projections.values.v1 import arithmetic, record
from projections.values.v1.index import Index
from tests.projections.values.v1.conversation import Conversation, served


def test_user_and_system_messages_are_evidence_and_the_models_words_are_not():
    conversation = Conversation().user("Fee: $31", Role.SYSTEM).user("I paid $47").user("$59", Role.ASSISTANT)
    conversation.tool("done", '{"amount": 71}').record.add_model_words(9, "I found $83")
    statuses = conversation.statuses("$31.\n$47.\n$59.\n$71.\n$83.")
    assert list(statuses.values()) == ["quoted", "quoted", "unsupported", "unsupported", "unsupported"]


def test_saying_a_value_twice_does_not_support_it():
    conversation = Conversation()
    assert conversation.statuses("$999") == conversation.statuses("$999") == {"$999": "unsupported"}


def test_a_tool_that_repeats_its_arguments_gives_an_echo():
    conversation = served('{"refund": 999.0, "fee": 15}', '{"amount": "999"}')
    refund, fee = conversation.findings("$999 less $15")
    assert (refund.status, conversation.source(refund), fee.status) == ("echoed", "999.0", "quoted")


def test_a_value_stored_by_one_call_is_an_echo_when_another_reads_it():
    conversation = served("saved", '{"due": "March 4, 2031"}').tool('{"due": "2031-03-04"}')
    assert conversation.statuses("2031-03-04") == {"2031-03-04": "echoed"}


def test_an_error_does_not_launder_a_number_into_a_segment():
    conversation = served("order_88123 not found", '{"order": 88123}')
    assert conversation.statuses("88123") == {"88123": "echoed"}


def test_evidence_stays_evidence_when_the_model_passes_it_on():
    conversation = Conversation().user("Refund $999").tool('{"refund": 999}', '{"amount": 999}')
    assert conversation.statuses("$999") == {"$999": "quoted"}


def test_a_calculator_gives_a_real_result_on_operands_that_are_not():
    conversation = served("310 + 47 = 357", '{"expression": "310 + 47"}')
    assert conversation.statuses("$310 and $47: $357") == {
        "$310": "echoed",
        "$47": "echoed",
        "$357": "quoted",
    }


def test_a_user_who_repeats_the_model_gives_an_echo():
    conversation = served("1234")
    assert conversation.statuses("about $1,200") == {"$1,200": "rounded"}
    assert conversation.user("So 1200 dollars?").statuses("Yes, $1,200") == {"$1,200": "echoed"}


@pytest.mark.parametrize("role", [Role.USER, Role.SYSTEM])
@pytest.mark.parametrize(
    ("said", "repeated"), [("$999", "999"), ("ZX410", "zx410"), ("March 4", "2031-03-04"), ("6 PM", "18:00")]
)
def test_a_value_once_unsupported_stays_so_whoever_repeats_it(role, said, repeated):
    conversation = Conversation()
    conversation.findings(said)
    conversation.user(f"The record does not have {repeated}", role).tool(repeated, json.dumps([repeated]))
    assert conversation.statuses(said) == {said: "unsupported"}


def test_a_guess_is_supported_once_a_tool_finds_it_unprompted():
    conversation = Conversation()
    conversation.findings("$999")
    assert conversation.tool('{"price": 999}').statuses("$999") == {"$999": "quoted"}


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_the_digits_of_an_encoded_image_are_not_evidence(encode):
    image = encode(Random(1).randbytes(57 * 4000)).decode()
    conversation = served(json.dumps({"data": image, "path": "/srv/Reports/q_3/" * 15 + "4711"}))
    assert {conversation.statuses(f"It is {n}.")[str(n)] for n in range(13, 100, 3)} == {"unsupported"}
    assert conversation.statuses("4711") == {"4711": "quoted"}


def test_a_year_is_not_borrowed_for_a_date_that_has_another():
    conversation = served('["2030-03-04", "2031-07-09"]')
    assert conversation.statuses("March 4, 2031") == {"March 4, 2031": "unsupported"}


@pytest.mark.parametrize(
    ("arguments", "unseen"),
    [
        ('{"order": "ord-2210", "card": "card_77120"}', ()),
        ('{"order": "ORD-2211", "more": ["card_77121", "ORD-2211"]}', ("ORD-2211", "card_77121")),
        ('{"address1": "x", "on": "2031-03-04", "at": "18:30", "amount": 4711, "sum": "120-85"}', ()),
        ('{"card_id": 77120, "userId": "99120", "page_id": 2}', ("99120",)),
        ('{"a": "2031-03", "b": "2031-Q1", "c": "last_30_days", "d": "now-1h", "e": "P7D"}', ()),
        ("""{"sql": "SELECT T1.a, q3_sum FROM t AS T1 WHERE id = 'ORD-2211'"}""", ("ORD-2211",)),
        ('{"note": "Select seat 14C", "expression": "1200/12"}', ("14C",)),
        ("look up ZX410", ("ZX410",)),
    ],
)
def test_identifiers_that_the_model_was_never_shown_are_named(arguments, unseen):
    conversation = served('{"cards": ["card_77120"]}').user("It is ORD-2210.")
    assert conversation.record.unseen_identifiers(arguments) == unseen
    assert set(unseen) <= set(conversation.record.identifiers(arguments))


def test_an_error_that_repeats_a_made_up_identifier_does_not_show_it():
    conversation = served("Error: no ZX410", '{"id": "ZX410"}')
    assert conversation.record.unseen_identifiers('{"id": "ZX410"}') == ("ZX410",)


@pytest.mark.parametrize("budget", ["MAX_CHARACTERS", "MAX_STEPS", "MAX_KEYS"])
def test_past_a_budget_a_missing_value_is_unchecked_and_never_unsupported(monkeypatch, budget):
    monkeypatch.setattr(record, budget, 40)
    conversation = served(json.dumps(list(range(1000, 1100))))
    assert conversation.statuses("$1001. $1099. $7777") == {
        "$1001": "quoted",
        "$1099": "unchecked",
        "$7777": "unchecked",
    }
    assert not conversation.record.complete


def test_an_answer_that_is_not_read_in_full_says_so(monkeypatch):
    monkeypatch.setattr(record, "MAX_ANSWER_VALUES", 3)
    monkeypatch.setattr(arithmetic, "MAX_SEARCHES", 1)
    statuses = served("20").statuses("$20, $31, $47, $59")
    assert statuses == {"$20": "quoted", "$31": "unsupported", "$47": "unchecked", "": "unchecked"}


def calls_made(work):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


def test_a_late_turn_takes_no_more_steps_than_an_early_one():
    conversation = Conversation()

    def turn(n):
        conversation.user(f"And ORD-{n}?").tool(
            f'{{"price": {n}.42, "tax": {n + 7}.25}}', f'{{"id": "ORD-{n}"}}'
        )
        assert list(conversation.statuses(f"${n}.4 for ORD-{n}, in total $7.77").values())[:2] == [
            "rounded",
            "quoted",
        ]

    steps = {}
    for n in range(1000, 1250):
        if n in (1020, 1249):
            steps[n] = calls_made(lambda n=n: turn(n))
        else:
            turn(n)
    assert steps[1249] < 1.2 * steps[1020]


@pytest.mark.parametrize(
    "unit",
    [
        "1",
        "1,",
        "1.",
        "a1-",
        "a",
        "1 ",
        "1:",
        "\\",
        '"',
        "[",
        "one ",
        "1h",
        "$1-",
        "+1 ",
        "ABCDEF ",
        "|1\n",
        "1=(",
    ],
)
def test_the_steps_for_a_repetitive_text_grow_with_its_length(unit):
    short, long = (calls_made(lambda n=n: served(unit * n + "7")) for n in (400, 1200))
    assert long < 4 * short


def test_the_index_finds_the_least_key_of_a_range_across_its_blocks():
    random, index = Random(1), Index()
    numbers = random.sample(range(100_000), 5000)
    for number in numbers:
        index.add(f"{number:06}", number)
    for low in range(0, 100_100, 211):
        expected = min((number for number in numbers if low <= number <= low + 15), default=None)
        key = index.between(f"{low:06}", f"{low + 15:06}")
        assert (key and index[key]) == expected
