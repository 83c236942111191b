"""The scripted model, which can also delegate; and, at the same address, a collector for the tracers."""

import gzip
from pathlib import Path
from typing import Any, ClassVar

from ledger.http import otlp
from scripts.message_libraries.model import Model

_SIGNALS = {"traces": otlp.TRACES, "logs": otlp.LOGS}


class Collector(Model):
    # Each request is added to this file, as a line of JSON.
    file: ClassVar[Path]

    def call(self, sent: str) -> tuple[str, Any] | None:
        if '"transfer_to_clerk"' in sent and '"ask"' not in sent:
            return "transfer_to_clerk", {}
        if '"ask"' in sent and "63.4" not in sent:
            return "ask", {"input": "Is a permit $19?"}
        return super().call(sent)

    def do_POST(self) -> None:
        signal = _SIGNALS.get(self.path.rpartition("/")[2])
        if not (signal or self.path.startswith("/runs")):
            return super().do_POST()
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers["Transfer-Encoding"] and (size := int(self.rfile.readline(), 16)):
            data += self.rfile.read(size + 2)[:-2]
        data = gzip.decompress(data) if self.headers["Content-Encoding"] == "gzip" else data
        binary = "protobuf" in self.headers["Content-Type"]
        with self.file.open("a") as file:
            print(otlp.json_of(signal, data) if signal and binary else data.decode(), file=file)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        return self.end_headers()

    def do_PATCH(self) -> None:
        """LangSmith ends a run so."""
        self.do_POST()
