import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.redaction.choices import finders_of
from ledger.redaction.texts import Tokens
from projections.events.tokens import TOKEN

CHOICES = ["emails", "cards", "credentials", {"key": "ssn"}, {"pattern": r"member (\d+)"}]


def redacted(text, key=b"k"):
    return Tokens(key, finders_of(CHOICES, "redact")).redacted(text)


def shown(text):
    return TOKEN.sub(lambda found: f"<{found[0].split('_')[1]}>", redacted(text))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Write to mia.li+x@mail.example.co.uk.", "Write to <email>."),
        ("To: 'o'neil@example.org', <josé@example.es>", "To: '<email>', <<email>>"),
        (
            '{"a": "Hi,\\nmia@example.org", "b": "jos\\u00e9\\u0040example.es"}',
            '{"a": "Hi,\\n<email>", "b": "<email>"}',
        ),
        ('"\\u003cmia@example.org\\u003e"', '"\\u003c<email>\\u003e"'),
        ("/find?to=mia%40example.org&n=2", "/find?to=<email>&n=2"),
        ("メールはmia@example.jpです", "メールは<email>です"),
        ("4111 1111 1111 1111, 3782-822463-10005 or 5555555555554444.", "<card>, <card> or <card>."),
        ('{"card": 4111111111111111, "n": 2}', '{"card": "<card>", "n": 2}'),
        ("key AKIA" + "A" * 16 + " and ghp_" + "a1" * 18, "key <secret> and <secret>"),
        ("sk-ant-api03-" + "a1" * 20 + ", then", "<secret>, then"),
        ("eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2lnbmF0dXJl ok", "<secret> ok"),
        ("postgres://app:hunter2@db:5432/x", "postgres://app:<secret>@db:5432/x"),
        ("Authorization: Bearer abc123abc123abc123", "Authorization: Bearer <secret>"),
        ("-----BEGIN PRIVATE KEY-----\nQUJD\n-----END PRIVATE KEY----- ok", "<secret> ok"),
        ("OPENAI_API_KEY=abc x; {'password': 'a b'}", "OPENAI_API_KEY=<secret> x; {'password': '<secret>'}"),
        (
            '{"SSN": "a\\"b\\\\", "user.ssn": 7, "ssn": null}',
            '{"SSN": "<field>", "user.ssn": "<field>", "ssn": null}',
        ),
        ('{"ssn": {"a": "}", "b": [1]}, "n": 2}', '{"ssn": "<field>", "n": 2}'),
        (
            json.dumps([json.dumps({"ssn": 'a"b', "n": 2})]),
            json.dumps([json.dumps({"ssn": "<field>", "n": 2})]),
        ),
        ("member 4417 paid", "member <value> paid"),
    ],
)
def test_a_value_is_replaced_however_it_is_written(text, left):
    assert shown(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "react@18.2.0, @mia, 3 @ $4.50",
        "4111111111111112, 1700000000000004, 0.4111111111111111, a4111111111111111",
        '{"max_tokens": 900, "token": "next", "lesson": 4}',
        "task-0123456789abcdef01234567 and Basic understanding",
    ],
)
def test_what_only_looks_like_one_is_left(text):
    assert redacted(text) == text


def test_one_value_has_one_token_under_one_key():
    emails = redacted('Mia@Example.org mia%40example.org {"ssn": "mia@example.org"} max@example.org')
    first, second, third, other = TOKEN.findall(emails)
    assert first == second == third != other
    assert first != redacted("mia@example.org", b"another run's")
    assert re.fullmatch(r"(\w+_1111) \1", redacted("4111111111111111 4111-1111-1111-1111"))


PIECES = [
    "mia@example.org",
    "4111111111111111",
    "ssn",
    "api_key",
    "member 4417",
    '"',
    "\\",
    "\n",
    " ",
    "é",
    "}",
]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join)
values = st.recursive(
    texts | st.sampled_from([4111111111111111, 7, None]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["ssn", "a", "api_key"]), inner)
    ),
    max_leaves=6,
)


@given(values)
def test_json_stays_json_with_nothing_left_to_redact(value):
    once = redacted(json.dumps({"a": value}))
    assert "a" in json.loads(once)
    assert not re.search("mia@|4111111111111111|member 4417", once)
    assert redacted(once) == once


NUMBERS = [12345678, -12345678, 0.12345678, 12345678.5, 12345678.12345678, 1.2345678e-30, "id 12345678", 84.5]
documents = st.recursive(
    st.sampled_from([*NUMBERS, 'say "x\\', "[1] 12345678."]),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.fixed_dictionaries(
            {"a": inner}, optional={"ssn": st.sampled_from([4711, {"x": [2]}]), "b": inner}
        )
        | st.builds(
            lambda each, indent: json.dumps({"in": each}, indent=indent), inner, st.sampled_from([None, 1])
        )
    ),
    max_leaves=6,
)


def leaves(value):
    """Each, with the JSON within a string opened."""
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [leaf for key, each in items for leaf in (["<ssn>"] if key == "ssn" else leaves(each))]
    return [value]


@given(documents)
def test_part_of_a_number_and_json_within_a_string_leave_every_level_readable(value):
    tokens = Tokens(b"k", finders_of([{"pattern": r"\b\d{8}\b"}, {"key": "ssn"}], "redact"))
    once = tokens.redacted(json.dumps([value]))
    before, after = leaves([value]), leaves(json.loads(once))
    assert "12345678" not in TOKEN.sub("", once) and len(before) == len(after)
    assert [each == 84.5 for each in before] == [each == 84.5 for each in after]
