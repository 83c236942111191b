"""The public API. `ledger/__init__` names what is public; the interfaces call nothing below this package."""
