"""Times the verifier page in Chromium: .venv/bin/python -m scripts.verifier.timing PAGE FILE VKEY"""

import shutil
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import sync_playwright

LOADS = 5


def main(verifier: str, file: str, key: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("error: this needs Chromium on the PATH.")
    loads = []
    with sync_playwright() as playwright:
        for _ in range(LOADS):
            browser = playwright.chromium.launch(executable_path=chromium)
            page, times = browser.new_page(offline=True), [perf_counter()]
            page.goto(Path(verifier).absolute().as_uri())
            page.set_input_files("#file", file)
            page.fill("#key", key)
            for _ in range(2):
                page.click("#given button")
                page.wait_for_selector("body[data-check=replayed]", timeout=600_000)
                times.append(perf_counter())
            loads.append((times[1] - times[0], times[2] - times[1]))
            browser.close()
    for name, spent in zip(
        ("From opening the page", "Once it has loaded"), zip(*loads, strict=True), strict=True
    ):
        print(f"{name}: {median(spent):.2f} s ({min(spent):.2f} to {max(spent):.2f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
