"""One run's tokens. Equal values become equal tokens, which say nothing of the same values in another run."""

import hmac
import json
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ledger.redaction.finders import Finder, Hit
from ledger.redaction.swaps import Swap, kept_as_json, swapped
from projections.events.tokens import TOKEN

_MOST_REMEMBERED = 1000
# A shorter value would be found where it does not stand.
_SHORTEST_REMEMBERED = 6


class Tokens:
    def __init__(self, key: bytes, finders: Sequence[Finder]) -> None:
        self._key, self._finders = key, finders
        # What the latest tokens stand for, for as long as the process lives.
        self._values: dict[str, Hit] = {}

    def swaps(self, text: str) -> list[Swap]:
        """In order. Hits that overlap become one, so that no part of either is left."""
        hits = [hit for find in self._finders for hit in find(text) if hit.start < hit.end]
        self._remember(hits)
        tokens = [found.span() for found in TOKEN.finditer(text)]
        merged: list[Hit] = []
        for hit in sorted((*hits, *self._recalled(text)), key=_order):
            if (at := bisect(tokens, (hit.start, len(text)))) and hit.end <= tokens[at - 1][1]:
                continue
            if not merged or hit.start >= merged[-1].end:
                merged.append(hit)
            elif hit.end > (last := merged[-1]).end:
                merged[-1] = Hit(last.start, hit.end, "value", text[last.start : hit.end])
        return list(kept_as_json(text, [Swap(hit.start, hit.end, self._token(hit)) for hit in merged]))

    def redacted(self, text: str) -> str:
        return swapped(text, self.swaps(text))

    def value_of(self, token: str) -> str | None:
        return hit.value if (hit := self._values.get(token)) else None

    def stands_for(self, token: str, value: str) -> bool:
        """Whichever finder made the token."""
        return bool(TOKEN.fullmatch(token)) and any(f"_{each}" in token for each in self.words_for(value))

    def words_for(self, value: str) -> set[str]:
        """What its token may have as a word. Finders drop an address's case, and a number's gaps."""
        return {f"0{self._digest(each)}" for each in (value, value.lower(), re.sub("[ -]", "", value))}

    @property
    def key_check(self) -> str:
        return self._digest("")

    def under(self, keys: Iterable[str], value: str) -> str:
        """A value as redacted under any of these keys: whole or not at all, so that it can be looked for."""
        texts = (json.dumps({key: value}, ensure_ascii=False) for key in keys if not TOKEN.fullmatch(value))
        hits = (hit for text in texts for find in self._finders for hit in find(text))
        if kind := next((hit.kind for hit in hits if hit.kind in ("field", "secret")), None):
            self._remember([whole := Hit(0, len(value), kind, value)])
            return self._token(whole)
        redacted = self.redacted(value)
        in_part = redacted != value and not TOKEN.fullmatch(redacted)
        return self._token(Hit(0, len(value), "value", value)) if in_part else redacted

    def _digest(self, value: str) -> str:
        return hmac.digest(self._key, value.encode("utf-8", "surrogatepass"), "sha256").hex()[:12]

    def _token(self, hit: Hit) -> str:
        return f"redacted_{hit.kind}_0{self._digest(hit.value)}" + (
            f"_{hit.value[-4:]}" if hit.kind == "card" else ""
        )

    def _remember(self, hits: Sequence[Hit]) -> None:
        firsts = {(hit.start, hit.end): hit for hit in sorted(hits, key=_order, reverse=True)}
        values = self._values | {
            self._token(hit): hit for hit in firsts.values() if not TOKEN.match(hit.value)
        }
        self._values = dict(islice(values.items(), max(0, len(values) - _MOST_REMEMBERED), None))

    def _recalled(self, text: str) -> Iterator[Hit]:
        """A value that was known only by its key is known again in prose."""
        for hit in self._values.values():
            if (
                hit.kind not in ("email", "card")
                and len(hit.value) >= _SHORTEST_REMEMBERED
                and hit.value in text
            ):
                for found in re.finditer(rf"(?<![^\W_]){re.escape(hit.value)}(?![^\W_])", text):
                    yield hit._replace(start=found.start(), end=found.end())


def _order(hit: Hit) -> tuple[int, int, bool]:
    """An address under a named key is an address still, so that it has the same token in prose."""
    return hit.start, -hit.end, hit.kind == "field"
