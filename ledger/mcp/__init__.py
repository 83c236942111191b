"""The Model Context Protocol door: a server of the checks, and a proxy that records another server."""
