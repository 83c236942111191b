"""Asking a model through an OpenAI-compatible chat endpoint. A failure is an answer too, and is recorded."""

import json
import time
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from projections.events.lifecycle import CUT_OFF, REFUSED, Exchange

_MAX_REPLY = 1 << 20
_MAX_TOKENS = 1500
_AT_ONCE = 4
_RETRIES = 2


class _Failed(Exception):
    pass


class Chat:
    """A connection to one model. It is safe across threads."""

    def __init__(self, url: str, model: str, key: str, timeout: float) -> None:
        self._model, self._key, self._timeout = model, key, timeout
        parts = urlsplit(url)
        local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        # A model on this machine tends to answer in turn, so that questions would time out in its queue.
        self.at_once = 1 if local else _AT_ONCE
        self._client = openai.OpenAI(
            base_url=f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/chat/completions')}",
            default_query=dict(parse_qsl(parts.query)),
            api_key=key or "none",
            timeout=timeout,
            max_retries=_RETRIES,
            # Nor is it reached through a proxy.
            http_client=openai.DefaultHttpxClient(trust_env=not local, follow_redirects=False),
        )
        # The client fills its headers from $OPENAI_* variables, which are meant for another server.
        self._headers: dict[str, str | openai.Omit] = {
            **dict.fromkeys(self._client.default_headers, openai.omit),
            "Authorization": f"Bearer {key}" if key else openai.omit,
            "Accept": "application/json",
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "User-Agent": self._client.user_agent,
        }
        # The options that this server has taken, of those that it may be sent.
        self._taken = frozenset(("temperature", "max_tokens", "response_format"))

    def close(self) -> None:
        self._client.close()

    def ask(self, instructions: str, prompt: str, schema: dict[str, object]) -> Exchange:
        prompt = prompt.encode(errors="replace").decode()
        asked = Exchange(model=self._model, instructions=instructions, prompt=prompt)
        try:
            outcome = {"reply": self._without_key(self._reply_in(self._complete(asked, schema)))}
        except _Failed as failure:
            outcome = {"error": " ".join(self._without_key(str(failure)).split())[:300]}
        return asked.model_copy(update=outcome)

    def _complete(self, asked: Exchange, schema: dict[str, object]) -> str:
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        options = {
            "temperature": 0,
            "max_tokens": _MAX_TOKENS,
            "max_completion_tokens": _MAX_TOKENS,
            "response_format": shape,
        }
        sent = self._taken
        while True:
            try:
                body = self._post(asked, {name: value for name, value in options.items() if name in sent})
            except openai.APIStatusError as error:
                status, said = error.status_code, error.response.text
                if status in (400, 422) and (fewer := _without_refused(sent, said)) != sent:
                    sent = fewer
                    continue
                # A server that refuses a key tends to quote a part of it.
                told = said.strip() and status not in (401, 403)
                raise _Failed(f"HTTP {status}: {said}" if told else f"HTTP {status}") from None
            self._taken = sent
            return body

    def _post(self, asked: Exchange, options: dict[str, Any]) -> str:
        """The client asks again, after a pause, if the server is busy, fails or cannot be reached."""
        late = _Failed(f"no answer within {self._timeout:g} seconds")
        try:
            with self._client.chat.completions.with_streaming_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": asked.instructions},
                    {"role": "user", "content": asked.prompt},
                ],
                extra_headers=self._headers,
                **options,
            ) as response:
                deadline, body = time.monotonic() + self._timeout, bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY:
                        raise _Failed(f"the answer is over {_MAX_REPLY >> 20} MiB")
                    if time.monotonic() > deadline:
                        raise late
        except (_Failed, openai.APIStatusError):
            raise
        except openai.APITimeoutError:
            raise late from None
        # While the body is read, the errors are those of whichever HTTP library the client runs on.
        except Exception as error:
            cause = error.__cause__ or error
            raise _Failed(f"{type(cause).__name__}: {cause}") from None
        return body.decode(errors="replace")

    def _reply_in(self, body: str) -> str:
        try:
            choice = json.loads(body)["choices"][0]
            content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _Failed(f"the answer is not a chat completion: {body}") from None
        if refusal or choice.get("finish_reason") == "content_filter":
            raise _Failed(f"{REFUSED}{refusal or 'its content filter stopped the reply'}")
        if choice.get("finish_reason") == "length":
            raise _Failed(f"{CUT_OFF}it reached {_MAX_TOKENS:,} tokens, or the end of the model's context")
        if not isinstance(content, str):
            raise _Failed(f"the answer is not a chat completion: {body}")
        return content

    def _without_key(self, text: str) -> str:
        # Local servers are given stand-ins such as "none", which are also ordinary words.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _without_refused(options: frozenset[str], complaint: str) -> frozenset[str]:
    """Servers differ in the options that they take. The cap changes its name, and is never given up."""
    if "max_tokens" in options and "max_tokens" in complaint:
        return options - {"max_tokens"} | {"max_completion_tokens"}
    if "temperature" in options and "temperature" in complaint:
        return options - {"temperature"}
    return options if "_tokens" in complaint else options - {"response_format"}
