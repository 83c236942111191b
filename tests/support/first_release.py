"""Runs the code of release 1.0, taken from git, in a process of its own."""

import atexit
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

COMMIT = "27298807d987b627419c76b83d5ac910272494e3"
ROOT = Path(__file__).parents[2]

_WHERE = "import ledger, projections; print(ledger.__file__); print(projections.__file__)"


@cache
def folder():
    """Where the release is unpacked, once for each process."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True)
    if archive.returncode:
        raise RuntimeError(
            f"git cannot give release 1.0 (commit {COMMIT[:7]}): {archive.stderr.decode().strip()}."
            " Run the tests in a clone with its whole history (git fetch --unshallow)."
        )
    unpacked = Path(tempfile.mkdtemp(prefix="claimledger-1.0-")).resolve()
    atexit.register(shutil.rmtree, unpacked, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(unpacked)
    imported = _run(unpacked, ["-c", _WHERE], check=True).stdout.splitlines()
    if not all(Path(file).is_relative_to(unpacked) for file in imported):
        raise RuntimeError(f"an installed copy is imported in place of release 1.0: {imported}")
    return unpacked


def python(*arguments, **options):
    """Run Python where `ledger` and `projections` are those of 1.0, and give the CompletedProcess.

    The options are `stdin` (text), `env` (added to ours), `cwd` and `check` (raise if it fails).
    """
    return _run(folder(), arguments, **options)


def script(source, *arguments, check=True, **options):
    """Run Python source under 1.0."""
    return python("-c", source, *arguments, check=check, **options)


def cli(*arguments, **options):
    """Run a command of 1.0."""
    return python("-m", "ledger", *arguments, **options)


def _run(code, arguments, *, stdin="", env=None, cwd=None, check=False):
    # -P keeps the working folder off the path, and PYTHONPATH comes before any installed copy.
    done = subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}) | {"PYTHONPATH": str(code)},
        cwd=cwd,
        timeout=900,
    )
    if check and done.returncode:
        raise RuntimeError(f"release 1.0 exited with {done.returncode}:\n{done.stderr}")
    return done
