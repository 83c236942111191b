"""Measures the checks on public data."""
