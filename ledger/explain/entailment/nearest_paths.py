"""The declared paths that look most like one that names nothing."""

from difflib import get_close_matches
from itertools import islice

from ledger.explain.entailment.notation import spell
from projections.entailment.v1 import Quantity, Steps, World, descend, members
from projections.exactjson import Json

_MOST = 3
# Comparing spellings is quadratic in their length, so only their ends are compared.
_COMPARED = 120


def nearest_paths(world: World, root: Steps, steps: Steps, effort: int) -> list[str]:
    """Paths from `root`, best first. It looks at no more than twice `effort` values."""
    top = descend(world.document, root)
    reached: tuple[str | int, ...] = ()
    node = top
    for step in steps:
        inner = descend(node, (step,))
        if not isinstance(inner, dict | list):
            break
        reached, node = (*reached, int(step) if isinstance(node, list) else step), inner
    # Where the path went astray comes first, since a large result cannot be searched whole.
    paths = _declared_below(world, root, reached, node, effort)
    if reached:
        paths |= _declared_below(world, root, (), top, effort)
    wanted = _compared(steps)
    by_spelling = {_compared(each): path for path, each in reversed(paths.items())}
    same_name = [path for path, each in paths.items() if _compared(each[-1:]) == _compared(steps[-1:])]
    close = [by_spelling[match] for match in get_close_matches(wanted, by_spelling, _MOST, cutoff=0.5)]
    ranked = [path for path in close if path in same_name] + same_name[:1] + close
    return list(dict.fromkeys(ranked or paths))[:_MOST]


def _compared(steps: Steps) -> str:
    return ".".join(steps)[-_COMPARED:].casefold()


def _declared_below(
    world: World, root: Steps, start: tuple[str | int, ...], node: Json, effort: int
) -> dict[str, Steps]:
    """Breadth first, so that a long list does not hide the figures beside it."""
    found = {}
    pending = [(start, node)]
    for place, value in pending:
        steps = tuple(map(str, place))
        declared = world.declared(root + steps, value)
        if declared is not None and not (isinstance(declared, Quantity) and declared.echo):
            found[spell(place)] = steps
        for key, member in islice(members(value), max(effort - len(pending), 0)):
            pending.append(((*place, int(key) if isinstance(value, list) else key), member))
    return found
