"""How each member gets in, as capabilities for the team page. No model sees them: they hand out secrets."""

from dataclasses import dataclass
from datetime import datetime

from channels.panel import accounts, links
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Id, Secret, Trusted
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity import enrolment, handsets, team
from gateway.language import Phrase
from gateway.policy import Tier

NOT_ANOTHER_OWNER = Phrase(
    "Only that owner can do this, from their own account.",
    "Solo ese dueño puede hacerlo, desde su propia cuenta.",
    "Só esse dono pode fazer isso, na própria conta.",
)


@dataclass
class Handset:
    phone: Trusted
    is_enrolled: bool
    is_suspended: bool
    heard_at: datetime | None


@dataclass
class Access:
    has_password: bool
    sessions: int
    handsets: list[Handset]


@dataclass
class Handout:
    secret: Secret


@query(
    scopes=["team:read"],
    tool=False,
    title=Phrase("A member's access", "Acceso de un integrante", "Acesso de um integrante"),
)
def team_access(db: Db, id: Id) -> Access:
    """Whether a member has a password, their panel sessions, and their WhatsApp handsets."""
    member = team.get(db, id)
    return Access(
        accounts.stored_hash(db, id) is not None,
        len(accounts.sessions_of(db, id)),
        [
            Handset(each.key, each.member_id == id, each.suspended_at is not None, each.heard_at)
            for each in handsets.of_member(db, member)
        ],
    )


@command(
    scopes=["team:write"],
    tool=False,
    title=Phrase("Invite to the panel", "Invitar al panel", "Convidar para o painel"),
)
def team_invite(call: Call, db: Db, id: Id) -> Handout:
    """A one-time link that signs a member in, in place of any earlier one. Using it clears their password."""
    links.withdraw(db, _managed(call, db, id).id)
    return Handout(links.new_link(db, id, is_invitation=True))


@command(
    scopes=["team:write"],
    tool=False,
    title=Phrase("Sign a member out", "Cerrar sus sesiones", "Encerrar as sessões"),
)
def team_sign_out(call: Call, db: Db, id: Id) -> None:
    """End all of a member's panel sessions, and void their links and their password."""
    accounts.set_password(db, _managed(call, db, id).id, None)
    enrolment.void_code(db, id)


@command(
    scopes=["team:write"],
    tool=False,
    title=Phrase("Enrol a handset", "Registrar un teléfono", "Cadastrar um aparelho"),
)
def team_enrol_handset(call: Call, db: Db, id: Id) -> Handout:
    """A one-time code. The WhatsApp handset that sends it becomes that member's."""
    return Handout(enrolment.new_code(db, _managed(call, db, id)))


@command(
    scopes=["team:write"],
    tool=False,
    title=Phrase("Forget a handset", "Olvidar un teléfono", "Esquecer um aparelho"),
)
def team_forget_handset(call: Call, db: Db, id: Id) -> None:
    """End a member's enrolment. A phone that is listed in their details stays theirs."""
    enrolment.withdraw(db, _managed(call, db, id).id)
    enrolment.void_code(db, id)
    links.withdraw(db, id)  # That handset may hold one.


def _managed(call: Call, db: Db, id: str) -> team.Member:
    """Owners come from the config alone, so one cannot take another's place from here."""
    member = team.get(db, id)
    if member.tier == Tier.OWNER and id != call.speaker.member_id:
        raise Refused(NOT_ANOTHER_OWNER)
    return member


CAPABILITIES = [team_access, team_invite, team_sign_out, team_enrol_handset, team_forget_handset]
