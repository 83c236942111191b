"""Runs each coding agent in a home of its own, against the scripted model, and gives its folder of logs."""

import json
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scripts.programs.model import Move, serving
from scripts.programs.scene import AGAIN, ANSWER, ERRAND, FILES, QUESTION, REPORT, SUMMARY

_SUMMARISING = re.compile("detailed summary|CHECKPOINT COMPACTION")


def claude_code(programs: Path, home: Path) -> Path:
    def read(name: str) -> Move:
        return "Read", {"file_path": str(home / "work" / name)}

    errand = {"description": "Tax", "prompt": ERRAND, "subagent_type": "general-purpose"}
    with serving(_script(read, lambda _: ("Agent", errand))) as url:
        settings = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        }
        for arguments in (["-p", QUESTION], ["-c", "-p", "/compact"], ["-c", "-p", AGAIN]):
            _run(home, url, settings, programs / "claude", *arguments)
    return home / ".claude/projects"


def codex(programs: Path, home: Path) -> Path:
    def delegate(history: str) -> Move:
        if agents := re.findall(r'agent_id\\":\\"([-0-9a-f]+)', history):
            return "multi_agent_v1.wait_agent", {"targets": agents}
        return "multi_agent_v1.spawn_agent", {"message": ERRAND}

    with serving(_script(lambda name: ("exec_command", {"cmd": f"cat {name}"}), delegate)) as url:
        (home / ".codex").mkdir(parents=True)
        (home / ".codex/config.toml").write_text(
            'model = "scripted"\nmodel_provider = "own"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeatures.plugins = false\n"
            f'model_providers.own = {{name = "own", base_url = "{url}/v1", wire_api = "responses"}}\n'
        )
        compacting = ["-c", "model_auto_compact_token_limit=500", "resume", "--last", AGAIN]
        for arguments in ([QUESTION], compacting):
            _run(home, url, {}, programs / "codex", "exec", "--skip-git-repo-check", *arguments)
    return home / ".codex/sessions"


def gemini_cli(programs: Path, home: Path) -> Path:
    script = _script(
        lambda name: ("read_file", {"file_path": name}),
        lambda _: ("invoke_agent", {"agent_name": "generalist", "prompt": ERRAND}),
        ("complete_task", {"result": {"response": REPORT}}),
    )
    quiet = {
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    (home / ".gemini").mkdir(parents=True)
    (home / ".gemini/settings.json").write_text(json.dumps(quiet))
    with serving(script) as url:
        settings = {
            "GEMINI_API_KEY": "none",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        for arguments in (["-p", QUESTION], ["-r", "latest", "-p", AGAIN]):
            _run(home, url, settings, programs / "gemini", "-m", "gemini-2.5-flash", *arguments)
    return home / ".gemini/tmp"


def _script(
    read: Callable[[str], Move], delegate: Callable[[str], Move], report: Move = REPORT
) -> Callable[[dict[str, Any]], list[Move]]:
    def turn(request: dict[str, Any]) -> list[Move]:
        messages = request.get("messages") or request.get("input") or request["contents"]
        history = json.dumps(messages)
        if _SUMMARISING.search(json.dumps(messages[-2:])):
            return [SUMMARY]
        if AGAIN in history:
            return [ANSWER]
        if QUESTION not in history:
            return [report if "tax: 31.20" in history else read("tax.txt")]
        if "fare: 412.50" not in history:
            return [read("fare.txt")]
        return [ANSWER if REPORT in history else delegate(history)]

    return turn


def _run(home: Path, url: str, settings: dict[str, str], *command: str | Path) -> None:
    """The scripted model is also its proxy, and refuses all that is meant for anywhere else."""
    work = home / "work"
    work.mkdir(parents=True, exist_ok=True)
    for name, text in FILES.items():
        (work / name).write_text(text)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1", **settings}
    environment |= {"HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
    subprocess.run(
        command,
        env=environment,
        cwd=work,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=180,
    )
