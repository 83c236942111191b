"""The page's script and style sheet, each joined from their files, and the policy that allows only them."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple


class Assets(NamedTuple):
    main: str
    styles: tuple[str, ...]
    # Where it may send requests and forms.
    reaches: str


REPORT = Assets("main.js", ("page.css", "marks.css", "overview.css", "run.css", "print.css"), "'none'")
DESK = Assets("desk.js", (*REPORT.styles, "desk.css"), "'self'")
VERIFIER = Assets("verifier.js", (*REPORT.styles, "verifier.css"), "'none'")

# The modules keep to these two forms, which is what lets them be joined without a bundler.
_IMPORT = re.compile(r'^import (\{[\w\s,]+\}) from "\./([\w-]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|const|class) (\w+))", re.MULTILINE)


def _source(folder: str, name: str) -> str:
    return (files(__package__) / folder / name).read_text(encoding="utf-8")


@cache
def style(page: Assets = REPORT) -> str:
    return "\n".join(_source("styles", name) for name in page.styles)


@cache
def script(page: Assets = REPORT) -> str:
    """A page on disk cannot import, so each module becomes a function, run after those that it imports."""
    joined: dict[str, str] = {}

    def add(name: str) -> None:
        source = _source("browser", name)
        for _, needed in _IMPORT.findall(source):
            if needed not in joined:
                add(needed)
        exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
        code = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        joined[name] = f'modules["{name}"] = (() => {{\n{code}return {{ {exports} }};\n}})();\n'

    add(page.main)
    return "\n".join(["const modules = {};\n", *joined.values()])


@cache
def policy(page: Assets = REPORT) -> str:
    """No request elsewhere, no other script or style, and no text ever parsed as HTML."""
    return (
        f"default-src 'none'; script-src '{_digest(script(page))}'; style-src '{_digest(style(page))}';"
        f" connect-src {page.reaches}; form-action {page.reaches}; base-uri 'none';"
        " require-trusted-types-for 'script'; trusted-types 'none'"
    )


def verifier_policy() -> str:
    """Its worker and the worker's modules are at data: addresses. Nothing can be fetched."""
    scripts = f"'{_digest(script(VERIFIER))}' data: 'wasm-unsafe-eval'"
    return (
        f"default-src 'none'; script-src {scripts}; worker-src data:; style-src '{_digest(style(VERIFIER))}';"
        " form-action 'none'; base-uri 'none'"
    )


def _digest(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
