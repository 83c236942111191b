"""The routes, a topic a module. Each translates a request and calls the public API."""
