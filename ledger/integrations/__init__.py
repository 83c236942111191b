"""Adapters for agent frameworks. Each translates its framework's hooks into calls of one `Conversation`."""
