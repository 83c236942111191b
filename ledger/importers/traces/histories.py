"""A model's input as items of the conversation, in which the model's own earlier words stay its own."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from ledger.importers.authorship import attributed
from ledger.importers.items import Answer, Call, Item, Result, Said
from ledger.importers.jsonvalues import as_object, content, parsed
from ledger.importers.thread import Thread
from ledger.importers.traces.tree import wording
from projections.events.conversation import Role

# How LangChain hands a summary back to the model, as the user.
_SUMMARY = "Here is a summary of the conversation to date:"
# Shorter words, such as "Yes" or a label, may be anyone's.
_SHORTEST_QUOTATION, _SHORTEST_ARGUMENT = 12, 3


def paired(items: Sequence[Item], held: Thread) -> list[Item]:
    """In a history some tracers give a call the id of its item, and the result the id of the call."""
    told = Thread(items)
    waiting = told.waiting()
    strays = [item for item in told.items if isinstance(item, Result) and item.call is None and item.call_id]
    if not (waiting and strays):
        return list(items)
    known = {call.id: call.request for call in held.calls.values()}
    mended = list(items)
    for result in strays:
        before = [at for at in waiting if at < told.items.index(result)]
        fitting = [at for at in before if known.get(result.call_id) in (None, told.calls[at].request)]
        if fitting:
            waiting.remove(fitting[0])
            mended[fitting[0]] = replace(told.calls[fitting[0]], id=result.call_id)
    return mended


def as_history(items: Sequence[Item], spoken: Set[str], held: Thread) -> list[Item]:
    """Earlier answers are judged where they were given, and here are only the model's words.

    So is whatever a new prompt quotes of `spoken`, which is what the models of its trace have said.
    """
    items = [replace(item, call=None) if isinstance(item, Result) else item for item in attributed(items)]
    turn = max((at for at, item in enumerate(items) if is_users(item)), default=-1)
    history: list[Item] = []
    for at, item in enumerate(items):
        if isinstance(item, Answer) and (at < turn or item.text in spoken):
            history.append(Said(Role.ASSISTANT, item.text, item.time))
        elif isinstance(item, Said) and is_summary(item):
            history.append(replace(item, role=Role.ASSISTANT))
        elif isinstance(item, Said) and item.role is not Role.ASSISTANT and not held.holds(item):
            history += [replace(item, role=role, text=text) for role, text in _parted(item, spoken)]
        else:
            history.append(item)
    return history


def with_material(items: Sequence[Item], call: Call, held: Thread) -> list[Item]:
    """For a model that a tool's code calls. What the code adds to the prompt, such as a page, is evidence.

    That is so only where all the figures that the calling model wrote can be taken out of it.
    """
    arguments = parsed(call.arguments)
    given = [content(each) for each in as_object(arguments).values()] or [call.arguments or ""]
    words = {*given, *(item.text for item in held.items if isinstance(item, Answer))}
    figures = [
        wording(each) for each in given if len(each) >= _SHORTEST_ARGUMENT and any(map(str.isdigit, each))
    ]
    added: list[Item] = []
    for prompt in items if call.arguments is not None else ():
        if isinstance(prompt, Said) and prompt.role is Role.USER:
            parts = _parted(prompt, words, _SHORTEST_ARGUMENT)
            material = " … ".join(text.strip() for role, text in parts if role is Role.USER)
            if material and not any(figure in wording(material) for figure in figures):
                added.append(replace(prompt, role=Role.SYSTEM, text=material))
    return [*added, *items]


def is_users(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.USER


def is_summary(item: Item) -> bool:
    return isinstance(item, Said) and item.text.startswith(_SUMMARY)


def _parted(
    message: Said, quotations: Set[str], shortest: int = _SHORTEST_QUOTATION
) -> Iterator[tuple[Role, str]]:
    parts = [(message.role, message.text)]
    for quoted in sorted({each.strip() for each in quotations}, key=lambda each: (-len(each), each)):
        if len(quoted) >= shortest and quoted in message.text:
            parts = [
                (Role.ASSISTANT if piece == quoted else role, piece)
                for role, text in parts
                for piece in ([text] if role is Role.ASSISTANT else _around(text, quoted))
            ]
    return ((role, text) for role, text in parts if text.strip())


def _around(text: str, quoted: str) -> list[str]:
    return [each for piece in text.split(quoted) for each in (piece, quoted)][:-1]
