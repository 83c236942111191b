import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.explain.entailment.notation import spell
from projections.entailment.v1.paths import descend, parse_path, parse_pattern


@pytest.mark.parametrize("path", ["a[0].b", "a.0.b", "$.a[0].b", '["a"][0]["b"]', '$["a"].0.b'])
def test_spellings_of_one_path_give_the_same_steps(path):
    assert parse_path(path) == ("a", "0", "b")


@pytest.mark.parametrize("path", ["", ".", "a.", "a..b", "a[", "a[-1]", "a['b']", "a[0]b", "a[*]", r'["\x"]'])
def test_a_malformed_path_is_not_read(path):
    assert parse_path(path) is None


def test_marks_are_plain_keys_when_quoted_or_within_a_word():
    assert parse_path("$") == ()
    assert parse_path('$ref["*"]["x.y"]') == ("$ref", "*", "x.y")
    assert parse_pattern("a[*].*") == ("a", None, None)


@given(st.lists(st.one_of(st.integers(0, 99), st.text(), st.text('$*.[]"\\ a', max_size=3)), max_size=4))
def test_any_steps_are_read_back_from_their_spelling(steps):
    assert parse_path(spell(steps)) == tuple(map(str, steps))


@pytest.mark.parametrize("index", ["01", "2", "-1", "１", "9" * 5000])
def test_only_a_plain_index_within_a_list_names_an_element(index):
    assert descend(["x", "y"], (index,)) is None
