"""What the fold remembers of a run: names and indexes, from which bodies are read again when needed."""

from collections import Counter, deque
from dataclasses import dataclass, field

from projections.events.base import Event
from projections.events.claims import ClaimVerdict
from projections.events.conversation import ResultServed
from projections.events.standing import CheckName
from projections.exactjson import Json
from projections.ruleset import Refused, RunContext
from projections.standing.v1.conditions import resolved
from projections.standing.v1.open_calls import OpenCall, OpenCalls
from projections.standing.v1.outcome import Tally
from projections.standing.v1.parts import Parts, Values
from projections.standing.v1.rulebook import NO_RULES, Rulebook

# How far back the user's words and a tool's code are looked for.
RECENT = 50

FactKey = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Declared:
    """Rules, and the event that declared them."""

    book: Rulebook = NO_RULES
    text: str | None = None
    index: int | None = None
    retrospective: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    event: int
    value: Json


@dataclass(slots=True)
class Search:
    """What the results of a turn say that they covered."""

    done: bool = False
    # Whether any result said what it covered or what was absent.
    declared: bool = False
    checked: set[str] = field(default_factory=set)
    # What was left out, with the tool and the result that said so, until a result covers it.
    gaps: dict[str, tuple[str, int]] = field(default_factory=dict)
    # For each tool, its latest search that failed or did not say what it covered.
    silent: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Turn:
    """All since the user's last message."""

    number: int = 0
    # Whether the model or a tool has acted in it.
    active: bool = False
    tally: Tally = field(default_factory=Tally)
    calls: OpenCalls = field(default_factory=OpenCalls)
    # For each tool: its empty and failed results since its last full one, and that full one.
    empty: dict[str, deque[int]] = field(default_factory=dict)
    errors: dict[str, deque[int]] = field(default_factory=dict)
    full: dict[str, int] = field(default_factory=dict)
    tools: set[str] = field(default_factory=set)
    steps: set[str] = field(default_factory=set)
    search: Search = field(default_factory=Search)
    # Each classifier's name and view, with the result and the event that gave it.
    views: list[tuple[str, bool | None, tuple[int, int]]] = field(default_factory=list)
    relied_on: set[int] = field(default_factory=set)
    set_aside: set[int] = field(default_factory=set)
    # A span that was not captured may hide a call or a step.
    spans_missing: bool = False
    content_missing: bool = False
    revisions: Counter[CheckName] = field(default_factory=Counter)
    revising: bool = False


@dataclass(slots=True)
class RunState:
    context: RunContext
    parts: Parts
    rules: Declared = field(default_factory=Declared)
    next_rules: Declared | None = None
    turn: Turn = field(default_factory=Turn)
    calls: dict[int, OpenCall] = field(default_factory=dict)
    # Calls that a person was asked about, by key, until the model makes them again.
    held: dict[bytes, OpenCall] = field(default_factory=dict)
    waiting: dict[int, OpenCall] = field(default_factory=dict)
    # The rule that halted the run, and the call that met it.
    halted: tuple[str, int] | None = None
    facts: dict[FactKey, Reading] = field(default_factory=dict)
    # The index of each tool's latest result that did not fail.
    latest: dict[str, int] = field(default_factory=dict)
    tools: set[str] = field(default_factory=set)
    steps: set[str] = field(default_factory=set)
    held_back: set[int] = field(default_factory=set)
    user_messages: deque[int] = field(default_factory=lambda: deque(maxlen=RECENT))
    code_results: deque[int] = field(default_factory=lambda: deque(maxlen=RECENT))
    prompted: bool = False
    # Events that stand for evidence that was not captured.
    gaps: deque[int] = field(default_factory=lambda: deque(maxlen=RECENT))

    @property
    def values(self) -> Values:
        return self.parts.values

    @property
    def book(self) -> Rulebook:
        return self.rules.book

    @property
    def imported(self) -> bool:
        return self.context.opened.imported is not None

    @property
    def retrospective(self) -> bool:
        """Whether all had happened before it was judged, so that no decision of ours was acted on."""
        return self.rules.retrospective

    def result(self, receipt: str) -> Event[ResultServed]:
        """Raises Refused."""
        result = self.context.result(receipt)
        if result is None:
            raise Refused(f"This run has no receipt {receipt[:80]!r}. `claimledger show RUN` lists its own.")
        return result

    def judge(self, condition: Json, document: Json) -> ClaimVerdict:
        """A condition of the rules, on a call's arguments or a structured answer."""
        claim = resolved(condition, self.context.run, self.latest)
        return self.parts.claims.judge_document(claim, document, self.context).verdict
