"""How many things wait for a member, for the panel's navigation."""

from dataclasses import dataclass

from assistants.capabilities.oversight.attempts import attempts_list, in_doubt
from assistants.capabilities.oversight.confirmations import pending
from assistants.capabilities.oversight.notices import unread_links
from gateway.capability.call import Call
from gateway.capability.decorators import ANY_MEMBER, query
from gateway.capability.types import Trusted
from gateway.conversations import inbox
from gateway.conversations.records import conversations
from gateway.db import Db
from gateway.executor import asking
from gateway.language import Phrase

_UNASSIGNED = inbox.SELECT.with_only_columns(conversations.c.id).where(inbox.assigned_to(None)).limit(100)


@dataclass
class Badges:
    inbox: int
    attention: int
    notices: int
    unread_links: list[Trusted]  # The pages that those notices are about.


@query(**ANY_MEMBER, title=Phrase("Count what waits", "Contar pendientes", "Contar pendências"))
def badges_get(call: Call, db: Db) -> Badges:
    """Counts the unassigned conversations, calls that need a person and unread notices that the speaker can list."""
    speaker = call.speaker
    listed, unread = db.assistant.toolset(speaker.rights("panel")), unread_links(db, speaker)
    to_answer = sum(asking.may_answer(db, each, speaker) for each in pending(db))
    return Badges(
        len(db.all(_UNASSIGNED)) if "conversations_list" in listed else 0,
        to_answer + (len(in_doubt(db, speaker)) if attempts_list.name in listed else 0),
        len(unread),
        sorted(set(filter(None, unread))),
    )
