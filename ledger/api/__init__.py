"""The public API. `ledger/__init__` names what is public; doors call nothing below this package."""
