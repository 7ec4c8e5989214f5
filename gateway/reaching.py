"""Writing first to a contact. A claimed phone or email may be a stranger's, so it is never written to."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from gateway import jobs, mail, outbox
from gateway.clock import now
from gateway.conversations import records
from gateway.conversations.records import Conversation, Draft, conversations
from gateway.db import Db
from gateway.errors import Unavailable
from gateway.identity import contacts, handsets
from gateway.jobs.queue import jobs as job_rows
from gateway.language import Language, Phrase, said
from gateway.notices import Notice

if TYPE_CHECKING:
    from gateway.assistant import Assistant

Way = Literal["whatsapp", "whatsapp_held", "email", "widget"]  # What is held waits until they write.

MOST_TRIES = 10
_WIDGET = "widget"
_NOT_DELIVERED = Phrase(
    "An email to a customer may not have arrived.",
    "Es posible que un correo a un cliente no haya llegado.",
    "Um e-mail para um cliente pode não ter chegado.",
)


def send(
    db: Db,
    contact_id: str,
    text: Phrase | str,
    *,
    subject: Phrase | str | None = None,
    data: dict[str, Any] | None = None,
    conversation_id: str | None = None,
    is_foreign: bool = False,
) -> Way | None:
    """Queue plain text by the surest way, and return that way, or None if there is none.

    `conversation_id` is a guest's own conversation, for news of what they did in it.
    """
    row = db.find(contacts.contacts, contact_id)
    if row is None:
        return None
    has_email = bool(db.assistant.settings.email and contacts.from_row(db, row).email)

    def post(conversation: Conversation) -> None:
        draft = Draft("system", said(text, conversation.language), dict(data or {}), is_foreign)
        records.post(db, conversation, draft)

    chat = handsets.conversation_with(db, contact_id)
    way = _by_whatsapp(db, chat, (data or {}).get("purpose", "notice")) if chat else None
    if chat and (way == "whatsapp" or (way and not has_email)):
        post(chat)
        return way
    latest = _latest(db, contact_id)
    if has_email:
        language: Language = latest[0].language if latest else db.assistant.settings.language
        letter = {
            "subject": said(subject or db.assistant.settings.name, language),
            "text": said(text, language),
        }
        jobs.enqueue(
            db, EMAIL, {"contact_id": contact_id, "expires_at": (data or {}).get("expires_at"), **letter}
        )
        return "email"
    for id in (*(each.id for each in latest), row.conversation_id, conversation_id):
        chat = records.find(db, id, lock=True) if id else None
        if chat and chat.channel == _WIDGET and not (chat.closed_at or chat.member_id):
            post(chat)
            return "widget"
    return None


def withdraw(db: Db, contact_id: str, about: str) -> None:
    """Drop what WhatsApp still holds for a contact, if its `data` said that it is `about` this record."""
    for address in handsets.addresses_of(db, contact_id):
        outbox.withdraw(db, handsets.CHANNEL, address, about)


def _by_whatsapp(db: Db, chat: Conversation, purpose: str) -> Way | None:
    """WhatsApp holds it until they write, unless its window is open or a template can carry it."""
    handset = handsets.reached_at(db, chat.address)
    if handset and handset.opted_out_at:
        return None
    templates = getattr(db.assistant.settings, handsets.CHANNEL).templates
    goes_now = getattr(templates, purpose) or (handset and handsets.is_in_window(handset))
    return "whatsapp" if goes_now else "whatsapp_held"


def _latest(db: Db, contact_id: str) -> list[Conversation]:
    theirs = records.SELECT_CONVERSATIONS.where(
        conversations.c.contact_id == contact_id, conversations.c.heard_at.is_not(None)
    )
    return [
        records.as_conversation(row)
        for row in db.all(theirs.order_by(conversations.c.heard_at.desc()).limit(5))
    ]


def _begin(db: Db, job: jobs.Job) -> str | None:
    """The address, if the letter is to go. It is marked first, until the job is finished or postponed."""
    contact, expires_at = contacts.find(db, job.payload["contact_id"]), job.payload["expires_at"]
    is_late = expires_at and datetime.fromisoformat(expires_at) < now()
    if not (contact and contact.email) or is_late:
        return None
    jobs.hold(db, job)
    db.update(job_rows, job.id, payload=job.payload | {"may_have_left": True})
    return contact.email


async def _email(assistant: "Assistant", job: jobs.Job) -> None:
    """Only a letter that surely did not leave is tried again."""
    if job.payload.get("may_have_left"):
        await assistant.write(_give_up, job)
    elif address := await assistant.write(_begin, job):
        try:
            await mail.send(assistant, mail.Letter(address, job.payload["subject"], job.payload["text"]))
        except Exception as error:
            if isinstance(error, Unavailable) and job.tries < MOST_TRIES:
                raise
            await assistant.write(_give_up, job)


def _give_up(db: Db, job: jobs.Job) -> None:
    jobs.finish(db, job)
    id = job.payload["contact_id"]
    db.notify(Notice(_NOT_DELIVERED, ["contacts:read"], link=f"contacts/{id}", contact_id=id))


EMAIL = jobs.JobKind("contact.email", _email, at_once=4, most_tries=MOST_TRIES)
