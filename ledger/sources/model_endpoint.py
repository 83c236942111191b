"""Where a model is served."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ledger.errors import InputError, MissingExtraError
from ledger.sources.addresses import url_problem

if TYPE_CHECKING:
    from ledger.sources.chat import Chat

KEY_VARIABLE = "CLAIMLEDGER_MODEL_KEY"


@dataclass(frozen=True)
class ModelEndpoint:
    """A model, and the base address of the API that serves it, as in `http://127.0.0.1:8080/v1`.

    There is no default. `key` falls back to $CLAIMLEDGER_MODEL_KEY. Neither the key nor the address is
    recorded. `timeout` is in seconds, for each request.
    """

    url: str
    name: str
    key: str | None = field(default=None, repr=False)
    timeout: float = 120

    def __post_init__(self) -> None:
        if problem := url_problem(self.url) if isinstance(self.url, str) else "it is not text":
            raise InputError(
                f"The model's address cannot be used: {problem}."
                f" Give the API's base address, and any key in ${KEY_VARIABLE}."
            )
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("The model has no name. Give the one that its server knows it by.")
        if not 0 < self.timeout < 1e6:
            raise InputError("The model's timeout must be a number of seconds above 0.")


def chat_with(model: ModelEndpoint) -> "Chat":
    try:
        from ledger.sources.chat import Chat
    except ModuleNotFoundError:
        raise MissingExtraError("sources") from None
    key = (model.key or os.environ.get(KEY_VARIABLE, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("The model's key has a character that no key has. Copy it again.")
    return Chat(model.url, model.name, key, model.timeout)
