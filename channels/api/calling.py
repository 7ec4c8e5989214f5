"""What REST and MCP share: who presents a token, their rate limit, and the hand-over to the executor."""

import re
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from aiohttp import web

from channels.api.oauth.discovery import challenge
from gateway.assistant import Assistant
from gateway.capability.contract import Capability
from gateway.db import Db
from gateway.errors import Failure, InvalidArguments, RateLimited, Unauthorized
from gateway.executor import audit
from gateway.executor.execute import execute
from gateway.executor.invoking import refusal
from gateway.executor.request import Outcome, Request
from gateway.identity import credentials
from gateway.identity.speaker import Speaker
from gateway.language import Phrase
from gateway.limits import rates
from gateway.limits.counters import Count
from gateway.web import Handler, assistant_of, bearer_token, failure_response

SignedInHandler = Callable[[web.Request, Assistant, Speaker], Awaitable[web.StreamResponse]]

KEY_SCHEMA = {"type": "string", "pattern": "^[!-~]([ -~]{0,253}[!-~])?$"}
_KEY = re.compile(KEY_SCHEMA["pattern"])
# The attempt goes on, and its key is the only way to learn how it ends.
_UNSETTLED = ("confirmation_pending", "in_progress", "outcome_unknown")


class KeyRequired(Failure):
    code = "idempotency_key_required"
    default = Phrase(
        "This cannot be undone, so it needs an idempotency key of your own.",
        "Esto no se puede deshacer, así que necesita una clave de idempotencia propia.",
        "Isto não pode ser desfeito, então precisa de uma chave de idempotência sua.",
    )


class TooManyCalls(RateLimited):
    default = Phrase(
        "Too many calls. Try again in {seconds} s.",
        "Demasiadas llamadas. Se puede reintentar en {seconds} s.",
        "Chamadas demais. Tente de novo em {seconds} s.",
    )

    def __init__(self, seconds: int) -> None:
        super().__init__(self.default.format(seconds=seconds), seconds=seconds)


def signed_in(entrance: credentials.Entrance) -> Callable[[SignedInHandler], Handler]:
    def decorate(handler: SignedInHandler) -> Handler:
        @wraps(handler)
        async def checked(request: web.Request) -> web.StreamResponse:
            assistant = assistant_of(request)
            try:
                speaker = await assistant.look_up(credentials.bearer, bearer_token(request), entrance)
                return await handler(request, assistant, speaker)
            except Unauthorized as failure:
                response = failure_response(failure)
                was_sent = "Authorization" in request.headers
                response.headers["WWW-Authenticate"] = challenge(assistant, entrance, is_invalid=was_sent)
                return response

        return checked

    return decorate


async def count(assistant: Assistant, speaker: Speaker, request: Request | None = None) -> None:
    """Raises `TooManyCalls`. The first call refused in a minute is audited, and a flood after it is not."""

    def record(db: Db) -> Count:
        calls = rates.count_call(db, speaker.proof.subject)
        if not calls.excess:
            credentials.note_use(db, speaker.proof.subject)
        elif calls.excess == 1 and request:
            audit.record(db, request, None, RateLimited.code)
        return calls

    if (calls := await assistant.jot_down(record)).excess:
        raise TooManyCalls(calls.seconds_left)


async def run(assistant: Assistant, request: Request, *, needs_key: bool) -> Outcome:
    failure = fault_in_key(request.key, needs_key=needs_key)
    if failure is None:
        return await execute(assistant, request)
    await assistant.jot_down(audit.record, request, None, failure.code)
    return refusal(request, failure, assistant.settings.language)


def fault_in_key(key: object, *, needs_key: bool = False) -> Failure | None:
    if key is None:
        return KeyRequired() if needs_key else None
    if isinstance(key, str) and _KEY.fullmatch(key):
        return None
    return InvalidArguments("An idempotency key is 1 to 255 printable ASCII characters.")


def takes_key(assistant: Assistant, capability: Capability) -> bool:
    return capability.is_command or assistant.needs_confirmation(capability)


def envelope(outcome: Outcome) -> dict[str, Any]:
    has_meta = outcome.key and outcome.code in _UNSETTLED
    return outcome.envelope() | ({"meta": {"idempotencyKey": outcome.key}} if has_meta else {})
