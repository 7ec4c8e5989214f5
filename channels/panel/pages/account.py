"""A member's own language, password and sessions."""

from aiohttp import web

from channels.panel import accounts
from channels.panel.area import STAY, Area
from channels.panel.visit import Visit
from gateway.capability.reading import WITHHELD
from gateway.language import Phrase

AREA = Area("account", Phrase("Your account", "Tu cuenta", "Sua conta"), "account_get", group=None)

PASSWORD_SAVED = Phrase(
    "Your password is saved, and your other sessions have ended.",
    "Tu contraseña quedó guardada y tus otras sesiones se cerraron.",
    "Sua senha foi salva, e suas outras sessões foram encerradas.",
)


async def change_password(visit: Visit) -> web.Response:
    await accounts.sign_in_again(visit, visit.posted["current"])
    await visit.write("account_set_password", hashed=await accounts.hash_of(visit.posted["password"]))
    return visit.done(message=PASSWORD_SAVED)


async def enrol_handset(visit: Visit) -> web.Response:
    code = (await visit.write("account_enrol_handset"))["secret"]
    return visit.done(message=None) if code == WITHHELD else await account(visit, code)


@AREA.page(
    forms={
        "change_password": change_password,
        "account_end_session": STAY,
        "account_enrol_handset": enrol_handset,
    }
)
async def account(visit: Visit, code: str | None = None) -> web.Response:
    found = await visit.read("account_get")
    return visit.render("account.html", **found, code=code, shortest=accounts.SHORTEST_PASSWORD)
