"""Captured sources, and what was looked for in them."""
