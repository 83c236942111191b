"""Choosing runs by the real value of a label that is stored as a token."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from ledger.errors import InputError
from ledger.store.directory import REDACTION_KEY, redaction_key_in


def runs_with(
    folder: Path, key: str, value: str, held: Mapping[str, Sequence[str]], *, surely: bool = False
) -> set[str]:
    """`held` has the label's values, by the id of each run in which some are tokens.

    Only a ledger's own folder has the key to compare them. Without it, those runs are left out with a warning
    or, with `surely`, it is an error.
    """
    if not held:
        return set()
    if not (folder / REDACTION_KEY).is_file():
        problem = f"The label {key!r} is redacted in some runs ({len(held):,}), which needs {REDACTION_KEY}."
        if surely:
            raise InputError(f"{problem} Put it in the ledger's folder, or name the runs.")
        logging.getLogger("claimledger").warning("%s They are left out.", problem)
        return set()
    from ledger.redaction.redactor import Redactor

    tokens = Redactor((), lambda: redaction_key_in(folder)).tokens
    return {
        run for run, values in held.items() if any(tokens(run).stands_for(each, value) for each in values)
    }
