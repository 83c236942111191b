"""Checking claims and quotes against a result, and what to do about a refusal."""
