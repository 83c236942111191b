import os
import subprocess
import sys

from tests.support.scripted_model import Calls
from tests.test_docs import BLOCK, ROOT

# The scripted model speaks only the chat API.
SETTINGS = (
    "import agents; agents.set_default_openai_api('chat_completions'); agents.set_tracing_disabled(True)\n"
)


def test_the_examples_run(model):
    model.says(*[Calls("get_order", order="B-2041"), "It cost $84.50."] * 3)
    page = (ROOT / "docs/guides/frameworks.md").read_text(encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-c", SETTINGS + "\n".join(code for _, _, code in BLOCK.findall(page))],
        env=os.environ
        | {"OPENAI_BASE_URL": model.url, "OPENAI_API_BASE": model.url, "OPENAI_API_KEY": "none"},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["consistent"] * 3, done.stderr
