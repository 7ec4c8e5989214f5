"""Structured logs on standard error. They name ids and causes, and never a secret or what someone wrote."""

import logging
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

import structlog
from pydantic import BaseModel, SecretStr
from structlog.typing import EventDict, Processor

from gateway.observing import Operation
from gateway.runtime import Gateway

log = structlog.get_logger()

SHORTEST_MASKED = 6


class _Lines(structlog.WriteLogger):
    """A full disk stops the log too, and that must not fail the request that is being logged."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = exception = critical = msg


def masker(gateway: Gateway) -> Callable[[str], str]:
    """Takes the config's secrets out of a text."""
    found = {*_secrets_in(gateway.settings), gateway.settings.database_url.password or ""}
    secrets = sorted((each for each in found if len(each) >= SHORTEST_MASKED), key=len, reverse=True)

    def masked(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "[secret]")
        return text

    return masked


def configure_logs(gateway: Gateway) -> None:
    masked = masker(gateway)

    def mask(_: object, __: str, event: EventDict) -> EventDict:
        return {key: masked(value) if isinstance(value, str) else value for key, value in event.items()}

    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        _without_exception_text,
        mask,
    ]
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        [*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(gateway.settings.log_level),
        logger_factory=lambda *_: _Lines(sys.stderr),
    )
    if gateway.settings.log_level == "debug":
        gateway.observers.append(_logged)
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=[_of_library, *shared])
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


@contextmanager
def _logged(operation: Operation) -> Iterator[None]:
    yield
    ending = {"outcome": operation.outcome, "seconds": round(operation.seconds, 3)}
    log.debug(f"{operation.kind}_ended", assistant=operation.assistant.id, **operation.facts, **ending)


def _of_library(_: object, __: str, event: EventDict) -> EventDict:
    """Only the first line is kept: on the others, asyncio prints a task with its arguments and its exception."""
    return {**event, "event": str(event["event"]).partition("\n")[0], "library": event["_record"].name}


def _without_exception_text(_: object, __: str, event: EventDict) -> EventDict:
    """An exception's message can quote anything, so only its type and its frames are logged."""
    info = event.pop("exc_info", None)
    error = sys.exception() if info is True else info[1] if isinstance(info, tuple) else info
    if isinstance(error, BaseException):
        event["exception"] = "".join(traceback.format_tb(error.__traceback__)) + type(error).__qualname__
    return event


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | Mapping):
        yield from _secrets_in(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _secrets_in(each)
