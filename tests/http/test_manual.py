"""The examples of docs/reference/http.md that need a running server."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.support.http_service import NAMES, served

MANUAL = (Path(__file__).parents[2] / "docs/reference/http.md").read_text(encoding="utf-8")


def test_the_curl_examples_run(log):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("needs curl and jq")
    script = "".join(re.findall(r"^```bash\n(.*?)^```$", MANUAL, re.MULTILINE | re.DOTALL))
    with served(log) as api:
        settings = {role.upper(): getattr(api, role).token for role in NAMES} | {
            "URL": api.url,
            "no_proxy": "*",
        }
        settings["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert log.summary("ticket-4711").results == 3


def test_the_exporters_settings_work(log, monkeypatch):
    with served(log) as api:
        for name, value in re.findall(r'^export (OTEL_\w+)="?(.*?)"?$', MANUAL, re.MULTILINE):
            monkeypatch.setenv(name, value.replace("$URL", api.url).replace("$WRITER", api.writer.token))
        assert os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"].startswith(api.url)
        provider = TracerProvider(shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
        provider.get_tracer("agent").start_span("work").end()
        provider.shutdown()
    assert [run.name[:6] for run in log.runs()] == ["trace-"]
