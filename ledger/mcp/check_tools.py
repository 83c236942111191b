"""The tools that hold a model's words to recorded results."""

from collections.abc import Sized
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from ledger.errors import InputError
from ledger.mcp.session import Session
from ledger.mcp.tools import Arguments, Tool, string

if TYPE_CHECKING:
    from ledger.explain.entailment.worlds import ResultWorld

# Of each kind. A large result's whole world would fill the model's context.
MAX_PATHS = 100

_CLAIM_CHECK = """\
Check whether a recorded tool result settles a comparison, before you state it. Only the verdict \
"entailed" licenses a claim. It means that the claim does not go beyond the result, not that it is true.

A claim: {"op": "<=", "left": "summary.error_pct", "right": 3, "scope": "marginal"}
- op is one of < <= > >= == != in.
- left and right are each a path into the result's JSON, a number, arithmetic such as {"op": "/", \
"left": "weeks[1].sales", "right": "weeks[0].sales"} (+ - * /), or {"receipt": id, "path": path} for \
another result of the same run. A string is always a path: a.b, a[0].b, a["x.y"], or $ for the whole \
result.
- scope is required. Use "marginal". "per_case", {"per_segment": name}, "in" with a list of labels, and \
{"rel": name, "edge" or "reaches": [a, b]} work only where the tool declared them.
- A flag takes only == or != with true or false. Text, even "19.99", and null are not figures.
- "sentence" is optional: the words that you mean to say.

The rule on decimals: an integer is exact. A number written with a point or an exponent is rounded, so \
8.43 stands for anything from 8.425 to 8.435. It is never entailed to equal 8.43, or to be <= or >= \
8.43, but <= 8.435 and > 8.4 are entailed. If a claim comes back with wrong_shape, the figure itself is \
supported and your answer should stand: to repeat a figure, use quote_check.

A figure equal to a number in the call's own arguments is an echo, and licenses nothing. Each refusal \
(refuted, not_entailed, undefined, invalidated, ...) comes with a remedy, often with claims that would \
pass. "world" lists the paths that you can name."""

_QUOTE_CHECK = """\
Check that the figures, dates and identifiers of one sentence are in one recorded tool result. Use it to \
repeat a value ("The mean was 8.43."), and for results that are prose. For a comparison, use \
claim_check. The verdict is "supported", "unsupported" (which names the values: correct them or leave \
them out), "nothing_to_check" or "unreachable". "contradictions" says what the result holds where it gives \
the thing that you name another value. "echoed" lists values that the result has only because the call's \
arguments did. It does not say that the sentence is true."""

_ANSWER_CHECK = """\
Record the answer that you mean to give, and get its standing against the tool results recorded in the \
run: "known", "consistent", "not-assessed", "not-sure" or "ask", with the reasons. None says that it is \
true. "unsupported" lists the values that the record lacks or contradicts, and the actions that no call did. \
If "action" is "deliver", give the answer with its "line". If it is "revise", follow "correction" \
and check again. If it is "refuse" or "withhold", give only the "line". Captured sources are not read: \
use source_attest."""


def check_tools(session: Session, *, by_tool: bool = False) -> list[Tool]:
    """With `by_tool`, the model is told that a tool's name stands for its latest receipt."""
    receipt = string(
        "The id that came with the result, such as r12-3fa9."
        + (" If you saw none, give the tool's name, for its latest result." if by_tool else "")
    )

    def claim_check(arguments: Arguments) -> object:
        run, served = session.receipt(arguments.text("receipt"))
        checked = run.check(served, arguments.json("claims"))
        world, omitted = _abridged(checked.world)
        return checked.__json__() | {"world": world} | ({"paths_omitted": omitted} if omitted else {})

    def quote_check(arguments: Arguments) -> object:
        run, served = session.receipt(arguments.text("receipt"))
        return run.quote(served, arguments.text("sentence"))

    claims = {
        "description": "The claims: a list, or a string that holds its JSON.",
        "anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "string"}],
    }
    sentence = string("The words, exactly as you mean to say them.")
    return [
        Tool("claim_check", _CLAIM_CHECK, claim_check, {"receipt": receipt, "claims": claims}, {}),
        Tool("quote_check", _QUOTE_CHECK, quote_check, {"receipt": receipt, "sentence": sentence}, {}),
    ]


def answer_tool(session: Session) -> Tool:
    def answer_check(arguments: Arguments) -> object:
        receipt, answer = arguments.optional("receipt"), arguments.json("answer")
        if not (answer or "").strip():
            raise InputError("The answer is empty. Give its text.")
        run = session.receipt(receipt)[0] if receipt else session.run
        claims, none_found = arguments.json("claims"), arguments.flag("none_found")
        return run.answer(answer, claims=claims, none_found=none_found, raises=False)

    optional = {
        "receipt": string("Any receipt that the answer rests on. It is judged in that receipt's run."),
        "claims": {"type": "object", "description": "By receipt, lists of claims as for claim_check."},
        "none_found": {"type": "boolean", "description": "The answer reports that nothing was found."},
    }
    answer = string("The whole answer: prose, or the text of a JSON value.")
    return Tool("answer_check", _ANSWER_CHECK, answer_check, {"answer": answer}, optional)


def _abridged(world: "ResultWorld") -> tuple["ResultWorld", int]:
    """The first paths of each kind, and how many are left out."""
    declared = world.declared
    short = replace(
        world,
        declared=replace(
            declared,
            figures=dict(islice(declared.figures.items(), MAX_PATHS)),
            bounded=dict(islice(declared.bounded.items(), MAX_PATHS)),
            flags=dict(islice(declared.flags.items(), MAX_PATHS)),
            labels=dict(islice(declared.labels.items(), MAX_PATHS)),
            not_composable=declared.not_composable[:MAX_PATHS],
        ),
        restates_your_input=world.restates_your_input[:MAX_PATHS],
        not_declared=world.not_declared[:MAX_PATHS],
    )
    kinds: list[Sized] = [declared.figures, declared.bounded, declared.flags, declared.labels]
    sizes = [*map(len, kinds), len(world.restates_your_input), len(world.not_declared)]
    return short, sum(max(0, size - MAX_PATHS) for size in sizes)
