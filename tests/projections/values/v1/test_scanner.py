import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.projections.values.v1.conversation import Conversation, served

# The evidence, a spelling of it, and a spelling of something close that is not it.
SPELLINGS = [
    ('{"price": 7}', "$7", "$8"),
    ('{"amount": 4999, "currency": "usd"}', "$49.99", "$499.90"),
    ('{"price": 1200}', "1{,}200", "1{,}300"),
    ('{"at": "2031-03-04T14:30:00.123-05:00"}', "2:30 PM", "5:00 AM"),
    ('{"at": "20310304T143000Z"}', "2:30 PM", "2:30 AM"),
    ("[04/Mar/2031:14:30:00 +0000]", "14:30", "14:31"),
    ("notAfter=Feb  2 23:59:59 2031 GMT", "2031-02-02", "2031-02-20"),
    ("[(datetime.date(2031, 9, 1), 5)]", "September 2031", "October 2031"),
    ("datetime.datetime(2031, 9, 1, 14, 5)", "2:05 PM", "2:15 PM"),
    ('{"exp_month": 8, "exp_year": 2031}', "August 2031", "July 2031"),
    ('{"expires": "08/31"}', "August 2031", "August 2032"),
    ('{"priority": "P1"}', "P1s", "P2s"),
    ("commit " + "9fceb02d" * 5, "9fceb02d9", "9fceb02d8"),
    ('{"price": 1234.5}', "$1,234.50", "$1,234.60"),
    ('{"price": 1234.5}', "1.234,50 €", "1.234,60 €"),
    ('{"price": 1234.5}', "1\u202f234,50\xa0€", "1\u202f235,50\xa0€"),
    ('{"price": 1234.5}', "CHF 1'234.50", "CHF 1'243.50"),
    ('{"price": 1234567}', "₹12,34,567", "₹12,34,568"),
    ('{"price": 1234567}', "1.234.567", "1.234.568"),
    ('{"price": "19.99"}', "USD19.99", "USD19.98"),
    ('{"price": 9}', "US$9", "US$8"),
    ('{"price": 9}', "9 euros", "8 euros"),
    ('{"amount_cents": 1999}', "$19.99", "$19.89"),
    ('{"note": "costs \\u20ac120"}', "€120", "$120"),
    ('{"note": "Total:\\n120"}', "120", "121"),
    ('{"body": "{\\"note\\": \\"Total:\\\\n120\\"}"}', "120", "121"),
    ("Each bag is 50 dollars.", "$50", "50%"),
    ("Open 24 hours.", "24 hrs", "$24"),
    ("Returns within thirty days.", "30 days", "31 days"),
    ("The fee is $125.", "one hundred and twenty-five dollars", "one hundred and twenty dollars"),
    ('{"share": 0.45}', "45%", "46%"),
    ('{"share": 45}', "45 per cent", "4 per cent"),
    ("a share of 45%", "0.45", "0.54"),
    ('{"share": 0.5}', ".5", ".6"),
    ('{"level": 8.4}', "8,4", "8,5"),
    ('{"p": 1e-05}', "0.00001", "0.0001"),
    ('{"cells": 1500000}', "1.5 × 10^6", "1.5 × 10^7"),
    ('{"sales": 1800000000}', "$1.8 billion", "$1.8 million"),
    ('{"sales": 1800000000}', "€1.8bn", "€1.9bn"),
    ('{"sales": 2500000}', "2,5 Mio", "2,5 Mrd"),
    ('{"users": 12000}', "12k", "13k"),
    ('{"users": 120000}', "12万", "13万"),
    ("Revenue (in millions): 1,800", "$1.8 billion", "$1.8 million"),
    ('{"size": "5 GB"}', "5GB", "5MB"),
    ('{"capacity_gb": 2048}', "2 TB", "3 TB"),
    ('{"size": 5368709120}', "5 GiB", "6 GiB"),
    ('{"speed": 900}', "900rpm", "950rpm"),
    ("Now 22.5C", "22.5°C", "23.5°C"),
    ("commit " + "9fceb02d" * 5, "9fceb02", "9fceb03"),
    ('{"on": "2031-03-04"}', "Mar 4, '31", "Mar 4, '30"),
    ('{"weight": 5}', "5 kg", "6 kg"),
    ('{"waitMinutes": 90}', "1.5 hours", "2.5 hours"),
    ('{"wait": "PT2H30M"}', "2 hours and 30 minutes", "2 hours and 40 minutes"),
    ("150 minutes", "2h30m", "2h40m"),
    ('{"temp": -3.5}', "−3.5 °C", "3.5 °C"),
    ('{"temp": 3.5}', "3.5°C", "−3.5°C"),
    ('{"temp": "70°F"}', "70 degrees", "70 degrees Celsius"),
    ('{"amount": -120}', "$120", "$121"),
    ("Net result (340)", "-340", "-341"),
    ('{"count": 345}', "٣٤٥", "٣٤٦"),
    ("件数は３４５件", "345", "346"),
    ("[1,234,567]", "234", "1,234,567"),
    ('{"ratio": 1.234}', "1.234", "1234"),
    ("sku,stock,price\nbolt,120,450\n", "$450", "$451"),
    ("{'stock': 120, 'on': True}", "120", "121"),
    ('{"flaps": 47}', "47th", "48th"),
    ('{"on": "2031-03-04"}', "March 4", "March 5"),
    ('{"on": "2031-03-04"}', "Mar. 4th, 2031", "Mar. 4th, 2032"),
    ('{"on": "2031-03-04"}', "4 March 2031", "3 April 2031"),
    ('{"on": "2031-03-04"}', "4th of March", "4th of May"),
    ('{"on": "2031-03-04"}', "fourth of March", "fifth of March"),
    ('{"on": "2031-03-21"}', "March twenty-first", "March twentieth"),
    ('{"on": "2031-03-04"}', "04-Mar-31", "04-Mar-30"),
    ('{"on": "2031-03-04"}', "03/04/2031", "03/05/2031"),
    ('{"on": "2031-03-04"}', "4/3/31", "5/3/31"),
    ('{"on": "2031-03-04"}', "04.03.2031", "03.04.2031"),
    ('{"on": "2031-03-24"}', "3/24", "3/25"),
    ('{"on": "2031-03-04"}', "4. März 2031", "4. Mai 2031"),
    ('{"on": "2031-03-01"}', "1er mars 2031", "1er avril 2031"),
    ('{"on": "2031-03-04"}', "4 de marzo de 2031", "4 de mayo de 2031"),
    ('{"on": "2031-03-04"}', "2031年3月4日", "2031年3月5日"),
    ('{"on": "2031-03-04"}', "March 2031", "April 2031"),
    ('{"on": "2031-03-04"}', "2031", "2030"),
    ('{"on": "2031-03-24"}', "24th", "25th"),
    ("Tue, 04 Mar 2031 09:00:00 GMT", "2031-03-04", "2031-04-03"),
    ("It is 2031. I leave on march 4th.", "March 4, 2031", "March 4, 2032"),
    ('{"on": "20310304"}', "March 4, 2031", "March 5, 2031"),
    ('{"file": "sales_2031-03-04.csv"}', "March 4, 2031", "March 5, 2031"),
    ('{"at": 1930399200}', "March 4, 2031", "March 5, 2031"),
    ('{"at": "2031-03-04T18:30:00.250-05:00"}', "6:30 PM", "6:30 AM"),
    ('{"at": "2031-03-04T18:30:00Z"}', "6:30", "06:30"),
    ('{"at": "18:30:15"}', "18:30:15", "18:30:16"),
    ('{"at": "18:30"}', "18h30", "18h40"),
    ('{"at": "18:30"}', "18.30 Uhr", "19.30 Uhr"),
    ('{"at": "18:00"}', "6 p.m.", "7 p.m."),
    ('{"at": "10:00"}', "10am", "10pm"),
    ('{"at": "00:15:00+1"}', "12:15 AM", "12:15 PM"),
    ("Open 9am-5pm", "17:00", "05:00"),
    ("by noon", "12:00 PM", "12:00 AM"),
    ('{"id": "voucher_5512870"}', "5512870", "551287"),
    ('{"id": "voucher_5512870"}', "voucher\\_5512870", "card_5512870"),
    ('{"id": "voucher_120"}', "120", "$120"),
    ('{"id": "#W2378156"}', "w2378156", "W2378157"),
    ('{"id": "ORD-2210"}', "ORD2210", "ORD2201"),
    ('{"id": "4WQ150"}', "4WQ150", "4WQ151"),
    ('{"host": "db-07.eu.example.com"}', "db-07", "db-08"),
    ('{"port": "ge1/13"}', "ge1/13", "ge11/3"),
    ('{"ip": "10.1.11.1"}', "10.1.11.1", "10.11.1.1"),
    ('{"ip": "192.168.100.200"}', "192.168.100.200", "192.168.100.201"),
    ('{"mac": "AA:BB:0C:11:22:33"}', "aa:bb:0c:11:22:33", "aa:bb:0c:11:33:22"),
    ('{"ip": "fe80::1"}', "fe80::1", "fe80::2"),
    ('{"version": "v2.14.1"}', "2.14.1", "2.14.2"),
    ('{"phone": "5550104477"}', "555-010-4477", "555-010-4478"),
    ('{"mail": "a.b77@example.com"}', "a.b77@example.com", "a.b78@example.com"),
    ('{"K81QX2": true}', "K81QX2", "K81QX3"),
    ('{"phone": "+14155550132"}', "(415) 555-0132", "(416) 555-0132"),
    ('{"phone": "(415) 555-0132"}', "+1 415 555 0132", "+1 415 555 0133"),
    ('{"phone": "(415) 555-0132"}', "4155550132", "4155550123"),
    ('{"phone": "+33612345678"}', "06 12 34 56 78", "06 12 34 56 79"),
    ('{"phone": "+44 20 7946 0958"}', "+442079460958", "+492079460958"),
    ('{"card": "4111111111111111"}', "4111 1111 1111 1111", "4111 1111 1111 1112"),
    ('{"iban": "DE89370400440532013000"}', "DE89 3704 0044 0532 0130 00", "DE89 3704 0044 0532 0131 00"),
    ('{"id": "card_7711863"}', "xxxx-1863", "xxxx-7711"),
    ('{"code": "QKZTRW"}', "QKZTRW", "QKZTRV"),
    ('{"code": "QKZTRW"}', "QKZTRW", "QKTZRW"),
    ('{"code": "OWZ4XL"}', "OWZ4XL", "OWZAXL"),
    ('{"announced": "2015, July"}', "July 2015", "June 2015"),
    ('{"on": "2031-03-24"}', "24 марта 2031", "24 мая 2031"),
    ('{"year": 2031}', "FY31", "FY32"),
    ('{"at": "14:30"}', "14 h 30", "14 h 40"),
    ('{"pay": 325000}', "32万5000円", "32万6000円"),
    ('{"sales": 235000000}', "235 M€", "235 k€"),
    ('{"unit": "USD millions", "sales": 1204.5}', "$1,204.5 million", "$1,204.5 billion"),
    ('{"sales_bn": 1.5}', "$1,500 million", "$1.5 million"),
    ("It was $60.3 million.", "60.3", "$60.3"),
    ('{"p99_ms": {"peak": 8400}}', "8.4 s", "8.4 ms"),
    ('{"unit": "ms", "peak": 8400}', "8.4 s", "8.4 ms"),
    ('{"user_id": 4411}', "4411", "$4,411"),
    ('{"address1": "317 Elm Street"}', "317", "$317"),
    ("Error: no seat on ZX410", "ZX410", "ZX401"),
]


@pytest.mark.parametrize(("evidence", "same", "other"), SPELLINGS)
def test_a_value_is_quoted_however_it_is_spelled_and_its_neighbour_is_not(evidence, same, other):
    assert served(evidence).statuses(f"It is {same} now") == {same: "quoted"}
    assert served(evidence).statuses(f"It is {other} now") == {other: "unsupported"}


@pytest.mark.parametrize(
    ("evidence", "answer", "values"),
    [
        ("[5, 7]", "5-7%", ["5", "7%"]),
        ("[10, 20]", "$10–20", ["$10", "20"]),
        ("[10, 20]", "$10-$20", ["$10", "$20"]),
        ("[1200000, 1500000]", "$1.2 to 1.5 million", ["$1.2", "1.5 million"]),
        ("[2019, 2023]", "2019-2023", ["2019", "2023"]),
        ("[-5.5, 14]", "from -5.5 to 14 °C", ["-5.5", "14 °C"]),
        ('["09:00", "11:00"]', "9-11 am", ["9", "11 am"]),
        ('["09:00", "17:30"]', "09:00-17:30", ["09:00", "17:30"]),
        ('["2031-03-04", "2031-03-09"]', "March 4-9, 2031", ["March 4", "9, 2031"]),
        ('["2031-03-04", "2031-03-09"]', "4th to 9th of March", ["4th", "9th of March"]),
        ('["2031-03-04", "2031-03-09"]', "2031-03-04/2031-03-09", ["2031-03-04", "2031-03-09"]),
        ('{"high": 120, "low": 80}', "120/80", ["120", "80"]),
        ('["ZX410", "ZX77"]', "ZX410/ZX77", ["ZX410", "ZX77"]),
        ("[2641, 3025]", "2,641/3,025", ["2,641", "3,025"]),
        ('["2031-02-01", "2031-02-28"]', "2/1-2/28", ["2/1", "2/28"]),
        ('["2031-03-14", "2031-03-19"]', "March 14 and 19 are free", ["March 14", "19"]),
        ('"2031-03-04"', "fällig am 04.03. um acht", ["04.03."]),
        ('"paypal_7644869"', "the account ending in 4869", ["4869"]),
        ('{"sales": 4182300000}', "| Sales ($M) |\n|---|\n| 4182.3 |", ["4182.3"]),
        ('"ZX410"', "on ZX 410", ["410"]),
        ("[50, 30]", "$50/night for a 30-day stay", ["$50", "30-day"]),
        ('"2031-03-04"', "March 4 and 2 bags", ["March 4"]),
        ('"2031-05-20"', "Gate 2 May 20", ["May 20"]),
        ('"2031-05-20"', "1. May 20, in mid-2031", ["May 20", "2031"]),
        ('{"change": -3.2}', "Sales fell 3.2%", ["3.2%"]),
        ('["ORD-2210", 120]', '{"ORD-2210": 120}', ["ORD-2210", "120"]),
        ('{"total": 120}', '{"line1": {"total": 120, "items": 3}}', ["120"]),
    ],
)
def test_each_value_of_a_phrase_is_found(evidence, answer, values):
    assert served(evidence).statuses(answer) == dict.fromkeys(values, "quoted")
    assert set(Conversation().statuses(answer).values()) == {"unsupported"}


@pytest.mark.parametrize(
    "answer",
    [
        "I checked 3 things, 12 in all, on the 2nd try.",
        "13. Restart it\n14) Wait\n  **15.** Look again\n(16) Stop",
        "## 2.1 Results\nSee step 14 and the note [17].",
        "We are open 24/7, with 2FA.",
        "It ran for 2 days and one hour. These 2 may be late, or 3-4 of them.",
        "In the twenty-first try, as in March. 2 were left.",
        "In Q3 we saw 5xx errors over IPv6, on 4G/5G. I am 100% sure.",
        "Please give your order id (e.g., #W0000000) and a zip code such as 12345.",
        "| # | Name |\n|---|---|\n| 13 | Ada |\n| 14 | Bo |",
        "PLEASE note that the status code is CANCELLED.",
        "Wait a second. First, one moment.",
    ],
)
def test_numbering_and_small_counts_are_passed_over(answer):
    assert Conversation().findings(answer) == ()


def test_an_example_that_asks_for_nothing_is_checked():
    assert Conversation().statuses("Some failed, such as ZX410.") == {"ZX410": "unsupported"}


def test_a_code_without_digits_is_checked_where_it_is_called_one():
    assert Conversation().statuses("Booking reference: QKZTRW") == {"QKZTRW": "unsupported"}
    assert Conversation().user("it's qkztrw").statuses("Reference: QKZTRW") == {"QKZTRW": "quoted"}


def test_a_finding_points_at_the_answer_and_at_the_escaped_evidence():
    conversation = served('{"note": "caf\\u00e9\\n\\"paid\\" \\u20ac1,250.00 today"}')
    (finding,) = conversation.findings("Payé : 1 250 €.")
    assert (finding.text, finding.start, finding.end, finding.kind) == ("1 250 €", 7, 14, "money")
    assert conversation.source(finding) == "\\u20ac1,250.00"


PIECES = [
    *"0123456789",
    "12",
    "000",
    "2031",
    *".,:-/_'$€%()[]{}\"\\ \n",
    "\\u0031",
    "\\n",
    "\udc80",
    "٣",
    "−",
    *"+=×|",
    "QKZTRW",
    "²",
]
PIECES += [
    "e",
    "E",
    "x",
    "T",
    "h",
    "m",
    "am",
    "th",
    "May",
    "million",
    "twenty",
    "first",
    "total",
    "about",
    "°",
    "é",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@settings(max_examples=200)
@given(TEXTS, TEXTS)
def test_any_text_gives_findings_that_are_in_order_and_in_place(evidence, answer):
    conversation, end = served(evidence, answer), 0
    for finding in conversation.findings(answer):
        assert end <= finding.start < finding.end
        assert answer[finding.start : finding.end] == finding.text
        assert finding.source is None or conversation.source(finding)
        end = finding.end


@settings(max_examples=200)
@given(TEXTS)
def test_an_answer_that_repeats_a_result_is_supported(text):
    assert set(served(text).statuses(text).values()) <= {"quoted"}
