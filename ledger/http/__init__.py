"""The HTTP service: a door on the public API, for agents in any language."""
