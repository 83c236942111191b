"""The rule set values/2.

The evidence is kept as texts (`shelves`). One is read into records (`notations`, `figures`) when an answer
needs it, and a long one is only searched (`needles`). An answer is read as `statements` with their
`mentions`. `judgement` takes each through the stages: `evidence` finds its places, `binding` holds it to the
thing that the answer names (`scene`, `fields`), and `totals`, `comparisons` and `arithmetic` derive what is
left. `counts`, `columns`, `states`, `statuses` and `actions` check what no single figure says. The word lists
are in `vocabulary`.
"""

from projections.values.v2.record import ValueRecord

__all__ = ["ValueRecord"]
