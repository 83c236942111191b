"""Schemathesis, against a server that fetches nothing. Pass --hypothesis-profile=default for a longer run."""

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from ledger.http.app import ROUTES
from tests.support.claim_servers import TRUE
from tests.support.http_service import published, served

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def fill(log):
    """Gives names that exist, since generated ones would seldom get past a 404."""
    run = log.run("r")
    run.declare({"policy": [{"tool": "pay", "then": "check-in"}]})
    run.message("user", "Pay.")
    receipt = run.record("fare", {}, '{"fare": 412.50}').id
    run.answer("It is $412.50.")
    claim = log.claims.submit(TRUE, "https://example.com/report", run="r").id
    known = {"run": "r", "call": run.call("pay").index, "capture": run.capture(text=TRUE).id}
    return known | {"claim": claim, "event": receipt, "receipt": receipt, "timeout": 0}


def test_no_generated_request_is_a_server_error_or_is_answered_outside_the_document(log, monkeypatch):
    looked_up = []
    monkeypatch.setattr("ledger.sources.network.resolve", lambda host, port: looked_up.append(host) or [])
    schema, known, statuses = schemathesis.openapi.from_dict(published()), fill(log), set()
    examples = 3 if settings().derandomize else 200

    def exercise(operation, client):
        @settings(
            max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
        )
        @given(
            st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), st.booleans()
        )
        def send(case, unknown):
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, dict):
                    part.update({k: known[k] for k in part if k in known and (k == "timeout" or not unknown)})
            headers = {"Authorization": f"Bearer {client.token}"}
            statuses.add(case.call_and_validate(api.url, headers=headers, checks=CHECKS).status_code)

        send()

    with served(log, fetching=None) as api:
        for route in ROUTES:
            operation = schema[route.path.replace(":path", "")][route.method]
            exercise(operation, getattr(api, (*route.access.roles, "stranger")[0]))
    assert {200, 400, 404} <= statuses and not looked_up
