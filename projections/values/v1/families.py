"""The longer formulas, in families. `wider` admits a family only if it passes few values by chance."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

from projections.values.v1 import units
from projections.values.v1.cues import Cue
from projections.values.v1.readings import BARE, PERCENT
from projections.values.v1.search import Search, Term, added, distinct, net, shown
from projections.values.v1.sheets import Sheet

_MOST_ROWS = 7
_MOST_COLUMNS = 3
# A whole amount of four digits is as rare as a small one with cents.
_LARGE = 1000

Family = Iterator[tuple[Fraction, str]]


def families(search: Search, sheets: Sequence[Sheet], asked: Sequence[Term]) -> Iterator[tuple[Family, bool]]:
    """Each family, and whether its results need only round to the target."""
    target = search.target
    # Only a value with decimals is rare enough to do without a cue, or for operands that no answer has shown.
    has_decimals = target.size.denominator > 1 and target.factor == 1
    if units.is_money(target.unit) and (has_decimals or target.size >= _LARGE):
        yield _moved(search, sheets, asked), False
        for sheet in sheets:
            yield _converted(search, sheet), True
    sheets = sheets if has_decimals else ()
    if target.unit == PERCENT:
        for sheet in sheets:
            yield _changes(sheet), True
            yield _shares(sheet), True
        return
    for sheet in sheets if units.is_money(target.unit) else ():
        yield _quotients(sheet), True
    cued = bool(search.cues & Cue.WORKED_OUT)
    for family in (_alternate, _some, _signed, _far_pairs, _scaled) if cued or has_decimals else ():
        yield family(search), False
    if has_decimals and Cue.CHANGE in search.cues:
        yield _with_gap(search), False
    for sheet in sheets if units.is_money(target.unit) else ():
        if Cue.LISTED_PRICE not in search.cues:
            yield _with_figure(search, sheet), False
        if not cued:
            continue
        yield _lines(sheet), False
        for column in [each for each in sheet.columns if _is_priced(each)][:_MOST_COLUMNS]:
            rows = [_term(figure) for figure in column]
            yield _subsets(rows) if search.adds else iter(()), False
            yield _exchanged(search, rows), False


def _term(figure: Decimal) -> Term:
    return Term(Fraction(figure.copy_abs()), BARE, shown(figure.copy_abs()))


def _is_priced(column: list[Decimal]) -> bool:
    return len(column) <= _MOST_ROWS and any(Fraction(figure).denominator > 1 for figure in column)


def _less(first: Sequence[Term], second: Sequence[Term]) -> tuple[Fraction, str]:
    size = net(first, second)
    if size.numerator < 0:
        first, second, size = second, first, -size
    return size, " - ".join([" + ".join([term.label for term in first]), *(term.label for term in second)])


def _listed(search: Search, most: int) -> list[Term]:
    """The nearest amounts before the value, with repeats, or those of the answers before."""
    unit = search.target.unit
    own = search.like(search.before, unit)
    return (own if len(own) > 1 else own + search.like(search.earlier, unit))[:most]


def _alternate(search: Search) -> Family:
    """Where each line has an old and a new price: the total of either, and the difference of the totals."""
    terms = _listed(search, 24)
    for width in (2, 3):
        for lines in range(2, len(terms) // width + 1):
            columns = [terms[start : width * lines : width][::-1] for start in range(width)]
            yield from map(added, columns)
            if search.subtracts:
                yield from (_less(a, b) for a, b in combinations(columns, 2))


def _subsets(terms: Sequence[Term]) -> Family:
    for count in range(2, len(terms) + 1):
        yield from map(added, combinations(terms, count))


def _some(search: Search) -> Family:
    return _subsets(_listed(search, 8)[::-1] if search.adds else ())


def _signed(search: Search) -> Family:
    terms = _listed(search, 5)[::-1] if search.subtracts else []
    for signs in product((0, 1, -1), repeat=len(terms)):
        if 1 in signs and -1 in signs and signs.index(1) < signs.index(-1):
            plus, minus = ([t for t, s in zip(terms, signs, strict=True) if s == sign] for sign in (1, -1))
            yield _less(plus, minus)


def _far_pairs(search: Search) -> Family:
    for a, b in combinations(search.pool(search.target.unit, 20), 2):
        if search.adds:
            yield added((b, a))
        if search.subtracts:
            yield _less((a,), (b,))


def _scaled(search: Search) -> Family:
    """A stated count times a sum or a difference, or times a price with something added."""
    terms = distinct(_listed(search, 8), 3)
    for count in search.counts()[:2]:
        for a, b in permutations(terms, 2):
            if search.adds:
                yield count.size * (a.size + b.size), f"{count.label} * ({a.label} + {b.label})"
                yield count.size * a.size + b.size, f"{count.label} * {a.label} + {b.label}"
            if search.subtracts:
                yield count.size * (a.size - b.size), f"{count.label} * ({a.label} - {b.label})"


def _with_gap(search: Search) -> Family:
    """One item's difference, with that between the old and the new price of another in an earlier answer."""
    unit = search.target.unit
    for stated, (a, b) in product(search.near(unit, 1), pairwise(search.like(search.earlier, unit)[:12])):
        high, low = (a, b) if a.size > b.size else (b, a)
        yield _less((stated, high), (low,))
        yield _less((stated, low), (high,))


def _with_figure(search: Search, sheet: Sheet) -> Family:
    figures = distinct([_term(figure) for figure in sheet.decimals], len(sheet.decimals))
    for stated, figure in product(search.pool(search.target.unit, 2), figures):
        if search.adds:
            yield added((stated, figure))
        if search.subtracts:
            yield _less((stated,), (figure,))


def _exchanged(search: Search, rows: list[Term]) -> Family:
    """The amounts that the answer lists, against as many rows of a column."""
    stated = _listed(search, 4) if search.subtracts else []
    for count in range(2, len(stated) + 1):
        for chosen in combinations(rows, count):
            yield _less(stated[:count][::-1], chosen)


def _converted(search: Search, sheet: Sheet) -> Family:
    """The amount in another currency, or the count, that is next to it, at a rate from a result."""
    before = [term for term in search.before[:2] if not term.small]
    for term in (*before[:1], *search.after[:1]):
        priced = units.is_money(term.unit) or (term.unit == BARE and not term.small)
        if term.supported and priced and term.unit != search.target.unit:
            for rate in map(_term, sheet.decimals):
                yield term.size * rate.size, f"{term.label} * {rate.label}"


def _moved(search: Search, sheets: Sequence[Sheet], asked: Sequence[Term]) -> Family:
    """A balance, after the amount that the user named has been paid into it or out of it."""
    unit = search.target.unit
    served = [_term(figure) for sheet in sheets[:2] for figure in sheet.decimals]
    for amount, balance in product(asked, [*search.pool(unit), *served]):
        if amount.unit in (unit, BARE):
            yield added((balance, amount))
            yield _less((balance,), (amount,))


def _lines(sheet: Sheet) -> Family:
    for count, price in sheet.lines:
        yield Fraction(count) * Fraction(price), f"{shown(count)} * {shown(price)}"


def _changes(sheet: Sheet) -> Family:
    """From each row of a column to the next, in percent."""
    for column in sheet.columns[:_MOST_COLUMNS]:
        for old, new in pairwise(map(_term, column) if min(column) > 0 else ()):
            size, text = _less((old,), (new,))
            yield 100 * size / old.size, f"100 * ({text}) / {old.label}"


def _shares(sheet: Sheet) -> Family:
    """Each row's share of its column, in percent."""
    for column in sheet.columns[:_MOST_COLUMNS]:
        if len(column) <= _MOST_ROWS and min(column) > 0:
            total, text = added(rows := list(map(_term, column)))
            yield from ((100 * row.size / total, f"100 * {row.label} / ({text})") for row in rows)


def _quotients(sheet: Sheet) -> Family:
    """A column of amounts over a column of counts, row by row and in all: revenue for each order."""
    columns = [list(map(_term, each)) for each in sheet.columns[:_MOST_COLUMNS] if len(each) <= _MOST_ROWS]
    for amounts, counts in permutations(columns, 2):
        if len(amounts) == len(counts) and all(each.size.denominator == 1 and each.size for each in counts):
            for amount, count in zip(amounts, counts, strict=True):
                yield amount.size / count.size, f"{amount.label} / {count.label}"
            (top, over), (bottom, under) = added(amounts), added(counts)
            yield top / bottom, f"({over}) / ({under})"
