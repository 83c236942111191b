"""A place in a result, written as a claim would name it."""

import json
import re
from collections.abc import Iterable

_BARE_KEY = re.compile(r'[^.\[\]"\x00-\x20]+')


def spell(steps: Iterable[str | int]) -> str:
    """A path that `parse_path` reads back as these steps."""
    parts = []
    for step in steps:
        if isinstance(step, int):
            parts.append(f"[{step}]")
        elif _BARE_KEY.fullmatch(step) and step not in ("*", "$"):
            parts.append("." + step)
        else:
            parts.append(f"[{json.dumps(step, ensure_ascii=False)}]")
    return "".join(parts).removeprefix(".") or "$"
