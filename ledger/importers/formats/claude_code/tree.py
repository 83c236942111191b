"""One agent's lines, each of which names the one that it follows. A rewind leaves a branch behind."""

from dataclasses import dataclass

from ledger.importers.jsonvalues import Object, as_list, as_object, word, written
from ledger.importers.messages.blocks import is_result


@dataclass(frozen=True)
class Branch:
    lines: list[Object]
    # Its first line follows one that is not there.
    cut: bool


class Tree:
    def __init__(self) -> None:
        self.lines: list[Object] = []
        self._parents: list[int | None] = []
        self._by_uuid: dict[str | None, int] = {}
        self._copies: dict[tuple[str, str], int] = {}
        self._linked = False

    def add(self, line: Object) -> None:
        """A line that is here already is dropped: a resumed session's file repeats the earlier ones."""
        uuid, at = word(line, "uuid"), len(self.lines)
        held = self._copies.setdefault((uuid, written(_message(line).get("content"))), at) if uuid else at
        if held == at:
            self._parents.append(self._parent_of(line))
            self.lines.append(line)
        if uuid:
            self._by_uuid[uuid] = held

    def live(self) -> list[Branch]:
        """For each root, the branch that was written last. Going back to the very start makes a new root."""
        roots: list[int] = []
        leaves: dict[int, int] = {}
        for at, parent in enumerate(self._parents):
            roots.append(at if parent is None else roots[parent])
            if parent is None or _is_prompt(self.lines[at]) or _is_turn(self.lines[at]):
                leaves[roots[at]] = at
        path: set[int | None] = {None}
        for leaf in leaves.values():
            step: int | None = leaf
            while step is not None:
                path.add(step)
                step = self._parents[step]
        turns = {word(_message(self.lines[at]), "id") for at in path if at is not None}
        kept: dict[int, list[Object]] = {root: [] for root in leaves}
        for at, line in enumerate(self.lines):
            # Parallel calls, their results and what hooks add hang beside the path, and the model saw them.
            beside = not _is_prompt(line) and (not _is_turn(line) or word(_message(line), "id") in turns)
            if at in path or (beside and self._parents[at] in path):
                path.add(at)
                kept[roots[at]].append(line)
        return [Branch(lines, bool(word(lines[0], "parentUuid"))) for lines in kept.values()]

    def _parent_of(self, line: Object) -> int | None:
        """One whose parent was never written, or that names none, follows the line before it."""
        if (named := self._by_uuid.get(word(line, "parentUuid", "logicalParentUuid"))) is not None:
            self._linked = True
            return named
        restarts = self._linked and line.get("parentUuid", "") is None and _is_prompt(line)
        return None if restarts or not self.lines else len(self.lines) - 1


def _message(line: Object) -> Object:
    return as_object(line.get("message"))


def _is_turn(line: Object) -> bool:
    return line.get("type") == "assistant"


def _is_prompt(line: Object) -> bool:
    return (
        line.get("type") == "user"
        and not (line.get("isMeta") or line.get("isCompactSummary"))
        and not any(map(is_result, as_list(_message(line).get("content"))))
    )
