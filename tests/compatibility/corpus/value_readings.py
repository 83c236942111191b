"""Both sides of each limit on how the values rules read a text."""

from .book import around


def values_grouped(book):
    for digits in (*around(9), *around(15)):
        number = "49301234567890123"[:digits]
        book.scene().serve(f"Call +{number}.").answer(f"Call +{number[:2]} {number[2:7]} {number[7:]}.")


def values_hedges(book):
    for earlier in around(3):
        scene = book.scene().serve({"day": "2031-03-04"})
        scene.answer("Not tomorrow. " * earlier + "It is two weeks later, on 2031-03-18.")


def values_identifiers(book):
    for length in (*around(150), *around(300)):
        book.scene().answer(f"It is {'k' * length}7.", f"It is k7{'k' * length}.")


def values_implied(book):
    for earlier in around(2):
        scene = book.scene().serve([*[{"unit": "kg"}] * earlier, {"unit": "minutes", "wait": 90}])
        scene.answer("It takes 1.5 hours.")


def values_index(book):
    for figures in (1023, 1024, 1025, 2100):
        scene = book.scene().serve([n + 0.26 for n in range(figures)])
        scene.answer(" ".join(f"{n}.3;" for n in range(505, 520)))


def values_moments(book):
    for later in around(3):
        scene = book.scene().serve({"day": "2031-03-04"}).user("Make it tomorrow.", *["Go on."] * later)
        scene.answer("It is on 2031-03-05.")
    for year in (2000, 2001):
        dates = f"February 20 and {year}-03-10"
        book.scene().serve(dates).answer(f"Between {dates} lie 19 days.")


def values_plain(book):
    for length in around(200):
        book.scene().serve(("aB7x" * 60)[: length - 5] + "/4711").answer("It is 4711.")


def values_quantities(book):
    for digits in around(9):
        number = "30123456789"[:digits]
        book.scene().serve(f"Call +49 {number[:2]} {number[2:]}.").answer(f"Call {number}.")


def values_readings(book):
    segments = [f"k{n}" for n in range(11, 30)]
    for number in around(16):
        scene = book.scene().serve("-".join(segments[:number]))
        scene.answer(*(f"It is {'-'.join(segments[:run])}." for run in around(6)))


def values_tables(book):
    for length in around(80):
        table = f"| Port | {'Dues ($M)'.rjust(length - 1, 'a')} |\n|---|---|\n| Oban | 41.7 |"
        book.scene().serve({"dues": 41_700_000}).answer(table)


def values_units(book):
    book.scene().serve({"out": "22:10", "back": "01:40", "hours": "48 hours"}).answer(
        "It leaves at 22:10 and is back at 01:40, after 210 minutes.", "It takes 2.0 days."
    )


CASES = [
    values_grouped,
    values_hedges,
    values_identifiers,
    values_implied,
    values_index,
    values_moments,
    values_plain,
    values_quantities,
    values_readings,
    values_tables,
    values_units,
]
