"""Runs a program that uses a library, with the library's own telemetry off."""

import os
import subprocess
from pathlib import Path

_QUIET = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "RAGAS_DO_NOT_TRACK": "true",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "TRACELOOP_TELEMETRY": "false",
    "NO_PROXY": "127.0.0.1",
}


def written(folder: Path, *command: object, **settings: str) -> bytes:
    arguments = [str(each) for each in command]
    return subprocess.run(
        arguments, cwd=folder, env=os.environ | _QUIET | settings, check=True, stdout=subprocess.PIPE
    ).stdout
