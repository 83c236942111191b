"""The manual's recipe, with nothing on PATH but OpenSSL and coreutils."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/reference/independent-verification.md"
PROGRAMS = ["openssl", "base64", "cat", "cut", "head", "od", "seq", "tail", "tr"]


@pytest.fixture
def recipe(log):
    if not all(map(shutil.which, ["bash", *PROGRAMS])):
        pytest.skip("needs bash, OpenSSL 3 and GNU coreutils")
    Path("bin").mkdir()
    for name in PROGRAMS:
        Path("bin", name).symlink_to(shutil.which(name))
    log.run("a").message("user", "How noisy is line 3?")
    log.run("a").record_many([("noise", {}, "11.40"), ("noise", {}, "11.41")])
    log.export("published")
    Path("log.vkey").write_text(f"{log.vkey}\n")
    section = PAGE.read_text(encoding="utf-8").partition("## OpenSSL")[2].partition("\n## ")[0]
    command = [shutil.which("bash"), "-ec", "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))]
    return lambda: subprocess.run(command, env={"PATH": str(Path("bin").absolute())}, capture_output=True)


def test_it_accepts_an_export(recipe):
    done = recipe()
    assert done.returncode == 0 and b"How noisy is line 3?" in done.stdout


@pytest.mark.parametrize(
    ("path", "old", "new", "good_signatures"),
    [
        ("checkpoint", b"example.com/test\n", b"example.com/tent\n", 0),
        ("tile/entries/000.p/5", b"index 2", b"index 7", 1),
        ("bodies/000.p/5", b"line 3", b"line 4", 2),
        ("tile/entries/000.p/5", b"index 4", b"index 7", 2),
    ],
)
def test_it_stops_at_what_was_altered(recipe, path, old, new, good_signatures):
    file = Path("published", path)
    file.write_bytes(file.read_bytes().replace(old, new))
    done = recipe()
    assert done.returncode == 1 and done.stdout.count(b"Verified Successfully") == good_signatures
