"""Fuzz the parsers with atheris, which you install yourself: python -m scripts.fuzz FOLDER [TARGET...]

The targets run in turn, each in a process of its own. FOLDER keeps their corpora, logs and failing inputs.
"""

import argparse
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*", help="all of them by default")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--here", action="store_true", help="fuzz one target in this process")
    options = parser.parse_intermixed_args()
    if options.here:
        _fuzz(options.folder, options.targets[0], options.seconds)
        return 0

    from scripts.fuzz_targets import TARGETS

    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}. Choose from {', '.join(TARGETS)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    failed = False
    for name in options.targets or TARGETS:
        log = options.folder / f"{name}.log"
        command = [sys.executable, "-m", "scripts.fuzz", options.folder, name, f"--seconds={options.seconds}"]
        with log.open("wb") as output:
            code = subprocess.run([*command, "--here"], stdout=output, stderr=output).returncode
        counted = re.search(rb"number_of_executed_units: *(\d+)", log.read_bytes())
        outcome = f"FAILED, see {log}" if code or not counted else "nothing found"
        print(f"{name}: {int(counted[1]) if counted else 0:,} executions, {outcome}", flush=True)
        failed |= bool(code or not counted)
    return int(failed)


def _fuzz(folder: Path, name: str, seconds: int) -> None:
    import atheris

    with atheris.instrument_imports(include=["ledger", "projections", "scripts"]):
        from scripts.fuzz_targets import TARGETS, TOKENS

        # Running the seeds also imports, and so instruments, the modules that are loaded on first use.
        check, seeds = TARGETS[name]
        for seed in seeds:
            check(seed)

    corpus, dictionary = folder / name, folder / "tokens.dict"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (corpus / sha256(seed).hexdigest()).write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in token[:64]) for token in TOKENS)
    dictionary.write_text("".join(f'"{token}"\n' for token in escaped))
    settings = {
        "max_total_time": seconds,
        "timeout": 30,
        "rss_limit_mb": 1024,
        "max_len": 32768,
        "dict": dictionary,
        "artifact_prefix": f"{folder / name}-",
        "print_final_stats": 1,
    }
    atheris.Setup([sys.argv[0], str(corpus), *(f"-{key}={value}" for key, value in settings.items())], check)
    atheris.Fuzz()


if __name__ == "__main__":
    sys.exit(main())
