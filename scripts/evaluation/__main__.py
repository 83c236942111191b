import argparse
from importlib import import_module
from pathlib import Path

PARTS = ("values", "entailment", "sources", "lifecycle")

parser = argparse.ArgumentParser(prog="scripts/evaluate", description="Measure the checks on public data.")
parser.add_argument("data", type=Path, help="the data folder; docs/accuracy.md lists what it holds")
parser.add_argument("parts", nargs="*", metavar="part", help=f"any of {', '.join(PARTS)} (default: all)")
options = parser.parse_args()
if not options.data.is_dir():
    parser.error(f"{options.data} is not a folder")
if unknown := [part for part in options.parts if part not in PARTS]:
    parser.error(f"there is no part {unknown[0]!r}")
for part in options.parts or PARTS:
    try:
        import_module(f"scripts.evaluation.{part}").report(options.data)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/accuracy.md lists the files")
    print()
