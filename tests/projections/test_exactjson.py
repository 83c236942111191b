import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projections.exactjson import NotJson, Number, Unreadable, dumps, loads, read, walk, whole_number

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@given(values)
def test_it_reads_what_the_standard_library_writes(value):
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    assert dumps(loads(text)) == text


@pytest.mark.parametrize(
    ("text", "scaled", "integer"),
    [
        ("7", (7, 0), True),
        ("-7.10", (-710, -2), False),
        ("7e2", (7, 2), False),
        ("1.5E-003", (15, -4), False),
    ],
)
def test_a_number_keeps_its_last_written_place(text, scaled, integer):
    number = loads(text)
    assert (number.scaled(), number.is_integer, number.value) == (scaled, integer, Fraction(text))


@pytest.mark.parametrize(
    ("text", "kind"),
    [("9" * 1000, Number), ("9" * 1001, Unreadable), ("1e999", Number), ("1e1000", Unreadable),
     ("1e-1000", Unreadable), ("1e" + "9" * 5000, Unreadable), ("NaN", Unreadable),
     ("-Infinity", Unreadable)],
    ids=range(8),
)  # fmt: skip
def test_numbers_past_the_limit_are_unreadable(text, kind):
    assert type(loads(text)) is kind


def test_only_the_repeated_key_is_unreadable():
    assert loads('{"a": 1, "b": 2, "a": 1}') == {"a": Unreadable(), "b": Number("2")}


@pytest.mark.parametrize(("depth", "found"), [(199, ["1", "2"]), (200, ["2"]), (100_000, ["2"])])
def test_only_the_part_nested_too_deep_is_unreadable(depth, found):
    text = '{"deep": ' + "[" * depth + '1, "]\\"["' + "]" * depth + ', "b": 2}'
    assert [node.text for _, node in walk(loads(text)) if isinstance(node, Number)] == found


def test_text_that_is_not_json_names_the_place_or_is_read_as_itself():
    with pytest.raises(NotJson, match="line 2, column 6"):
        loads('{\n"a": oops}')
    assert [read(text) for text in ("oops", "[" * 999, '"' + "[" * 999)] == [
        "oops",
        "[" * 999,
        '"' + "[" * 999,
    ]


def test_long_integers_do_not_meet_the_interpreters_limit():
    assert whole_number("-" + "9" * 9000) == 1 - 10**9000


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "empty"),
        ('{"a": ', "too soon"),
        ("```json\n[]\n```", "fence"),
        ("// claims\n[]", "comments"),
        ("[1,\n]", "comma"),
        ('{"a": 1, }', "comma"),
    ],
)
def test_a_common_slip_is_named(text, words):
    with pytest.raises(NotJson, match=words):
        loads(text)


def test_brackets_in_strings_and_side_by_side_are_not_depth():
    value = ["[" * 300, '"' + "{" * 300, *[[{}]] * 300]
    assert loads(json.dumps(value)) == value


def test_a_long_text_holds_each_number_once():
    numbers = loads("[" + "7.0, 7," * 10 + " " * 2**20 + "8]")
    assert len(set(map(id, numbers))) == 3 and dumps(numbers[:2]) == "[7.0,7]"
