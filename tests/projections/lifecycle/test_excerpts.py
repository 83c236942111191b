import pytest
from hypothesis import given
from hypothesis import strategies as st

from projections.lifecycle.v1.excerpts import Excerpts

BLOCKS = [
    "Intro",
    "",
    "The board called it “an inter-\nnational  ﬁrst”, and the pier is unsafe. Fees rose 25.5% to 1 5",
    "7 ships left the har-",
    "bour at dawn. 港口已经关闭了",
]


@pytest.mark.parametrize(
    ("words", "block", "text"),
    [
        ('called it "an international first", and', 2, "called it “an inter-\nnational  first”, and"),
        ("the\n pier\u00a0is unsafe.", 2, "the pier is unsafe."),
        ("1  5 7 ships", 2, "1 5\n7 ships"),
        ("left the harbour at dawn", 3, "left the har-\nbour at dawn"),
        ("已经关闭", 4, "已经关闭"),
    ],
)
def test_white_space_quote_marks_and_line_breaks_are_set_aside(words, block, text):
    found = Excerpts(BLOCKS).locate(words)
    assert (found.block, found.text) == (block, text)


@pytest.mark.parametrize(
    "words",
    [
        "the pier is safe",
        "safe. Fees rose",
        "5.5% to",
        "5% to",
        "Fees rose 25",
        "to 15",
        "57 ships",
        "THE BOARD",
        " “” ",
    ],
)
def test_other_words_and_parts_of_words_or_numbers_are_not_found(words):
    assert Excerpts(BLOCKS).locate(words) is None


@given(st.lists(st.sampled_from(["a", "bc", "12", "3", "x-y", "“q”", "é", "港"]), min_size=1), st.data())
def test_any_run_of_whole_words_is_found(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    end = data.draw(st.integers(start + 1, len(words)))
    assert Excerpts(["9", " ".join(words)]).locate("\n ".join(words[start:end])) is not None
