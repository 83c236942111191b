"""A ledger with one of everything that a report shows, and ways to read and alter a page."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

from ledger import Ledger, write_report
from ledger.cli.demo_runs import record_others
from ledger.log.entry import LOG_RUN
from ledger.report.disclosure import gaps
from projections import merkle
from tests.support.witnesses import serving
from tests.tampering import Forgery, signer_of

SETTLED = "body[data-check]:not([data-check=checking])"
MARKUP = (
    '</script><script>alert(1)</script><img src=x onerror="alert(2)"><!--<script>'
    " {{ 7*7 }} &lt; \x00\x1b[2J \u202egnp.exe\u2028"
)
# As a page shows it.
MARKUP_SHOWN = MARKUP.translate({point: f"[U+{point:04X}]" for point in (0, 0x1B, 0x202E, 0x2028)})
_DISCLOSURE = re.compile(r'(?<=<script type="application/json" id="disclosure">).*?(?=</script>)')


@dataclass
class Varied:
    ledger: Path
    page: Path
    # The first, which has handed over to the second.
    keys: list[str]
    witness: str
    # By name. The erased run is under None.
    ids: dict


def make_varied(folder):
    with Ledger.open(folder / "ledger", create=True, origin="example.com/varied") as log:
        keys = [log.vkey]
        record_others(log)
        with serving(folder / "witness", log.vkey) as server:
            witness = str(server.witness.key)
            log.cosign(server.url, witness)
        keys.append(log.rotate_key().vkey)
        for record in (_markup, _offsets, _ruled, _sources, _imports, _long):
            record(log, folder)
        log.hold("energy-review", MARKUP, by=MARKUP)
        ids = {run.name: run.id for run in log.runs()}
    assert write_report(folder / "report.html", folder / "ledger").ok
    return Varied(folder / "ledger", folder / "report.html", keys, witness, ids)


def _markup(log, folder):
    run = log.run('<b onmouseover="alert(3)">markup</b>')
    run.message("user", MARKUP)
    receipt = run.record("<svg onload=alert(4)>", {"q": MARKUP}, f"{MARKUP} 4711")
    run.check(receipt, [{"op": "<", "left": "<i>a</i>", "right": 1, "scope": "marginal", "sentence": MARKUP}])
    run.finding(MARKUP, relies_on=[receipt])
    run.answer(f"{MARKUP} 4711")


def _offsets(log, folder):
    run = log.run("offsets")
    run.message("user", "What does it weigh?")
    run.record("scale", {}, "😀😀 crate 7312 kg")
    run.record("label", {}, b"\xff\xe2\x82 \xf0\x9f\x98\x80 \xed\xa0\x80 \xef\xbb\xbf lot 5528 \xc3\xa9")
    run.answer("🎉🎉 It is 7312 kg, 𝔸 lot 5528, and not 999 kg.")


def _ruled(log, folder):
    run = log.run("ruled")
    run.declare({"answer": {"rules": {"tone": {"callback": True}}}})
    run.message("user", "How many are left?")
    receipts = [run.record("stock", {}, {"left": count}) for count in (40, 12)]
    run.record_step("count", read={"shelf": 1})
    run.judge(receipts[0], by="screen", passed=False, note="It looks stale.")
    run.quote(receipts[0], "There are 41 left.")
    claim = {"op": ">", "left": "left", "right": 20, "scope": "marginal"}
    run.answer({"left": 12}, claims={each.id: [claim] for each in receipts}, callbacks={"tone": True})


def _sources(log, folder):
    run = log.run("sources")
    source = run.capture(text="The harbour opened in 1911.\n\nThe crane lifts forty tonnes.")
    run.find(source, "crane lifts")
    run.attest(source, "The harbour opened in 1912.")
    log.cite(source, 1)


def _imports(log, folder):
    chat = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Good morning."}]
    (folder / "chat.json").write_text(json.dumps(chat))
    log.import_files(folder / "chat.json")
    deviation = {"type": "misquotation", "severity": "low", "source_excerpt": "Nine ships came."}
    claim = {"id": "claim-1", "statement": "Ten ships came.", "status": "deviated", "deviations": [deviation]}
    (folder / "cogni").mkdir()
    (folder / "cogni/claims.json").write_text(
        json.dumps({"claims": [claim, {"statement": "No id.", "deviations": 7}]})
    )
    log.claims.import_folder(folder / "cogni", run="registry")


def _long(log, folder):
    run = log.run("long")
    run.record("dump", {}, "word " * 30_000 + "total 86420")
    run.record_many([("tick", {}, "tock")] * 300)
    run.answer("The total is 86420.")


def make_dated(folder, times):
    """A ledger of one run for each time, with an answer in it. Gives its folder."""
    with Ledger.open(folder / "dated", create=True) as log:
        for time in times:
            log.run(time).answer("Hello.")
        forgery = Forgery(log.path, [signer_of(log)])
    for at, draft in enumerate(forgery.drafts):
        draft.time = f"{times[max(0, at - 1) // 3]}:00.000000Z"
    forgery.write(folder / "dated", "ledger")
    return folder / "dated"


def disclosure_of(html):
    return json.loads(_DISCLOSURE.search(html)[0])


def showing(forgery, indexes=None):
    """An edit that puts these events of a signed log in a page, with good hashes in place of the rest."""
    forgery.sign()
    size = len(forgery.drafts)
    shown = range(size) if indexes is None else indexes
    keys, orders, runs = [], [], []
    heads = {}
    for index in shown:
        draft, entry = forgery.drafts[index], forgery.notes[index].decode()
        pair = [entry, draft.body and draft.body.decode()]
        if draft.run == LOG_RUN:
            keys.append(entry) if draft.key else orders.append(pair)
            continue
        if draft.type == "run.opened":
            heads[draft.run] = []
            runs.append({"events": heads[draft.run], "manifest": None, "witnessed": []})
        heads[draft.run].append(pair)
    hashes = gaps(shown, size, lambda index: merkle.prove_inclusion(forgery.nodes, index, size))
    signed = {
        "checkpoint": forgery.checkpoint.decode(),
        "hashes": [b64encode(each).decode() for each in hashes],
    }
    return lambda record: record.update(signed, keys=keys, orders=orders, runs=runs)


def altered(page, edit, copy="altered.html"):
    """A copy of the page, after `edit` has changed its signed record in place."""
    html = Path(page).read_text(encoding="utf-8")
    disclosure = disclosure_of(html)
    edit(disclosure)
    text = json.dumps(disclosure).replace("<", "\\u003c")
    Path(copy).write_text(_DISCLOSURE.sub(lambda _: text, html), encoding="utf-8")
    return copy
