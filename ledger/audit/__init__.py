"""Verify, replay, export and proofs. Nothing here needs a private key or changes a ledger."""
