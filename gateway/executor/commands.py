"""Commands run at most once, and only after whatever yes they need."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from gateway.assistant import Assistant
from gateway.capability.call import ReadFirst
from gateway.db import Db, Row
from gateway.errors import Failure, Refused, Unavailable
from gateway.executor import asking, audit, ledger, phrases, recovery
from gateway.executor.admission import Admitted, admit, identify
from gateway.executor.invoking import checked, invoke, invoke_local, log_fault, refusal, success
from gateway.executor.request import Error, Outcome, Request

BUSY_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class _Executing:
    admitted: Admitted
    attempt_id: str


class _Busy(Exception):
    """An attempt that this one must not overlap is executing. Its watchdog bounds the wait."""


async def run_command(assistant: Assistant, request: Request) -> Outcome:
    patience = recovery.longest_execution(assistant.capabilities.get(request.name)) * 2
    give_up_at = asyncio.get_running_loop().time() + patience
    already_read: tuple[Any, ...] = ()
    while True:
        may_wait = asyncio.get_running_loop().time() < give_up_at
        try:
            begun = await assistant.write(_begin, request, may_wait, already_read)
        except ReadFirst as wanted:
            already_read = (await assistant.read(wanted.read),)
        except _Busy:
            await asyncio.sleep(BUSY_POLL_SECONDS)
        else:
            return begun if isinstance(begun, Outcome) else await _run_outside(assistant, begun)


def _begin(db: Db, request: Request, may_wait: bool, already_read: tuple[Any, ...]) -> Outcome | _Executing:
    if request.guard:
        request.guard(db)
    admitted = None
    try:
        admitted = admit(db.assistant, request, identify(db, request))
        admitted.call.already_read = already_read
        return _attempt(db, admitted, may_wait)
    except Failure as failure:
        attempt = (
            db.get(ledger.attempts, request.approval.attempt_id, lock=True) if request.approval else None
        )
        if attempt and attempt.state == "reserved":
            ledger.fail(db, attempt.id, failure)
        audit.record(db, request, admitted, failure.code, attempt.id if attempt else None)
        return refusal(request, failure, db.assistant.settings.language)


def _attempt(db: Db, admitted: Admitted, may_wait: bool) -> Outcome | _Executing:
    request, capability = admitted.request, admitted.capability
    if request.speaker.proof.kind == "preview":
        raise Refused(phrases.ONLY_A_PREVIEW)

    attempt = ledger.find(db, admitted)
    if attempt and not (request.approval and attempt.state == "reserved"):
        return _replay(db, admitted, attempt, may_wait)

    if not capability.is_local and (other := ledger.holding(db, admitted)):
        if other.state == "unknown":
            raise phrases.Held
        raise _Busy if may_wait else phrases.InProgress

    id = attempt.id if attempt else ledger.reserve(db, admitted)
    if attempt:
        admitted.call.author = attempt.author  # A yes does not make foreign text the speaker's own.
    elif request.said_no:
        return _conclude(db, admitted, ledger.fail(db, id, phrases.Declined()))
    elif asking.ask_if_needed(db, admitted, id):
        return _conclude(db, admitted, db.get(ledger.attempts, id))

    admitted.call.idempotency_key = id
    if capability.is_local:
        return _run_inside(db, admitted, id)
    ledger.move(db, id, "executing")
    recovery.watch(db, id, capability)
    return _Executing(admitted, id)


def _replay(db: Db, admitted: Admitted, attempt: Row, may_wait: bool) -> Outcome:
    request = admitted.request
    if not ledger.is_same_call(attempt, admitted):
        raise phrases.KeyReused
    if attempt.state == "executing" and may_wait and (request.turn_id or request.approval):
        raise _Busy  # A resumed turn has nobody to try again for it.
    audit.record(db, request, admitted, "replayed", attempt.id)
    return _outcome(db, admitted, attempt, is_replay=True)


def _run_inside(db: Db, admitted: Admitted, id: str) -> Outcome:
    """On our own tables the effect commits with its ledger row, so its end is never in doubt."""
    try:
        with db.savepoint():
            data = invoke_local(db, admitted)
    except Failure as failure:
        return _conclude(db, admitted, ledger.fail(db, id, failure))
    except (sa.exc.OperationalError, ReadFirst):
        raise
    except Exception:
        log_fault(admitted)
        return _conclude(db, admitted, ledger.fail(db, id, Unavailable()))
    return _conclude(db, admitted, ledger.confirm(db, id, admitted, data), data)


async def _run_outside(assistant: Assistant, executing: _Executing) -> Outcome:
    admitted = executing.admitted
    try:
        end = checked(admitted, await invoke(admitted, admitted.capability.function))
    except Failure as failure:
        end = failure
    except Exception as fault:
        log_fault(admitted)
        end = fault if admitted.capability.is_command else Unavailable()
    return await assistant.write(_settle, admitted, executing.attempt_id, end)


def _settle(db: Db, admitted: Admitted, id: str, end: Any) -> Outcome:
    attempt = db.get(ledger.attempts, id, lock=True)
    if isinstance(end, Exception) and not isinstance(end, Failure):
        return _conclude(
            db, admitted, recovery.doubt(db, attempt) if attempt.state == "executing" else attempt
        )
    recovery.stop_watching(db, id)
    if isinstance(end, Failure):
        return _conclude(db, admitted, ledger.fail(db, id, end))
    return _conclude(db, admitted, ledger.confirm(db, id, admitted, end), end)


def _conclude(db: Db, admitted: Admitted, attempt: Row, data: Any = None) -> Outcome:
    """Audit how an attempt stands. `data` is its result before secrets were taken out."""
    outcome = _outcome(db, admitted, attempt, data=data)
    audit.record(db, admitted.request, admitted, outcome.code, attempt.id)
    return outcome


def _outcome(
    db: Db, admitted: Admitted, attempt: Row, *, data: Any = None, is_replay: bool = False
) -> Outcome:
    language = admitted.call.language
    if attempt.state == "confirmed":
        data = attempt.result["data"] if data is None else data
        return success(admitted, data, attempt.result["provenance"], is_replay=is_replay)
    if attempt.state == "failed":
        error = Error(attempt.error["code"], attempt.error["message"][language])
        outcome = Outcome(error=error, is_foreign=attempt.error["foreign"])
    elif attempt.state == "reserved":
        is_own = asking.is_for_speaker(db.get(asking.confirmations, attempt.confirmation_id))
        waiting = phrases.WAITING_FOR_SPEAKER if is_own else phrases.WAITING_FOR_ANOTHER
        outcome = Outcome(error=Error("confirmation_pending", waiting[language]), ends_turn=is_own)
    elif attempt.state == "executing":
        outcome = Outcome(error=Error("in_progress", phrases.InProgress.default[language]), ends_turn=True)
    else:
        outcome = Outcome(error=Error("outcome_unknown", phrases.IN_DOUBT[language]), ends_turn=True)
    return replace(outcome, key=admitted.request.key, is_replay=is_replay)
