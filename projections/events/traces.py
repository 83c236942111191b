"""Spans received from a tracer."""
