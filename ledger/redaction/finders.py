"""Where in a text the values are that must not be recorded."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import unquote

from ledger.errors import MissingExtraError


class Hit(NamedTuple):
    start: int
    end: int
    kind: str
    # The same for every spelling of one value.
    value: str


Finder: TypeAlias = Callable[[str], Iterable[Hit]]

_BREAK = re.compile(r"\\(?<!\\\\)\\*+[nrt]")
_ESCAPE = re.compile(r"\\(?<!\\\\)\\*+u([0-9a-fA-F]{4})")
_LETTER = r"(?:[^\W\u2e80-\uffff]|\\{1,4}u0[0-9a-fA-F]{3}(?<!u00[234][0-9a-fA-F]))"
_AT = re.compile(rf"(?:@|%40|\\{{1,4}}u0040)(?:(?:{_LETTER}|-){{1,63}}+\.){{1,8}}(?![0-9]){_LETTER}{{2,24}}+")
_LOCAL = re.compile(rf"(?:\\++u00[23][0-9a-fA-F])?+({_LETTER}(?:{_LETTER}|[.+-]|%2[Bb]|(?<=\b\w)')*+)\Z")
# No issuer's numbers begin with 0, 1 or 7 to 9. A time in milliseconds begins with 1.
_CARD = re.compile(
    r"(?<![\w-])(?<![0-9]\.)[2-6][0-9]{3}"
    r"(?:[0-9]{9,15}|([ \xa0.-])(?:[0-9]{4}\1[0-9]{4}\1[0-9]{1,4}|[0-9]{6}\1[0-9]{4,5}))"
    r"(?![^\W_]|-[0-9A-Za-z])"
)
_DETECTORS = (
    "AWSKey AzureStorageKey BasicAuth DiscordBotToken GitHubToken GitLabToken JwtToken Mailchimp PypiToken"
    " SendGrid Slack SquareOAuth Stripe TelegramBotToken"
)
# What the library lacks. Of a private key it finds only the heading.
_MORE_CREDENTIALS = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
    r"(?:[^\"'-]|-(?!----))*+(?:-----END [A-Z0-9 ]++-----)?",
    r"sk-(?<!\wsk-)(?=[\w-]{0,80}[0-9])[\w-]{20,}+",
    r"AIza[\w-]{35}",
    r"github_pat_\w{22,}+",
    r"(?:Bearer|Basic) ((?=[\w.~+/-]{0,40}[0-9=])[\w.~+/=-]{16,}+)",
)
_CREDENTIAL_KEYS = (
    r"(?:\w{0,40}[_-])?(?:api[_-]?key|passw(?:or)?d|secret(?:[_-]?(?:access[_-]?)?key)?|authorization"
    r"|(?:access|refresh|auth|session)[_-]?token)"
)
_REST = re.compile(r"[\w+/=-]*+", re.ASCII)
_BARE = re.compile(r"[^\s,;&\"'\\)}\]]*+")
_NOTHING = ("", "null", "none", "true", "false")


def _unbroken(text: str) -> str:
    """As long as the text, with spaces for escaped line breaks, whose letter would join the next word."""
    return _BREAK.sub(lambda found: " " * len(found[0]), text)


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value).replace("\\/", "/")


def emails(text: str) -> Iterator[Hit]:
    plain = _unbroken(text)
    for domain in _AT.finditer(plain):
        if local := _LOCAL.search(plain, max(0, domain.start() - 128), domain.start()):
            address = unquote(_unescaped(local[1] + domain[0]))
            yield Hit(local.start(1), domain.end(), "email", address.lower())


def cards(text: str) -> Iterator[Hit]:
    for found in _CARD.finditer(_unbroken(text)):
        digits = re.sub("[^0-9]", "", found[0])
        # Luhn's check digit.
        if sum(sum(divmod(int(each) << at % 2, 10)) for at, each in enumerate(digits[::-1])) % 10 == 0:
            yield Hit(*found.span(), "card", digits)


def credentials() -> Finder:
    patterns, named = _credential_patterns(), under_key(_CREDENTIAL_KEYS, "secret")

    def find(text: str) -> Iterator[Hit]:
        plain = _unbroken(text)
        for found in (found for pattern in patterns for found in pattern.finditer(plain)):
            # A group is the secret itself, unless it is only the prefix that the match opens with.
            group = found.lastindex or 0
            start, end = found.span(group if found.start(group) > found.start() else 0)
            rest = _REST.match(plain, end)
            end = rest.end() if rest else end
            yield Hit(start, end, "secret", " ".join(plain[start:end].split()))
        yield from named(text)

    return find


@cache
def _credential_patterns() -> list[re.Pattern[str]]:
    try:
        from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    except ImportError:
        raise MissingExtraError("credentials") from None
    classes: Mapping[str, Any] = get_mapping_from_secret_type_to_class()
    detectors = {each.__name__: each for each in classes.values()}
    known = [pattern for name in _DETECTORS.split() for pattern in detectors[f"{name}Detector"].denylist]
    # Tried again within one long word, the pattern of a JWT takes quadratic time.
    known = [
        re.compile(rf"(?<![\w-]){each.pattern}") if each.pattern.startswith("eyJ") else each for each in known
    ]
    return [*known, *map(re.compile, _MORE_CREDENTIALS)]


def under_key(names: str, kind: str = "field") -> Finder:
    """The values of these keys: in JSON, also within a string, in printed Python, and as `key=value`."""
    key = re.compile(
        rf"""(?<![\w-])(?:{names})(?:(\\*+)["']\s*+:\s*+|\s?=\s?(?!=))(\\*+["'])?""", re.IGNORECASE
    )

    def find(text: str) -> Iterator[Hit]:
        plain, end = _unbroken(text), 0
        while found := key.search(plain, end):
            start, end = found.end(), _end_of_value(plain, found.end(), found[2], found[1] or "")
            if found[2] or plain[start:end].lower() not in _NOTHING:
                yield Hit(start, end, kind, _unescaped(text[start:end]))

    return find


def _end_of_value(text: str, start: int, quote: str | None, escape: str) -> int:
    """`escape` is what stands before each quote mark, where the JSON is itself within a string."""
    if quote:
        # A backslash of the value is written as twice as many as stand before its closing quote, and two.
        closing = re.compile(rf"(?<!\\)((?:\\{{{2 * len(quote)}}})*+){re.escape(quote)}").search(text, start)
        return closing.end(1) if closing else len(text)
    if not text.startswith(("{", "["), start):
        bare = _BARE.match(text, start)
        return bare.end() if bare else start
    marks, depth, at = re.compile(rf"[][{{}}]|{re.escape(escape)}[\"']"), 0, start
    while mark := marks.search(text, at):
        at = mark.end()
        if mark[0][-1] in "\"'":
            at = _end_of_value(text, at, mark[0], escape) + len(mark[0])
        elif not (depth := depth + (1 if mark[0] in "[{" else -1)):
            return at
    return len(text)


def matching(pattern: re.Pattern[str]) -> Finder:
    """The whole match, or its first group if it has any."""
    group = min(1, pattern.groups)
    return lambda text: (
        Hit(*found.span(group), "value", found[group]) for found in pattern.finditer(_unbroken(text))
    )


def given_by(function: Callable[[str], Iterable[tuple[int, int]]]) -> Finder:
    return lambda text: (Hit(start, end, "value", text[start:end]) for start, end in function(text))
