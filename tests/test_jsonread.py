import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.jsonread import Malformed, RawObject, elements

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\,}] é', max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('ab"}', max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(
    st.dictionaries(st.text('ab"', max_size=1), VALUES), st.sampled_from(["a", "z"]), VALUES, st.booleans()
)
def test_changing_a_member_agrees_with_the_standard_library(members, key, value, spaced):
    text = json.dumps(members, indent=1 if spaced else None)
    assert json.loads(RawObject(text).changed({key: json.dumps(value)})) == members | {key: value}


def test_all_that_is_not_changed_keeps_its_spelling():
    deep, long = "[" * 5000 + "]" * 5000, "9" * 5000
    text = f'{{ "a" : 7.10,"b":1, "c":[1E+2, NaN,"\\u00e9"], "d":{deep},"e":{long} }}'
    members = RawObject(text)
    assert members.changed({"b": "2"}) == text.replace('"b":1', '"b":2')
    assert members.array("c") == ["1E+2", "NaN", '"\\u00e9"']
    assert (members.raw("a"), members.raw("d"), members.raw("e")) == ("7.10", deep, long)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        "7",
        '{"a"}',
        '{"a":}',
        '{"a":1,}',
        "{1:2}",
        '{"a":1} x',
        '{"a":1 "b":2}',
        '{"a":' + "[" * 5000,
    ],
)
def test_what_is_not_an_object_is_refused(text):
    with pytest.raises(Malformed):
        RawObject(text)


def test_an_array_gives_the_text_of_each_element():
    assert elements(" [ ] ") == []
    assert elements('[1.0 , {"a":[2]}]') == ["1.0", '{"a":[2]}']
