"""The Model Context Protocol: a server of the checks, and a proxy that records another server."""
