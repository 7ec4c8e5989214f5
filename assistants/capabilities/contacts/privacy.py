"""The owner's export, and erasure, of everything about one person."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from assistants.capabilities.contacts import forgetting
from assistants.capabilities.contacts.events import CONTACT_ERASED
from assistants.capabilities.contacts.traces import traces_of
from gateway import search
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Id, Trusted
from gateway.conversations.attachments import attachments
from gateway.conversations.records import messages
from gateway.db import Db, Row
from gateway.executor import ledger
from gateway.executor.audit import audit
from gateway.identity import contacts
from gateway.identity.contacts import claims
from gateway.language import Phrase
from gateway.notices import notices


@dataclass
class Erasure:
    conversations: int
    claimed_by: list[Trusted]  # Other contacts that gave the same phone or email, and may be this person too.


@query(
    scopes=["settings:read"],
    tool=False,
    title=Phrase("Export a person's data", "Exportar los datos de alguien", "Exportar os dados de alguém"),
)
def contacts_export(db: Db, id: Id) -> dict[str, Any]:
    """Everything that is stored about one person. Files are in base64."""
    traces = traces_of(db, id)

    def own(table: sa.Table, *names: str) -> list[dict[str, Any]]:
        return _picked(
            db.all(db.select(table, table.c.contact_id == id).order_by(table.c.created_at)), *names
        )

    calls = db.all(db.select(audit, traces.made(audit)).order_by(audit.c.created_at))
    everything: dict[str, Any] = to_jsonable_python(
        {
            "contact": _picked([db.get(contacts.contacts, id)], "id", "name", "is_lead", "updated_at")[0],
            "identities": own(contacts.identities, "kind", "value"),
            "claims": own(claims, "kind", "value"),
            "tags": own(contacts.tags, "tag"),
            "notes": own(contacts.notes, "text"),
            "notices": own(notices, "text"),
            "conversations": [_conversation(db, each) for each in traces.conversations],
            "sessions": _picked(traces.sessions, "kind", "device", "expires_at"),
            "calls": _picked(calls, "capability", "arguments", "origin", "outcome"),
            **traces.parts,
        }
    )
    return everything


@command(
    scopes=["settings:write"],
    risk="irreversible",
    title=Phrase("Erase a person", "Borrar a una persona", "Apagar uma pessoa"),
    question=Phrase(
        "Erase everything about {id}, including their conversations and files",
        "Borrar todo sobre {id}, incluidas sus conversaciones y archivos",
        "Apagar tudo sobre {id}, inclusive conversas e arquivos",
    ),
    emits=[CONTACT_ERASED.name],
)
def contacts_erase(db: Db, call: Call, id: Id) -> Erasure:
    """Erase everything about one person, for good."""
    contacts.lock_identities(db)
    db.get(contacts.contacts, id, lock=True)
    traces, claimed_by = traces_of(db, id), _claimants(db, id)
    survey = call.read_first(lambda reader: forgetting.survey_of(reader, traces))
    # They may have got a new record or detail in the meantime.
    survey = (
        replace(survey, traces=traces) if survey.traces.covers(traces) else forgetting.survey_of(db, traces)
    )
    forgetting.forget_calls(db, survey, db.get(ledger.attempts, call.idempotency_key))
    for part in db.assistant.gateway.parts:
        if part.contact_data:
            part.contact_data.erase(db, id)
    forgetting.forget_events(db, survey)
    forgetting.forget_conversations(db, survey)
    forgetting.forget_notices(db, survey)
    db.delete(contacts.contacts, contacts.contacts.c.id == id)
    search.remove(db, contacts.SEARCHED, id)
    db.publish(id)
    db.emit(CONTACT_ERASED.name, contact_id=id)
    return Erasure(len(traces.conversations), claimed_by)


def _picked(rows: Iterable[Row], *names: str) -> list[dict[str, Any]]:
    return [{name: getattr(row, name) for name in (*names, "created_at")} for row in rows]


def _conversation(db: Db, row: Row) -> dict[str, Any]:
    said = db.all(db.select(messages, messages.c.conversation_id == row.id).order_by(messages.c.seq))
    files = db.all(db.select(attachments, attachments.c.conversation_id == row.id))
    return _picked([row], "id", "channel", "name")[0] | {
        "messages": _picked(said, "author", "text", "is_private"),
        "attachments": [
            _picked([file], "name", "media_type")[0] | {"content": base64.b64encode(file.content).decode()}
            for file in files
        ],
    }


def _claimants(db: Db, id: str) -> list[str]:
    own = (*contacts.identities_of(db, id), *contacts.claims_of(db, id))
    others = {
        other for each in own if each.kind != "name" for other in contacts.having(db, each.kind, each.value)
    }
    return sorted(others - {id})
