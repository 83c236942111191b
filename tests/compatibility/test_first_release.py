from pathlib import Path

from tests.support import first_release


def test_the_first_release_runs_its_own_code_even_from_todays_folder():
    # Only 1.0 has this module outside a folder of its version.
    source = "import ledger, projections.values.recent as old; print(ledger.__file__); print(old.__file__)"
    files = first_release.script(source, cwd=first_release.ROOT).stdout.splitlines()
    assert [Path(file).relative_to(first_release.folder()).parts[0] for file in files] == [
        "ledger",
        "projections",
    ]


def test_its_command_line_writes_a_ledger_that_verifies_today(cli):
    first_release.cli("init", check=True)
    assert cli("verify").code == 0
