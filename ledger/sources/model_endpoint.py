"""Asking a model through an OpenAI-compatible chat endpoint. A failure is an answer too, and is recorded."""

import json
import os
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit, urlunsplit

from ledger.errors import InputError, MissingExtraError
from ledger.sources.addresses import url_problem
from projections.events.lifecycle import Exchange

if TYPE_CHECKING:
    import httpx

KEY_VARIABLE = "CLAIMLEDGER_MODEL_KEY"

_MAX_REPLY = 1 << 20
_MAX_TOKENS = 1500
_AT_ONCE = 4
_TRIES = 3
_LONGEST_PAUSE = 20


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


class _Failed(Exception):
    pass


class Chat:
    """A connection to one model. It is safe across threads."""

    def __init__(self, endpoint: ModelEndpoint) -> None:
        try:
            import httpx
        except ModuleNotFoundError:
            raise MissingExtraError("sources") from None
        self._endpoint = endpoint
        self._key = (endpoint.key or os.environ.get(KEY_VARIABLE, "")).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The model's key has a character that no key has. Copy it again.")
        parts = urlsplit(endpoint.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._url = urlunsplit(parts._replace(path=path))
        headers = {"Accept-Encoding": "identity", "Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        # A model on this machine tends to answer in turn, so that questions would time out in its queue.
        self.at_once = 1 if local else _AT_ONCE
        # Nor is it reached through a proxy. No redirect is followed.
        self._client = httpx.Client(headers=headers, timeout=endpoint.timeout, trust_env=not local)
        self._plain = False

    def close(self) -> None:
        self._client.close()

    def ask(self, instructions: str, prompt: str, schema: dict[str, object]) -> Exchange:
        reply = error = None
        try:
            reply = self._without_key(self._complete(instructions, prompt, schema))
        except _Failed as failure:
            error = str(failure)
        return Exchange(
            model=self._endpoint.name, instructions=instructions, prompt=prompt, reply=reply, error=error
        )

    def _complete(self, instructions: str, prompt: str, schema: dict[str, object]) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
        request: dict[str, object] = {"model": self._endpoint.name, "messages": messages}
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        options = {"temperature": 0, "max_tokens": _MAX_TOKENS, "response_format": shape}
        plain = self._plain
        status, body = self._patiently(request if plain else request | options)
        if status in (400, 422) and not plain:
            # Servers differ in the options they take, and all take none.
            status, body = self._patiently(request)
            self._plain = status == 200
        if status != 200:
            said = " ".join(self._without_key(body).split())[:300]
            # A server that refuses a key tends to quote a part of it.
            raise _Failed(f"HTTP {status}: {said}" if said and status not in (401, 403) else f"HTTP {status}")
        try:
            content = json.loads(body)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            content = None
        if not isinstance(content, str):
            raise _Failed(f"the answer is not a chat completion: {self._without_key(body)[:300]}")
        return content

    def _patiently(self, request: dict[str, object]) -> tuple[int, str]:
        """Waits and asks again while the server says that it is busy."""
        for attempt in range(1, _TRIES + 1):
            response, body = self._post(request)
            if response.status_code not in (429, 503) or attempt == _TRIES:
                break
            pause = response.headers.get("Retry-After", "")
            time.sleep(
                min(int(pause[:6]) if pause.isascii() and pause.isdigit() else attempt, _LONGEST_PAUSE)
            )
        return response.status_code, body

    def _post(self, request: dict[str, object]) -> tuple["httpx.Response", str]:
        import httpx

        deadline, body = time.monotonic() + self._endpoint.timeout, bytearray()
        late = _Failed(f"no answer within {self._endpoint.timeout:g} seconds")
        try:
            with self._client.stream("POST", self._url, content=json.dumps(request)) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > _MAX_REPLY:
                        raise _Failed(f"the answer is over {_MAX_REPLY >> 20} MiB")
                    if time.monotonic() > deadline:
                        raise late
        except httpx.TimeoutException:
            raise late from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise _Failed(f"{type(error).__name__}: {self._without_key(str(error))[:300]}") from None
        return response, body.decode(errors="replace")

    def _without_key(self, text: str) -> str:
        # Local servers are given stand-ins such as "none", which are also ordinary words.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
