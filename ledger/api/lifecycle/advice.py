"""Asking a model whether the `sentence` of a checked claim fits its formula. The answer licenses nothing."""

from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.journal import Journal
from ledger.api.receipts import Receipt, id_of
from ledger.errors import InputError, NotFoundError
from ledger.sources import model_prompts
from ledger.sources.model_endpoint import ModelEndpoint, chat_with
from projections import exactjson
from projections.entailment.v1 import submitted_claims
from projections.events.claims import ClaimsJudged, ClaimsSubmitted
from projections.events.lifecycle import CUT_OFF, REFUSED, AdviceRecorded
from projections.lifecycle.v1 import reply_object, text_at


class Fit(StrEnum):
    FITS = "fits"
    DOES_NOT_FIT = "does_not_fit"
    CANNOT_JUDGE = "cannot_judge"
    UNREACHABLE = "unreachable"
    MALFORMED_REPLY = "malformed_reply"
    REFUSED = "refused"
    CUT_OFF = "cut_off"


@dataclass(frozen=True)
class Advice:
    # The claim's place among those submitted, from 0.
    claim: int
    sentence: str
    fit: Fit
    explanation: str
    model: str
    # The index of the `advice.recorded`.
    index: int


def advise(connection: Connection, submission: int | Receipt | str, model: ModelEndpoint) -> list[Advice]:
    run, index, submitted = _submission(connection, submission)
    journal = Journal.existing(connection, records.run_row(connection, run))
    worded = [
        (number, sentence, exactjson.dumps({key: value for key, value in claim.items() if key != "sentence"}))
        for number, claim in enumerate(submitted_claims(submitted.claims))
        if isinstance(claim, dict) and (sentence := text_at(claim, "sentence"))
    ]
    if not worded:
        raise InputError(f'No claim of event {index} has a "sentence", so there is nothing to advise on.')
    advice = []
    with closing(chat_with(model)) as chat:
        for number, sentence, formula in worded:
            exchange = model_prompts.advise(chat, sentence, formula)
            event = journal.commit(AdviceRecorded(submission=index, claim=number, exchange=exchange))[0].event
            assert isinstance(event.body, AdviceRecorded)
            advice.append(Advice(number, sentence, *_reading(event.body), model.name, event.index))
    return advice


def _reading(advice: AdviceRecorded) -> tuple[Fit, str]:
    if advice.exchange.reply is None:
        error = advice.exchange.error or ""
        why = (
            Fit.REFUSED
            if error.startswith(REFUSED)
            else Fit.CUT_OFF
            if error.startswith(CUT_OFF)
            else Fit.UNREACHABLE
        )
        return why, f"No opinion came from the model ({error})."
    fields = reply_object(advice.exchange.reply) or {}
    fit = text_at(fields, "fit")
    if fit not in (Fit.FITS, Fit.DOES_NOT_FIT, Fit.CANNOT_JUDGE):
        return Fit.MALFORMED_REPLY, "The reply is not the JSON that was asked for."
    return Fit(fit), text_at(fields, "explanation") or ""


def _submission(connection: Connection, reference: int | Receipt | str) -> tuple[str, int, ClaimsSubmitted]:
    """By its index or its verdict's, or the latest that was checked against a receipt."""
    event = records.event(connection, reference if isinstance(reference, int) else id_of(reference))
    if isinstance(event.body, ClaimsJudged):
        event = records.event(connection, event.body.of)
    if isinstance(event.body, ClaimsSubmitted):
        return event.run, event.index, event.body
    if event.receipt:
        journal = Journal.existing(connection, records.run_row(connection, event.run))
        later = journal.read(lambda history: list(history.events([ClaimsSubmitted.TYPE], event.index)))
        for each in reversed(later):
            if isinstance(each.body, ClaimsSubmitted) and each.body.receipt == event.receipt:
                return event.run, each.index, each.body
        raise NotFoundError(f"No claims have been checked against {event.receipt}. Run `check` first.")
    raise InputError(
        f"Event {event.index} is not a check. Give a receipt, or the index of a claims.submitted."
    )
