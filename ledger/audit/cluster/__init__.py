"""Replay on a Dask cluster: scan by stretches, regroup by run, fold, and regroup the digest by index."""
