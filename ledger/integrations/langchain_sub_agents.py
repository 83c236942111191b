"""Records a model that is asked within a LangChain tool, though it has no middleware of its own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, messages_to_dict
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from ledger.integrations.conversation import Conversation, Delegation
from ledger.integrations.transcript import Shown


def dumped(messages: Sequence[BaseMessage]) -> list[dict[str, Any]]:
    """Without tools' artifacts, which no model is shown."""
    return messages_to_dict(
        [each.model_copy(update={"artifact": None}) if each.type == "tool" else each for each in messages]
    )


class _Watcher(BaseCallbackHandler):
    raise_error = True

    def __init__(self, conversation: Conversation, within: Delegation) -> None:
        self._conversation, self._within = conversation.within(within), within
        # Evidence only if a model here is shown them. If not, the tool's result says what was served.
        self._retrieved: list[Document] = []

    def on_retriever_end(self, documents: Sequence[Document], **_: Any) -> None:
        self._retrieved += documents

    def on_chat_model_start(
        self, serialized: dict[str, Any], messages: list[list[BaseMessage]], **more: Any
    ) -> None:
        conversation = self._conversation
        for request in () if self._within.adopted else messages:
            # They go first: after the prompt that quotes them, they would pass for its echo.
            asked = "\n".join(each.text for each in request if each.type == "human")
            if passages := [each.page_content for each in self._retrieved if each.page_content in asked]:
                conversation.replied(
                    [{"role": "tool", "name": "retrieval", "content": "\n\n".join(passages)}]
                )
            conversation.shown(
                Shown(dumped(request)), {"model": (more.get("metadata") or {}).get("ls_model_name")}
            )
        self._retrieved = []

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        conversation = self._conversation
        for first, *_others in () if self._within.adopted else response.generations:
            reply = getattr(first, "message", None) or AIMessage(first.text)
            conversation.replied(dumped([reply]))
            if not getattr(reply, "tool_calls", None):
                conversation.answered(reply.text, streamed=False)


_watcher: ContextVar[_Watcher | None] = ContextVar("claimledger_watcher", default=None)
register_configure_hook(_watcher, inheritable=False)


@contextmanager
def watching(conversation: Conversation, within: Delegation) -> Iterator[None]:
    token = _watcher.set(_Watcher(conversation, within))
    try:
        yield
    finally:
        _watcher.reset(token)
