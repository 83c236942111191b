"""Trials that run the command line of this code and that of release 1.0, each in a new process."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

from scripts.benchmark.trial import Figures, require, seconds

FIRST_RELEASE = "27298807d987b627419c76b83d5ac910272494e3"
TODAY = str(Path(__file__).parents[2])

_INVENTED = "$48,217.55"


def unpack_first(folder: str) -> str:
    archive = subprocess.run(["git", "-C", TODAY, "archive", FIRST_RELEASE], capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return folder


def _command(code: str, folder: str, *arguments: str, stdin: str = "") -> str:
    command = [sys.executable, "-P", "-m", "ledger", *arguments]
    environment = os.environ | {"PYTHONPATH": code}
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=folder, env=environment)
    # 1 is an adverse verdict.
    require(done.returncode <= 1, done.stderr)
    return done.stdout


def _log(random: Random) -> str:
    """A megabyte of a web server's log."""
    draw = random.randrange
    return "\n".join(
        f"2031-03-04T{draw(24):02}:{draw(60):02}:{draw(60):02}.{draw(1000):03}Z INFO req={draw(16**12):012x}"
        f" user={draw(10**6)} GET /api/items/{draw(10**5)} status=200 {draw(3000)}ms bytes={draw(10**6)}"
        for _ in range(9100)
    )


def first_answer(code: str, folder: str) -> Figures:
    random, printed = Random(1), []
    _command(code, folder, "init")
    for _ in range(8):
        _command(code, folder, "record", "logs", "-", "--run", "long", stdin=_log(random))
    answer = ("answer", f"The errors began on March 4, and cost {_INVENTED}.", "--run", "long")
    spent = seconds(lambda: printed.append(_command(code, folder, *answer)))
    return {"seconds": spent, "caught": f"does not support {_INVENTED}" in printed[0]}


def importing(code: str, folder: str, files: list[str]) -> Figures:
    _command(code, folder, "init")
    return {"seconds": seconds(lambda: _command(code, folder, "import", *files))}
