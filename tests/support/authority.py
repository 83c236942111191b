"""A timestamp authority on loopback: `openssl ts` behind an HTTP server."""

import shutil
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.support.server_thread import running

_CONFIG = """
[req]
distinguished_name = none
[none]
[root]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
[stamping]
extendedKeyUsage = critical, timeStamping
[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256, sha512
accuracy = secs:1
ess_cert_id_alg = sha256
"""


def openssl(folder, command, **options):
    return subprocess.run(["openssl", *command.split()], cwd=folder, capture_output=True, **options)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, query = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        assert self.headers["Content-Type"] == "application/timestamp-query"
        (server.folder / "query").write_bytes(query)
        reply = openssl(server.folder, "ts -reply -config config -queryfile query", check=True).stdout
        server.replies.append(reply)
        self.send_response(server.status)
        self.end_headers()
        self.wfile.write(server.spoil(reply))

    def log_message(self, *arguments):
        pass


def authority(folder, name="Clock"):
    """Gives a server with `.url` and `.root`. Set its `status`, or `spoil` to a function of each reply."""
    if not shutil.which("openssl"):
        pytest.skip("OpenSSL is not installed")
    folder = Path(folder).absolute()
    folder.mkdir()
    (folder / "config").write_text(_CONFIG)
    (folder / "serial").write_text("01\n")
    new = "req -x509 -config config -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    openssl(
        folder, f"{new} -subj /CN={name}-root -extensions root -keyout root.key -out root.pem", check=True
    )
    issued = "-CA root.pem -CAkey root.key -extensions stamping -keyout tsa.key -out tsa.pem"
    openssl(folder, f"{new} -subj /CN={name} {issued}", check=True)
    server = HTTPServer(("127.0.0.1", 0), _Handler)
    server.folder, server.root, server.url = (
        folder,
        folder / "root.pem",
        f"http://127.0.0.1:{server.server_port}/",
    )
    server.status, server.spoil, server.replies = 200, bytes, []
    return running(server)
