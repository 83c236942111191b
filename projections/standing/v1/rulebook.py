"""The rules that a run is held to, read from their JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import sha256

from projections import exactjson
from projections.entailment.v1.paths import Steps
from projections.exactjson import Json
from projections.standing.v1.conditions import condition_at, path_at
from projections.standing.v1.place import Place

MAX_RETRIES = 10


class Posture(StrEnum):
    ASSIST = "assist"
    GUARD = "guard"
    RAILS = "rails"


class Mode(StrEnum):
    OBSERVE = "observe"
    ENFORCE = "enforce"


class ToolClass(StrEnum):
    LOOKUP = "lookup"
    SEARCH = "search"
    INVENTORY = "inventory"
    TRIAGE = "triage"
    SERIES = "series"
    ACTION = "action"
    OTHER = "other"


class ArgumentRole(StrEnum):
    VALUE = "value"
    TEXT = "text"
    CODE = "code"
    PERIOD = "period"
    PERIOD_START = "period-start"
    PERIOD_END = "period-end"


class Unsourced(StrEnum):
    ASK = "ask"
    FLAG = "flag"


class ColumnType(StrEnum):
    STRING = "string"
    NUMBER = "number"
    INTEGER = "integer"
    BOOLEAN = "boolean"
    ANY = "any"


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"
    HALT = "halt"
    CHECK_IN = "check-in"


class Within(StrEnum):
    TURN = "turn"
    RUN = "run"


@dataclass(frozen=True, slots=True)
class Schema:
    text: str
    digest: str


@dataclass(frozen=True, slots=True)
class Argument:
    role: ArgumentRole = ArgumentRole.VALUE
    # When it is missing: the question to ask, or the value to assume.
    ask: str = ""
    assume: Json = None
    source: Unsourced | None = None


@dataclass(frozen=True, slots=True)
class Columns:
    rows: Steps
    types: Mapping[str, ColumnType]
    nullable: tuple[str, ...]
    hold_back: bool


@dataclass(frozen=True, slots=True)
class Tool:
    kind: ToolClass | None = None
    description: str = ""
    schema: Schema | None = None
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    columns: Columns | None = None

    def having(self, *roles: ArgumentRole) -> list[str]:
        return [name for name, argument in self.arguments.items() if argument.role in roles]

    def defaults(self, given: Mapping[str, Json]) -> dict[str, Json]:
        """What is assumed of a call with these arguments. Null counts as missing."""
        assumed = ((name, argument.assume) for name, argument in self.arguments.items())
        return {name: value for name, value in assumed if value is not None and given.get(name) is None}

    def missing(self, given: Mapping[str, Json]) -> list[str]:
        """What must be asked before a call with these arguments."""
        return [name for name, argument in self.arguments.items() if argument.ask and given.get(name) is None]


@dataclass(frozen=True, slots=True)
class PolicyRule:
    name: str
    then: Effect
    # Names, each of which may end in `*`. No names and no classes means every tool.
    tools: tuple[str, ...] = ()
    classes: tuple[ToolClass, ...] = ()
    when: Json = None
    message: str = ""

    def covers(self, name: str, tool: Tool) -> bool:
        named = any(name.startswith(each[:-1]) if each[-1] == "*" else name == each for each in self.tools)
        return (named or not self.tools) and (tool.kind in self.classes or not self.classes)


@dataclass(frozen=True, slots=True)
class FactLink:
    """An answer's field, and the fact that it reports."""

    name: str
    path: Steps
    field: str
    # The entity's name, or the field of the answer that names it.
    entity: str | Steps


@dataclass(frozen=True, slots=True)
class OwnRule:
    name: str
    # None for a callback.
    claim: Json


@dataclass(frozen=True, slots=True)
class Rulebook:
    posture: Posture = Posture.ASSIST
    mode: Mode = Mode.OBSERVE
    tools: Mapping[str, Tool] = field(default_factory=dict)
    policy: tuple[PolicyRule, ...] = ()
    schema: Schema | None = None
    retries: int = 0
    facts: tuple[FactLink, ...] = ()
    required_tools: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    required_within: Within = Within.TURN
    negative_claims: bool = False
    own_rules: tuple[OwnRule, ...] = ()

    def tool(self, name: str) -> Tool:
        return self.tools.get(name, _UNDECLARED)


_UNDECLARED = Tool()
NO_RULES = Rulebook()


def parse_rules(text: str) -> Rulebook:
    """Raises ValueError, naming the place."""
    top = Place(exactjson.loads(text))
    if not isinstance(top.value, dict):
        raise top.wrong("must be an object.")
    top.only("posture", "mode", "tools", "policy", "answer").readable()
    answer = top["answer"].only(
        "schema", "retries", "facts", "required_tools", "steps", "required_within", "negative_claims", "rules"
    )
    rules = Rulebook(
        posture=top["posture"].word(Posture, Posture.ASSIST),
        mode=top["mode"].word(Mode, Mode.OBSERVE),
        tools={name: _tool(tool) for name, tool in top["tools"].members()},
        policy=tuple(_policy_rule(rule) for rule in top["policy"].elements()),
        schema=_schema(answer["schema"]),
        retries=answer["retries"].count(MAX_RETRIES),
        facts=tuple(_fact_link(name, link) for name, link in answer["facts"].members()),
        required_tools=answer["required_tools"].texts(),
        steps=answer["steps"].texts(),
        required_within=answer["required_within"].word(Within, Within.TURN),
        negative_claims=answer["negative_claims"].flag(),
        own_rules=tuple(_own_rule(name, rule) for name, rule in answer["rules"].members()),
    )
    lists = [answer["required_tools"], *(rule["tool"] for rule in top["policy"].elements())]
    for names in lists if rules.tools else ():
        for name in names.texts():
            if name not in rules.tools and (names is lists[0] or not name.endswith("*")):
                raise names.wrong(f"names the tool {exactjson.dumps(name)}, which is not under tools.")
    return rules


def _schema(schema: Place) -> Schema | None:
    if not schema.given:
        return None
    if not isinstance(schema.value, dict | bool):
        raise schema.wrong("must be a JSON Schema.")
    text = exactjson.dumps(schema.value)
    return Schema(text, sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16])


def _tool(tool: Place) -> Tool:
    tool.only("class", "description", "schema", "arguments", "columns")
    return Tool(
        kind=tool["class"].word(ToolClass) if tool["class"].given else None,
        description=tool["description"].text(""),
        schema=_schema(tool["schema"]),
        arguments={name: _argument(argument) for name, argument in tool["arguments"].members()},
        columns=_columns(tool["columns"]) if tool["columns"].given else None,
    )


def _argument(argument: Place) -> Argument:
    argument.only("role", "ask", "assume", "source")
    if argument["ask"].given and argument["assume"].given:
        raise argument.wrong("has both ask and assume. Keep one.")
    return Argument(
        role=argument["role"].word(ArgumentRole, ArgumentRole.VALUE),
        ask=argument["ask"].text(""),
        assume=argument["assume"].value,
        source=argument["source"].word(Unsourced) if argument["source"].given else None,
    )


def _columns(columns: Place) -> Columns:
    columns.only("rows", "types", "nullable", "hold_back")
    types = {name: kind.word(ColumnType) for name, kind in columns["types"].members()}
    if not types:
        raise columns["types"].wrong("must give the type of at least one column.")
    rows = path_at(columns["rows"], columns["rows"].text("$"))
    return Columns(rows, types, columns["nullable"].texts(), columns["hold_back"].flag())


def _policy_rule(rule: Place) -> PolicyRule:
    rule.only("name", "tool", "class", "when", "then", "message")
    return PolicyRule(
        name=rule["name"].text(rule.path),
        then=rule["then"].word(Effect),
        tools=rule["tool"].texts(),
        classes=tuple(Place(word, rule["class"].path).word(ToolClass) for word in rule["class"].texts()),
        when=condition_at(rule["when"]) if rule["when"].given else None,
        message=rule["message"].text(""),
    )


def _fact_link(name: str, link: Place) -> FactLink:
    link.only("entity", "entity_from", "field")
    named, found = link["entity"], link["entity_from"]
    if named.given == found.given:
        raise link.wrong("needs one of entity and entity_from.")
    entity = named.name() if named.given else path_at(found, found.text())
    return FactLink(name, path_at(link, name), link["field"].text(), entity)


def _own_rule(name: str, rule: Place) -> OwnRule:
    rule.only("claim", "callback")
    if rule["claim"].given == rule["callback"].flag():
        raise rule.wrong("needs either a claim or callback = true.")
    return OwnRule(name, condition_at(rule["claim"]) if rule["claim"].given else None)
