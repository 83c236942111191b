"""Every check, and the function that applies it to a call, to a result or to an answer."""

from collections.abc import Callable
from dataclasses import dataclass

from projections.events.standing import CheckName as Name
from projections.standing.v1 import answer_checks as answers
from projections.standing.v1 import call_checks as calls
from projections.standing.v1 import result_checks as results
from projections.standing.v1.answer_case import AnswerCase
from projections.standing.v1.outcome import Outcome


@dataclass(frozen=True, slots=True)
class Check:
    name: Name
    on_call: Callable[[calls.CallCase], Outcome] | None = None
    on_result: Callable[[results.ResultCase], Outcome] | None = None
    # Checks of results are here too, where a later event of the turn can make a fault good.
    on_answer: Callable[[AnswerCase], Outcome] | None = None
    needs_declaration: bool = True
    # It compares something in the answer itself, so passing it can make the answer `consistent`.
    reads_answer: bool = False


CHECKS = (
    Check(Name.SCHEMA, on_call=calls.schema),
    Check(Name.PERMISSION, on_call=calls.permission),
    Check(Name.CHECK_IN, on_call=calls.check_in),
    Check(Name.ASK_OR_ASSUME, on_call=calls.ask_or_assume),
    Check(Name.ARGUMENT_SOURCE, on_call=calls.argument_source),
    Check(Name.MADE_UP_ARGUMENT, on_call=calls.made_up_argument, needs_declaration=False),
    Check(Name.DECLARED_LIMITS, on_result=results.absent, on_answer=results.coverage),
    Check(Name.EMPTY_OR_FAILED, on_answer=results.empty_or_failed, needs_declaration=False),
    Check(Name.PERIOD, on_result=results.period),
    Check(Name.COLUMNS, on_result=results.columns),
    Check(Name.CONFLICT, on_answer=results.conflict),
    Check(Name.JUDGE, on_answer=results.judge),
    Check(Name.SHAPE, on_answer=answers.shape, reads_answer=True),
    Check(Name.VALUES, on_answer=answers.values, reads_answer=True, needs_declaration=False),
    Check(Name.CLAIMS, on_answer=answers.claims, reads_answer=True),
    Check(Name.CONTRADICTION, on_answer=answers.contradiction, reads_answer=True),
    Check(Name.DID_IT_RUN, on_answer=answers.did_it_run),
    Check(Name.CODE_SHOWN, on_answer=answers.code_shown, reads_answer=True),
    Check(Name.STEPS, on_answer=answers.steps),
    Check(Name.NEGATIVE_CLAIM, on_answer=answers.negative_claim, reads_answer=True),
    Check(Name.OWN_RULE, on_answer=answers.own_rule, reads_answer=True),
)
