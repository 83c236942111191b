"""claimledger: a signed audit ledger for AI agents, whose verdicts anyone can recompute.

The names here are the public API, and nothing else is. Each is imported when it is first used.
`__init__.pyi` lists the same names for type checkers.
"""

from importlib import import_module

_MODULES = {
    "ledger.api.audits": "replay verify",
    "ledger.api.disclosures": "Bundled",
    "ledger.api.entailment.checked": "Checked CheckedClaim",
    "ledger.api.entailment.quotes": "Quoted",
    "ledger.api.evidence.citations": "Dataset",
    "ledger.api.evidence.results": "Attestation Capture Search",
    "ledger.api.feed": "LedgerApplication",
    "ledger.api.imports.report": "ImportReport",
    "ledger.api.imports.traces": "SpansReceived",
    "ledger.api.ledger": "Ledger",
    "ledger.api.lifecycle.advice": "Advice",
    "ledger.api.lifecycle.claims": "Claims",
    "ledger.api.lifecycle.exchange": "ClaimsExported ClaimsImported",
    "ledger.api.records": "EventRecord RunSummary VerdictRecord",
    "ledger.api.operations": "Erasure KeyRecord",
    "ledger.api.receipts": "Receipt",
    "ledger.api.run": "Run",
    "ledger.api.standing.answers": "Answer AnswerBlockedError",
    "ledger.api.standing.calls": "Call CallBlockedError HeldBackError",
    "ledger.api.standing.declarations": "Declaration",
    "ledger.api.standing.drafts": "Draft",
    "ledger.api.standing.lint": "Linted lint_tools",
    "ledger.api.standing.streams": "AnswerStream",
    "ledger.api.cosignatures": "Cosigned",
    "ledger.audit.export": "Exported",
    "ledger.audit.results": "Replay Verification",
    "ledger.errors": "CheckFailedError ConflictError DamageError InputError LedgerError LimitError"
    " MissingExtraError NotFoundError StorageError",
    "ledger.log.note": "Signer",
    "ledger.log.witness_client": "WitnessRefusedError",
    "ledger.report.report_file": "Reported write_report",
    "ledger.sources.limits": "CaptureLimits",
    "ledger.sources.model_endpoint": "ModelEndpoint",
    "projections.events.claims": "ClaimVerdict",
    "projections.events.lifecycle": "ClaimStatus DeviationType ResolutionAction Severity",
    "projections.events.standing": "AnswerAction AnswerStanding CallAction",
    "ledger.explain.claim_records": "Deviation Resolution SourcedClaim",
    "ledger.explain.accounts": "Account",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'ledger' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
