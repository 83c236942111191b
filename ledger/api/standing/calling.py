"""Routing tool calls through a run."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Any, ParamSpec, TypeVar, overload
from weakref import WeakValueDictionary

from ledger.api.content import as_content, as_json, as_name, as_text
from ledger.api.receipts import Receipt, receipt_of, result_served
from ledger.api.standing.approving import Approving
from ledger.api.standing.calls import Call
from ledger.api.standing.filing import Filing
from ledger.api.standing.tool_wrapper import AsyncTool, PlainTool, ToolDecorator, wrapped
from ledger.errors import InputError
from projections.events.standing import CallAction, CallRequested

P = ParamSpec("P")
R = TypeVar("R")


class Calling(Approving, Filing):
    def call(
        self,
        tool: str,
        arguments: object = None,
        *,
        call_id: str | None = None,
        why: str | None = None,
        sources: object = None,
    ) -> Call:
        """Record that the model asks for a call, and give the gate's decision: run, reject or wait.

        If it is `run`, run the tool with `call.arguments`, and pass what it gives to `finish`. `why` is the
        model's reason, and `sources` its word on where each argument came from.
        """
        from ledger.rules.bodies import call_outcome
        from projections.standing.v1 import arguments_of

        name = as_name(tool, "tool's name")
        text = "{}" if arguments is None else as_content(arguments, "arguments")
        cited = None if sources is None else _sources(sources)
        call_id = None if call_id is None else as_text(call_id, "call's id")
        why = None if why is None else as_text(why, "reason for the call")
        declared = self._rules().tool(name)
        given = arguments_of(text) if declared.schema else None
        request = CallRequested(
            tool=name,
            arguments=text,
            call_id=call_id,
            validated=None if given is None else call_outcome(declared, given | declared.defaults(given)),
            why=why,
            sources=cited,
        )
        call = self._call_of(request, self._commit(request)[0])
        if call.action is CallAction.RUN:
            self._let_run[call.index] = call
        return call

    @cached_property
    def _let_run(self) -> WeakValueDictionary[int, Call]:
        """Calls that `finish` need not read again, for as long as the caller holds them."""
        return WeakValueDictionary()

    def finish(
        self,
        call: Call | int,
        result: object,
        *,
        failed: bool = False,
        declare: object = None,
        marks: object = None,
    ) -> Receipt:
        """Record a call's result, as `record` does.

        The result of a call that the gate did not let run is recorded too, and counts against the answer.
        """
        made = (
            call if isinstance(call, Call) and self._let_run.get(call.index) is call else self.decision(call)
        )
        body = result_served(
            made.tool, made.arguments, result, failed=failed, declare=declare, marks=marks, call=made.index
        )
        return receipt_of(self._commit(body)[0])

    @overload
    def tool(self, function: Callable[P, Coroutine[Any, Any, R]], /) -> AsyncTool[P, R]: ...  # type: ignore[overload-overlap]

    @overload
    def tool(self, function: Callable[P, R], /) -> PlainTool[P, R]: ...

    @overload
    def tool(
        self, /, *, name: str | None = None, declare: object = None, marks: object = None
    ) -> ToolDecorator: ...

    def tool(
        self,
        function: Callable[..., object] | None = None,
        /,
        *,
        name: str | None = None,
        declare: object = None,
        marks: object = None,
    ) -> object:
        """Decorate a plain or async function, so that each call passes the gate and its result is recorded.

        It returns the function's own value, and `f.with_receipt(...)` returns that and the receipt. A call
        that may not run raises CallBlockedError. What the function raises is recorded, then raised again.
        `declare` and `marks` are as for `record`, or functions that give them from the value.
        """
        if function is None:
            return lambda later: wrapped(self, later, name, declare, marks)
        return wrapped(self, function, name, declare, marks)


def _sources(sources: object) -> str:
    from projections.standing.v1 import parse_sources

    text, value = as_json(sources, "sources")
    try:
        parse_sources(value)
    except ValueError as error:
        raise InputError(f"The sources: {error}") from None
    return text
