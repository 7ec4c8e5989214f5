"""Queries: no ledger, an optional cache, and an audit row like any other call."""

import asyncio
from typing import Any

from gateway.assistant import Assistant
from gateway.capability.call import Provenance
from gateway.db import Db
from gateway.errors import Failure, Unavailable
from gateway.executor import audit
from gateway.executor.admission import Admitted, admit, identify
from gateway.executor.invoking import checked, invoke, invoke_local, log_fault, refusal, success
from gateway.executor.request import Outcome, Request


async def run_query(assistant: Assistant, request: Request) -> Outcome:
    caller = await assistant.look_up(identify, request)
    admitted = None
    try:
        admitted = admit(assistant, request, caller)
        data, provenance = await (_through_cache(admitted) if admitted.capability.cache else _fetch(admitted))
        outcome = success(admitted, data, provenance.to_json())
    except Failure as failure:
        outcome = refusal(request, failure, assistant.settings.language)
    if outcome.error or not request.is_refresh:
        await assistant.jot_down(_record, request, admitted, outcome)
    return outcome


async def _fetch(admitted: Admitted) -> tuple[Any, Provenance]:
    capability = admitted.capability
    try:
        if capability.is_local:
            async with asyncio.timeout(capability.timeout):
                data = await admitted.call.assistant.read(invoke_local, admitted)
        else:
            data = checked(admitted, await invoke(admitted, capability.function))
    except Failure:
        raise
    except Exception:
        log_fault(admitted)
        raise Unavailable from None
    return data, admitted.call.provenance


async def _through_cache(admitted: Admitted) -> tuple[Any, Provenance]:
    cache = admitted.call.assistant.gateway.cache
    key = cache.key(admitted.call, admitted.capability.name, admitted.arguments)
    if hit := cache.fresh(key, admitted.capability.cache or 0):
        return hit
    try:
        return cache.keep(key, *await _fetch(admitted))
    except Unavailable:
        if hit := cache.stale(key):
            return hit
        raise


def _record(db: Db, request: Request, admitted: Admitted | None, outcome: Outcome) -> None:
    audit.record(db, request, admitted, outcome.code)
    if admitted and request.speaker.proof.kind != "preview":
        for write in admitted.call.afterwards:
            write(db)
