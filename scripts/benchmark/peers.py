"""The peers' trials. They run in the peers' environment, and use each package as its README does."""

import json
import os
from pathlib import Path

from scripts.benchmark.trial import Figures, main, require, result, seconds


def obsigna_appends(folder: str, count: int) -> Figures:
    """It commits each receipt to SQLite. It keeps a hash of the result, and not the result."""
    import obsigna

    keys, store = obsigna.generate_key_pair(), obsigna.open_store(f"{folder}/receipts.db")
    results = [json.loads(result(n)) for n in range(count)]

    def append_all() -> None:
        previous = None
        for n, served in enumerate(results):
            wanted = obsigna.CreateReceiptInput(
                issuer=obsigna.Issuer(id="did:agent:bench"),
                principal=obsigna.Principal(id="did:user:bench"),
                action=obsigna.ActionInput(type="filesystem.file.read", risk_level="low"),
                outcome=obsigna.Outcome(status="success"),
                chain=obsigna.Chain(sequence=n + 1, previous_receipt_hash=previous, chain_id="bench"),
                response_body=served,
            )
            receipt = obsigna.sign_receipt(
                obsigna.create_receipt(wanted), keys.private_key, "did:agent:bench#1"
            )
            previous = obsigna.hash_receipt(receipt)
            store.insert(receipt, previous)

    return {"rate": count / seconds(append_all)}


def signet_appends(folder: str, count: int, sync: bool) -> Figures:
    """It does not sync its log, so the durable trial does that for it after each record."""
    from signet_auth import SigningAgent

    agent = SigningAgent.create("bench", signet_dir=folder)
    agent.sign("stock", params={})
    log = os.open(next(Path(folder, "audit").glob("*.jsonl")), os.O_RDONLY)
    results = [json.loads(result(n)) for n in range(count)]

    def append_all() -> None:
        for served in results:
            agent.sign("stock", params=served)
            if sync:
                os.fsync(log)

    return {"rate": count / seconds(append_all)}


def signet_verify(folder: str) -> Figures:
    """The chain and the signatures, since our verify checks both."""
    from signet_auth import SigningAgent

    agent, found = SigningAgent("bench", signet_dir=folder), []
    chain = seconds(lambda: found.append(agent.audit_verify_chain()))
    signatures = seconds(lambda: found.append(agent.audit_verify_signatures()))
    require(found[0].valid and found[1].valid == found[0].total_records, "signet-auth's log did not verify")
    return {"rate": found[1].valid / (chain + signatures), "signatures": found[1].valid / signatures}


if __name__ == "__main__":
    main(obsigna_appends, signet_appends, signet_verify)
