"""The ways in and out: a one-time link, a password, and signing out."""

from contextlib import suppress

from aiohttp import web

from channels.panel import accounts, links
from channels.panel.area import Page
from channels.panel.capabilities.chat import close_chat
from channels.panel.posted import read_posted
from channels.panel.routing import Open, error_of
from channels.panel.visit import Arrival, Visit
from gateway.db import Db
from gateway.errors import STATUS_OF_CODE, Failure, Unauthorized
from gateway.identity import sessions, team
from gateway.identity.speaker import Proof
from gateway.language import Phrase
from gateway.limits import rates
from gateway.limits.networks import network_of
from gateway.phones import typed_phone
from gateway.policy import Tier

LARGEST_FORM = 8192
LINK = r"link/{token:[A-Za-z0-9_-]+}"

WRONG = Phrase(
    "Those details do not match. Check them and try again.",
    "Esos datos no coinciden. Revísalos e intenta de nuevo.",
    "Esses dados não conferem. Verifique e tente de novo.",
)


async def show_sign_in(arrival: Arrival) -> web.Response:
    return arrival.render("sign_in.html", error=None)


async def sign_in(arrival: Arrival) -> web.Response:
    posted = arrival.posted = await read_posted(arrival.request, LARGEST_FORM)
    try:
        member_id, hashed = await arrival.assistant.write(
            _claimed, posted["login"], network_of(arrival.request)
        )
        if not await accounts.matches(hashed, posted["password"]):
            raise Unauthorized(WRONG)
        proof = await arrival.assistant.write(_admit, arrival, member_id, hashed)
    except Failure as failure:
        return arrival.render("sign_in.html", STATUS_OF_CODE[failure.code], error=error_of(arrival, failure))
    return _onward(arrival, proof)


def _claimed(db: Db, login: str, network: str) -> tuple[str, str | None]:
    """Whose account this is, and its password's hash. An unknown login is counted like any other."""
    login = login.strip().lower()
    if "@" not in login:
        with suppress(ValueError):
            login = typed_phone(login, db.assistant.settings.country)
    member = team.holder(db, "email" if "@" in login else "phone", login)
    rates.count_guess(db, member.id if member else login, network)
    return (member.id, accounts.stored_hash(db, member.id)) if member else ("", None)


def _admit(db: Db, arrival: Arrival, member_id: str, hashed: str | None) -> Proof:
    db.lock(f"password {member_id}")
    if accounts.stored_hash(db, member_id) != hashed:  # It was changed while it was being checked.
        raise Unauthorized(WRONG)
    rates.forgive_guesses(db, member_id)
    return accounts.start_session(db, member_id, arrival)


async def show_link(arrival: Arrival, failure: Failure | None = None) -> web.Response:
    found = await arrival.assistant.read(links.find, arrival.request.match_info["token"])
    return arrival.render(
        "link.html",
        410 if found is None else STATUS_OF_CODE[failure.code] if failure else 200,
        member=found and found[1],
        error=failure and error_of(arrival, failure),
        shortest=accounts.SHORTEST_PASSWORD,
    )


async def use_link(arrival: Arrival) -> web.Response:
    password = (await read_posted(arrival.request, LARGEST_FORM))["password"]
    token = arrival.request.match_info["token"]
    try:
        if not await arrival.assistant.read(links.find, token):
            raise Unauthorized
        hashed = await accounts.hash_of(password) if password else None
        proof = await arrival.assistant.write(_redeem, arrival, token, hashed)
    except Failure as failure:
        return await show_link(arrival, failure)
    return _onward(arrival, proof)


def _redeem(db: Db, arrival: Arrival, token: str, hashed: str | None) -> Proof:
    found = links.find(db, token)
    if not (found and links.use_up(db, found[0])):
        raise Unauthorized
    link, member = found
    if hashed or link.is_invitation:
        accounts.set_password(db, member.id, hashed)
    # Whoever manages the team can make an invitation, or give a member a handset that asks for a link.
    if link.is_invitation or member.tier < Tier.OWNER:
        close_chat(db, member.id)
    rates.forgive_guesses(db, member.id)
    return accounts.start_session(db, member.id, arrival)


def _onward(arrival: Arrival, proof: Proof) -> web.Response:
    wanted = arrival.request.query.get("next", "")
    is_ours = wanted.startswith(arrival.url()) and wanted.isascii() and wanted.isprintable()
    return accounts.hand_over(arrival, arrival.redirect(wanted if is_ours else arrival.url()), proof)


async def sign_out(visit: Visit) -> web.Response:
    await visit.assistant.write(sessions.revoke, visit.speaker.proof)
    return accounts.hand_over(visit, visit.redirect(visit.url("sign-in")), None)


ROUTES: list[Open | Page] = [
    Open("GET", "sign-in", show_sign_in),
    Open("POST", "sign-in", sign_in),
    Open("GET", LINK, show_link),
    Open("POST", LINK, use_link),
    Page("POST", "sign-out", sign_out, is_drawn=False),
]
