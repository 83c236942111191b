"""Places to publish an export, on loopback: a web server and an S3-compatible one."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.server_thread import running


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status = next(
            (code for start, code in self.server.refusals.items() if self.path.startswith(start)), None
        )
        if status or os.path.isdir(self.translate_path(self.path)):
            self.send_error(status or 403)
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


def website(folder):
    """It lists no folder. It has `.url`, the paths `.asked`, and `.refusals`: a status for a path's start."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=Path(folder).absolute()))
    server.url, server.asked, server.refusals = f"http://127.0.0.1:{server.server_port}", [], {}
    return running(server)


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


@contextmanager
def s3_server(folder):
    """SeaweedFS, with the bucket "logs". Gives the environment that leads the AWS libraries to it alone."""
    import s3fs

    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed")
    keys = {"accessKey": "test", "secretKey": "test-secret"}
    identity = {"name": "operator", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = "weed server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0"
    command += " -master.telemetry=false -master.volumeSizeLimitMB=16 -volume.max=64 -volume.minFreeSpace=0"
    arguments, url = (
        [f"-{name}={port}" for name, port in ports.items()],
        f"http://127.0.0.1:{ports['s3.port']}",
    )
    with (
        open(folder / "log", "wb") as log,
        subprocess.Popen([*command.split(), *arguments], cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while True:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", ports["s3.port"])):
                        break
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.2)
            s3fs.S3FileSystem(key="test", secret="test-secret", endpoint_url=url).mkdir("logs")
            yield {
                "AWS_ENDPOINT_URL": url,
                "AWS_ACCESS_KEY_ID": keys["accessKey"],
                "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
            }
        finally:
            process.kill()
