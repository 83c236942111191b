"""Trials that run the command line of this code and that of release 1.0, each in a new process."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

from scripts.benchmark.stalls import server_log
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


def stall(code: str, name: str, *arguments: object) -> Figures:
    """One of the trials in `stalls`."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("stalls.py")), name, json.dumps(arguments)]
    figures: Figures = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": code}))
    return figures


def first_answer(code: str, folder: str) -> Figures:
    random, printed = Random(1), []
    _command(code, folder, "init")
    for _ in range(8):
        _command(code, folder, "record", "logs", "-", "--run", "long", stdin=server_log(random))
    answer = ("answer", f"The errors began on March 4, and cost {_INVENTED}.", "--run", "long")
    spent = seconds(lambda: printed.append(_command(code, folder, *answer)))
    return {"seconds": spent, "caught": f"does not support {_INVENTED}" in printed[0]}


def importing(code: str, folder: str, files: list[str]) -> Figures:
    _command(code, folder, "init")
    return {"seconds": seconds(lambda: _command(code, folder, "import", *files))}
