import json

import pytest

from projections.events.claims import ClaimsSubmitted
from tests.support.memory_run import MemoryRun


@pytest.fixture
def rule():
    """Gives the ruling on one claim about a result. A tuple `(left, op, right)` stands for an object."""

    def spelled(value):
        if not isinstance(value, tuple):
            return value
        return {"left": spelled(value[0]), "op": value[1], "right": spelled(value[2])}

    def judged(result, claim, scope="marginal", declare=None, run=None, **served):
        run = run or MemoryRun()
        result = result if isinstance(result, str) else json.dumps(result)
        receipt = run.result(result, declare=declare and json.dumps(declare), **served)
        claim = spelled(claim)
        claims = [{"scope": scope} | claim if isinstance(claim, dict) else claim]
        return run.add(ClaimsSubmitted(receipt=receipt, claims=json.dumps(claims))).claims[0]

    return judged
