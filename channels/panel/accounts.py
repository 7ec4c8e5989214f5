"""A member's password and sessions."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

import sqlalchemy as sa
from aiohttp import web

from channels.panel import links, security
from channels.panel.visit import Arrival, Visit
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.errors import Refused
from gateway.identity import proofs, sessions
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase
from gateway.limits import rates
from gateway.limits.networks import network_of
from gateway.store.schema import index, required, table

if TYPE_CHECKING:
    from argon2 import PasswordHasher

CHANNEL = "panel"
SESSION_COOKIE = "tiergate_session"
SESSION_LASTS = timedelta(days=30)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200

passwords = table(
    "panel_passwords",
    "pwd",
    required("member_id", sa.Text),
    required("hash", sa.Text),
    index("assistant", "member_id", unique=True),
)

_PASSWORD = lookup(passwords, "member_id")
_SESSIONS = (
    lookup(sessions.sessions, "subject")
    .where(sessions.sessions.c.kind == CHANNEL)
    .order_by(sessions.sessions.c.created_at.desc())
)
_WEAK = Phrase(
    "Choose a password of {least} to {most} characters, with at least 5 different ones.",
    "Elige una contraseña de {least} a {most} caracteres, con al menos 5 distintos.",
    "Escolha uma senha de {least} a {most} caracteres, com pelo menos 5 diferentes.",
)
_NOT_THE_CURRENT = Phrase(
    "That is not your current password.", "Esa no es tu contraseña actual.", "Essa não é a sua senha atual."
)
# The first that a User-Agent holds, since each browser also names those it descends from.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari"}
_SYSTEMS = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


def proof_of(arrival: Arrival) -> Proof | None:
    token = arrival.request.cookies.get(SESSION_COOKIE)
    return sessions.proof_in(arrival.assistant, CHANNEL, token) if token else None


async def holder_of(assistant: Assistant, proof: Proof) -> Speaker:
    return await assistant.read(proofs.require, proof)


async def still_holds(assistant: Assistant, speaker: Speaker) -> bool:
    """False once the session is over, or its rights have changed."""
    current = await assistant.read(proofs.resolve, speaker.proof)
    return current is not None and current.standing == speaker.standing


def start_session(db: Db, member_id: str, arrival: Arrival) -> Proof:
    """It takes the place of any that this browser had."""
    if earlier := proof_of(arrival):
        sessions.revoke(db, earlier)
    agent = arrival.request.headers.get("User-Agent", "")
    browser = next((name for mark, name in _BROWSERS.items() if mark in agent), None)
    device = ", ".join(filter(None, (browser, next((each for each in _SYSTEMS if each in agent), None))))
    return sessions.start(db, "panel", member_id, now() + SESSION_LASTS, member_id, device or None)


def hand_over(arrival: Arrival, response: web.Response, proof: Proof | None) -> web.Response:
    """Give the browser its session, or take it away."""
    token = sessions.token_for(arrival.assistant, CHANNEL, proof) if proof else ""
    seconds = SESSION_LASTS.total_seconds() if proof else 0
    security.set_cookie(response, arrival.assistant, SESSION_COOKIE, token, seconds)
    return response


def sessions_of(db: Db, member_id: str) -> Sequence[Row]:
    return [each for each in db.all(_SESSIONS, subject=member_id) if each.expires_at > now()]


def sign_out_everywhere(db: Db, member_id: str, *, except_for: Proof | None = None) -> None:
    links.withdraw(db, member_id)
    for session in sessions_of(db, member_id):
        if (proof := Proof(CHANNEL, session.id)) != except_for:
            sessions.revoke(db, proof)


def stored_hash(db: Db, member_id: str) -> str | None:
    row = db.one(_PASSWORD, member_id=member_id)
    return row.hash if row else None


def set_password(db: Db, member_id: str, hashed: str | None, *, keeping: Proof | None = None) -> None:
    """Whoever knew the old one is signed out."""
    db.lock(f"password {member_id}")
    db.delete(passwords, passwords.c.member_id == member_id)
    if hashed:
        db.insert(passwords, member_id=member_id, hash=hashed)
    sign_out_everywhere(db, member_id, except_for=keeping)


async def hash_of(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or len(set(password)) < 5:
        raise Refused(_WEAK.format(least=SHORTEST_PASSWORD, most=LONGEST_PASSWORD))
    return await asyncio.to_thread(_hasher().hash, password)


async def sign_in_again(visit: Visit, password: str) -> None:
    """A session alone is not enough to replace a password. Wrong ones count as they do when signing in."""
    assistant, member_id = visit.assistant, visit.member_id
    if hashed := await assistant.read(stored_hash, member_id):
        await assistant.write(rates.count_guess, member_id, network_of(visit.request))
        if not await matches(hashed, password):
            raise Refused(_NOT_THE_CURRENT)
        await assistant.write(rates.forgive_guesses, member_id)


async def matches(hashed: str | None, password: str) -> bool:
    """It takes as long without a hash, so that the time does not tell who is a member."""
    from argon2.exceptions import VerificationError

    try:
        if hashed:
            return await asyncio.to_thread(_hasher().verify, hashed, password)
        await asyncio.to_thread(_hasher().hash, password)
    except VerificationError:
        pass
    return False


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # OWASP's Argon2id setting.
