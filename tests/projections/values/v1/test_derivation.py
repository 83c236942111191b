import json
from fractions import Fraction
from random import Random

import pytest

from tests.projections.values.v1.conversation import Conversation, served

ORDER = json.dumps([{"price": price} for price in (342.81, 561.05, 272.33, 18.35)])


@pytest.mark.parametrize(
    ("evidence", "answer", "status"),
    [
        ("1812000000", "$1.8 billion", "rounded"),
        ("1862000000", "$1.8 billion", "unsupported"),
        ("11.42", "11.4", "rounded"),
        ("11.42", "11.5", "unsupported"),
        ("11.42", "11.40", "unsupported"),
        ("11.45", "11.5", "rounded"),
        ("-11.42", "-11.4", "rounded"),
        ("99.96", "100.0", "rounded"),
        ("0.4567", "46%", "rounded"),
        ("0.002", "0.00", "rounded"),
        ("1234", "1,200", "unsupported"),
        ("1234", "about 1,200", "rounded"),
        ("1234", "~$1,230", "rounded"),
        ("1274", "about 1,200", "unsupported"),
        ("1274", "more than 1,200", "rounded"),
        ("1174", "more than 1,200", "unsupported"),
        ("1174", "nearly 1,200", "rounded"),
        ("1234", "about 1,200.0", "unsupported"),
        ("10 km", "6.2 miles", "rounded"),
        ("94 min", "about 1.5 hours", "rounded"),
        ("94 min", "1.5 hours", "unsupported"),
        ("110 min", "about 1.5 hours", "unsupported"),
        ("11.42 kg", "$11.4", "unsupported"),
    ],
)
def test_evidence_must_round_to_the_precision_written(evidence, answer, status):
    assert list(served(evidence).statuses(answer).values()) == [status]


@pytest.mark.parametrize(
    ("evidence", "answer", "value", "formula"),
    [
        ("120 and 85", "$120 and $85, a total of $205", "$205", "120 + 85"),
        ("120 and 85", "It is $120 and $85, so you pay $205.", "$205", "120 + 85"),
        ("120 and 85", "You pay $205: $120 and $85.", "$205", "120 + 85"),
        ("120 and 85", "$120 against $85 is $35 more", "$35", "120 - 85"),
        ("0.1 and 0.2", "0.1 kg and 0.2 kg make 300 g", "300 g", "0.1 kg + 0.2 kg"),
        ("11, 23, 47, 95, 191", "$11, $23, $47, $95, $191: $367", "$367", "11 + 23 + 47 + 95 + 191"),
        ("85", "7 nights at $85 cost $595", "$595", "7 * 85"),
        ("85", "$85 a head, so $170", "$170", "2 * 85"),
        ("100", "$100 between three is $33.33 each", "$33.33", "100 / 3"),
        ("47 of 48", "47 of 48 are up, or 97.9%", "97.9%", "100 * 47 / 48"),
        ("80 then 93", "From $80 to $93, up 16%", "16%", "100 * (93 - 80) / 80"),
        ("80 then 200", "200 against 80 is 2.5 times as many", "2.5", "200 / 80"),
        ("$80, 15%", "15% of $80 is $12", "$12", "80 * 15 / 100"),
        ("$80, 15%", "$80 with 15% off is $68", "$68", "80 * (1 - 15 / 100)"),
        ("-5.5", "It is -5.5°C, or 22°F", "22°F", "-5.5°C * 9 / 5 + 32"),
        ("80", "Of $80 you paid $80, which leaves $0", "$0", "80 - 80"),
        ("78%", "78% are reads and 22% writes", "22%", "100 - 78"),
        ("22:15 01:45", "From 22:15 to 01:45 is 3 hours 30 minutes", "3 hours 30 minutes", "01:45 - 22:15"),
        ("2031-03-04 2031-03-24", "March 4 to March 24 is 20 days", "20 days", "03-24 - 03-04"),
        ("2031-03-04, 30 days", "30 days from March 4 is April 3", "April 3", "03-04 + 30 days"),
        ("2031-12-31", "Tomorrow is January 1, 2032", "January 1, 2032", "2031-12-31 + 1 day"),
        ("120 and 85", "2 × $120 + $85 = $325", "$325", "2 * 120 + 85"),
        ("120 and 85", "($120 + $85 (fee)) x 2 people = **$410**", "$410", "(120 + 85) * 2"),
        ("80 and 93", "(93 - 80) / 80 × 100 = 16.25%", "16.25%", "(93 - 80) / 80 * 100"),
        ("120 85 30", "Room $120, meals $85, discount $30. Total: $175", "$175", "120 + 85 - 30"),
        ("120 and 85", "$120 and $85 for 2 people, in total $410", "$410", "2 * (120 + 85)"),
        ("375 and 128", "Total: $375\nVoucher: $128\nCard: $247", "$247", "375 - 128"),
        ("30", "Insurance: $60 ($30 per person)", "$60", "2 * 30"),
        ("120 and 85", "New: $120\nOld: $85\nTotal to pay: $35", "$35", "120 - 85"),
        ("65", "$65 a month is $780 a year", "$780", "12 * 65"),
        ("412, 0.27", "412 kWh at £0.27 is £111.24", "£111.24", "412 kWh * 0.27"),
        ("400, 0.8571", "€400 at 0.8571 is £342.84", "£342.84", "0.8571 * 400"),
        ("11 23 48", "$11, $23 and $48 average $27.33", "$27.33", "(11 + 23 + 48) / 3"),
        ("1249, 300", "De 1.249 € pagó 300 €; quedan 949 €", "949 €", "1249 - 300"),
        ("112, 139", "112 mg, down 27 from 139", "27", "139 - 112 mg"),
        ("5.2", "5.2 m/s (19 km/h)", "19 km/h", "5.2 m/s"),
        (
            "1812345678 1523456789",
            "$1.52bn to $1.81bn, up $289 million",
            "$289 million",
            "1812345678 - 1523456789",
        ),
        ("18422 and 7185", "$18,422 and $7,185 make $25,607. So $25.6K.", "$25.6K", "18422 + 7185"),
        ("2031-03-04T14:02:11Z", "It began at 9:02 AM EST", "9:02 AM", "14:02 UTC - 05:00"),
        ("Today is 2031-03-20. Sent 2031-03-04", "March 4 was 16 days ago", "16 days", "03-20 - 03-04"),
        (json.dumps(["a"] * 23), "I found 23 tickets", "23", "count of 23 rows"),
        (json.dumps([{"a": "\ud800"}] * 14 + [{}]), "I found 14", "14", "count of rows whose a is ?"),
        (ORDER, "Your refund is $615.14", "$615.14", "342.81 + 272.33"),
        ('{"total": 84.50, "shipping": 12.00}', "$84.50, or $96.50 shipped", "$96.50", "84.5 + 12"),
        ('{"qty": 3, "price": 19.99}', "Subtotal: $59.97", "$59.97", "3 * 19.99"),
        ('{"rows": [["a", 237, 1.5], ["b", 158, 2.5]]}', "There were 395 tickets", "395", "237 + 158"),
        ("| p | n |\n|---|---|\n| a | 237 |\n| b | 158 |", "There were 395 tickets", "395", "237 + 158"),
        ("p,n\na,237\nb,158", "There were 395 tickets", "395", "237 + 158"),
        ("POD  RESTARTS\na    17 (2m ago)\nb    14", "31 restarts together", "31", "17 + 14"),
        ("[('a', Decimal('12.50')), ('b', Decimal('30.25'))]", "Total: $42.75", "$42.75", "12.5 + 30.25"),
        ('[{"sum": "12.50"}, {"sum": "30.25"}]', "Total: $42.75", "$42.75", "12.5 + 30.25"),
        ('[["a", 1412950.8], ["b", 1405680.55]]', "It reached $2.82M", "$2.82M", "1412950.8 + 1405680.55"),
        ('[["a", 9120.5, 118], ["b", 845.25, 12]]', "An order is worth $77.29", "$77.29", "9120.5 / 118"),
        ('[["a", 405], ["b", 195]]', "The first has 67.5%", "67.5%", "100 * 405 / (405 + 195)"),
        ('{"points": 48250, "usd": 0.01}', "48,250 points are worth $482.50", "$482.50", "48250 * 0.01"),
        ("[2818631, 2588040]", "From $2,588,040 to $2,818,631, up $231K", "$231K", "2818631 - 2588040"),
        ("[120, 85]", r"\[ 120 \times 2 \text{ nights} + 85 = 325 \]", "325", "120 * 2 + 85"),
        ("$15 a month", "It is $15 for each month, so 8 months are $120", "$120", "8 months * 15"),
        ("[4.1, 3.85]", "4.10% against 3.85%, or 0.25 points more", "0.25", "4.1 - 3.85"),
        ('{"max_kg": 23}', "23 kg (50 lbs)", "50 lbs", "23 kg"),
        ('[{"price": 120}, {"price": 85.5}]', "The total is $205.50", "$205.50", "120 + 85.5"),
    ],
)
def test_a_derived_value_has_its_formula(evidence, answer, value, formula):
    findings = {finding.text: finding for finding in served(evidence).findings(answer)}
    assert (findings[value].status, findings[value].formula) == ("derived", formula)
    assert all(finding.status.supported for finding in findings.values())


@pytest.mark.parametrize(
    ("evidence", "answer", "value"),
    [
        ("120 and 85", "$120 and $85, a total of $206", "$206"),
        ("120 and 85", "$120 and 85 kg, a total of $205", "$205"),
        ("120 and 85", "$120 and €85, a total of $205", "$205"),
        ("120", "$120 and $85, a total of $205", "$205"),
        ("120", "$120 and $85, a total of $205", "$85"),
        ('{"fare": 120, "fee": 85}', "The total is $205", "$205"),
        ('[{"price": 120}, {"price": 85}, {"price": 40}]', "The total is $205", "$205"),
        ('[{"price": 120}, {"price": 85}]', "The fee is $205", "$205"),
        ("120", "Economy: $120, Business: $240", "$240"),
        ("120 and 85", "A: $120\nB: $85\nC: $35", "$35"),
        ("120 and 85", "A: $120\nB: $85\nTotal: $35", "$35"),
        ("120 and 85", "$120 and $85, a difference of $205", "$205"),
        ("120 and 85", "$120 + $85 = $240", "$240"),
        ("190 102 295", "It was $102. Now $88 + $190 = $295", "$88"),
        ("120", "$120 + $85 = $205", "$205"),
        (ORDER, "Your refund is $615.24", "$615.24"),
        (ORDER, "The lamp is $615.14", "$615.14"),
        ("14:02", "It began at 9:02 AM EST", "9:02 AM"),
        ("47 of 48", "47 of 48 are up, or 97.8%", "97.8%"),
        ("7447 and 1", "Card 1 ends in 7447, and the other in 7448", "7448"),
        ("2031-03-04", "It leaves on March 5", "March 5"),
        ("2031-03-04", "Tomorrow is March 3", "March 3"),
    ],
)
def test_arithmetic_must_be_exact_and_on_supported_values_of_like_kind(evidence, answer, value):
    assert served(evidence).statuses(answer)[value] == "unsupported"


def test_a_column_that_holds_an_echo_has_no_total():
    conversation = served('[{"price": 120}, {"price": 85}]', '{"price": 85}')
    assert conversation.statuses("The total is $205") == {"$205": "unsupported"}


def test_the_user_may_give_the_offset_of_a_date():
    conversation = served("2031-03-04").user("Move it to a week later.")
    assert conversation.findings("That is March 11.")[0].formula == "03-04 + 7 days"


@pytest.mark.parametrize(("between", "status"), [(2, "derived"), (3, "unsupported")])
def test_operands_come_from_a_short_window_of_answers(between, status):
    conversation = served("120, 85 and 14:00")
    conversation.findings("They are $120 and $85.")
    for _ in range(between):
        conversation.findings("It opens at 14:00.")
    assert conversation.statuses("The total is $205.") == {"$205": status}


def test_a_derived_value_keeps_its_formula_when_it_is_said_again_later():
    conversation = served("120, 85 and 14:00")
    conversation.findings("$120 and $85 make $205.")
    for _ in range(5):
        conversation.findings("It opens at 14:00.")
    assert conversation.findings("You paid $205.")[0].formula == "120 + 85"


def test_a_table_is_totalled_by_column():
    table = "| Old | New |\n|---|---|\n| $40 | $55 |\n| $21 | $28 |\n| $17 | $14 |\n| $78 | $97 |"
    totals = served("40 55 21 28 17 14").findings(table)[-2:]
    assert [each.formula for each in totals] == ["40 + 21 + 17", "55 + 28 + 14"]


def test_a_value_that_was_only_about_right_is_not_remembered_as_exact():
    conversation = served("120 and 85")
    assert conversation.statuses("$120 and $85, in total about $200")["$200"] == "derived"
    assert conversation.statuses("You owe $200") == {"$200": "unsupported"}


def test_longer_formulas_are_refused_where_they_would_pass_many_values():
    def refund(prices):
        return served(json.dumps([{"price": price} for price in prices])).statuses("Your refund is $7.70")

    assert refund([3.4, 4.3, 190.5]) == {"$7.70": "unsupported"}
    assert served(ORDER).statuses("Your refund is $361.16") == {"$361.16": "derived"}


def test_wrong_totals_seldom_pass_and_every_formula_is_true():
    random, passed = Random(1), 0
    for _ in range(200):
        prices = random.sample(range(20, 500), 8)
        wrong = random.choice([n for n in range(20, 1000) if n not in prices])
        listed = ", ".join(f"${price}" for price in prices)
        last = Conversation().user(json.dumps(prices)).findings(f"{listed}. The total is ${wrong}.")[-1]
        if last.status == "derived":
            passed += 1
            assert Fraction(eval(last.formula)) == wrong
    assert 0 < passed < 20


@pytest.mark.parametrize(("balance", "formula"), [("$8,700.00", "8200 + 500"), ("$8,750.00", None)])
def test_a_balance_moves_by_the_amount_that_the_user_named(balance, formula):
    conversation = Conversation().user("Move 500 to savings.").tool('{"balance": 8200.00}')
    assert conversation.findings(f"Savings: {balance}")[0].formula == formula


def test_lines_taken_away_may_be_written_with_a_minus():
    conversation = served("148 insertions(+), 22 deletions(-)")
    assert conversation.statuses("It is +148/-22.") == {"148": "quoted", "-22": "quoted"}
    assert conversation.statuses("It is -22.") == {"-22": "unsupported"}


def test_a_rate_is_multiplied_by_the_days_of_an_earlier_answer():
    conversation = served('{"km": 250}')
    conversation.findings("The car is yours for 5 days.")
    assert conversation.findings("You get 250 km a day (1,250 km in all).")[1].formula == "5 days * 250 km"


@pytest.mark.parametrize(("refund", "formula"), [("$34.94", "21.26 + 141.29 - 127.61"), ("$35.94", None)])
def test_a_refund_adds_the_difference_of_an_item_that_was_shown_earlier(refund, formula):
    conversation = Conversation().user("141.29 127.61 164.28 135.24 18.35 21.26")
    conversation.findings("Jacket: $141.29, now $127.61. Lamp: $164.28, now $135.24. Mug: $18.35.")
    assert conversation.findings(f"That is $21.26 less. Your refund is {refund}.")[1].formula == formula


@pytest.mark.parametrize(("cost", "status"), [("$7.00", "derived"), ("$8.00", "unsupported")])
def test_a_wrong_product_of_a_measure_and_its_price_is_explained_in_no_other_way(cost, status):
    assert served("10 3.5 2").statuses(f"A pass is $10. Data: 3.5 GB × $2.00/GB = {cost}")[cost] == status
