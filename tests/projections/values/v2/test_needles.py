from hypothesis import given
from hypothesis import strategies as st

from projections.values.v2 import needles


@given(st.integers(-12, 12), st.lists(st.sampled_from(["crate", "crates", " ", "cr", "\n"]), max_size=8))
def test_a_hit_across_the_end_of_a_stretch_is_found_once(shift, parts):
    text, needle = " " * (needles._STRETCH + shift) + "".join(parts) + " " * 500, needles.word("crate")
    assert [hit.span() for hit in needle.hits(text)] == [hit.span() for hit in needle.pattern.finditer(text)]
