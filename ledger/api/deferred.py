"""Modules that are imported when first used.

The rule sets, the importers, the audit and the HTTP client together take longer to import than all that an
append needs. So `Ledger` and `Run` defer the parts that use them, and each part imports at its top.
"""

from importlib import import_module


class Deferred:
    """Stands for a module of this package. Unlike importlib's LazyLoader, it is safe across threads."""

    def __init__(self, module: str) -> None:
        self._module = f"{__package__}.{module}"

    def __getattr__(self, name: str) -> object:
        return getattr(import_module(self._module), name)
