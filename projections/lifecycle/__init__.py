"""What became of a sourced claim.

`rules` has the moves and `assessment` the status that findings lead to. `records` and `wording` are for
display: they read recorded verdicts, and no verdict depends on them.
"""
