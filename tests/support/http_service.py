"""A real server on a loopback port, in a thread, and a client for each role."""

import json
import ssl
import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import httpx
from jsonschema import Draft202012Validator
from starlette.routing import compile_path

from ledger.http.app import ROUTES
from ledger.http.server import Server, listen
from ledger.http.service import Service, Settings
from ledger.http.tokens import Role
from scripts import openapi

NAMES = {
    "writer": "desk-agent",
    "reviewer": "night-shift",
    "auditor": "audit-office",
    "custodian": "privacy-desk",
}
# Loading the system's certificates for each client would take longer than the tests.
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@cache
def published():
    return json.loads(openapi.FILE.read_bytes())


def conforms(response):
    """Every JSON reply that a test sees is held to the published document."""
    request = response.request
    path = request.url.raw_path.partition(b"?")[0].decode()
    routes = [r for r in ROUTES if r.method == request.method and compile_path(r.path)[0].match(path)]
    if routes and response.status_code != 500 and not path.startswith("/desk"):
        operation = published()["paths"][routes[0].path.replace(":path", "")][request.method.lower()]
        promised = operation["responses"][str(response.status_code)]["content"]
        assert response.headers["content-type"].partition(";")[0] in {k.partition(";")[0] for k in promised}
        if response.headers["content-type"] == "application/json":
            schema = promised["application/json"]["schema"] | {"components": _closed()}
            Draft202012Validator(schema).validate(json.loads(response.read()))


@cache
def _closed():
    """The document allows for later members. Today's replies must have none that it does not name."""
    schemas = published()["components"]["schemas"]
    closed = {"additionalProperties": False}
    return {
        "schemas": {name: each | closed if "properties" in each else each for name, each in schemas.items()}
    }


class Client(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        hooks = {"response": [conforms]}
        super().__init__(
            base_url=url, headers=headers, event_hooks=hooks, verify=_NO_TLS, trust_env=False, timeout=120
        )
        self.token = token

    def tell(self, path, body=None, *, key=None, status=200):
        """Post JSON text or a value, and give the reply's."""
        content = body if isinstance(body, str | bytes | None) else json.dumps(body)
        response = self.post(path, content=content, headers={"Idempotency-Key": key} if key else {})
        assert response.status_code == status, response.text
        return response.json()

    def ask(self, path, *, status=200, **query):
        response = self.get(path, params=query)
        assert response.status_code == status, response.text
        return response.json()


class Served:
    def __init__(self, stack, service, url):
        self._stack, self.service, self.url, self.log = stack, service, url, service.log
        self.writer, self.reviewer, self.auditor, self.custodian = map(self.client, NAMES)
        self.stranger = stack.enter_context(Client(url))

    def client(self, role, name=None):
        _, token = self.service.tokens.make(name or NAMES[role], Role(role))
        return self._stack.enter_context(Client(self.url, token))


@contextmanager
def served(log, **settings):
    """It fetches nothing unless it is given `fetching`."""
    service = Service(log, Settings(**settings))
    with listen("127.0.0.1", 0) as listener:
        server = Server(service, listener)
        thread = threading.Thread(target=server.serve_until_stopped)
        thread.start()
        try:
            with ExitStack() as stack:
                yield Served(stack, service, server.url)
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
