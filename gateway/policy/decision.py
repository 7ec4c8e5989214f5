"""The one function that decides whether a capability exists for a speaker."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from gateway.policy.floors import covers, derived_floor
from gateway.policy.tiers import Tier

Origin = Literal["chat", "panel", "api", "mcp", "workflow", "shell"]
Need = Literal["contact", "phone", "conversation"]
Reason = Literal[
    "allowed", "not_a_tool", "not_granted", "outside_credential", "below_floor", "outside_role", "lacks"
]

PANEL_USE = "panel:use"  # A member's own account, notices and chat. Every role lists it without saying so.


@dataclass(frozen=True, slots=True)
class Rule:
    """What a capability asks of whoever calls it."""

    name: str
    scopes: tuple[str, ...] = ()
    any_scopes: tuple[str, ...] = ()
    min_audience: Tier | None = None
    needs: frozenset[Need] = frozenset()
    tool: bool = True

    @property
    def all_scopes(self) -> tuple[str, ...]:
        return self.scopes + self.any_scopes

    @property
    def own_floor(self) -> Tier:
        return self.min_audience or derived_floor(self.all_scopes)

    def met_by(self, *lists: Collection[str]) -> bool:
        """Whether the scopes that all of these lists share are enough."""

        def held(scope: str) -> bool:
            return all(covers(patterns, scope) for patterns in lists)

        return all(map(held, self.scopes)) and (not self.any_scopes or any(map(held, self.any_scopes)))

    def listed_in(self, patterns: Collection[str], *others: Collection[str]) -> bool:
        """Like `met_by`, for a list that names all its holder has: only `*` names what has no scope."""
        return self.met_by(patterns, *others) if self.all_scopes else "*" in patterns


@dataclass(frozen=True, slots=True)
class Policy:
    """What an assistant was granted, and the floors that it raises."""

    grant: frozenset[str]
    floors: Mapping[str, Tier] = field(default_factory=dict)

    def floor(self, rule: Rule) -> Tier:
        return max(rule.own_floor, self.floors.get(rule.name, Tier.GUEST), self.floors.get("*", Tier.GUEST))


@dataclass(frozen=True, slots=True)
class Rights:
    """All that a decision may know about a speaker."""

    tier: Tier
    origin: Origin = "chat"
    role_scopes: frozenset[str] | None = None
    credential_scopes: frozenset[str] | None = None
    has: frozenset[Need] = frozenset()


@dataclass(frozen=True, slots=True)
class Verdict:
    reason: Reason
    explanation: str
    floor: Tier
    tier: Tier  # What the speaker counts as here: it decides which fields and documents exist.

    @property
    def allowed(self) -> bool:
        return self.reason == "allowed"


def decide(rule: Rule, rights: Rights, policy: Policy) -> Verdict:
    floor = policy.floor(rule)
    grant = policy.grant if rights.origin == "chat" else frozenset({"*"})
    credential = frozenset({"*"}) if rights.credential_scopes is None else rights.credential_scopes
    in_role = rights.role_scopes is None or rule.listed_in(
        rights.role_scopes | {PANEL_USE}, grant, credential
    )
    tier = rights.tier if in_role else min(rights.tier, Tier.CONTACT)

    def verdict(reason: Reason, explanation: str) -> Verdict:
        return Verdict(reason, explanation, floor, tier)

    if not rule.tool and rights.origin not in ("panel", "shell"):
        return verdict("not_a_tool", "only panel pages use it")
    if not rule.met_by(grant):
        return verdict("not_granted", f"the assistant was not granted {_scopes(rule)}")
    if not rule.listed_in(credential, grant):
        return verdict("outside_credential", f"the credential lacks {_scopes(rule)}")
    if rights.tier < floor:
        return verdict("below_floor", _why(floor, rule))
    if tier < floor:
        return verdict("outside_role", f"the role does not list {_scopes(rule)}")
    if missing := rule.needs - rights.has:
        return verdict("lacks", f"it needs the speaker's own {' and '.join(sorted(missing))}")
    return verdict("allowed", _why(floor, rule))


def _scopes(rule: Rule) -> str:
    either = [" or ".join(rule.any_scopes)] if rule.any_scopes else []
    return " and ".join([*rule.scopes, *either]) or "*"


def _why(floor: Tier, rule: Rule) -> str:
    if floor > rule.own_floor:
        return f"the config raises its floor to {floor}"
    if rule.min_audience:
        return f"it declares the floor {floor}"
    if rule.all_scopes:
        return f"{_scopes(rule)} sets the floor {floor}"
    return f"with no scope its floor is {floor}"
