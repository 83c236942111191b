"""Declared rules as people write them, and the inputs that they call for: what JSON Schemas say."""
