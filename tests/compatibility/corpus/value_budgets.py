"""Both sides of each budget of the values rules. These are the costly cases."""

import random
from string import ascii_uppercase

from projections.events.quotes import QuoteSubmitted

from .book import around


def values_record(book):
    for typed in around(100):
        book.scene().user("kxqzpt " * (typed - 1) + "bqxwzt").answer("Its code is BQXWZT.")
    book.scene().answer("7; " * 9999 + "4711; 4712")
    scene = book.scene().serve("4711;".rjust(8 * 1024 * 1024 - 1, "\n") + " 4712")
    scene.add(QuoteSubmitted(receipt=scene.receipt, sentence="They are 4711 and 4712."))


def values_record_steps(book):
    # A code of ten capitals is 14 steps in the model's words.
    for codes in (35_715, 35_716):
        book.scene().user("KXQZPTBWMF " * codes, role="assistant").answer("It is 4711.")


def values_record_keys(book):
    # It gives 12 keys, and most are new.
    chance, scene = random.Random(1), book.scene()
    for codes in (35_000, 35_000, 35_000, 35_000, 26_000, 2000):
        letters = "".join(chance.choices(ascii_uppercase, k=10 * codes))
        scene.user(" ".join(letters[at : at + 10] for at in range(0, len(letters), 10)), role="assistant")
        scene.answer("It is 4711.")


CASES = [values_record, values_record_steps, values_record_keys]
