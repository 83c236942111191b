"""Entailment: is this claim settled by these figures?

`grammar` reads a claim, `world` says what a result declares, `judge` applies the table of verdicts, and
`solver` decides the comparison. `rules` is the rule set that the fold calls.
"""
