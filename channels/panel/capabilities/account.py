"""A member's own password, sessions and handset."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from channels.panel import accounts
from channels.panel.capabilities.team_access import Handout
from gateway.capability.call import Call
from gateway.capability.decorators import ANY_MEMBER, command, query
from gateway.capability.types import Id, Secret, Trusted
from gateway.db import Db
from gateway.errors import NotFound
from gateway.identity import enrolment, sessions, team
from gateway.identity.speaker import Proof
from gateway.language import Phrase


@dataclass
class Session:
    id: Trusted
    device: Trusted | None
    created_at: datetime
    is_current: bool


@dataclass
class Account:
    email: Trusted | None
    phones: list[Trusted]
    has_password: bool
    sessions: list[Session]


@query(**ANY_MEMBER, title=Phrase("See my account", "Ver mi cuenta", "Ver minha conta"))
def account_get(call: Call, db: Db) -> Account:
    """How the speaker signs in, and where they are signed in now."""
    member = team.get(db, call.speaker.member_id)
    return Account(
        member.email,
        list(member.phones),
        accounts.stored_hash(db, member.id) is not None,
        [
            Session(each.id, each.device, each.created_at, each.id == call.speaker.proof.subject)
            for each in accounts.sessions_of(db, member.id)
        ],
    )


@command(**ANY_MEMBER, title=Phrase("Change my password", "Cambiar mi contraseña", "Alterar minha senha"))
def account_set_password(
    call: Call, db: Db, hashed: Annotated[Secret, Field(pattern=r"^\$argon2id\$", max_length=200)]
) -> None:
    """Store the hash of the speaker's new password, and end their other sessions."""
    accounts.set_password(db, team.get(db, call.speaker.member_id).id, hashed, keeping=call.speaker.proof)


@command(**ANY_MEMBER, title=Phrase("End a session", "Cerrar una sesión", "Encerrar uma sessão"))
def account_end_session(call: Call, db: Db, id: Id) -> None:
    """Sign the speaker out on one device."""
    session = sessions.find(db, proof := Proof(accounts.CHANNEL, id))
    if session is None or session.subject != call.speaker.member_id:
        raise NotFound
    sessions.revoke(db, proof)


@command(**ANY_MEMBER, title=Phrase("Enrol my handset", "Registrar mi teléfono", "Cadastrar meu aparelho"))
def account_enrol_handset(call: Call, db: Db) -> Handout:
    """A one-time code. The WhatsApp handset that sends it becomes the speaker's."""
    return Handout(enrolment.new_code(db, team.get(db, call.speaker.member_id)))


CAPABILITIES = [account_get, account_set_password, account_end_session, account_enrol_handset]
