import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ledger import Ledger
from ledger.cli.main import main

ROOT = Path(__file__).parent.parent

# The AWS libraries would otherwise ask the machine's metadata service for what the environment lacks.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with none of the developer's settings."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("CLAIMLEDGER_")]:
        if name != "CLAIMLEDGER_TEST_DATA":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which is not part of the project."""
    folder = Path(os.environ.get("CLAIMLEDGER_TEST_DATA") or ROOT.parent / "shared/data").absolute()
    if not (folder / "transcripts").is_dir():
        pytest.skip("the public data is missing: set CLAIMLEDGER_TEST_DATA")
    return folder


@pytest.fixture
def log(tmp_path):
    """A new ledger, where the command line finds it by default."""
    with Ledger.open(tmp_path / ".claimledger", create=True, origin="example.com/test") as ledger:
        yield ledger


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process."""

    def run(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def cli_process():
    """Runs a command in a process of its own."""

    def run(*arguments, stdin="", env=None, **options):
        command = [sys.executable, "-m", "ledger", *map(str, arguments)]
        environment = os.environ | (env or {})
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=environment,
            timeout=300,
            **options,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support import postgres

    if not postgres.programs():
        pytest.skip("PostgreSQL is not installed")
    server = postgres.Server()
    yield server
    server.remove()


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """The address of an empty database, whose password is in the environment."""
    from tests.support.postgres import PASSWORD

    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    return postgres_server.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """Runs the test on each store. It is the `database=` of Ledger.open."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else None
