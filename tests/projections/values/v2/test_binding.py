import json

import pytest

from projections.events.conversation import Role
from tests.support.conversation import Conversation, served

ROWS = [{"item": "Kettle", "price": 42.5, "stock": 7}, {"item": "Oak Desk", "price": 310.25, "stock": 3}]
NOTATIONS = {
    "json": json.dumps(ROWS),
    "indented json": json.dumps({"data": ROWS}, indent=2),
    "json lines": "\n".join(map(json.dumps, ROWS)),
    "json within json": json.dumps({"content": [{"type": "text", "text": json.dumps(ROWS)}]}),
    "json cut short": json.dumps([*ROWS, {"item": "Stool"}])[:-9],
    "json after prose": f"Two rows follow.\n{json.dumps(ROWS)}\nThat is all.",
    "by key": json.dumps({row["item"]: {"price": row["price"], "stock": row["stock"]} for row in ROWS}),
    "python": repr(ROWS),
    "python objects": "[Row(item='Kettle', price=Decimal('42.5'), stock=7),"
    " Row(item='Oak Desk', price=310.25, stock=3)]",
    "lists": json.dumps([["item", "price", "stock"], *(list(row.values()) for row in ROWS)]),
    "yaml": "items:\n- item: Kettle\n  price: 42.5\n  stock: 7\n"
    "- item: 'Oak Desk'\n  price: 310.25\n  stock: 3\n",
    "blocks": "Item: Kettle\nPrice: 42.5\nStock: 7\n\nItem: Oak Desk\nPrice: 310.25\nStock: 3",
    "markdown": "| item | price | stock |\n|---|---|---|\n| Kettle | 42.5 | 7 |\n| Oak Desk | 310.25 | 3 |",
    "psql": " item     | price  | stock\n----------+--------+---\n"
    " Kettle   |   42.5 | 7\n Oak Desk | 310.25 | 3\n",
    "csv": 'item,price,stock\r\nKettle,42.5,7\r\n"Oak Desk",310.25,3\r\n',
    "tsv": "item\tprice\tstock\nKettle\t42.5\t7\nOak Desk\t310.25\t3",
    "data frame": "       item   price  stock\n0    Kettle    42.5      7\n1  Oak Desk  310.25      3",
    "box-drawn": "┌──────────┬────────┬───────┐\n│ item     │ price  │ stock │\n"
    "├──────────┼────────┼───────┤\n│ Kettle   │ 42.5   │ 7     │\n│ Oak Desk │ 310.25 │ 3     │\n"
    "└──────────┴────────┴───────┘",
    "html": "<table><tr><th>item</th><th>price</th><th>stock</th></tr>\n"
    "<tr><td>Kettle</td><td>42.5</td><td>7</td></tr>\n"
    "<tr><td>Oak Desk</td><td>310.25</td><td>3</td></tr></table>",
    "logfmt": 'item=Kettle price=42.5 stock=7\nitem="Oak Desk" price=310.25 stock=3',
    "sideways": "| | Kettle | Oak Desk |\n|---|---|---|\n| price | 42.5 | 310.25 |\n| stock | 7 | 3 |",
}


@pytest.mark.parametrize("result", NOTATIONS.values(), ids=NOTATIONS)
def test_the_right_value_for_the_wrong_thing_is_contradicted_in_any_notation(result):
    conversation = served(result)
    assert conversation.flags("The kettle is $42.50, and the desk $310.25. Kettle stock: 7.") == []
    (price,) = conversation.findings("The kettle costs $310.25.")
    assert (price.status, price.field.lower(), price.holds) == ("contradicted", "price of kettle", "42.5")
    assert conversation.at(price.source) == "42.5"
    assert conversation.flags("The Oak Desk has a stock of 7.") == ["7"]


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("At $42.50, the Kettle is far cheaper than the Oak Desk.", []),
        ("The Kettle and the Oak Desk cost $42.50 and $310.25.", []),
        ("It is $310.25 for the Oak Desk and $42.50 for the Kettle.", []),
        ("Unlike the Kettle, that one costs $310.25, for the Oak Desk is larger.", []),
        ("The Kettle is $42.50, and the other is $310.25.", []),
        ("The Kettle and the Oak Desk come to $352.75.", []),
        ("The dearest is $310.25.", []),
        ("It is $42.50 for the Oak Desk and $310.25 for the Kettle.", ["$42.50", "$310.25"]),
        ("The Kettle costs $310.25 and the Oak Desk costs $42.50.", ["$310.25", "$42.50"]),
        ("I found the Kettle. It costs $310.25.", ["$310.25"]),
        ("- Kettle: $310.25\n- Oak Desk: $310.25", ["$310.25"]),
        ("1. **Kettle**\n   - Price: $310.25\n2. **Oak Desk**\n   - Stock: 3", ["$310.25"]),
        ("- Item: Kettle\n- Price: $310.25", ["$310.25"]),
        ("### Kettle\nThe price is $310.25.", ["$310.25"]),
        ("| Price | Item | Stock |\n|---|---|---|\n| $42.50 | Kettle | 3 |", ["3"]),
        ("| | Kettle | Oak Desk |\n|---|---|---|\n| Price | $310.25 | $310.25 |", ["$310.25"]),
        ('{"item": "Kettle", "price": 310.25, "stock": 7}', ["310.25"]),
        ('[{"price": 42.5, "item": "Kettle"}, {"price": 310.25, "item": "Oak Desk"}]', []),
    ],
)
def test_a_value_belongs_to_the_thing_that_its_statement_names(answer, flags):
    assert served(ROWS).flags(answer) == flags


CREWS = {
    "crews": [
        {"name": "Ines Varga", "calls": 22, "visits": 4, "repairs": 0, "hours": 31, "misses": 9, "tries": 14},
        {"name": "Tom Reyes", "calls": 9, "visits": 11, "repairs": 1, "hours": 28, "misses": 5, "tries": 17},
    ]
}


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("Ines Varga made 22 calls and four visits.", []),
        ("Varga made 22 calls and 11 visits.", ["11"]),
        ("Varga made 22 calls and 22 visits.", ["22"]),
        ("Reyes made nine calls, 11 visits and a repair.", []),
        ("Varga made four visits and a repair.", ["a"]),
        ("Varga and Reyes made 15 visits in total.", []),
        ("Varga missed 9 of 14.", []),
        ("Varga missed 9-of-17.", ["17"]),
        ("Varga usually needs 2-3 weeks.", []),
        ("Would you like Varga to make 6 visits?", []),
    ],
)
def test_a_small_number_is_checked_beside_the_name_of_a_field(answer, flags):
    assert served(CREWS).flags(answer) == flags


def test_a_number_that_the_user_asked_for_is_not_held_against_the_record():
    conversation = served({"booking": "B-7701", "bags": 1})
    assert conversation.flags("B-7701 has 3 bags.") == ["3"]
    assert conversation.user("I want 3 bags.").flags("B-7701: 3 bags.") == []


def test_a_value_of_another_field_of_the_same_record_is_contradicted():
    (refund,) = served({"price": 100, "refund": 80}).findings("Your refund is $100.")
    assert (refund.status, refund.field, refund.holds) == ("contradicted", "refund", "80")


def test_the_source_is_the_place_that_fits_best():
    conversation = Conversation().user("A late change costs $100.", Role.SYSTEM)
    conversation.tool([{"ferry": "F-310", "fare": 100}, {"ferry": "F-422", "fare": 100}])
    fare = conversation.findings("F-422 has a fare of $100.")[-1]
    assert (fare.source.event, fare.source.start, fare.ties) == (1, conversation.texts[1].rindex("100"), ())
    assert conversation.findings("A late change costs $100.")[0].source.event == 0


def test_places_that_fit_equally_are_given_as_ties():
    conversation = served([{"ferry": "F-310", "fare": 100}, {"ferry": "F-422", "fare": 100}])
    (fare,) = conversation.findings("The fare is $100.")
    assert [conversation.at(place) for place in (fare.source, *fare.ties)] == ["100", "100"]
    assert fare.source != fare.ties[0]


def test_a_result_is_named_by_what_its_call_asked_for():
    conversation = served({"balance": 120.5}, {"account": "Savings"}).tool(
        {"balance": 18.2}, {"account": "Travel"}
    )
    assert conversation.flags("Savings holds $120.50 and Travel $18.20.") == []
    assert conversation.flags("Savings holds $18.20.") == ["$18.20"]


@pytest.mark.parametrize(
    ("result", "right", "wrong", "holds"),
    [
        ({"price": 120, "currency": "EUR"}, "€120", "$120", "€120"),
        ({"currency": "GBP", "lines": [{"net": 120.5}]}, "£120.50", "€120.50", "£120.5"),
        ({"net_usd": 120}, "$120", "£120", "$120"),
        ({"wait_minutes": 90}, "1.5 hours", "90 seconds", "90 minutes"),
        ({"value": 75, "unit": "kg"}, "75 kg", "75 lbs", "75 kg"),
    ],
)
def test_a_wrong_currency_or_unit_is_contradicted(result, right, wrong, holds):
    assert served(result).statuses(f"It is {right}.") == {right: "quoted"}
    (finding,) = served(result).findings(f"It is {wrong}.")
    assert (finding.status, finding.holds) == ("contradicted", holds)


READINGS = [
    {"at": f"2031-03-0{3 + n // 4}T0{n % 4}:00", "load": load}
    for n, load in enumerate([31, 58, 44, 92, 20, 25, 35, 30])
]


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("The load went up to 92.", []),
        ("The load went up to 58.", ["58"]),
        ("On Tuesday the load went up to 35.", []),
        ("On March 4 the load went up to 92.", ["92"]),
        ("On Monday the load ranged from 31 to 92.", []),
        ("On Monday the load ranged from 58 to 92.", ["58"]),
        ("Early on, the load went up to 58.", []),
    ],
)
def test_a_bound_is_held_against_its_column(answer, flags):
    assert served(READINGS).flags(answer) == flags


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("It opens 9:00 AM to 5:00 PM Monday to Tuesday, and 10:00 AM to 2:00 PM on Wednesdays.", []),
        ("Monday to Wednesday it opens at 9:00 AM.", ["9:00 AM"]),
        ("On Wednesday it closes at 5:00 PM.", ["5:00 PM"]),
    ],
)
def test_a_time_that_is_given_for_several_days_must_hold_on_each(answer, flags):
    hours = {"hours": {"Monday": "9:0-17:0", "Tuesday": "9:0-17:0", "Wednesday": "10:0-14:0"}}
    assert served(hours).flags(answer) == flags


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("It comes in Teal and costs €70.", []),
        ("Its height suits small rooms, at 35 kg.", []),
        ("It runs for up to 40 hours.", []),
        ("Height: 35", ["35"]),
    ],
)
def test_the_rows_of_a_list_of_names_and_values_are_no_rivals(answer, flags):
    facts = {"Colour": "Teal", "Price": "70 EUR", "Height": 180, "Load": 35, "Use": "40 h", "Rest": "300 h"}
    assert served([{"name": name, "value": value} for name, value in facts.items()]).flags(answer) == flags


@pytest.mark.parametrize(
    ("answer", "flags"),
    [("Your net pay is $5,200.", ["$5,200"]), ("Your gross pay is $5,200, and your net pay $3,910.", [])],
)
def test_one_word_tells_two_like_fields_apart(answer, flags):
    assert served({"gross_pay": 5200, "net_pay": 3910}).flags(answer) == flags


def test_a_second_heading_within_an_item_names_a_thing_of_its_own():
    parts = served([{"part": "PX-11", "price": 105}, {"part": "PX-32", "price": 190}])
    answer = "1. **Part PX-11**: frame\n   - Price: $105\n\n   **Part PX-32**: fork\n   - Price: {}\n"
    assert parts.flags(answer.format("$190")) == []
    assert parts.flags(answer.format("$105")) == ["$105"]
