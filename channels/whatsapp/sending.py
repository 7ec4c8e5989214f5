"""Messages and notices into the outbox, and out of it within WhatsApp's 24-hour window."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from channels.panel.links import OWN_LINK_LASTS, new_link
from channels.whatsapp import phrases
from channels.whatsapp.composing import as_choices, compose
from channels.whatsapp.file_links import link_to
from channels.whatsapp.providers import provider_of
from channels.whatsapp.providers.interface import File, Part, Template, Text
from channels.whatsapp.settings import WHATSAPP, Purpose
from channels.whatsapp.splitting import shorten, units
from gateway import outbox
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.conversations import attachments, records
from gateway.conversations.records import Conversation, Draft, Message
from gateway.db import Db, Row
from gateway.identity import handsets
from gateway.identity.handsets import CHANNEL
from gateway.identity.speaker import Proof, Speaker
from gateway.identity.team import Member
from gateway.language import Language, Phrase
from gateway.outbox import SendFailed, sends
from gateway.outbox.reporting import WHY
from gateway.policy import Tier

TEMPLATE_TEXT = 700  # A filled template has 1,024 characters, its own words included.
NOTICES_WAIT = timedelta(days=3)
MOST_HELD_NOTICES = 5
_TEMPLATE_LANGUAGES = {"en": "en", "es": "es", "pt": "pt_BR"}


class Plan(NamedTuple):
    reply_to: str
    part: Part


def deliver(db: Db, conversation: Conversation, messages: list[Message]) -> None:
    messages = [message for message in messages if not message.is_private]
    if not messages or db.assistant.section(WHATSAPP) is None:
        return
    first = messages[0]
    is_reply = first.answers is not None or first.author != "system"
    purpose: Purpose = first.data.get("purpose", "reply" if is_reply else "notice")
    contents = _contents(db, conversation.address, list(messages), conversation.language, purpose)
    if conversation.member_id:
        standing = handsets.resolve(db, Proof(CHANNEL, conversation.address)).standing
        contents = [content | {"standing": standing} for content in contents]
    if "about" in first.data:
        contents = [content | {"about": first.data["about"]} for content in contents]
    expires_at = datetime.fromisoformat(first.data["expires_at"]) if "expires_at" in first.data else None
    is_team = conversation.tier >= Tier.STAFF
    outbox.queue(
        db,
        CHANNEL,
        conversation.address,
        contents,
        messages=messages,
        expires_at=expires_at,
        is_urgent=is_team,
    )


def reach(db: Db, member: Member, text: str, data: dict[str, Any]) -> bool:
    """A notice that would only be held is left to email, if the member can be reached that way."""
    assistant = db.assistant
    if assistant.section(WHATSAPP) is None:
        return False
    for address in dict.fromkeys([*(each.key for each in handsets.of_member(db, member)), *member.phones]):
        handset = handsets.find(db, address)
        speaker = handsets.speaker_at(db, address, handset)
        if speaker.member_id != member.id or (handset and handset.opted_out_at):
            continue
        if not (handset and handsets.is_in_window(handset)) and not _template_name(assistant, "notice"):
            if member.email and assistant.settings.email:
                return False
            _drop_older_notices(db, address)
        contents = _contents(
            db, address, [Draft("system", text, data)], assistant.settings.language, "notice"
        )
        contents = [content | {"standing": speaker.standing} for content in contents]
        for first in contents[:1]:
            first["notice_id"] = data["notice_id"]
        outbox.queue(db, CHANNEL, address, contents, expires_at=now() + NOTICES_WAIT, is_urgent=True)
        return True
    return False


def send_panel_link(db: Db, speaker: Speaker, address: str) -> None:
    """Outside any conversation. The link is made only as the message leaves, so nothing stored holds it."""
    text = phrases.PANEL_LINK[db.assistant.settings.language]
    content = {"text": text, "purpose": "reply", "standing": speaker.standing, "signs_in": speaker.member_id}
    outbox.queue(db, CHANNEL, address, [content], expires_at=now() + OWN_LINK_LASTS, is_urgent=True)


def _drop_older_notices(db: Db, address: str) -> None:
    """Someone who writes after a week away gets the latest few. The panel has them all."""
    sends.lock_line(db, CHANNEL, address)
    waiting = [*sends.all_in(db, CHANNEL, address, "held"), *sends.all_in(db, CHANNEL, address, "queued")]
    mere_news = [send for send in waiting if not send.conversation_id and "options" not in send.content]
    for send in mere_news[: 1 - MOST_HELD_NOTICES]:
        sends.move(db, send, "failed", trouble="expired")


def _contents(
    db: Db, address: str, drafts: list[Draft], language: Language, purpose: Purpose
) -> list[dict[str, Any]]:
    composed = compose(drafts, language, provider_of(db.assistant).text_limit)
    contents: list[dict[str, Any]] = [{**content, "purpose": purpose} for content in composed]
    if not contents:
        return []
    first = contents[0]
    if len(contents) == 1 and "file" not in first and units(first["text"]) <= TEMPLATE_TEXT:
        return [first | {"fits_template": True}]
    if _template_name(db.assistant, purpose) and not handsets.window_closes_at(db, address):
        # The template carries the beginning. The whole is held until the person answers.
        beginning = shorten(first["text"] or phrases.A_FILE[language], TEMPLATE_TEXT)
        return [{"text": beginning, "purpose": purpose, "fits_template": True}, *contents]
    return contents


def _plan(db: Db, send: Row) -> Plan | None:
    content, handset = send.content, handsets.reached_at(db, send.address)
    key = handset.key if handset else send.address
    if not _is_still_theirs(db, send, key, handset):
        raise SendFailed("recipient_changed")
    has_opted_out = bool(handset and handset.opted_out_at)
    if has_opted_out and content["purpose"] != "reply":
        raise SendFailed("opted_out")
    if handset and _is_open_for(send, handset):
        return Plan(handset.reply_to, _free_form(db, send))
    template = None if has_opted_out else _template(db.assistant, content)
    return Plan(handset.reply_to if handset else send.address, template) if template else None


def _is_still_theirs(db: Db, send: Row, key: str, handset: Row | None) -> bool:
    """A send can wait for days, while a member is removed or a contact's mistyped phone is corrected."""
    if "standing" in send.content:
        return bool(handsets.speaker_at(db, key, handset).standing == send.content["standing"])
    conversation = records.find(db, send.conversation_id) if send.conversation_id else None
    if conversation is None or conversation.contact_id is None:
        return True
    return handsets.speaker_at(db, key, handset).contact_id == conversation.contact_id


def _is_open_for(send: Row, handset: Row) -> bool:
    """The provider's word that the window is closed stands until the person writes again."""
    return handsets.is_in_window(handset) and (
        send.trouble != "window_closed" or handset.heard_at > send.updated_at
    )


def _free_form(db: Db, send: Row) -> Part:
    content = send.content
    if "options" in content and send.trouble != "rejected":
        return as_choices(content, send.id)
    if "signs_in" in content:
        return Text(f"{content['text']}\n{new_link(db, content['signs_in'])}")
    if "file" not in content:
        return Text(content["text"])
    id = content["file"]["id"]
    file = attachments.load(db, send.conversation_id, id)
    if file is None:
        raise SendFailed("expired")
    url = link_to(db.assistant, send.conversation_id, id, file.name)
    return File(file.name or "file", file.media_type, file.content, url, content["text"])


def _template_name(assistant: Assistant, purpose: Purpose) -> str | None:
    settings = assistant.section(WHATSAPP)
    return getattr(settings.templates, purpose) if settings else None


def _template(assistant: Assistant, content: dict[str, Any]) -> Template | None:
    settings, name = assistant.section(WHATSAPP), _template_name(assistant, content["purpose"])
    if not (settings and name and content.get("fits_template")):
        return None
    language = settings.templates.language or _TEMPLATE_LANGUAGES[assistant.settings.language]
    return Template(
        name, language, (shorten(assistant.settings.name, 60), shorten(content["text"], TEMPLATE_TEXT))
    )


async def _send(assistant: Assistant, plan: Plan, reference: str) -> str:
    return await provider_of(assistant).send(plan.reply_to, plan.part, reference)


def _caution(db: Db, address: str) -> Phrase | None:
    handset = handsets.reached_at(db, address)
    if handset and handsets.is_in_window(handset):
        return None
    has_template = _template_name(db.assistant, "reply") and not (handset and handset.opted_out_at)
    return phrases.GOES_AS_TEMPLATE if has_template else WHY["window_closed"]


COURIER = outbox.Courier(_plan, _send, _caution)
