import shutil
from pathlib import Path

import pytest

from tests.report.pages import SETTLED, make_varied
from tests.tampering import make_sample


@pytest.fixture(scope="session")
def varied(tmp_path_factory):
    return make_varied(tmp_path_factory.mktemp("varied"))


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample"))


# Playwright keeps an event loop running, which must be gone before another module's tests start their own.
@pytest.fixture(scope="module")
def tab():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True, viewport={"width": 1280, "height": 900}).new_page()
        browser.close()


@pytest.fixture
def visit(tab):
    """Opens a page from disk. The test fails on any error, dialog, breach of the policy or request."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "dialog": lambda dialog: (trouble.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }
    for name, listener in listeners.items():
        tab.on(name, listener)

    def open_page(file, run=None, *, settled=True):
        address = Path(file).absolute().as_uri()
        if tab.url.partition("#")[0] == address:
            tab.goto("about:blank")
        tab.goto(address + (f"#run={run}" if run else ""))
        if settled:
            tab.wait_for_selector(SETTLED)
        return tab

    open_page.trouble = trouble
    yield open_page
    for name, listener in listeners.items():
        tab.remove_listener(name, listener)
    assert trouble == []
