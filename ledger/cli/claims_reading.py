"""Stepping through the unverified claims in a terminal, by question and answer."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ledger.api.lifecycle.scores import model_hint
from ledger.cli.output import ask, counted, one_line, say, warn
from ledger.errors import ConflictError, InputError

if TYPE_CHECKING:
    from ledger.api.lifecycle.review_queue import ReviewQueue
    from ledger.explain.claim_records import SourcedClaim
    from projections.events.lifecycle import Excerpt

_TYPES = {
    "misquotation": "its words or figures are not the source's",
    "unsupported_conclusion": "the source does not say so",
    "selective_omission": "it leaves out what changes the meaning",
    "data_staleness": "the source's data is for another time",
    "source_contradiction": "the source says the opposite",
}
_SEVERITIES = {
    "low": "imprecise",
    "medium": "could mislead",
    "high": "misrepresents",
    "critical": "contradicts or fabricates",
}


class _Quit(Exception):
    pass


def step_through(queue: "ReviewQueue", by: str | None) -> None:
    """Each decision is recorded as it is made, so the reader can stop at any point."""
    outcomes = Counter[str]()
    if queue.claims and not (by or "").strip():
        by = ask("Your name")
    try:
        for number, claim in enumerate(queue.claims, 1):
            _show_claim(queue, claim, f"{number} of {len(queue.claims)}")
            if decided := _decide(queue, claim, by or ""):
                outcomes[decided.status] += 1
    except _Quit:
        pass
    if queue.claims:
        parts = ", ".join(f"{count:,} {status}" for status, count in outcomes.items())
        total = counted(len(queue.claims), "unverified claim")
        say(f"\nDecided {outcomes.total():,} of {total}{parts and ': '}{parts}.")
    else:
        say("No claim is waiting for a reader.")
    warn_of_unassessed(queue)


def warn_of_unassessed(queue: "ReviewQueue") -> None:
    if queue.unassessed:
        warn(
            f"Run `claimledger claims verify` for {counted(len(queue.unassessed), 'claim')} not yet checked."
        )


def _decide(queue: "ReviewQueue", claim: "SourcedClaim", by: str) -> "SourcedClaim | None":
    passages = list(claim.passages)
    if not passages:
        _wrapped("", "No sentence of the source has the claim's words. It begins:", "note")
        passages = list(queue.search(claim))
    _show_passages(passages, 1)
    while True:
        warn("\n  y N  passage N supports it    n N  it deviates from passage N")
        warn("  f WORDS  find in the source    s  skip    q  quit")
        key, _, rest = ask("Decision").partition(" ")
        key, rest = (key[0].lower(), key[1:]) if key[1:].isdecimal() else (key.lower(), rest.strip())
        if key in ("s", "skip"):
            return None
        if key in ("q", "quit"):
            raise _Quit
        try:
            if key in ("f", "find"):
                _find(queue.search(claim, rest or ask("Words")), passages)
            elif key in ("y", "yes", "n", "no") and passages:
                passage = passages[_number(rest or ("1" if len(passages) == 1 else ask("Passage")), passages)]
                if key[0] == "y":
                    claim = queue.support(claim, passage, by=by)
                else:
                    kind, severity = _choice("Type", _TYPES), _choice("Severity", _SEVERITIES)
                    claim = queue.flag(claim, passage, kind, severity, ask("What is wrong"), by=by)
                _confirm(claim)
                if claim.status != "unverified":
                    return claim
        except InputError as error:
            warn(f"Not recorded: {error}")
            if isinstance(error, ConflictError):
                return None


def _find(found: Sequence["Excerpt"], passages: list["Excerpt"]) -> None:
    """A passage keeps its number, so one that was read before the search can still be chosen."""
    for passage in found:
        if passage not in passages:
            passages.append(passage)
        _show_passages([passage], passages.index(passage) + 1)
    if not found:
        say("  The captured text does not have these words.", "note")


def _number(answer: str, passages: Sequence["Excerpt"]) -> int:
    numbers = [str(number) for number in range(1, len(passages) + 1)]
    if answer not in numbers:
        raise InputError(f"there is no passage {one_line(answer, 20)}. Give one from 1 to {len(passages)}.")
    return numbers.index(answer)


def _choice(question: str, meanings: Mapping[str, str]) -> str:
    choices = {str(number): word for number, word in enumerate(meanings, 1)}
    for key, word in choices.items():
        warn(f"  {key}  {word:<24}{meanings[word]}")
    while (answer := ask(question).lower()) not in (*choices, *meanings):
        pass
    return choices.get(answer, answer)


def _confirm(claim: "SourcedClaim") -> None:
    if claim.status in ("verified", "deviated"):
        say(f"Recorded: {claim.status}.", "good" if claim.status == "verified" else "bad")
    else:
        _wrapped("", f"It is {claim.status}. {claim.verification_notes}", "note")


def _show_claim(queue: "ReviewQueue", claim: "SourcedClaim", position: str) -> None:
    place = f"  {claim.place.report}, line {claim.place.line}" if claim.place else ""
    say(f"\n{position}  {one_line(claim.id, 60)}  {one_line(place)}".rstrip(), "bold")
    _wrapped("Claim", claim.statement, "bold")
    say(f"  {'Source':<8}{one_line(claim.source_url)}")
    _wrapped("Notes", claim.verification_notes or "", "note" if claim.reservation else "dim")
    _wrapped("Model", model_hint(claim) or "", "note")


def _show_passages(passages: Sequence["Excerpt"], first: int) -> None:
    for number, passage in enumerate(passages, first):
        say()
        _wrapped("before", passage.before, "dim")
        _wrapped(f"[{number}]", passage.text, None)
        _wrapped("after", passage.after, "dim")


def _wrapped(label: str, text: str, style: str | None) -> None:
    width = min(max(shutil.get_terminal_size().columns, 40), 110) - 11
    for number, line in enumerate(textwrap.wrap(one_line(text), width, break_on_hyphens=False)):
        say(f"  {'' if number else label:<8}{line}", style)
