"""Each contract on the versions of the rules is broken by the import that it is there to stop."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.first_release import ROOT

FIRST = "Version 1 imports no later version"
ORDER = "A version imports only earlier ones of its rule set"
ENTRY = "The ledger reaches a rule set only through its entry"
JOIN = "Only projections.versions joins versions"


def broken_by(imports):
    """The contracts that a copy of the code breaks, with these imports added to these files."""
    for package in ("ledger", "projections"):
        shutil.copytree(ROOT / package, package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", ".")
    for version in ("v2", "v3"):
        Path("projections/values", version).mkdir(exist_ok=True)
        Path("projections/values", version, "__init__.py").touch()
    for file, module in imports.items():
        with open(file, "a") as source:
            source.write(f"import {module}\n")
    command = [sys.executable, "-c", "from importlinter.cli import lint_imports; lint_imports(no_cache=True)"]
    report = subprocess.check_output(command, env=os.environ | {"COLUMNS": "200"}, encoding="utf-8")
    assert "Contracts:" in report, report
    return set(re.findall("(?m)^(.*) BROKEN", report))


@pytest.mark.parametrize(
    ("file", "module", "contracts"),
    [
        ("projections/values/v1/recent.py", "projections.values.v2", {FIRST, ORDER}),
        ("projections/standing/v1/__init__.py", "projections.values.v3", {FIRST}),
        ("projections/values/v2/__init__.py", "projections.values.v3", {ORDER}),
        ("ledger/explain/reasons.py", "projections.values.v1.recent", {ENTRY}),
        ("projections/fold.py", "projections.values.v1", {JOIN}),
        ("projections/values/__init__.py", "projections.values.v2", {JOIN}),
        ("projections/history.py", "projections.standing.v1.table", {JOIN}),
    ],
)
def test_a_forbidden_import_breaks_its_contract(file, module, contracts):
    assert broken_by({file: module}) == contracts


def test_a_later_version_may_build_on_an_earlier_one_and_be_reached_by_its_entry():
    assert not broken_by(
        {
            "projections/values/v3/__init__.py": "projections.values.v1.recent",
            "projections/versions.py": "projections.values.v3",
            "ledger/explain/reasons.py": "projections.values.v3",
        }
    )
