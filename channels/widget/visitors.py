"""Who is in the browser: nobody known, or someone whose identity the embedding site has signed."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import jwt
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, SecretStr, StrictBool, ValidationError

from gateway.clock import now
from gateway.db import Db
from gateway.errors import Unauthorized
from gateway.identity import contacts, proofs, sessions, team
from gateway.identity.speaker import Proof, Speaker
from gateway.ids import new_id
from gateway.limits import rates
from gateway.phones import typed_phone
from gateway.policy import Tier
from gateway.settings import typed_email

GUEST_SESSION = timedelta(days=30)
LONGEST_SIGNED_SESSION = timedelta(hours=24)

Claim = Annotated[str, Field(max_length=255, pattern=r"^[^\x00]*$")]


class Identity(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    sub: Annotated[Claim, Field(min_length=1)]
    exp: FiniteFloat
    name: Claim | None = None
    email: Claim | None = None
    email_verified: StrictBool = False
    phone_number: Claim | None = None
    phone_number_verified: StrictBool = False

    @property
    def expires_at(self) -> datetime:
        return datetime.fromtimestamp(min(self.exp, (now() + LONGEST_SIGNED_SESSION).timestamp()), UTC)


def verify(token: str, secret: SecretStr | None) -> Identity:
    if secret is None:
        raise Unauthorized("This assistant takes no identities: its widget has no identity_secret.")
    try:
        claims = jwt.decode(
            token,
            secret.get_secret_value(),
            algorithms=["HS256"],
            # A site's clock may run ahead of ours, and its ids are often numbers.
            options={"require": ["sub", "exp"], "verify_iat": False, "verify_sub": False},
        )
        return Identity.model_validate(claims)
    except jwt.ExpiredSignatureError:
        raise Unauthorized("This identity has expired. Have the site sign a new one.") from None
    except (jwt.InvalidTokenError, ValidationError, OverflowError):
        raise Unauthorized(
            "An identity is an HS256 JWT with `sub` and `exp`, signed with identity_secret."
        ) from None


def open_session(db: Db, identity: Identity | None, earlier: Proof | None, network: str) -> Speaker:
    """Carry on the earlier session if it is the same person's. Otherwise revoke it, and start another."""
    session = db.find(sessions.sessions, earlier.subject, lock=True) if earlier else None
    expires_at = identity.expires_at if identity else now() + GUEST_SESSION
    if identity:
        _enrol(db, identity)
    is_live = session is not None and session.expires_at > now()
    if earlier and session and is_live and session.subject == (identity.sub if identity else None):
        db.update(sessions.sessions, session.id, expires_at=expires_at)
        return proofs.require(db, earlier)

    address = new_id("vis")
    if earlier and session:
        sessions.revoke(db, earlier)
        # A conversation decides for itself whether it is still this speaker's.
        if identity and session.subject in (None, identity.sub):
            address = session.address
    proof = sessions.start(
        db, "site" if identity else "visitor", address, expires_at, identity.sub if identity else None
    )
    speaker = proofs.require(db, proof)
    rates.count_session(db, speaker, network)
    return speaker


def speaker_at(db: Db, proof: Proof) -> tuple[Speaker, str]:
    """The holder of a session, and the address of their conversation."""
    session = sessions.find(db, proof)
    if session is None:
        raise Unauthorized
    speaker = Speaker(Tier.GUEST, proof) if proof.kind == "visitor" else proofs.require(db, proof)
    return speaker, session.address


def _enrol(db: Db, identity: Identity) -> None:
    """Any `sub` that is not the team's is a contact. A verified email or phone can say which one."""
    if team.holder(db, "site_id", identity.sub):
        return
    contacts.lock_identities(db)
    details = _details(db, identity)
    id = contacts.holder(db, "site_id", identity.sub)
    for kind, value, is_verified in details:
        known = contacts.holder(db, kind, value) if is_verified and id is None else None
        # A contact that another account of the site already is stays that account's.
        if known and (contact := contacts.find(db, known)) and contact.site_id is None:
            id = known
    id = id or contacts.create(db, identity.name or "", None, is_lead=False)
    contacts.identify(db, id, "site_id", identity.sub)
    for kind, value, is_verified in details:
        if not (
            is_verified and (contacts.identify(db, id, kind, value) or contacts.holder(db, kind, value) == id)
        ):
            contacts.claim(db, id, kind, value, author=id)


def _details(db: Db, identity: Identity) -> list[tuple[Literal["email", "phone"], str, bool]]:
    details: list[tuple[Literal["email", "phone"], str, bool]] = []
    # A site's stale or mistyped profile is no reason to keep its customer out.
    with suppress(ValueError):
        details.append(("email", typed_email(identity.email or ""), identity.email_verified))
    with suppress(ValueError):
        phone = typed_phone(identity.phone_number or "", db.assistant.settings.country)
        details.append(("phone", phone, identity.phone_number_verified))
    return [(kind, value, verified and not team.holder(db, kind, value)) for kind, value, verified in details]
