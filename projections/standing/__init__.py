"""How an answer stands against the record.

`rules` is the fold and `table` lists its checks. `rulebook` and `marks` read what is declared. `wording` and
`account` put verdicts into words, and no verdict depends on them.
"""
