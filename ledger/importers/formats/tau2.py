"""The results of tau2-bench: simulations, with the policy that the agent was given kept beside them."""

from collections.abc import Iterator

from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import Object, as_list, as_object, first, objects, word
from ledger.importers.labels import id_in, labelled, merged
from ledger.importers.messages import items_of
from projections.exactjson import Json


def _recognises(record: Object) -> bool:
    return "simulations" in record and "environment_info" in as_object(record.get("info"))


def _read(record: Object) -> Iterator[Found]:
    info = as_object(record["info"])
    model = labelled(model=word(as_object(info.get("agent_info")), "llm"))
    for simulation in objects(record["simulations"], '"simulations"'):
        policy = simulation.get("policy") or as_object(info["environment_info"]).get("policy")
        messages = [
            inner for each in objects(simulation.get("messages"), '"messages"') for inner in _each(each)
        ]
        # The simulated user has tools of its own, whose results the agent never sees.
        seen: list[Json] = [_seen(each) for each in messages if each.get("requestor") != "user"]
        items = items_of([{"role": "system", "content": policy}, *seen])
        items += [Omitted("result of the simulated user's tool")] * (len(messages) - len(seen))
        time = word(simulation, "start_time", "timestamp")
        yield Conversation(items, None, time, merged(model, id_in(simulation)), holder=simulation)


def _each(message: Object) -> list[Object]:
    return [as_object(each) for each in as_list(message.get("tool_messages"))] or [message]


def _seen(message: Object) -> Object:
    if message.get("role") == "tool":
        return {**message, "tool_call_id": first(message, "tool_call_id", "id")}
    return {**message, "tool_calls": None} if message.get("role") == "user" else message


FORMAT = Format("tau2-bench", "tau2-bench's results", _recognises, _read)
