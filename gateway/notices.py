"""Notices reach the team: in the panel, and by WhatsApp or else email."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from gateway import jobs, mail
from gateway.db import Db
from gateway.identity import team
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase, said
from gateway.policy import Rule, Tier, decide
from gateway.store.schema import Instant, Json, TierName, index, optional, required, table

if TYPE_CHECKING:
    from gateway.assistant import Assistant

UNREAD = "read_at IS NULL"

notices = table(
    "notices",
    "ntc",
    required("member_id", sa.Text),
    required("standing", sa.Text),  # It is shown only while its recipient has the rights they had then.
    required("floor", TierName),
    required("text", sa.Text),  # In the business's language.
    optional("translations", Json),  # By language, for the panel.
    optional("link", sa.Text),
    optional("contact_id", sa.Text),
    required("data", Json),
    optional("read_at", Instant),
    index("assistant", "member_id", "created_at"),
    index("assistant", "member_id", "standing", "created_at", where=UNREAD),
)


@dataclass(frozen=True)
class Notice:
    """Plain text for every member who reaches the scopes and the floor of what it tells."""

    text: Phrase | str
    scopes: Sequence[str] = ()
    floor: Tier = Tier.STAFF
    to: Sequence[str] | None = None  # Only these members, already known to be allowed.
    link: str | None = None  # A page of the panel, such as "inbox/cnv_…".
    contact_id: str | None = None  # Whom it is about, so that it is erased with them.
    data: dict[str, Any] = field(default_factory=dict)


def topic(member_id: str) -> str:
    return f"notices:{member_id}"


def may_read(db: Db, member: team.Member, scopes: Sequence[str], floor: Tier = Tier.STAFF) -> bool:
    rights = _speaker(member).rights("panel")
    return decide(Rule("notice", tuple(scopes), min_audience=floor), rights, db.assistant.policy).allowed


def send(db: Db, notice: Notice) -> None:
    text = said(notice.text, db.assistant.settings.language)
    for member in _recipients(db, notice):
        id = db.insert(
            notices,
            member_id=member.id,
            standing=_speaker(member).standing,
            floor=notice.floor,
            text=text,
            translations=asdict(notice.text) if isinstance(notice.text, Phrase) else None,
            link=notice.link,
            contact_id=notice.contact_id,
            data=notice.data,
        )
        db.publish(topic(member.id))
        jobs.enqueue(db, DELIVER, key=id)


def _recipients(db: Db, notice: Notice) -> list[team.Member]:
    if notice.to is not None:
        return [each for each in team.everyone(db) if each.id in notice.to]
    return [each for each in team.everyone(db) if may_read(db, each, notice.scopes, notice.floor)]


def _speaker(member: team.Member) -> Speaker:
    return member.speaker(Proof("person", member.id))


def fall_back_to_email(db: Db, id: str) -> None:
    """For a notice that a channel took and then could not deliver."""
    jobs.enqueue(db, DELIVER, {"by_email": True}, key=id)


async def _deliver(assistant: "Assistant", job: jobs.Job) -> None:
    if letter := await assistant.write(_by_channel, job):
        await mail.send(assistant, letter)


def _by_channel(db: Db, job: jobs.Job) -> mail.Letter | None:
    """Hands the notice to a channel that reaches its member, or else returns it as an email."""
    assistant = db.assistant
    notice = db.find(notices, job.key)
    member = team.find(db, notice.member_id) if notice else None
    if not (notice and member and _speaker(member).standing == notice.standing):
        return None
    link = assistant.url(f"/panel/{assistant.id}/{notice.link}") if notice.link else ""
    linked = f"{notice.text}\n{link}".strip()
    for channel in () if job.payload.get("by_email") else assistant.gateway.channels.values():
        text = notice.text if "confirmation" in notice.data else linked
        if channel.reach and channel.reach(db, member, text, notice.data | {"notice_id": notice.id}):
            jobs.finish(db, job)
            return None
    if not (member.email and assistant.settings.email):
        return None
    subject = notice.text.partition("\n")[0][:100]
    return mail.Letter(member.email, f"{assistant.settings.name}: {subject}", linked)


DELIVER = jobs.JobKind("notice.deliver", _deliver)
