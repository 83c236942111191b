"""Patterns that mean the same under every version of Unicode."""

import re


def any_case(pattern: str) -> re.Pattern[str]:
    """Only ASCII letters match in either case, and only they and digits make words."""
    return re.compile(pattern, re.ASCII | re.IGNORECASE)
