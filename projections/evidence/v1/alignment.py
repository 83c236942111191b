"""Lines a claim up with a passage that has the same words in the same order.

Any figure lines up with any other, and a negation is a property of the word after it. So a passage lines up
whether it agrees or not, and `attestation` then looks at the differences.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from projections.evidence.v1 import vocabulary as known
from projections.evidence.v1.terms import stem
from projections.evidence.v1.tokens import Break, Kind, Token, tokens

_MAX_ASIDE = 20
_MAX_MODIFIERS = 8

_NO_MODIFIERS = (
    known.PREPOSITIONS | known.CONJUNCTIONS | known.PRIVATIVES | known.NEGATIONS | known.RELATIONS | {"'s"}
) - {"and"}
_SAME_VERB = {"has": "hav", "have": "hav", "used": "use", "uses": "use"}


@dataclass(frozen=True, slots=True)
class Word:
    """A token with the article and the negations that lead up to it."""

    token: Token
    # What two words must share to line up.
    key: str
    article: str
    negations: tuple[str, ...]
    before: Break
    gap: str

    @property
    def text(self) -> str:
        return self.token.text


def words(text: str) -> list[Word]:
    """Like `tokens`, it ends with an empty word."""
    all_tokens = tokens(text)
    found: list[Word] = []
    lead: list[Token] = []
    for token, following in pairwise([*all_tokens, all_tokens[-1]]):
        if following.before < Break.CLAUSE and _leads(token, following):
            lead.append(token)
            continue
        first = lead[0] if lead else token
        article = next((each.text for each in lead if each.text in known.ARTICLES), "")
        negations = tuple(each.text for each in lead if each.kind is Kind.NEGATION)
        key = "0" if token.kind is Kind.FIGURE else _SAME_VERB.get(token.text) or stem(token.text)
        found.append(Word(token, key, article, negations, first.before, first.gap))
        lead = []
    return found


def _leads(token: Token, following: Token) -> bool:
    if token.kind is Kind.NEGATION:
        return following.text != "only"
    if token.text in known.DO:
        return following.kind is Kind.NEGATION
    # "A few" is not "few", and "A" is a name in "plan A is".
    return token.text in known.ARTICLES and following.text not in ("few", "little", "is", "was")


@dataclass(frozen=True, slots=True)
class Alignment:
    # The passage's words from `start` up to `stop` are covered.
    start: int
    stop: int
    # Each word of the claim, with the passage's.
    pairs: tuple[tuple[Word, Word], ...]
    skipped: tuple[Word, ...]


class Aligner:
    """One claim, against any number of passages, within one budget of steps."""

    def __init__(self, claim: Sequence[Word], steps: int) -> None:
        self.claim = claim[:-1]
        self.steps = steps
        # Where the verb is, if the claim reads "X is Y" or "X uses Y".
        self.verb = next(
            (i for i, word in enumerate(self.claim[:-1]) if i and word.text in known.RELATIONS), None
        )
        described = self.claim[self.verb + 1 :] if self.verb else ()
        # Whether Y is a bare noun phrase, as in "is a compiled language".
        self.names_a_thing = (
            self.verb is not None
            and (self.claim[self.verb].text in known.USE or bool(described[0].article))
            and not any(word.text in known.HANGING for word in described)
        )

    def alignments(self, passage: Sequence[Word]) -> Iterator[Alignment]:
        for start, word in enumerate(passage):
            if self.steps <= 0:
                return
            if word.key == self.claim[0].key and (alignment := self._from(passage, start)):
                yield alignment

    def _from(self, passage: Sequence[Word], start: int) -> Alignment | None:
        pairs, skipped = [(self.claim[0], passage[start])], list[Word]()
        at = start + 1
        for i in range(1, len(self.claim)):
            wanted = self.claim[i]
            self.steps -= 1
            if i == self.verb and self._apposition(passage, start, at):
                pairs.append((wanted, Word(wanted.token, wanted.key, "", (), Break.SPACE, " ")))
                continue
            found = at if passage[at].key == wanted.key else self._past_extras(passage, at, i)
            if found is None or (passage[found].before is Break.SENTENCE and wanted.before < Break.CLAUSE):
                return None
            skipped += passage[at:found]
            pairs.append((wanted, passage[found]))
            at = found + 1
        return Alignment(start, at, tuple(pairs), tuple(skipped))

    def _apposition(self, passage: Sequence[Word], start: int, at: int) -> bool:
        """Whether the passage opens "X, a Y", which says that X is a Y."""
        assert self.verb is not None
        return (
            self.claim[self.verb].text == "is"
            and self.names_a_thing
            and passage[start].before >= Break.LINE
            and passage[start].article in ("", "the")
            and passage[at].gap == ", "
            and passage[at].article in ("a", "an")
        )

    def _past_extras(self, passage: Sequence[Word], at: int, i: int) -> int | None:
        """Where the claim's word `i` is, if only words that it may leave out come first."""
        wanted, first = self.claim[i], passage[at]
        describes = self.names_a_thing and self.verb is not None and i > self.verb
        for found in range(at + 1, min(at + _MAX_ASIDE, len(passage) - 1)):
            self.steps -= 1
            word = passage[found]
            if Break.SENTENCE in (passage[found - 1].before, word.before):
                return None
            if word.key != wanted.key:
                continue
            extras = passage[at:found]
            is_aside = wanted.token.kind is Kind.WORD and (
                ("," in first.gap and "," in word.gap) or ("(" in first.gap and ")" in word.gap)
            )
            if is_aside or all(extra.text in known.FILLERS for extra in extras):
                return found
            if describes and self._are_modifiers(extras, word, first_of_phrase=i - 1 == self.verb):
                return found
        return None

    def _are_modifiers(self, extras: Sequence[Word], noun: Word, *, first_of_phrase: bool) -> bool:
        """As in "is a [fast, compiled] language" and "uses [Python and] SQL"."""
        assert self.verb is not None
        phrase = [*extras, noun]
        if len(extras) > _MAX_MODIFIERS or any(extra.text in _NO_MODIFIERS for extra in extras):
            return False
        if any(word.before >= Break.CLAUSE and word.gap != ", " for word in phrase[1:]):
            return False
        if any(word.article and earlier.text != "and" for earlier, word in pairwise(phrase)):
            return False
        if self.claim[self.verb].text in known.COPULAS:
            return not first_of_phrase or any(word.article for word in phrase)
        # What follows "and" or a comma may be another verb, unless it is the thing itself.
        listed = any(extra.text == "and" for extra in extras) or any(w.gap == ", " for w in phrase[1:])
        return not listed or extras[-1].text == "and" or noun.gap == ", "
