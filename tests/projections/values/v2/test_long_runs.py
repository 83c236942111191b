"""Long results and long runs, and inputs that are meant to break things."""

import base64
import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projections.values.v2 import mentions, shelves
from tests.support.conversation import Conversation, served

ROWS = [
    {"ref": f"R-{n:05}", "owner": f"Name{chr(97 + n % 26)}", "cost": f"{1000 + n * 7}.{n % 97:02}"}
    for n in range(6000)
]
LONG = {
    "csv": "ref,owner,cost\n" + "\n".join(",".join(row.values()) for row in ROWS),
    "json": json.dumps(ROWS),
    "indented json": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("result", LONG.values(), ids=LONG)
def test_a_long_result_is_searched_and_bound(result):
    assert len(result) > shelves.LONGEST_READ
    conversation = served(result)
    ref, cost = conversation.findings("R-04321 has a cost of $31,247.53.")
    assert (conversation.at(ref.source), conversation.at(cost.source)) == ("R-04321", "31247.53")
    assert conversation.statuses("R-04321 has a cost of $31,254.54.")["$31,254.54"] == "contradicted"
    assert conversation.statuses("It is $31,247.99 for R-99999.") == dict.fromkeys(
        ["$31,247.99", "R-99999"], "unsupported"
    )


@pytest.mark.parametrize(
    ("written", "said", "status"),
    [
        ("paid 1,234,567.89 then", "$1,234,567.89", "quoted"),
        ("sum=1812000000;", "$1.8 billion", "rounded"),
        ("level 99.96 now", "100.0", "rounded"),
        ("ratio 0.4567 now", "46%", "rounded"),
        ("took 90 minutes", "1.5 hours", "quoted"),
        ("on 2031-03-04T18:30:00Z", "March 4, 2031", "quoted"),
        ("on 4 March 2031", "2031-03-04", "quoted"),
        ("at 1930399200 sharp", "March 4, 2031", "quoted"),
        ("on 2031-03-04T18:30:00Z", "6:30 PM", "quoted"),
        ("id ord_2210 ok", "ORD-2210", "quoted"),
        ("call +14155550132 now", "(415) 555-0132", "quoted"),
        ("left 0.00 now", "$0", "quoted"),
    ],
)
def test_a_value_is_found_in_a_long_result_however_it_is_spelled(written, said, status):
    padding = "nothing to see in this line\n" * 2000
    assert served(f"{padding}{written}\n{padding}").statuses(f"It is {said}.") == {said: status}


def test_an_old_result_is_still_evidence():
    conversation = served({"fee": 4217.55})
    for n in range(shelves.MOST_READ + 5):
        conversation.tool({"page": n})
    assert conversation.statuses("$4,217.55, not $4,217.56") == {
        "$4,217.55": "quoted",
        "$4,217.56": "unsupported",
    }


def test_a_long_result_that_repeats_its_call_is_an_echo():
    conversation = served("filler line\n" * 9000 + "no record of ZX-4410", {"id": "ZX-4410"})
    assert conversation.statuses("ZX-4410") == {"ZX-4410": "echoed"}


@pytest.mark.parametrize("size", [3000, 200_000])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_an_encoded_image_neither_supports_nor_blinds(encode, size):
    conversation = served({"data": encode(Random(1).randbytes(size)).decode()})
    assert {conversation.statuses(f"It is {n}.")[str(n)] for n in range(13, 100, 7)} == {"unsupported"}


def test_a_search_that_runs_out_of_budget_leaves_that_value_unchecked_and_no_other(monkeypatch):
    monkeypatch.setattr(shelves, "MOST_HITS", 5)
    result = "\n".join(f"{word * 3} took 412 ms" for word in map(chr, range(97, 123))) + "\nfiller" * 20_000
    assert served(result).statuses("$412 and $977") == {"$412": "unchecked", "$977": "unsupported"}


def test_an_answer_that_is_not_read_in_full_says_so(monkeypatch):
    monkeypatch.setattr(mentions, "MOST_VALUES", 2)
    assert served([45, 46, 47]).statuses("$45 $46 $47") == {"$45": "quoted", "$46": "quoted", "": "unchecked"}


PIECES = st.sampled_from(
    [
        *"{}[]()\"',:;|\n\t -=+*/×%$€#`\\.\x1f",
        *[
            "0",
            "7",
            "12",
            "100",
            "1,234",
            "1.234",
            "42.50",
            "1e999",
            "9" * 45,
            "-3",
            "2031-03-04",
            "9:0-17:0",
        ],
        *["Monday", "price", "Kettle", "true", "null", "status", "open", " of ", " kg", "up to ", "A-1234"],
        *[
            '{"price": ',
            '"Kettle"',
            "\n- ",
            "\n  ",
            "```",
            "I have cancelled ",
            "You have ",
            "\\u20ac",
            "é٣\ud800",
        ],
    ]
)
TEXTS = st.lists(PIECES, max_size=40).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, TEXTS, st.booleans())
def test_any_text_gives_findings_that_are_in_order_and_in_place(result, arguments, answer, long):
    conversation = served(result + "\n" * (long * shelves.LONGEST_READ), arguments).user(arguments)
    conversation.record.unseen_identifiers(arguments)
    findings = conversation.findings(result + answer)
    assert [each.start for each in findings] == sorted(each.start for each in findings)
    for each in findings:
        assert (result + answer)[each.start : each.end] == each.text
        assert each.source is None or 0 <= each.source.start <= each.source.end <= len(
            conversation.texts[each.source.event]
        )


@pytest.mark.parametrize("seed", range(12))
def test_remembering_answers_unjudged_changes_no_later_finding(seed):
    random, warm, cold, known = Random(seed), Conversation(), Conversation(), [100]
    for _ in range(30):
        if random.random() < 0.4:
            known.append(random.randrange(100, 900))
            for each in (warm, cold):
                each.tool({"fee": known[-1]})
        a, b = random.choice(known[-3:]), random.choice(known[-3:])
        known.append(a + b + (random.random() < 0.2))
        answer = random.choice(
            [f"${a} and ${b}, a total of ${known[-1]}.", f"In total ${known[-1]}.", f"${a}."]
        )
        found = warm.findings(answer)
        if random.random() < 0.15:
            assert cold.findings(answer) == found
        else:
            cold.record.add_answer(cold._next(answer), answer)


def test_an_answer_that_is_only_the_opening_of_a_fence_has_no_deeds():
    assert served("ok").findings("```I have cancelled it") == ()


def test_a_count_whose_scale_word_also_sorts_the_rows_is_judged():
    conversation = served({"orders": [{"size": "million"}, {"size": "small"}]})
    assert conversation.flags("There are 2 million orders.") == ["2 million"]


@pytest.mark.parametrize(("mark", "shown"), [("😀", "😀"), ("\ud83d", "\ufffd")])
def test_an_escaped_emoji_is_shown_whole(mark, shown):
    conversation = served([{"name": f"Lamp {mark}", "price": 20.5}, {"name": "Desk", "price": 99.5}])
    assert conversation.findings("The Lamp has a price of $99.50.")[0].field == f"price of Lamp {shown}"
    conversation = served({"status": f"pending {mark}"}, tool="get_order")
    assert conversation.findings("Your order has been delivered.")[0].holds == f"pending {shown}"
    conversation = served({f"{mark} orders": [{"id": "a"}, {"id": "b"}]})
    assert conversation.findings("You have 2 orders.")[0].formula == f"count of {shown} orders"
