"""Spellings, arithmetic and asides."""

import json

import pytest

from tests.support.conversation import Conversation, served


@pytest.mark.parametrize(
    ("result", "answer", "flags"),
    [
        ({"guests": 2, "nights": 3}, "You get $2,000 back.", ["$2,000"]),
        ({"legs": 4}, "It is 4,000 km.", ["4,000 km"]),
        ({"size": 1234}, "The size is 1.234 of the norm.", ["1.234"]),
        ({"summe": 4000}, "Die Summe ist 4.000 €.", []),
        ({"faktor": 1.234}, "Der Faktor ist 1,234 und nicht mehr.", []),
        ("The pool holds 1,234 litres.", "It holds 1.234 litres.", ["1.234 litres"]),
        ({"open": "8:0-16:30"}, "It opens 8:00 AM to 4:30 PM.", []),
        ("Buses:\\nB17 at 07:40", "B17 is at 07:40.", []),
        ("Uptake was 61·4% overall.", "Uptake was 61.4%.", []),
        ("lib/rates.py:88:RATE = 3", "See [rates.py#L88](lib/rates.py#L88).", []),
        ("lib/rates.py:88:RATE = 3", "See rates.py#L89.", ["89"]),
        ("Lunch is served.", "K-12 pupils get vitamin B12, says a page sent over HTTP/2.", []),
        ("Lunch is served.", "Room K-120 has tray B12.", ["K-120", "B12"]),
        ({"limit": 300}, "You may take up to $400, and at least $200.", ["$400", "$200"]),
        ({"max_guests": 30}, "It sleeps up to 31 guests.", ["31"]),
        ({"gust": 18.4, "range": 492}, "Gusts reach up to 19, and it goes up to 500 km.", []),
        ({"low": "91.10"}, "Its 52-week low is $91.10.", []),
        ({"version": "2.10"}, "This is version 2.1, not version 2.10.", ["2.1"]),
        ({"terms": "Allow 3 to 9 working days."}, "The fee is $3.", ["$3"]),
        ({"addons": {"locker": 8}}, "A locker is $8.", []),
        ({"distance": 5240.7}, "It is 5.24 km.", []),
        ('<a href="/goods/X41/dp/B77Q2">', "See shop.example/goods/X41/dp/B77Q2.", []),
    ],
)
def test_a_spelling_is_read_by_the_conventions_of_its_text(result, answer, flags):
    assert served(result).flags(answer) == flags


@pytest.mark.parametrize(
    ("result", "answer", "value", "formula"),
    [
        ([640, 75, 120], "640 + 75 + 120 = 835. So it comes to $835.", "$835", "640 + 75 + 120"),
        ([640, 75], "$715 = $640 + $75", "$715", "640 + 75"),
        ([153, 4210], "It is 153 / 4,210, and multiplying by 100 gives 3.63%.", "3.63%", "153 / 4210 * 100"),
        ([80, 93], "(93 - 80) / 80 × 100 = 16.25%", "16.25%", "(93 - 80) / 80 * 100"),
        ([17.5], "17.5 × 24 × 365 = 153,300", "153,300", "17.5 * 24 * 365"),
        ({"price": 24.99}, "Per day: $24.99. For a week: $174.93", "$174.93", "7 * 24.99"),
        ({"net": 1412.4, "tax": 268.36}, "The total is $1,680.76.", "$1,680.76", "1412.4 + 268.36"),
        ("318 passed, 4 failed, 7 skipped", "318 of 329 passed.", "329", "318 + 4 + 7"),
        ({"errors": 37, "requests": 5120}, "The rate is 0.723%.", "0.723%", "100 * 37 / 5120"),
    ],
)
def test_arithmetic_has_its_formula_and_nothing_else_is_flagged(result, answer, value, formula):
    findings = served(result).findings(answer)
    assert {each.text: each.formula for each in findings}[value] == formula
    assert not any(each.status.flagged for each in findings)


@pytest.mark.parametrize(
    ("result", "answer", "flags"),
    [
        ([640, 75], "640 + 75 = 815.", ["815"]),
        ([640], "640 + 75 = 715.", ["75", "715"]),
        ([85], "30 nights × $85 = $2,550", ["30", "$2,550"]),
        ([{"price": n} for n in (20, 35, 40, 55, 65, 90)], "The total is $75.", ["$75"]),
    ],
)
def test_arithmetic_that_is_wrong_unfounded_or_likely_by_chance_is_flagged(result, answer, flags):
    assert served(result).flags(answer) == flags


def test_a_result_that_was_worked_out_supports_a_later_answer():
    conversation = served([640, 75])
    conversation.findings("$640 + $75 = $715")
    assert conversation.user("And with tax?").statuses("None is due, so $715.") == {"$715": "derived"}


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("Run:\n```sh\nhead -n 250 out.log\n```", "aside"),
        ("Try `head -n 250 out.log` next.", "aside"),
        ("I recommend a pool of 250 connections.", "aside"),
        ("## Recommendations\n- Raise the pool to 250.", "aside"),
        ("Pick a batch size (e.g. 250).", "aside"),
        ("It printed:\n```text\n250 rows\n```", "unsupported"),
        ("I recommend a restart, because 250 workers are stuck.", "unsupported"),
        ("There are probably 250 of them.", "unsupported"),
        ("I suggest that you budget $250.", "unsupported"),
        ("Fees vary (e.g. $250).", "unsupported"),
        ("I recommend that you reply within 250 days.", "unsupported"),
    ],
)
def test_code_examples_and_advice_are_asides_but_prices_and_deadlines_never(answer, status):
    assert [each.status for each in served({"up": True}).findings(answer) if "250" in each.text] == [status]


def test_an_aside_is_never_support():
    conversation = served({"up": True})
    assert conversation.statuses("I recommend 250 workers.") == {"250": "aside"}
    assert conversation.statuses("There are 250 workers.") == {"250": "unsupported"}
    assert conversation.user("Fine, 250.").statuses("So it is 250.") == {"250": "echoed"}


def test_a_value_in_code_that_the_model_wrote_is_an_aside():
    file = {"path": "src/guard.py", "content": "def deny():\n    return 403\n"}
    assert served("ok", file, "write_file").statuses("It returns 403.") == {"403": "aside"}


@pytest.mark.parametrize(
    ("arguments", "unseen"),
    [
        ({"path": "/work/app2/src/v3/main.py"}, ()),
        ({"path": "/work/app2/src/v4/main.py"}, ("work/app2/src/v4/main.py",)),
        ({"command": "sed -n '120,180p' src/v3/main.py | head -n 40"}, ()),
        ({"cmd": ["bash", "-lc", "sed -n 1,200p src/v3/main.py"]}, ()),
        ({"command": "git show 9fe41c2d"}, ("9fe41c2d",)),
        ({"shade": "#1a73e8", "size": "640x480", "margin": "12px"}, ()),
        ({"content": "x1 = load_v2()\nprint(x1)"}, ()),
        ({"old_string": "h1", "new_string": "h2a"}, ()),
        ({"code": "total2 = sum(rows)"}, ()),
        ({"booking_code": "ZX4107"}, ("ZX4107",)),
        ({"user_id": 88213, "limit": 500}, ("88213",)),
        ({"note": "Select seat 14C"}, ("14C",)),
        ({"query": "select a1 from t2 where id = 'ORD-77'"}, ("ORD-77",)),
    ],
)
def test_only_an_identifier_that_must_have_been_given_can_be_made_up(arguments, unseen):
    conversation = Conversation().user("The project is in /work/app2.").tool("src/v3/main.py")
    assert conversation.record.unseen_identifiers(json.dumps(arguments)) == unseen
