import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from mcp import Client, StdioServerParameters

from ledger.mcp.session import Session

COMMAND = [sys.executable, "-m", "ledger"]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def connect(tmp_path):
    """The SDK's client, on a command of ours."""

    def client(*arguments, env=None, **options):
        arguments = [*COMMAND[1:], *map(str, arguments)]
        # The SDK passes on few variables, and without this one the command could be another copy's.
        env = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")} | (env or {})
        server = StdioServerParameters(command=COMMAND[0], args=arguments, env=env, cwd=tmp_path)
        return Client(server, read_timeout_seconds=120, **options)

    return client


class Piped(subprocess.Popen):
    def send(self, line):
        self.stdin.write(line.encode() + b"\n")
        self.stdin.flush()

    def receive(self):
        return json.loads(self.stdout.readline())


@pytest.fixture
def start():
    """A command of ours, with its pipes."""
    with ExitStack() as stack:

        def started(*arguments):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            process = stack.enter_context(Piped([*COMMAND, *map(str, arguments)], **pipes))
            stack.callback(process.terminate)
            return process

        yield started


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def session(log, warnings):
    return Session(log, "chat", confined=False, rules=None, warn=warnings.append)
