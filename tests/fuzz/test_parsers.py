import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.fuzz_targets import TARGETS, TOKENS

ON_DISK = ("export", "proof-file")
PIECES = st.sampled_from(TOKENS) | st.binary(max_size=3)


@st.composite
def edited(draw, seeds):
    """A seed with a few bytes changed, cut, replaced, put in or repeated."""
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 3))):
        # Hypothesis favours small integers, which would leave the end of a long seed alone.
        at = draw(st.integers(0, 2**32)) * 2654435761 % (len(data) + 1)
        if draw(st.booleans()):
            # The next letter or digit mostly keeps the form, and so reaches the hashes and signatures.
            data = data[:at] + bytes(byte ^ 1 for byte in data[at : at + 1]) + data[at + 1 :]
            continue
        piece = draw(PIECES | st.just(data[at : at + 45]))
        data = data[:at] + piece + data[at + draw(st.sampled_from([0, 1, len(piece), 45])) :]
    return data


def reshaped(value, others):
    """Every copy of a JSON value with one part dropped, repeated, or replaced by one of `others`."""
    yield from others
    if isinstance(value, dict):
        for key, member in value.items():
            yield {name: each for name, each in value.items() if name != key}
            yield from (value | {key: changed} for changed in reshaped(member, others))
    elif isinstance(value, list):
        for at, element in enumerate(value):
            yield value[:at] + value[at + 1 :]
            yield value[: at + 1] + value[at:]
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in reshaped(element, others))


@pytest.mark.parametrize("name", TARGETS)
def test_edited_input_is_refused_or_read_faithfully(name):
    check, seeds = TARGETS[name]
    for seed in seeds:
        check(seed)
    settings(max_examples=50 if name in ON_DISK else 120)(given(edited(seeds))(lambda data: check(data)))()


@pytest.mark.parametrize("name", ["proof-file", "claims", "body"])
def test_json_of_any_other_shape_is_refused_or_read_faithfully(name):
    check, seeds = TARGETS[name]
    for seed in seeds:
        first, newline, text = seed.rpartition(b"\n")
        for value in reshaped(json.loads(text), [None, -1, "", "\ud800", [], [None], {}]):
            check(first + newline + json.dumps(value).encode())


@pytest.mark.parametrize("name", TARGETS)
def test_memory_stays_in_proportion_to_the_input(name):
    check, seeds = TARGETS[name]
    check(seeds[-1])
    for seed in {seeds[0], seeds[-1]}:
        for filler in (b"\n", b"9", b"[", b"\xff"):
            for at in {seed.find(b"\n") + 1, len(seed) // 2, len(seed)}:
                data = seed[:at] + filler * 20_000 + seed[at:]
                tracemalloc.start()
                try:
                    check(data)
                    peak = tracemalloc.get_traced_memory()[1]
                finally:
                    tracemalloc.stop()
                assert peak < 100 * len(data), (filler, at)
