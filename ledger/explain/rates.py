"""A proportion with its confidence interval."""

from dataclasses import dataclass
from math import sqrt

_Z = 1.959964


@dataclass(frozen=True)
class Rate:
    """With Wilson's 95% interval, which takes the answers to be independent."""

    count: int
    of: int
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({self.low:.1%} to {self.high:.1%})"


def rate_of(count: int, of: int) -> Rate | None:
    if not of:
        return None
    centre, reach = count + _Z**2 / 2, _Z * sqrt(count * (of - count) / of + _Z**2 / 4)
    low, high = (round(min(1, max(0, end / (of + _Z**2))), 6) for end in (centre - reach, centre + reach))
    return Rate(count, of, round(count / of, 6), low, high)
