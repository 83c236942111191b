"""The verifier page, built as a reader would build it, and opened from disk with the network off."""

import json
import shutil
import subprocess
import sys
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import pytest

from ledger import replay, write_report
from scripts.verifier.parts import PARTS
from tests.conftest import ROOT
from tests.report.pages import MARKUP_SHOWN, altered
from tests.support.firefox import firefox
from tests.tampering import Forgery, signer_of, tampers

pytestmark = pytest.mark.heavy

RELEASES = sorted((ROOT / "tests/golden/ledgers").iterdir())
DONE = "body[data-check]:not([data-check=checking], [data-check=waiting])"


def build(file, **environment):
    command = [sys.executable, "-m", "scripts.verifier", file]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True, **environment).stdout


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    file = tmp_path_factory.mktemp("verifier") / "verifier.html"
    build(file)
    return file


class Page:
    def __init__(self, tab):
        self.tab = tab

    def check(self, file, key, **more):
        """Gives the state, and what the banner says."""
        self.tab.evaluate(
            "document.querySelector('#given').reset(); document.querySelector('details').open = true"
        )
        for name, text in {"key": key, **more}.items():
            self.tab.fill(f"#{name}", text)
        self.tab.set_input_files("#file", Path(file).absolute())
        return self.outcome()

    def outcome(self):
        self.tab.wait_for_selector(DONE, timeout=240_000)
        return self.tab.get_attribute("body", "data-check"), self.tab.inner_text("#status")

    @property
    def digest(self):
        return self.tab.inner_text("#digest")


@pytest.fixture(scope="module")
def opened(tab, built):
    page, trouble = tab.context.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda request: request.url.startswith(("data:", built.as_uri())) or trouble.append(request),
    )
    page.goto(built.as_uri())
    return Page(page), trouble


@pytest.fixture
def page(opened):
    page, trouble = opened
    yield page
    found, trouble[:] = list(trouble), []
    assert found == []


def expected_in(release):
    return json.loads((release / "expected.json").read_text(encoding="utf-8"))


def forged_bundle(log):
    run = log.run("r")
    run.record("fare", {}, {"fare": 12.5})
    assert run.answer("The fare is 99.").standing == "not-sure"
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[-1].body = forgery.drafts[-1].body.replace(b'"not-sure"', b'"consistent"')
    forgery.write("forged.json", "bundle", run.id)
    return "forged.json"


def test_the_page_is_built_alike_each_time_and_its_hash_is_printed(built, tmp_path):
    printed = build(tmp_path / "again.html", env={"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "LC_ALL": "C"})
    assert Path("again.html").read_bytes() == built.read_bytes()
    assert printed.split()[0] == sha256(built.read_bytes()).hexdigest()


def test_a_part_that_is_not_the_pinned_one_stops_the_build(tmp_path):
    (tmp_path / f"{PARTS[0].name}-{PARTS[0].version}").write_bytes(b"another")
    with pytest.raises(SystemExit, match="not the pinned one"):
        PARTS[0].files(tmp_path)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_each_releases_files_pass_with_the_digest_that_replay_gives(page, release):
    expected = expected_in(release)
    key, verdicts = expected["key"], expected["bundle.json"]["verdicts"]
    state, said = page.check(release / "bundle.json", key, witnesses=expected["witness"])
    assert (state, page.digest) == ("replayed", expected["bundle.json"]["digest"])
    assert f"{verdicts} of {verdicts} verdicts" in said
    assert "had seen its first" in page.tab.inner_text("#question-witnessed")
    page.tab.click("#rows a")
    page.tab.wait_for_selector("#run .timeline .answer")

    for name in ("proof.json", "citation.json"):
        state, said = page.check(release / name, key)
        assert state == "verified" and "not replayed" in said
    assert json.loads((release / name).read_bytes())["citation"]["text"] in page.tab.inner_text("#run")

    write_report("report.html", release / "export", key)
    state, said = page.check("report.html", key)
    assert (state, page.digest) == ("replayed", expected["ledger"]["digest"]) and "not completely" in said


def test_a_verdict_that_the_keys_holder_changed_and_signed_again_fails(page, log):
    state, said = page.check(forged_bundle(log), log.vkey)
    assert state == "failed" and "not the one that the rules give" in said
    assert "Yes" in page.tab.inner_text("#question-intact")
    page.tab.click(".problems a")
    assert '"standing":"not-sure"' in page.tab.inner_text("#run .failure")


@pytest.mark.parametrize("tamper", [each for each in tampers("bundle", "proof") if not each.since], ids=str)
def test_tampering_fails_and_nothing_of_the_file_is_shown(page, sample, tmp_path, tamper):
    state, said = page.check(tamper.applied(sample, tmp_path), sample.vkey)
    assert state == "failed" and page.tab.locator("#runs").count() == 0
    assert tamper.index is None or f"Entry {tamper.index}: " in said


def test_the_readers_key_and_witnesses_decide(page, varied, log):
    first, second = varied.keys
    assert page.check(varied.page, f" {first[:30]}\n{first[30:]} ", witnesses=varied.witness)[0] == "replayed"
    assert "not the key that you gave" in page.check(varied.page, log.vkey)[1]
    other = expected_in(RELEASES[0])["witness"]
    assert "0 of your 1 witnesses" in page.check(varied.page, second, witnesses=other)[1]
    assert "of another log" in page.check(varied.page, second, since=log.checkpoint())[1]
    for key, problem in ((first[:-2], "The log's key cannot be read"), (other, "in the wrong place")):
        state, said = page.check(varied.page, key)
        assert state == "refused" and problem in said and "--" not in said

    page.check(varied.page, first)
    page.tab.type("#key", "x")
    assert page.tab.get_attribute("body", "data-check") == "waiting" and page.tab.inner_text("#shown") == ""


def test_a_report_is_shown_from_its_signed_bytes_alone_and_text_stays_text(page, varied):
    html = varied.page.read_text(encoding="utf-8")
    Path("lying.html").write_text(
        html.replace("<main", "<script>alert(5)</script>All is well<main"), "utf-16"
    )
    assert page.check("lying.html", varied.keys[0])[0] == "replayed"
    assert page.digest == replay(varied.ledger).digest and "All is well" not in page.tab.inner_text("body")
    page.tab.click("#rows a:has-text('markup')")
    assert MARKUP_SHOWN in page.tab.inner_text("#run")

    def reword(record):
        pair = record["runs"][0]["events"][1]
        pair[1] = pair[1].replace('"salt":"', '"salt":"0')

    assert "its body does not have the hash" in page.check(altered(varied.page, reword), varied.keys[0])[1]


def test_a_dropped_file_is_checked_and_a_wrong_one_is_named(page, log):
    run = log.run("r")
    run.record("fare", {}, {"fare": 12.5})
    data = json.dumps(log.extract(run.answer("The fare is 12.5.").index)).encode()
    Path("notes.txt").write_text("Hello")
    state, said = page.check("notes.txt", log.vkey)
    assert state == "refused" and "notes.txt is not a proof or a bundle" in said
    page.tab.evaluate(
        """data => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([atob(data)], "answer.json"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        b64encode(data).decode(),
    )
    assert page.outcome()[0] == "verified" and "The fare is 12.5" in page.tab.inner_text("#run")


def test_it_shows_progress_from_the_start(tab, built, varied):
    fresh = tab.context.new_page()
    fresh.goto(built.as_uri())
    fresh.evaluate(
        """() => {
            window.seen = [];
            const [status, bar] = ["#status", "#progress"].map((each) => document.querySelector(each));
            const note = () => bar.hidden || seen.push(status.innerText);
            new MutationObserver(note).observe(status, { childList: true });
        }"""
    )
    assert Page(fresh).check(varied.page, varied.keys[0])[0] == "replayed"
    assert {"Checking signatures and proofs…", "Working the verdicts out again…"} < {
        each.strip() for each in fresh.evaluate("seen")
    }
    fresh.close()


def test_firefox_gives_the_same(built, log):
    with firefox("profile") as browser:
        browser.open(built.as_uri())

        def check(file, key):
            browser.evaluate(f"given.reset(); key.value = {json.dumps(key)}")
            browser.choose("#file", file)
            browser.wait_for(DONE)
            return browser.evaluate("document.body.innerText")

        for release in RELEASES:
            expected = expected_in(release)
            shown = check(release / "bundle.json", expected["key"])
            assert "Replayed. Your key signed it." in shown and expected["bundle.json"]["digest"] in shown
        assert "FAILED. Do not rely on this file. Entry 4: the recorded" in check(
            forged_bundle(log), log.vkey
        )
        assert browser.evaluate("navigator.onLine") is False
