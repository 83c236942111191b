"""Makes docs/report.png from three strips of the demo's report: .venv/bin/python -m scripts.screenshot"""

import json
import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

TARGET = Path(__file__).parent.parent / "docs/report.png"
WIDTH = 1200
_SHEET = '<!doctype html><body style="margin: 0; display: grid; gap: 3px; background: #7d8898">'


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("error: this needs Chromium on the PATH.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        demo = json.loads(subprocess.check_output([sys.executable, "-m", "ledger", "demo", folder, "--json"]))
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 2400})
        page.goto(Path(demo["report"]).as_uri())
        page.fill("#key", demo["vkey"])
        page.press("#key", "Enter")
        page.wait_for_selector("body[data-check=confirmed]")
        parts = [_strip(page, ".masthead", ".questions", above=0), _strip(page, "#rows >> ../..", "#rows")]
        page.click("#rows >> text=freezer-audit")
        page.click("button.value >> text=$48,000")
        page.evaluate("document.querySelector('.run').style.gridTemplateColumns = '1fr'")
        parts.append(_strip(page, "li.user >> nth=-1", "li.answer >> nth=-1"))
        images = (f'<img src="data:image/png;base64,{b64encode(part).decode()}">' for part in parts)
        page.goto("about:blank")
        page.set_content(_SHEET + "".join(images))
        page.locator("body").screenshot(path=TARGET)


def _strip(page: Page, first: str, last: str, above: int = 8) -> bytes:
    """The page's whole width, from the top of one element to the foot of another."""
    top, foot = page.locator(first).bounding_box(), page.locator(last).bounding_box()
    assert top and foot
    start, end = round(top["y"]) - above, round(foot["y"] + foot["height"]) + 9
    return page.screenshot(clip={"x": 0, "y": start, "width": WIDTH, "height": end - start})


if __name__ == "__main__":
    main()
