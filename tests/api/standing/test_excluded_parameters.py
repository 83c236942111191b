"""What `@run.tool` keeps out of the record. `tests/frameworks` tries the frameworks' own contexts."""

import pytest

from ledger import InputError


def recorded(log, run):
    return [event.body.arguments for event in log.events(run) if hasattr(event.body, "arguments")]


def test_an_excluded_parameter_reaches_the_tool_and_not_the_record(log):
    run = log.run("a")

    @run.tool(exclude=["key", "token"])
    def get_order(key, order, **more):
        return [len(key), sorted(more)]

    assert get_order("sk-1", "B-1", token="t-2") == get_order(order="B-1", key="sk-1", token="t-2")
    assert get_order("sk-1", "B-1", token="t-2") == [4, ["token"]]
    assert set(recorded(log, run)) == {'{"order": "B-1"}'}


def test_a_default_of_the_rules_does_not_replace_an_excluded_parameter(log):
    run = log.run("a")
    run.declare({"tools": {"f": {"arguments": {"key": {"assume": "other"}, "n": {"assume": 2}}}}})
    assert run.tool(name="f", exclude="key")(lambda key, n=1: [key == "mine", n])("mine") == [True, 2]


@pytest.mark.parametrize("exclude", [["kye"], [1], None])
def test_a_name_that_the_tool_lacks_is_refused(log, exclude):
    with pytest.raises(InputError, match=r"has no parameter .* It has key, order"):
        log.run("a").tool(name="f", exclude=exclude)(lambda key, order: 1)


def test_a_parameter_that_is_only_named_like_a_context_is_recorded(log):
    run = log.run("a")
    run.tool(name="f")(lambda ctx, config: 1)("billing", {"a": 1})
    assert recorded(log, run)[0] == '{"ctx": "billing", "config": {"a": 1}}'
