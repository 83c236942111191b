"""Templates, in which recorded text stays text."""

import json
import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from ledger.jsonwrite import public_fields
from ledger.report.questions import for_reader

# Control characters, those that reorder text, and bytes that were not UTF-8.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def embedded(value: object) -> Markup:
    """JSON in ASCII and without `<`, so that no recorded text can end its element or be respelt."""
    return Markup(json.dumps(value, separators=(",", ":"), default=public_fields).replace("<", "\\u003c"))


def _visible(value: Any) -> Any:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _UNSEEN.sub(lambda match: f"[U+{ord(match[0]):04X}]", value)


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["for_reader"] = for_reader
    environment.filters["counted"] = lambda count, one, many="": (
        f"{count:,} {one if count == 1 else many or one + 's'}"
    )
    return environment.get_template(name)
