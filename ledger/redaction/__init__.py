"""Replacing secrets and personal data with keyed tokens, before anything is signed."""
