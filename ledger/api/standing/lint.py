"""The caveat gate, for CI. It needs no ledger, and records nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike

from ledger.errors import InputError
from ledger.explain.caveats import Lint, Severity, lint
from ledger.files import StrPath
from ledger.rules.rules_file import rulebook, rules_text
from ledger.rules.samples import read_samples

Samples = StrPath | Mapping[str, object]


@dataclass(frozen=True)
class Linted:
    ok: bool
    samples: int
    findings: tuple[Lint, ...]


def lint_tools(rules: object, samples: Iterable[Samples] | Samples, *, strict: bool = False) -> Linted:
    """Hold sample results, or files of them, to their tools' classes. With `strict`, a warning fails too."""
    book = rulebook(rules_text(rules))
    sources = [samples] if isinstance(samples, str | PathLike | Mapping) else samples
    read = [sample for source in sources for sample in read_samples(source)]
    if not read:
        raise InputError("There are no samples. Give at least one result of each tool.")
    findings = tuple(lint(book, read))
    return Linted(
        not any(strict or each.severity is Severity.ERROR for each in findings), len(read), findings
    )
