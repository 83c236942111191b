"""Both sides of each limit on the arithmetic that the values rules try."""

import random
from decimal import Decimal

from .book import around, words


def told(book, *answers, figures=None):
    """The figures of the answers but the last are evidence, and in no result that could be summed."""
    return book.scene().user(figures or " ".join(answers[:-1]), role="system").answer(*answers)


def ending(book, known, end):
    """One answer, of which only the end is not evidence."""
    return told(book, f"{known} {end}", figures=known)


def prices(number, seed=1):
    chance = random.Random(seed)
    return [Decimal(cents) / 100 for cents in chance.sample(range(1001, 9999, 2), number)]


def listed(amounts, sign="$"):
    return "; ".join(f"{sign}{amount}" for amount in amounts) + "."


def rows(**columns):
    """As JSON text, so that each figure keeps its spelling."""
    cells = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
    return "[" + ", ".join("{" + ", ".join(f'"{k}": {v}' for k, v in row) + "}" for row in cells) + "]"


def values_arithmetic(book):
    for between in around(3):
        told(book, "They are $31 and $46.", *["It is 17%."] * between, "The total is $77.")
    for between in around(79):
        ending(book, "They are $31 and $46. " + "17%; " * between, "The total is $77.")
    for times in (500, 501):
        book.scene().answer("; ".join(f"{10 + n // 60}:{n % 60:02}" for n in range(times)))
    for failures in around(20):
        wrong = "; ".join(f"{31 + n}%" for n in range(failures))
        scene = book.scene().serve({"balance": 1412.37}).user("Pay in $50.")
        scene.answer(f"{wrong}. It stands at $1,462.37.")


def values_derivation(book):
    for between in around(3):
        others = listed([700 + 100 * n for n in range(between)])
        ending(book, f"$13; {others} $21; $900.5; $47.", "The total is $81.")
    for number in around(40):
        amounts = prices(number)
        ending(book, listed(amounts), f"The total is ${sum(amounts)}.")
    for times in range(2, 10):
        ending(book, "It is $17.", f"The total is ${17 * times}.")


def values_equations(book):
    for operands in around(20):
        amounts = [Decimal(5000), *prices(operands - 2)]
        known = " - ".join(f"${amount}" for amount in amounts) + " × 3"
        ending(book, known, f"= ${amounts[0] - sum(amounts[1:]) - 2 * amounts[-1]}")
    for gap in around(60):
        ending(book, f"$31 {'k' * (gap - 4)} × 46", "= $1,426")
        ending(book, f"$31 {'k' * (gap - 4)} × 1.7 + $5", "= $57.70")


def values_families(book):
    for number in around(7):
        amounts = prices(number)
        share = 100 * amounts[0] / sum(amounts)
        book.scene().serve(rows(dues=amounts)).answer(f"Its share is {share:.3f}%.")
    columns = {name: prices(3, seed) for seed, name in enumerate(words(5))}
    for amounts in columns.values():
        book.scene().serve(rows(**columns)).answer(f"Its share is {100 * amounts[0] / sum(amounts):.3f}%.")
    for balance in around(950):
        book.scene().serve(f'{{"balance": {balance}.00}}').user("Pay in $50.").answer(
            f"It is ${balance + 50}."
        )


def values_recent(book):
    for later in around(8):
        scene = book.scene().serve(rows(dues=prices(5)))
        for seed in range(later):
            scene.serve(rows(dues=prices(2, seed + 2)))
        scene.answer(f"The total is ${sum(prices(5))}.")
    for total in around(200):
        book.scene().serve(rows(ships=[31, 46, total - 77])).answer(f"There are {total}.")
    for total in around(1000):
        book.scene().serve(rows(dues=[310, 460, total - 770])).answer(f"It is ${total}.")


def values_rows(book):
    for lines in around(200):
        table = "port,dues\n" + "Oban,5\n" * (lines - 2) + "Oban,5"
        book.scene().serve(table).answer(f"There are {lines - 1} ports.")


def values_search(book):
    for between in range(9):
        others = listed([700 + 100 * n for n in range(between)])
        ending(book, f"$31; {others} $46.", "The total is $77.")
        ending(book, f"$31; {others} $46.", "It is $77.")
    for between in around(4):
        counts = "; ".join(f"{n} bags" for n in range(5, 5 + between))
        ending(book, f"11 nights; {counts}; $17.", "The total is $187.")


def values_sheets(book):
    def total(result, amounts):
        book.scene().serve(result).answer(f"The total is ${sum(amounts)}.")

    for length in (256 * 1024, 256 * 1024 + 1):
        total(rows(dues=prices(5)).ljust(length), prices(5))
    for number in around(100):
        total(rows(dues=prices(number)), prices(number))
    for number in around(200):
        total(rows(**dict.fromkeys(words(number - 1), (1, 2, 3)), dues=prices(3)), prices(3))
    for length in around(30):
        total(rows(dues=[f"{amount:.2f}".ljust(length, "0") for amount in prices(3)]), prices(3))
    for number in around(60):
        balances = dict.fromkeys(words(number - 1), 11.5) | {"balance": 1412.37}
        book.scene().serve(balances).user("Pay in $50.").answer("It stands at $1,462.37.")
    for groups in around(5):
        ships = [{"flag": flag} for flag in words(groups - 1) + ["blue"] * 17]
        book.scene().serve(ships).answer("There are 17.")
    for number in around(13):
        book.scene().serve([{"flag": "blue"}] * number).answer(f"There are {number}.")


def values_wider(book):
    for balance in ("0.49", "0.51", "1.49", "1.51"):
        scene = book.scene().serve(f'{{"balance": {balance}}}').user("Pay in $0.50.")
        scene.answer(f"It stands at ${Decimal(balance) + Decimal('0.50')}.")


CASES = [
    values_arithmetic,
    values_derivation,
    values_equations,
    values_families,
    values_recent,
    values_rows,
    values_search,
    values_sheets,
    values_wider,
]
