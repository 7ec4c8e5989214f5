"""The apps that a member has connected through OAuth. Only panel pages use these."""

from datetime import timedelta
from typing import Annotated

from assistants.capabilities.apikeys.keys import NO_SCOPES
from assistants.capabilities.apikeys.shown import Credential, Scopes, Short, shown
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Floor
from gateway.clock import now
from gateway.db import Db
from gateway.errors import InvalidArguments, NotFound
from gateway.identity import credentials
from gateway.identity.credentials import credentials as table
from gateway.language import Phrase
from gateway.policy import Tier

TIME_TO_FINISH = timedelta(minutes=10)  # Until its first token, which extends it.

OwnersChoice = Annotated[bool, Floor("owner")]

# Every member has these, and one whose role lists its scopes counts as a contact where there is no scope.
_ANY_ROLE = "contact"


@query(
    min_audience=_ANY_ROLE,
    tool=False,
    title=Phrase("See my apps", "Ver mis aplicaciones", "Ver meus aplicativos"),
)
def apps_list(call: Call, db: Db) -> list[Credential]:
    """The apps that the speaker has connected."""
    own = db.select(table, table.c.kind == "app", table.c.grantor_id == call.speaker.member_id)
    return [shown(db, row) for row in db.all(own.order_by(table.c.created_at.desc()))]


@command(
    min_audience=_ANY_ROLE,
    tool=False,
    title=Phrase("Connect an app", "Conectar una aplicación", "Conectar um aplicativo"),
)
def apps_connect(
    call: Call,
    db: Db,
    name: Short,
    scopes: Scopes,
    as_owner: OwnersChoice = False,
    unattended: OwnersChoice = False,
) -> Credential:
    """Record the speaker's consent to an app."""
    if not scopes:
        raise InvalidArguments(NO_SCOPES)
    tier = Tier.OWNER if as_owner else min(call.speaker.tier, Tier.STAFF)
    row = credentials.grant(
        db, call, "app", name, scopes, tier=tier, unattended=unattended, expires_at=now() + TIME_TO_FINISH
    )
    return shown(db, row)


@command(
    min_audience=_ANY_ROLE,
    tool=False,
    risk="destructive",
    title=Phrase("Disconnect an app", "Desconectar aplicación", "Desconectar aplicativo"),
)
def apps_disconnect(call: Call, db: Db, id: Short) -> None:
    """Revoke one of the speaker's own apps."""
    row = db.get(table, id, lock=True)
    if row.kind != "app" or row.grantor_id != call.speaker.member_id:
        raise NotFound
    credentials.revoke(db, id)
