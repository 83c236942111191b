"""The pure core: events in, verdicts out.

Nothing here reads a clock, network, file, environment, random source or model, so recording and replay
reach the same verdict on any machine. This package is not public; `ledger` is.
"""
