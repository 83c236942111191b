"""Work is bounded by a count of steps, never by time, so that every machine stops at the same place."""

from fractions import Fraction

# For one comparison, or one case of a `per_case` claim.
STEPS_PER_DECISION = 100_000
# For all the claims that are judged together.
STEPS_PER_SUBMISSION = 1_000_000
# Added for each claim, so that a costly one cannot starve the ordinary ones after it.
STEPS_PER_CLAIM = 500


class OutOfSteps(Exception):
    pass


class Budget:
    __slots__ = ("_floor", "_left")

    def __init__(self) -> None:
        self._left = STEPS_PER_SUBMISSION
        self._floor = 0

    def begin_claim(self) -> None:
        self._left += STEPS_PER_CLAIM
        self._floor = 0

    def begin_decision(self) -> None:
        self._floor = max(self._left - STEPS_PER_DECISION, 0)

    def end_decision(self) -> None:
        self._floor = 0

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < self._floor:
            self._left = self._floor
            raise OutOfSteps


def weight(number: Fraction | None) -> int:
    """The steps that arithmetic on this number costs. Reducing a fraction is quadratic in its length."""
    if number is None:
        return 1
    return 1 + ((number.numerator.bit_length() + number.denominator.bit_length()) >> 10) ** 2
