"""The system's own Firefox, offline, driven by WebDriver BiDi. Playwright drives only a build of its own."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from websockets.sync.client import connect


class Browser:
    def __init__(self, socket):
        self._socket = socket
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        return self._result(expression).get("value")

    def choose(self, selector, file):
        field = {"sharedId": self._result(f"document.querySelector({selector!r})")["sharedId"]}
        self._ask("input.setFiles", context=self._tab, element=field, files=[str(Path(file).absolute())])

    def wait_for(self, selector):
        deadline = time.monotonic() + 240
        while not self.evaluate(f"Boolean(document.querySelector({selector!r}))"):
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def _result(self, expression):
        target = {"context": self._tab}
        return self._ask("script.evaluate", expression=expression, target=target, awaitPromise=True)["result"]

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(120))
        assert reply["type"] == "success", reply
        return reply["result"]


@contextmanager
def firefox(profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    Path(profile).mkdir()
    command = [
        program,
        "--headless",
        "--offline",
        "--remote-debugging-port=0",
        "--profile",
        Path(profile).absolute(),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Browser(socket)
        finally:
            process.kill()
