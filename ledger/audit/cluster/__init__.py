"""Replay on a Dask cluster: scan by stretches, regroup by run, fold, and regroup the digest by index.

The untested estimate in docs/reference/audits.md scales one worker's time and peak memory for a million
events by a thousand. That makes 488,000 stretches, with three tasks each and about one more in each round of
regrouping. Its 61,000 shares take four rounds, so rows can cross the network four times. The scheduler
remembers every task, and spends about a millisecond on each. Longer stretches and shares would lift that
limit, at the cost of workers' memory.
"""
