"""One business's assistant: its settings, its capabilities and its rows."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from itsdangerous import URLSafeSerializer

from gateway.capability.contract import Capability
from gateway.capability.toolset import Toolset
from gateway.db import Db
from gateway.ids import digest
from gateway.parts import Listener
from gateway.policy import Policy, Rights, Tier
from gateway.policy.floors import domain_of
from gateway.settings import AssistantSettings, Section
from gateway.store.base import Transaction

if TYPE_CHECKING:
    from gateway.runtime import Gateway

P = ParamSpec("P")
T = TypeVar("T")


class Assistant:
    def __init__(self, gateway: "Gateway", id: str, settings: AssistantSettings) -> None:
        self.gateway = gateway
        self.id = id
        self.settings = settings
        self.model = settings.model or gateway.settings.model
        self.policy = Policy(settings.scopes, settings.floors)
        self.owners = {f"own_{digest(id, owner.known_by, size=8)}": owner for owner in settings.owners}
        self.capabilities: dict[str, Capability] = {}
        self._toolsets: dict[Rights, Toolset] = {}
        self._listeners: dict[str, list[Listener]] = {}
        self._signers: dict[str, URLSafeSerializer] = {}
        self._kept: dict[object, Any] = {}

    def section(self, section: Section[T]) -> T:
        value: T = getattr(self.settings, section.key)
        return value

    def kept(self, make: Callable[["Assistant"], T]) -> T:
        """What a part makes once for this assistant."""
        if make not in self._kept:
            self._kept.setdefault(make, make(self))  # Two threads may get here, and must get the same one.
        value: T = self._kept[make]
        return value

    def offer(self, capabilities: Iterable[Capability], *, withdraw: Iterable[str] = ()) -> None:
        gone = set(withdraw)
        kept = {name: each for name, each in self.capabilities.items() if name not in gone}
        self.capabilities = kept | {each.name: each for each in capabilities}
        self._toolsets = {}

    def toolset(self, rights: Rights) -> Toolset:
        """What exists for a set of rights. It is worked out once, and shared by everyone who has them."""
        toolsets = self._toolsets
        if rights not in toolsets:
            toolsets[rights] = Toolset(self.capabilities.values(), rights, self.policy)
        return toolsets[rights]

    def needs_confirmation(self, capability: Capability) -> bool:
        confirmations = self.settings.confirmations
        return (
            capability.risk in ("destructive", "irreversible")
            or capability.costly
            or (capability.is_command and self.policy.floor(capability.rule) == Tier.OWNER)
            or capability.name in confirmations.add
            or capability.name in confirmations.escalate
        )

    @property
    def scope_patterns(self) -> set[str]:
        """Everything that a list of scopes can hold here."""
        scopes = {scope for each in self.capabilities.values() for scope in each.rule.all_scopes}
        return {"*", *scopes, *(f"{domain_of(scope)}:*" for scope in scopes)}

    @cached_property
    def policy_digest(self) -> str:
        """Changes with the grant and the floors, so that context gathered under older ones is left behind."""
        return digest(sorted(self.policy.grant), self.policy.floors, size=6)

    def listeners(self, event_kind: str) -> list[Listener]:
        if event_kind not in self._listeners:
            hooks = (part.listeners for part in self.gateway.parts if part.listeners)
            self._listeners[event_kind] = [listener for hook in hooks for listener in hook(self, event_kind)]
        return self._listeners[event_kind]

    def signer(self, purpose: str) -> URLSafeSerializer:
        """What it signs is good for one purpose and this assistant only."""
        if purpose not in self._signers:
            secret = self.gateway.settings.secret.get_secret_value()
            self._signers[purpose] = URLSafeSerializer(secret, salt=f"{purpose}/{self.id}")
        return self._signers[purpose]

    def url(self, path: str) -> str:
        return self.gateway.settings.public_url + path

    def read(
        self, work: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Awaitable[T]:
        return self.gateway.store.read(self._as_ours(work, *args, **kwargs))

    def write(
        self, work: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Awaitable[T]:
        return self.gateway.store.write(self._as_ours(work, *args, **kwargs))

    def look_up(
        self, work: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Awaitable[T]:
        """`read`, for work that only finds a few rows by their keys."""
        return self.gateway.store.read(self._as_ours(work, *args, **kwargs), is_brief=True)

    def jot_down(
        self, work: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Awaitable[T]:
        """`write`, for work that only changes a few rows by their keys."""
        return self.gateway.store.write(self._as_ours(work, *args, **kwargs), is_brief=True)

    def _as_ours(
        self, work: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Callable[[Transaction], T]:
        return lambda transaction: work(Db(transaction, self), *args, **kwargs)
