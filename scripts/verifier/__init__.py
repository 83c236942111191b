"""Builds the verifier page."""
