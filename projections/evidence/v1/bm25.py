"""BM25 (k1 1.2, b 0.75) in whole numbers, so that every platform ranks alike."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain

from projections.events.evidence import Ranked
from projections.evidence.v1.terms import terms

# The share of a claim's terms that a block must have.
FLOOR = Fraction(1, 6)
# One shared term is too often chance, unless the claim has no more terms than this.
_SHORT_CLAIM = 4


class Index:
    """Texts, ready to be ranked against any number of claims."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._lengths: list[int] = []
        # For each term, the number of a text at each of its occurrences. A source may have millions in all.
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        # No term has a space in it, and most of what lies between two spaces has been seen before.
        terms_of = lru_cache(1 << 16)(partial(terms, every_letter=True))
        for number, text in enumerate(texts):
            found = list(chain.from_iterable(map(terms_of, text.split(" "))))
            self._lengths.append(len(found))
            for term in found:
                self._postings[term].append(number)
        self._total = sum(self._lengths)

    def rank(self, wanted: Sequence[str], limit: int, floor: Fraction = FLOOR) -> list[Ranked]:
        """The best texts for these distinct terms, of those that clear the floor.

        The earlier wins a tie, and a text that is repeated, as titles and menus are, takes only one place.
        """
        scores, shared = self._scores(wanted)
        needed = -(-len(wanted) * floor.numerator // floor.denominator)
        needed = max(needed, 1 if len(wanted) <= _SHORT_CLAIM else 2)
        best: dict[str, Ranked] = {}
        for _, n in sorted((-score, n) for n, score in scores.items() if shared[n] >= needed):
            if len(best) == limit:
                break
            best.setdefault(self._texts[n], Ranked(block=n, score=scores[n], terms=shared[n]))
        return list(best.values())

    def fullest(self, wanted: Sequence[str], limit: int) -> list[int]:
        """The texts that have the most of these terms, however long they are."""
        scores, shared = self._scores(wanted)
        return sorted(scores, key=lambda number: (-shared[number], -scores[number], number))[:limit]

    def _scores(self, wanted: Sequence[str]) -> tuple[Counter[int], Counter[int]]:
        scores: Counter[int] = Counter()
        shared: Counter[int] = Counter()
        size, total = len(self._lengths), self._total
        for term in wanted:
            postings = Counter(self._postings.get(term, ()))
            weight = _idf(size, len(postings)) if postings else 0
            for number, count in postings.items():
                # count * (k1 + 1) / (count + k1 * (1 - b + b * length / mean)), times 10 * total throughout.
                below = (10 * count + 3) * total + 9 * self._lengths[number] * size
                scores[number] += weight * 22 * count * total // below
                shared[number] += 1
        return scores, shared


def _idf(size: int, having: int) -> int:
    """ln(1 + (size - having + 0.5) / (having + 0.5)) in millionths. Decimal rounds `ln` correctly."""
    context = Context(prec=30, rounding=ROUND_HALF_EVEN, Emin=-999, Emax=999, capitals=1, clamp=0, traps=[])
    ratio = context.divide(Decimal(2 * size + 2), Decimal(2 * having + 1))
    return int(context.scaleb(context.ln(ratio), 6))
