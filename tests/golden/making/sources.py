"""Captures, what was looked for in them, and every move of a sourced claim."""

import json
from pathlib import Path

from ledger import CaptureLimits, DeviationType, ModelEndpoint, ResolutionAction
from tests.support.claim_servers import (
    BEYOND,
    LOOPBACK,
    PASSENGERS,
    TRUE,
    WRONG,
    deviated,
    finding,
    standing_in,
    supported,
)

PAGE = """Harbour dues

The toll is 5 euros. Dogs are not allowed on the pier. If it snows, the ferry stops.

The pilot boat, which is new, leaves at dawn. Tern is a small coastal ferry. The port uses modern radar.

Порт открыт круглый год. 港口全年开放。"""


def evidence(run):
    source = run.capture(text=PAGE, name="dues")
    for claim in (
        "The toll is 5 euros",
        "The toll is 7 euros",
        "Dogs are allowed on the pier",
        "The ferry stops",
        "The pilot boat leaves at dawn",
        "Tern is a ferry",
        "The port uses radar",
        "A pier toll for dogs",
        "Порт открыт круглый год",
        "港口全年开放",
        "Glaciers retreat",
        "?!",
    ):
        run.attest(source, claim)
    run.find(source, "toll in euros")
    run.find(source, "glaciers")
    capped = run.capture(text=PAGE, name="capped", limits=CaptureLimits(max_blocks=1))
    run.find(capped, "glaciers")
    run.attest(capped, "Glaciers retreat")
    return source


def lifecycle(log):
    claims = log.claims
    with standing_in() as site:
        url, model = f"{site.url}/report", ModelEndpoint(site.url, "stand-in")

        def verified(statement, address=url, **options):
            return claims.verify(claims.submit(statement, address, "Report"), limits=LOOPBACK, **options)[0]

        verified(TRUE)
        verified(BEYOND)
        verified(TRUE, f"{site.url}/gone")
        flagged = [
            verified(WRONG),
            verified("The harbour handled 412 ships in 2023."),
            verified("The new crane is safe for use in high winds."),
            verified("The harbour master said “we will never reopen the old quay before winter”."),
        ]
        for reply in (
            supported(PASSENGERS),
            supported(""),
            supported("on"),
            supported("Every ferry is full."),
            deviated(finding(explanation="The claim is wrong.")),
            "Yes.",
            (500, ""),
            deviated(*(finding(type=kind, severity="low") for kind in DeviationType)),
        ):
            site.replies = [reply]
            latest = verified(BEYOND, model=model)
        claims.review(claims.submit(BEYOND, url), by="duty editor", support=PASSENGERS, limits=LOOPBACK)

        needs = {
            "corrected": {"statement": TRUE},
            "alternative_source": {"source_url": "https://example.com/other", "source_title": "Other"},
        }
        for claim, action in zip([*flagged, latest], ResolutionAction, strict=True):
            claims.resolve(claim, action, by="duty editor", rationale="Read.", **needs.get(action, {}))

        site.replies = ['{"fit": "fits", "explanation": "It appears to say the same."}']
        checked = next(each for each in log.verdicts("claims on figures") if each.kind == "claims")
        claims.advise(checked.verdict.of, model)

    record = {
        "id": "claim-old",
        "statement": TRUE,
        "source_url": "https://example.com/",
        "status": "verified",
    }
    Path("claims.json").write_text(json.dumps({"version": "1.0.0", "claims": [record]}))
    claims.import_folder("claims.json", run="imported claims")


def reservations(log):
    """What evidence/2 and lifecycle/2 added."""
    claims, run, safe = log.claims, "claims with reservations", "The ferry is safe."
    with standing_in() as site:
        url, model = f"{site.url}/report", ModelEndpoint(site.url, "stand-in")

        def verified(statement, page, **options):
            site.pages["/report"] = f"<p>{page}</p>"
            return claims.verify(claims.submit(statement, url, run=run), limits=LOOPBACK, run=run, **options)[
                0
            ]

        for statement, page in (
            (safe, "The ferry is safe for cars."),
            (safe, "The ferry is safe only in summer."),
            (safe, "The ferry is safe, the captain said."),
            (safe, "The ferry is safe, according to its maker."),
            (safe, f"{safe} However, two have sunk."),
            (safe, f"{safe} But that assumes calm water."),
            (safe, f"{safe} It sails daily. That claim is false."),
            (safe, f"{safe} That is false."),
            (safe, f"This article has been retracted. {safe}"),
            ("The toll is 5 euros.", "The toll is 5 euros. Correction: the toll is 7 euros."),
        ):
            log.run(run).attest(verified(statement, page).capture, statement)
        for reply in (
            supported(safe),
            (200, json.dumps({"choices": [{"message": {"refusal": "No."}}]})),
            (200, json.dumps({"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]})),
        ):
            site.replies = [reply]
            verified(safe, f"{safe} However, two have sunk.", model=model)

        flagged = verified(TRUE, f"{TRUE}</p><p>{PASSENGERS}")
        claims.review(
            flagged, by="duty editor", findings=[finding(explanation="No.")], limits=LOOPBACK, run=run
        )
        claims.verify(flagged, limits=CaptureLimits(allow_private=["127.0.0.1"], max_blocks=1), run=run)
        claims.withdraw(flagged, by="night editor", limits=LOOPBACK, run=run)
        (dead,) = claims.verify(claims.submit(TRUE, f"{site.url}/gone", run=run), limits=LOOPBACK, run=run)
        claims.resolve(dead, "discarded", by="duty editor", rationale="The page is gone.", run=run)
