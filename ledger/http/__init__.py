"""The HTTP service: the public API for agents in any language."""
