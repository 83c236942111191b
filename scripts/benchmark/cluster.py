"""A Dask scheduler and its workers, each a process of its own on loopback."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import distributed


class Cluster:
    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self._stack, self._folder = stack, folder
        found = folder / "scheduler.json"
        self._start("dask_scheduler", "--port=0", f"--scheduler-file={found}", environment={})
        while not found.exists() or not found.read_text().endswith("}"):
            time.sleep(0.05)
        self.address: str = json.loads(found.read_text())["address"]
        connect: Any = distributed.Client
        self.client = stack.enter_context(connect(self.address, set_as_default=False))

    def add_worker(self, environment: Mapping[str, str] = {}) -> "subprocess.Popen[bytes]":
        """Returns once it has joined."""
        before = set(self.client.nthreads())
        options = "--nthreads=1", "--no-nanny", f"--local-directory={self._folder}"
        process = self._start("dask_worker", self.address, *options, environment=environment)
        while not set(self.client.nthreads()) - before:
            if process.poll() is not None:
                raise RuntimeError((self._folder / "dask.log").read_text())
            time.sleep(0.05)
        return process

    def _start(
        self, program: str, *options: str, environment: Mapping[str, str]
    ) -> "subprocess.Popen[bytes]":
        local = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
        command = [sys.executable, "-m", f"distributed.cli.{program}", *options, *local]
        with open(self._folder / "dask.log", "ab") as log:
            process = subprocess.Popen(
                command, cwd=self._folder, env={**os.environ, **environment}, stderr=log
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@contextmanager
def cluster(folder: Path, workers: int, environment: Mapping[str, str] = {}) -> Iterator[Cluster]:
    with ExitStack() as stack:
        started = Cluster(stack, folder)
        for _ in range(workers):
            started.add_worker(environment)
        yield started
