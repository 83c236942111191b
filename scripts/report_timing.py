"""Times a report in Chromium: .venv/bin/python -m scripts.report_timing report.html"""

import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

LOADS = 5

# Milliseconds from the start of navigation to the frame after the table is filled, and to the last check.
_WATCH = """
window.timed = new Promise((resolve) => {
  let listed;
  new MutationObserver(() => {
    const state = document.body.dataset.check;
    listed ??= new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    const checked = performance.now();
    if (state !== "checking") listed.then((at) => resolve([at, checked, state]));
  }).observe(document, { subtree: true, attributeFilter: ["data-check"] });
});
"""


def main(file: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("error: this needs Chromium on the PATH.")
    if Path(file).suffix != ".html" or not Path(file).is_file():
        sys.exit("error: give the HTML file that `claimledger report` wrote.")
    loads = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for _ in range(LOADS):
            page = browser.new_page()
            page.add_init_script(_WATCH)
            page.goto(Path(file).absolute().as_uri(), timeout=0)
            loads.append(page.evaluate("window.timed"))
            page.close()
    interactive, checked, states = zip(*loads, strict=True)
    if set(states) != {"agrees"}:
        sys.exit(f"error: the page's own check came to {', '.join(set(states))}.")
    for name, times in (("Interactive", interactive), ("Checked", checked)):
        print(f"{name}: {median(times) / 1000:.2f} s ({min(times) / 1000:.2f} to {max(times) / 1000:.2f})")


if __name__ == "__main__":
    main(sys.argv[1])
