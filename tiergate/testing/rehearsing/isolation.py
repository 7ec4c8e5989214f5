"""Cuts a real business off from everything real, and leaves its tools as the model would see them."""

import inspect
import secrets
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from yarl import URL

from assistants.connectors.health import connections_list
from assistants.connectors.registry import connected, offers_of
from gateway.assistant import Assistant
from gateway.capability.contract import Capability
from gateway.errors import Unavailable
from gateway.outgoing import NotSent, Outgoing, Response
from gateway.settings import closest
from tiergate.config import ConfigError
from tiergate.testing.doubles.mailbox import Mailbox
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.limits import HIGH_RATES

OWNER_PHONE, OWNER_SITE_ID = "+13035550100", "rehearsal-owner"

_MAY_LEAVE = ContextVar("may_leave", default=False)


@dataclass
class Isolation:
    twilio: FakeTwilio
    meta: FakeMeta
    mailbox: Mailbox
    reach: Collection[str]  # The connections and capabilities that run for real.
    results: Mapping[str, Any]  # By capability: what it returns, in place of running.
    held_back: list[str] = field(default_factory=list)  # What was called, and had neither.

    def adjust(self, data: dict[str, Any], assistant_id: str | None) -> None:
        """Keeps one assistant of a config's data. What is malformed is left for validation to name."""
        assistants = _block(data, "assistants")
        if assistant_id is None and len(assistants) > 1:
            raise ConfigError([f"Say which `assistant` to test: {', '.join(assistants)}."])
        if assistant_id is not None and assistant_id not in assistants:
            raise ConfigError([closest(assistant_id, assistants, "assistant")])
        id = assistant_id or next(iter(assistants), "")
        own = _block(assistants, id)
        data |= {"secret": secrets.token_hex(32), "assistants": {id: own} if assistants else {}}

        provider = self.meta if _block(own, "whatsapp").get("provider") == "meta" else self.twilio
        own |= {
            "whatsapp": provider.settings | {"voice_model": None},
            "email": self.mailbox.settings if own.get("email") else None,
            "webhooks": {},
            "widget": _block(own, "widget") | {"identity_secret": secrets.token_hex(32)},
            "appointments": _block(own, "appointments") | {"calendars": []},
            "limits": _block(own, "limits") | HIGH_RATES,
        }
        match own.get("owners"):
            case [dict() as owner, *_]:
                owner["phones"] = owner.get("phones") or [OWNER_PHONE]
                owner["site_id"] = owner.get("site_id") or OWNER_SITE_ID

    def apply(self, assistant: Assistant) -> None:
        assistant.gateway.outgoing = _OnlyDoubles({self.twilio.url, self.meta.url})
        connections = {connection.name for _, connection in connected(assistant)}
        for name in set(self.reach) - connections - assistant.capabilities.keys():
            known = [*connections, *assistant.capabilities]
            raise ConfigError([closest(name, known, "connection or capability")])

        served_by = _connections_by_capability(assistant)
        for name, capability in assistant.capabilities.items():
            if capability.is_local:
                continue
            behind = served_by.get(name, set())
            is_asked_for = name in self.reach or (behind and behind <= set(self.reach))
            acts_outside = behind or (capability.is_command and not _is_built_in(capability))
            if is_asked_for:
                assistant.offer([_let_out(capability)])
            elif acts_outside or name in self.results:
                assistant.offer([replace(capability, function=self._stand_in(name), reconcile=None)])

    def _stand_in(self, name: str) -> Callable[..., Any]:
        async def answer(**_: Any) -> Any:
            if name not in self.results:
                self.held_back.append(name)
                raise Unavailable
            return self.results[name]

        return answer


class _OnlyDoubles(Outgoing):
    """The last line: no job, page or capability sends anything elsewhere unless it was let out."""

    def __init__(self, origins: Collection[str]) -> None:
        super().__init__()
        self._origins = origins

    async def request(self, method: str, url: str | URL, **options: Any) -> Response:
        if not (_MAY_LEAVE.get() or str(URL(url).origin()) in self._origins):
            raise NotSent("nothing leaves a rehearsal")
        return await super().request(method, url, **options)


def _is_built_in(capability: Capability) -> bool:
    return capability.function.__module__.partition(".")[0] in ("assistants", "channels", "gateway")


def _block(data: dict[str, Any], key: str) -> dict[str, Any]:
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def _connections_by_capability(assistant: Assistant) -> dict[str, set[str]]:
    found = {name: set(by) for name, by in offers_of(assistant).items()}
    for connector, connection in connected(assistant):
        for capability in (*connector.shared, connections_list):
            found.setdefault(capability.name, set()).add(connection.name)
    return found


def _let_out(capability: Capability) -> Capability:
    def freed(function: Any) -> Any:
        async def run(**keywords: Any) -> Any:
            token = _MAY_LEAVE.set(True)
            try:
                return await function(**keywords)
            finally:
                _MAY_LEAVE.reset(token)

        return run if inspect.iscoroutinefunction(function) else function

    return replace(capability, function=freed(capability.function), reconcile=freed(capability.reconcile))
