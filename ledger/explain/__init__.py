"""Verdicts and records in words, with remedies. Replay never runs any of it, so it may improve freely."""
