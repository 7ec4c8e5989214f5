"""A member's own notices. One shows only while they have the rights that they had when it was sent."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from gateway.capability.call import Call
from gateway.capability.decorators import ANY_MEMBER, command, query
from gateway.capability.types import Trusted
from gateway.clock import now
from gateway.db import Condition, Db, lookup
from gateway.identity.speaker import Speaker
from gateway.language import Phrase
from gateway.notices import UNREAD, notices, topic

SHOWN = 100

Short = Annotated[str, Field(max_length=200)]

_LATEST = lookup(notices, "member_id", "standing").order_by(notices.c.created_at.desc()).limit(SHOWN)
_UNREAD = _LATEST.with_only_columns(notices.c.link).where(sa.text(UNREAD))


@dataclass
class Told:
    id: Trusted
    text: str
    link: Trusted | None
    at: datetime
    is_read: bool


@query(**ANY_MEMBER, title=Phrase("See my notices", "Ver mis avisos", "Ver meus avisos"))
def notices_list(call: Call, db: Db) -> list[Told]:
    """The speaker's latest notices, in their language."""
    return [
        Told(
            row.id,
            (row.translations or {}).get(call.language, row.text),
            row.link,
            row.created_at,
            row.read_at is not None,
        )
        for row in db.all(_LATEST, member_id=call.speaker.member_id, standing=call.speaker.standing)
    ]


@command(
    **ANY_MEMBER,
    title=Phrase("Mark notices as read", "Marcar avisos como leídos", "Marcar avisos como lidos"),
)
def notices_mark_read(call: Call, db: Db, link: Short | None = None) -> None:
    """Mark the speaker's notices as read: those about one page, or all."""
    speaker = call.speaker
    which: list[Condition] = [
        notices.c.member_id == speaker.member_id,
        notices.c.standing == speaker.standing,
    ]
    which += [notices.c.link == link] if link else []
    if db.update_where(notices, *which, notices.c.read_at.is_(None), read_at=now()):
        db.publish(topic(speaker.member_id or ""))


def unread_links(db: Db, speaker: Speaker) -> list[str | None]:
    """One for each unread notice."""
    return [row.link for row in db.all(_UNREAD, member_id=speaker.member_id, standing=speaker.standing)]
