"""Who sees what: every capability against every tier and role, with `decide`'s reason in words."""

from dataclasses import dataclass
from typing import Literal

from gateway.assistant import Assistant
from gateway.capability.call import Call
from gateway.capability.contract import Capability
from gateway.capability.decorators import query
from gateway.capability.types import Trusted
from gateway.language import Language, Phrase, said
from gateway.policy import Need, Rights, Rule, Tier, Verdict
from gateway.policy.decision import Reason

_REASONS: dict[Reason, Phrase] = {
    "allowed": Phrase("Reaches the floor", "Alcanza el mínimo", "Atinge o mínimo"),
    "not_a_tool": Phrase("Panel only", "Solo en el panel", "Só no painel"),
    "not_granted": Phrase(
        "Assistant lacks {scopes}", "El asistente no tiene {scopes}", "O assistente não tem {scopes}"
    ),
    "below_floor": Phrase("Below the floor", "Bajo el mínimo", "Abaixo do mínimo"),
    "outside_role": Phrase("Role lacks {scopes}", "El rol no tiene {scopes}", "A função não tem {scopes}"),
    "lacks": Phrase("Needs {needs}", "Necesita {needs}", "Precisa de {needs}"),
}
_NEEDS: dict[Need, Phrase] = {
    "contact": Phrase("a contact record", "ficha de contacto", "ficha de contato"),
    "phone": Phrase("a verified phone", "teléfono verificado", "telefone verificado"),
    "conversation": Phrase("a chat", "un chat", "uma conversa"),
}
_RAISED = Phrase("The config raises it", "La configuración lo eleva", "A configuração o eleva")
_DECLARED = Phrase("Declared by the capability", "Lo declara la capacidad", "Declarado pela capacidade")
_DERIVED = Phrase("Set by {scopes}", "Lo fija {scopes}", "Definido por {scopes}")
_UNSCOPED = Phrase("It has no scope", "No tiene permisos", "Não tem escopo")


@dataclass
class Cell:
    verdict: Reason
    reason: Trusted


@dataclass
class Line:
    name: Trusted
    title: str  # A connection may have written it.
    floor: Tier
    floor_reason: Trusted
    needs_confirmation: bool
    escalates_to: Tier | None
    cells: list[Cell]  # One for each audience.


@dataclass
class Audiences:
    audiences: list[Trusted]  # The tiers, then the roles.
    capabilities: list[Line]


@query(scopes=["settings:read"], tool=False, title=Phrase("Who sees what", "Quién ve qué", "Quem vê o quê"))
async def settings_audiences(call: Call, origin: Literal["chat", "panel"] = "chat") -> Audiences:
    """What exists for each tier and role, and why."""
    assistant = call.assistant
    holders = {tier.value: (tier, None) for tier in Tier} | {
        name: (role.tier, role.scopes) for name, role in assistant.settings.roles.items()
    }
    in_chat: set[Need] = {"conversation"} if origin == "chat" else set()
    own_record: dict[str, set[Need]] = {Tier.CONTACT: {"contact"}}
    toolsets = [
        assistant.toolset(Rights(tier, origin, scopes, has=frozenset(in_chat | own_record.get(name, set()))))
        for name, (tier, scopes) in holders.items()
    ]
    lines = [
        _line(assistant, each, [(it.verdicts[name], it.rights) for it in toolsets], call.language)
        for name, each in assistant.capabilities.items()
    ]
    # What strangers can reach is what an owner most needs to check.
    lines.sort(key=lambda line: (line.cells[0].verdict == "not_a_tool", line.floor, line.name))
    return Audiences(list(holders), lines)


def _line(
    assistant: Assistant, capability: Capability, verdicts: list[tuple[Verdict, Rights]], language: Language
) -> Line:
    rule = capability.rule
    floor, scopes = assistant.policy.floor(rule), _scopes(rule)
    why = _RAISED if floor > rule.own_floor else _DECLARED if rule.min_audience else _DERIVED
    why = _UNSCOPED if why is _DERIVED and not rule.all_scopes else why

    def cell(verdict: Verdict, rights: Rights) -> Cell:
        needs = ", ".join(_NEEDS[each][language] for each in sorted(rule.needs - rights.has))
        return Cell(verdict.reason, _REASONS[verdict.reason][language].format(scopes=scopes, needs=needs))

    return Line(
        rule.name,
        said(capability.label, language),
        floor,
        why[language].format(scopes=scopes),
        assistant.needs_confirmation(capability) and rule.tool,
        assistant.settings.confirmations.escalate.get(rule.name),
        [cell(*each) for each in verdicts],
    )


def _scopes(rule: Rule) -> str:
    either = [" / ".join(rule.any_scopes)] if rule.any_scopes else []
    return " + ".join([*rule.scopes, *either]) or "*"
