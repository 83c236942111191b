import gzip
import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.importers import records as module
from ledger.importers.jsonvalues import written
from ledger.importers.records import Broken, records


def cut(content):
    Path("f").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [
        (each.place.line, None if isinstance(each, Broken) else written(each.value)) for each in records("f")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encoding_line_ends_and_gzip_make_no_difference(encoding, newline, pack):
    text = '{"price": "€7"}\n\n  \n{"b": 7.10}\n'.replace("\n", newline)
    assert cut(pack(text.encode(encoding))) == [(1, '{"price":"€7"}'), (4, '{"b":7.10}')]


@pytest.mark.parametrize(
    "value",
    [
        "[7.10,1E+2,-0,1e999999]",
        '{"a":1,"a":2}',
        "[NaN,-Infinity]",
        "9" * 5000,
        "[NaN," + "[" * 30000 + "1.0" + "]" * 30000 + ",Infinity]",
    ],
    ids=["spelling", "repeated key", "constants", "long number", "deep nest"],
)
def test_a_value_is_written_again_as_it_came(value):
    assert cut(f'{{"v":{value}}}') == [(1, f'{{"v":{value}}}')]


@pytest.mark.parametrize(
    "line", ['{"a": [1, {"b": "text"}]}', '[{"a": 1}, {"b": [2]}]', '{"data": [{"a": 1}]}']
)
def test_a_line_cut_anywhere_is_named_and_spares_the_next(line):
    for end in range(1, len(line)):
        found = cut(f'{{"first": 1}}\n{line[:end]}\n{{"last": 3}}\n')
        assert [number for number, value in found if value is None] == [2], line[:end]
        assert found[-1] == (3, '{"last":3}'), line[:end]


def test_a_broken_element_of_an_indented_array_spares_the_others():
    text = json.dumps([{"a": 1}, {"b": {"c": 2}}, {"d": 3}], indent=2).replace('"c": 2', '"c": oops')
    assert cut(text) == [(2, '{"a":1}'), (5, None), (10, '{"d":3}')]


def test_an_array_that_is_cut_short_gives_its_whole_elements():
    assert cut('[{"a": 1}, {"b": 2}, {"c"') == [(1, '{"a":1}'), (1, '{"b":2}'), (1, None)]


def test_gzip_that_is_cut_short_gives_what_came_before():
    whole = gzip.compress("".join(f'{{"n": {n * 7919}}}\n' for n in range(5000)).encode())
    Path("f").write_bytes(whole[: len(whole) // 2])
    *sound, last = records("f")
    assert len(sound) > 1000
    assert not any(isinstance(each, Broken) for each in sound)
    assert "gzip" in last.problem


@settings(max_examples=60)
@given(
    st.lists(
        st.dictionaries(
            st.sampled_from("abc"),
            st.integers() | st.sampled_from(["", 'é😀\\"]', "x" * 40]) | st.none(),
            max_size=3,
        ),
        max_size=5,
    ),
    st.sampled_from([None, 1]),
)
def test_where_a_read_ends_makes_no_difference(values, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CHUNK", 16)
        for text in (json.dumps(values, indent=indent), "\n".join(map(json.dumps, values))):
            assert [json.loads(value) for _, value in cut(text)] == values


@pytest.mark.parametrize("shape", ["[%s]", '{"total": 1, "data": [%s]}'])
def test_a_large_file_on_one_line_is_not_held_in_memory(shape):
    Path("f").write_text(shape % ",".join([json.dumps({"text": "x" * 20_000})] * 1500))
    tracemalloc.start()
    count = sum(1 for _ in records("f"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1500
    assert peak < Path("f").stat().st_size / 4
