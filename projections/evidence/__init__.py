"""What does this source contain?

`captures` commits to a source's blocks, `ranking` finds those nearest to a claim, and `attesting` reads
them. `rules` folds the events. Other rule sets build on `terms` and `tokens`, so a change to either is a new
version of those too.
"""
