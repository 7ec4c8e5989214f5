"""The scripted model's HTTP side: it checks a request, takes the next step, and sends that step's answer."""

import asyncio
import inspect
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, Self

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from tiergate.testing.model.prefix import PromptCache, sign_thinking
from tiergate.testing.model.request import ApiError, Json, ModelRequest
from tiergate.testing.model.rules import abilities_of, check_request
from tiergate.testing.model.steps import Answer, Failure, events_of, fail, message_of, new_id, say

Step = Answer | Failure | Callable[[ModelRequest], "Step | Awaitable[Step]"]

MAX_REQUEST_BYTES = 128 * 1024 * 1024
ERRORS = {
    400: ("invalid_request_error", "Invalid request"),
    401: ("authentication_error", "Invalid API key"),
    402: ("billing_error", "Your credit balance is too low"),
    403: ("permission_error", "Your API key may not use this resource"),
    404: ("not_found_error", "Not found"),
    409: ("conflict_error", "Conflict"),
    413: ("request_too_large", "Request exceeds the maximum size"),
    429: ("rate_limit_error", "This request would exceed your rate limit"),
    500: ("api_error", "Internal server error"),
    504: ("timeout_error", "Request timed out"),
    529: ("overloaded_error", "Overloaded"),
}


class ScriptedModel:
    """Answers each accepted request with the next step of its script, or else with `default`.

    An exception in a step's function, such as a failed assertion, is raised again on leaving the block.
    """

    url: str
    api_key = "scripted-model-key"

    def __init__(self, *, record: bool = True) -> None:
        self.default: Step = say("OK")
        self.requests: list[ModelRequest] = []
        self.rejected: list[str] = []
        self._record = record
        self._steps: deque[Step] = deque()
        self._cache = PromptCache()
        self._accepted = 0
        self._arrival = asyncio.Event()
        self._handlers: set[asyncio.Task[Any]] = set()
        self._fault: Exception | None = None

    async def __aenter__(self) -> Self:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post("/v1/messages", self._create_message)
        app.router.add_get("/v1/models/{id}", _describe_model)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        for handler in self._handlers:
            handler.cancel()
        await self._runner.cleanup()
        if self._fault:
            raise self._fault

    def script(self, *steps: Step) -> None:
        self._steps.extend(steps)

    def take_unused(self) -> list[Step]:
        """The steps that no request took, which leaves the script empty."""
        unused, self._steps = list(self._steps), deque()
        return unused

    async def requested(self, count: int) -> None:
        """Wait until this many requests have been accepted."""
        while self._accepted < count:
            self._arrival.clear()
            await self._arrival.wait()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._handlers.add(request.task)
        try:
            if request.headers.get("authorization") != f"Bearer {self.api_key}":
                return _error(401)
            if "anthropic-version" not in request.headers:
                raise ApiError("anthropic-version: header is required")
            return await handler(request)
        except ApiError as error:
            if error.status == 400:
                self.rejected.append(str(error))
            return _error(error.status, str(error))
        except web.HTTPException as error:
            return _error(error.status)
        finally:
            self._handlers.discard(request.task)

    async def _create_message(self, http: web.Request) -> web.StreamResponse:
        raw = await http.read()
        try:
            body = orjson.loads(raw)
        except orjson.JSONDecodeError as error:
            raise ApiError(f"The request body is not valid JSON: {error}") from None
        parts = check_request(body, http.headers.get("anthropic-beta", ""))
        request = ModelRequest(body, raw)
        if self._record:
            self.requests.append(request)
        self._accepted += 1
        self._arrival.set()

        step = await self._next_step(request)
        if isinstance(step, Failure):
            return _failure(step)
        thinks = body.get("thinking", {}).get("type") != "disabled"
        signature = sign_thinking(parts) if thinks else None
        message = message_of(step, body["model"], signature, self._cache.charge(body, parts))
        request.usage = message["usage"]
        return await (_stream if body.get("stream") else _send_whole)(http, step, message)

    async def _next_step(self, request: ModelRequest) -> Answer | Failure:
        step = self._steps.popleft() if self._steps else self.default
        try:
            while not isinstance(step, Answer | Failure):
                result = step(request)
                step = await result if inspect.isawaitable(result) else result
        except Exception as error:
            self._fault = self._fault or error
            return fail(500)
        return step


async def _describe_model(http: web.Request) -> web.Response:
    model = http.match_info["id"]
    abilities = abilities_of(model)
    return _json(
        {
            "type": "model",
            "id": model,
            "display_name": model.replace("-", " ", 2).replace("-", ".").title(),
            "created_at": "1970-01-01T00:00:00Z",
            "lifecycle": "active",
            "max_input_tokens": abilities.context,
            "max_tokens": abilities.output,
        }
    )


async def _stream(http: web.Request, answer: Answer, message: Json) -> web.StreamResponse:
    events = list(events_of(message))
    if answer.cut_after is not None:
        events = events[: min(answer.cut_after, len(events) - 1)]
    if answer.ending == "error":
        events.append(_error_body(529))
    encoded = [b"event: %b\ndata: %b\n\n" % (each["type"].encode(), orjson.dumps(each)) for each in events]
    response = web.StreamResponse(headers={"content-type": "text/event-stream", "request-id": new_id("req")})
    try:
        await response.prepare(http)
        for index, piece in enumerate(encoded if answer.pace else [b"".join(encoded)]):
            if index:
                await asyncio.sleep(answer.pace)
            await response.write(piece)
    except ConnectionResetError:
        return response
    await _break_off(http, answer)
    return response


async def _send_whole(http: web.Request, answer: Answer, message: Json) -> web.StreamResponse:
    if answer.ending == "error":
        return _failure(fail(529))
    await _break_off(http, answer)
    body = orjson.dumps(message)
    return web.Response(
        body=body if answer.cut_after is None else body[: len(body) // 2],
        headers={"content-type": "application/json", "request-id": new_id("req")},
    )


async def _break_off(http: web.Request, answer: Answer) -> None:
    if answer.ending == "stall":
        await asyncio.Future()  # Cancelled when the client leaves or the server stops.
    elif answer.ending == "drop" and http.transport:
        http.transport.close()


def _failure(failure: Failure) -> web.Response:
    response = _error(failure.status)
    response.headers["x-should-retry"] = "true" if failure.retry else "false"
    if failure.retry_after is not None:
        response.headers["retry-after"] = f"{failure.retry_after:g}"
    return response


def _error(status: int, message: str | None = None) -> web.Response:
    body = _error_body(status, message)
    response = _json(body, status)
    response.headers["request-id"] = body["request_id"]
    return response


def _error_body(status: int, message: str | None = None) -> Json:
    kind, usual = ERRORS.get(status, ERRORS[400 if status < 500 else 500])
    return {
        "type": "error",
        "error": {"type": kind, "message": message or usual},
        "request_id": new_id("req"),
    }


def _json(body: Json, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(body), status=status, content_type="application/json")
