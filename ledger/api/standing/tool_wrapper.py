"""What `@run.tool` makes of a function."""

import inspect
import json
from asyncio import CancelledError, shield, to_thread
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, overload

from ledger.api.content import as_content, as_name
from ledger.api.journal import Journal
from ledger.api.receipts import Receipt, result_served
from ledger.api.standing.calls import Call, CallBlockedError, HeldBackError, failure_text
from ledger.api.standing.context_parameters import is_context, left_out
from ledger.errors import InputError
from projections.events.conversation import ResultServed
from projections.events.standing import CallAction

if TYPE_CHECKING:
    from ledger.api.run import Run

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class PlainTool(Protocol[P, R_co]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...

    def with_receipt(self, *args: P.args, **kwargs: P.kwargs) -> tuple[R_co, Receipt]: ...


class AsyncTool(Protocol[P, R_co]):
    async def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...

    async def with_receipt(self, *args: P.args, **kwargs: P.kwargs) -> tuple[R_co, Receipt]: ...


class ToolDecorator(Protocol):
    @overload
    def __call__(self, function: Callable[P, Coroutine[Any, Any, R]], /) -> AsyncTool[P, R]: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, function: Callable[P, R], /) -> PlainTool[P, R]: ...


_Positional = tuple[object, ...]
_Named = dict[str, object]


@dataclass(frozen=True)
class Options:
    declare: object
    marks: object
    read_only: bool | None
    from_scope: str | None
    exclude: Iterable[str] | str


@dataclass(frozen=True)
class _Recorder:
    """The commits on either side of a function."""

    run: "Run"
    journal: Journal
    # An empty result of the tool's, with the options that need newer rules.
    blank: ResultServed
    name: str
    # The parameters that can be given by position, and the one that takes any more.
    positions: tuple[str, ...]
    rest: str
    excluded: frozenset[str]
    options: Options

    def begin(self, args: _Positional, kwargs: _Named) -> tuple[Call, _Positional, _Named]:
        """Pass the gate, and give the arguments with what the rules or a person supplied."""
        named = dict(zip(self.positions, args, strict=False)) | kwargs
        if self.positions[:1] in (("self",), ("cls",)):
            named.pop(self.positions[0], None)
        if len(args) > len(self.positions):
            named[self.rest] = [each for each in args[len(self.positions) :] if not is_context(each)]
        hidden = self.excluded | {name for name, value in named.items() if is_context(value)}
        text = as_content({k: v for k, v in named.items() if k not in hidden}, "arguments", lenient=True)
        self.journal.require(self.blank)
        call = self.run.call(self.name, text)
        if call.action is not CallAction.RUN:
            raise CallBlockedError(call)
        if call.arguments == text:
            return call, args, kwargs
        before = json.loads(text)
        supplied = {k: v for k, v in json.loads(call.arguments).items() if k not in before or before[k] != v}
        supplied = {k: v for k, v in supplied.items() if k not in hidden}
        placed = [supplied.pop(name, value) for name, value in zip(self.positions, args, strict=False)]
        return call, (*placed, *args[len(placed) :]), kwargs | supplied

    def fail(self, call: Call, error: BaseException) -> None:
        self.run.finish(call, failure_text(error), failed=True)

    def finish(self, call: Call, value: object) -> Receipt:
        text = as_content(value, "result", lenient=True)
        given = self.options
        try:
            declare, marks = (
                each(value) if callable(each) else each for each in (given.declare, given.marks)
            )
            result_served(self.name, None, "", declare=declare, marks=marks)
        except Exception as error:
            # The tool has run, and the model is given this error in place of its result.
            self.fail(call, error)
            raise
        receipt = self.run.finish(
            call, text, declare=declare, marks=marks, read_only=given.read_only, from_scope=given.from_scope
        )
        if receipt.held_back:
            raise HeldBackError(receipt)
        return receipt


def wrapped(
    run: "Run", journal: Journal, function: Callable[..., Any], name: str | None, options: Options
) -> Callable[..., Any]:
    if not callable(function):
        raise InputError('`tool` decorates a function. To name one, write @run.tool(name="...").')
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InputError("A generator has no one result to record. Have the tool return a list.")
    parameters = inspect.signature(function).parameters.values()
    name = as_name(getattr(function, "__name__", "") if name is None else name, "tool's name")
    recorder = _Recorder(
        run,
        journal,
        result_served(name, None, "", read_only=options.read_only, from_scope=options.from_scope),
        name,
        tuple(p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)),
        next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "args"),
        left_out(function, options.exclude),
        options,
    )
    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    tool, with_receipt = (_async if is_async else _plain)(recorder, function)
    tool = wraps(function)(tool)
    vars(tool)["with_receipt"] = with_receipt
    return tool


_Pair = tuple[Callable[..., Any], Callable[..., Any]]


def _plain(recorder: _Recorder, function: Callable[..., Any]) -> _Pair:
    def with_receipt(*args: object, **kwargs: object) -> tuple[object, Receipt]:
        call, args, kwargs = recorder.begin(args, kwargs)
        try:
            value = function(*args, **kwargs)
            if inspect.iscoroutine(value):
                value.close()
                raise InputError(
                    f"{recorder.name} gave a coroutine. Decorate the `async def` function itself."
                )
        except BaseException as error:
            recorder.fail(call, error)
            raise
        return value, recorder.finish(call, value)

    def tool(*args: object, **kwargs: object) -> object:
        return with_receipt(*args, **kwargs)[0]

    return tool, with_receipt


def _async(recorder: _Recorder, function: Callable[..., Any]) -> _Pair:
    async def with_receipt(*args: object, **kwargs: object) -> tuple[object, Receipt]:
        call, args, kwargs = await to_thread(recorder.begin, args, kwargs)
        # Shielded, so that a task that is cancelled still records what became of its call.
        try:
            value = await function(*args, **kwargs)
        except (Exception, CancelledError) as error:
            await shield(to_thread(recorder.fail, call, error))
            raise
        return value, await shield(to_thread(recorder.finish, call, value))

    async def tool(*args: object, **kwargs: object) -> object:
        return (await with_receipt(*args, **kwargs))[0]

    return tool, with_receipt
