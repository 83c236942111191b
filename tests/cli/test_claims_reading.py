"""`claims review`, in a process of its own on a pseudo-terminal."""

import signal
import sys
from functools import partial

import pexpect
import pytest

from tests.support.claim_servers import LOOPBACK, PASSENGERS, standing_in

RIDERS = "Passenger numbers on the island route were twice as high."
CRANE = "Wind is no trouble for the new crane."
ALIEN = "Zeppelins \x1b[2J abound."


@pytest.fixture
def site():
    with standing_in() as server:
        yield server


@pytest.fixture
def claims(log, site):
    batch = [{"claim": each, "url": f"{site.url}/report"} for each in (RIDERS, CRANE, ALIEN)]
    log.claims.submit_many(batch)
    return log.claims.verify(limits=LOOPBACK)


@pytest.fixture
def terminal(claims, monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    command = ["-m", "ledger", "claims", "review", "--allow-private"]
    # A shell starts a background job with Ctrl-C ignored, and children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with pexpect.spawn(
        sys.executable, command, encoding="utf-8", timeout=120, dimensions=(24, 80), preexec_fn=heed
    ) as child:
        yield child


def answer(terminal, question, reply):
    """Gives what was shown before the question."""
    terminal.expect_exact(f"{question}: ")
    terminal.sendline(reply)
    return terminal.before


def test_a_person_reads_and_decides_each_claim(log, claims, terminal):
    answer(terminal, "Your name", "Duty editor")
    shown = answer(terminal, "Decision", "y 9")
    assert "1 of 3" in shown and RIDERS in shown and f"[1]     {PASSENGERS}" in shown
    assert "there is no passage 9" in answer(terminal, "Decision", "y1")
    assert "Recorded: verified." in answer(terminal, "Decision", "n 1")
    answer(terminal, "Type", "5")
    answer(terminal, "Severity", "grave")
    answer(terminal, "Severity", "critical")
    answer(terminal, "What is wrong", "It is not safe.")
    shown = answer(terminal, "Decision", "f north quay")
    assert "No sentence of the source" in shown and "\x1b[2J" not in shown
    assert "[4]     The harbour master said" in answer(terminal, "Decision", "s")
    terminal.expect_exact("Decided 2 of 3 unverified claims: 1 verified, 1 deviated.")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    riders, crane, alien = map(log.claims.show, claims)
    assert (riders.status, riders.source_excerpt, alien.status) == ("verified", PASSENGERS, "unverified")
    assert [(each.type, each.severity, each.explanation, each.by) for each in crane.deviations] == [
        ("source_contradiction", "critical", "It is not safe.", "Duty editor")
    ]


@pytest.mark.parametrize(("key", "code"), [("q\n", 0), ("\x03", 130), ("\x04", 2)])
def test_stopping_keeps_what_was_decided(log, claims, terminal, key, code):
    answer(terminal, "Your name", "Duty editor")
    answer(terminal, "Decision", "y 1")
    terminal.expect_exact("Decision: ")
    terminal.send(key)
    terminal.expect(pexpect.EOF)
    assert "Traceback" not in terminal.before and terminal.wait() == code
    assert [log.claims.show(claim).status for claim in claims] == ["verified", "unverified", "unverified"]


def test_a_source_that_is_down_leaves_the_claim_as_it_was(cli, log, claims, site):
    del site.pages["/report"]
    done = cli("claims", "review", claims[0].id, "--by", "editor", "--allow-private", stdin="y 1\ns\n")
    assert "Not recorded: The source cannot be fetched now" in done.err
    assert log.claims.show(claims[0]) == claims[0]


def test_claims_that_were_never_checked_are_not_passed_over_in_silence(cli, log):
    log.claims.submit(RIDERS, "https://example.com")
    done = cli("claims", "review")
    assert "No claim is waiting" in done.out and "1 claim not yet checked" in done.err
