"""Both sides of each limit of the evidence and lifecycle rules."""

import json

from projections.events.evidence import SourceQueried, SourceSearched
from projections.events.lifecycle import Exchange, PersonsView, StatementAssessed

from .book import around, words

SHIPS = "The harbour handled 412 ships."


def filler(number):
    return " ".join(words(number))


def evidence_alignment(book):
    for number in around(19):
        book.scene().capture(f"The boat, {filler(number)}, leaves at dawn.").attest("The boat leaves at dawn")
    for number in around(8):
        book.scene().capture(f"Tern is a {filler(number)} ferry.").attest("Tern is a ferry")


def evidence_attestation(book):
    for rivals in around(100):
        blocks = [f"Stop ferries {word}." for word in words(rivals)]
        book.scene().capture(*blocks, "Ferries stop, as all on the coast know.").attest("Ferries stop")
    for length in (1_000_000, 1_000_001):
        book.scene().capture("Ferries stop.".ljust(length, "\n")).attest("Ferries stop")
    for doubts in (6622, 6623):
        book.scene().capture("If ferries stop. " * doubts + "Ferries stop.").attest("ferries stop")


def evidence_bm25(book):
    scene = book.scene().capture("The ferry is late.", "Gulls nest here.")
    for terms in around(4):
        scene.find(f"ferry {filler(terms - 1)}")


def evidence_context(book):
    for number in around(150):
        book.scene().capture(f"If {filler(number)}, ferries stop.").attest("Ferries stop")
        book.scene().capture(f"Ferries stop, {filler(number)} allegedly.").attest("Ferries stop")


def evidence_rules(book):
    scene = book.scene().capture(*(f"Ferry {word}." for word in words(12))).find("ferry", 10)
    scene.refuses(SourceSearched(capture=scene.captured, claim="ferry", limit=11))
    scene = book.scene().capture(SHIPS).attest(SHIPS.ljust(10_000))
    scene.refuses(SourceQueried(capture=scene.captured, claim=SHIPS.ljust(10_001)))


def lifecycle_assessment(book):
    for length in around(8):
        person = PersonsView(by="editor", support="k" * length)
        book.scene().submit("Trade is up.").capture(f"It is {'k' * length} now.").assess(person=person)


def lifecycle_builtin(book):
    for rivals in around(12):
        blocks = [f"Stop ferries {word}." for word in words(rivals)]
        scene = book.scene().submit("Ferries stop")
        scene.capture(*blocks, "Ferries stop, as all on the coast know.").assess()
    for number in around(10):
        statement = "Gulls nest. " * number + SHIPS.replace("412", "512")
        book.scene().submit(statement).capture(SHIPS).assess()


def lifecycle_differences(book):
    for number in around(40):
        figures = "; ".join(f"{n}%" for n in range(number))
        book.scene().submit(SHIPS.replace("412", "512")).capture(f"{figures}; {SHIPS.lower()}").assess()


def lifecycle_excerpts(book):
    for number in around(200):
        scene = book.scene().submit("Trade is up.").capture("xbreakwater " * number + "breakwater")
        scene.assess(person=PersonsView(by="editor", support="breakwater"))


def lifecycle_quotations(book):
    source = "The master said we will reopen the north quay before winter."
    for number in around(10):
        quoted = " and ".join(f"“we will reopen the {word} quay”" for word in words(number))
        book.scene().submit(f"The master said {quoted}.").capture(source).assess()
    for rivals in around(12):
        blocks = [f"Dusk ferries stop {word}." for word in words(rivals)]
        scene = book.scene().submit("The master said “ferries stop at dusk”.")
        scene.capture(*blocks, "The master said that on this coast Ferries stop at dusk.").assess()
    near = ["reopen", "quay", "north", "winter", "master", "will", "before"]
    quotes = [" ".join(each[:number]) for each in (near, words(7)) for number in range(2, 8)]
    book.scene().submit(*(f"The master said “{quote}”." for quote in quotes)).capture(source).assess()


def lifecycle_replies(book):
    finding = {"type": "misquotation", "severity": "low", "excerpt": SHIPS, "explanation": "It may differ."}
    for number in around(20):
        reply = json.dumps({"verdict": "deviated", "findings": [finding] * number})
        exchange = Exchange(model="stand-in", instructions="Judge.", prompt="Trade is up.", reply=reply)
        book.scene().submit("Trade is up.").capture(SHIPS).assess(exchange=exchange)
    scene = book.scene().submit("Trade is up.").capture(SHIPS)
    scene.assess(person=PersonsView(by="editor", findings=[finding] * 20)).capture(SHIPS)
    scene.refuses(StatementAssessed(claim="c0", person=PersonsView(by="editor", findings=[finding] * 21)))


def evidence_sentences(book):
    for length in around(1000):
        sentence = f"{SHIPS[:-1]}, {filler(200)}"[: length - 1] + "."
        book.scene().submit(SHIPS, SHIPS.replace("412", "512")).capture(sentence).assess()


CASES = [
    evidence_alignment,
    evidence_attestation,
    evidence_bm25,
    evidence_context,
    evidence_rules,
    lifecycle_assessment,
    lifecycle_builtin,
    lifecycle_differences,
    lifecycle_excerpts,
    lifecycle_quotations,
    lifecycle_replies,
    evidence_sentences,
]
