"""Drawing answers so that anyone can draw the same, and what the reviews of those come to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from heapq import nsmallest

from ledger.errors import InputError
from ledger.explain.rates import Rate, rate_of
from projections.events.encoding import bytes_of
from projections.events.reviews import ReviewOutcome


@dataclass(frozen=True)
class SampledAnswer:
    # The index of the `answer.served`. Its verdict is the next.
    index: int
    run: str
    # These are None if the run has been erased.
    run_name: str | None = None
    standing: str | None = None
    adverse: bool | None = None
    # The outcome of its latest review.
    review: str | None = None


@dataclass(frozen=True)
class Sample:
    seed: str
    # The size and root of the checkpoint that it was drawn from, and how many answers that had.
    at: int
    root: str
    population: int
    answers: tuple[SampledAnswer, ...]
    erased: int
    unreviewed: int
    # Once all are reviewed: the answers that were in error, and the verdicts that were wrong.
    wrong_answers: Rate | None
    wrong_verdicts: Rate | None


def check_terms(size: int, seed: str, at: int, log_size: int) -> None:
    if type(size) is not int or size < 1 or not isinstance(seed, str) or not seed.strip():
        raise InputError("A sample needs a size of 1 or more, and any words of your own as its seed.")
    if not 1 <= at <= log_size:
        raise InputError(f"The log has {log_size:,} entries, so it has no checkpoint of {at:,}.")


def draw(indexes: Iterable[int], size: int, seed: str, root: bytes) -> list[int]:
    """Those with the lowest SHA-256 of the root, the seed and the index. So a sample can grow."""
    opening = root + sha256(bytes_of(seed)).digest()
    return nsmallest(size, indexes, key=lambda index: sha256(opening + index.to_bytes(8, "big")).digest())


def summed_up(seed: str, at: int, root: str, population: int, answers: Sequence[SampledAnswer]) -> Sample:
    whole = [each for each in answers if each.standing]
    unreviewed = sum(each.review is None for each in whole)
    missed, upheld = ReviewOutcome.MISSED_ERROR, ReviewOutcome.CONFIRMED
    errors = sum(each.review == missed or bool(each.adverse and each.review == upheld) for each in whole)
    # A rate over the part that has been reviewed would lean to whatever was looked at first.
    of = 0 if unreviewed else len(whole)
    rates = rate_of(errors, of), rate_of(sum(each.review != upheld for each in whole), of)
    return Sample(seed, at, root, population, tuple(answers), len(answers) - len(whole), unreviewed, *rates)
