"""API keys, and every member's connected apps."""

from aiohttp import web

from channels.api.oauth.discovery import resource
from channels.panel.area import Area
from channels.panel.scope_choice import scope_choice
from channels.panel.visit import Visit
from gateway.capability.reading import WITHHELD
from gateway.identity import scopes
from gateway.language import Phrase

AREA = Area(
    "keys",
    Phrase("API keys", "Claves de API", "Chaves de API"),
    "apikeys_list",
    icon="key",
    group="oversight",
)

REVOKED = Phrase("Revoked.", "Acceso revocado.", "Acesso revogado.")
SHOWN_ALREADY = Phrase(
    "This key was already shown once. If you did not copy it, revoke it and make another.",
    "Esta clave ya se mostró una vez. Si no la copiaste, revócala y crea otra.",
    "Esta chave já foi mostrada uma vez. Se você não a copiou, revogue-a e crie outra.",
)


async def _reveal(visit: Visit) -> web.Response:
    """The key is in this one response, and in no cookie or address."""
    made = await visit.run_posted()
    if made["key"] == WITHHELD:
        return visit.redirect(visit.url(f"keys/{made['id']}"), SHOWN_ALREADY, "waiting")
    return await _one(visit, made["id"], made["key"])


async def _revoke(visit: Visit) -> web.Response:
    await visit.write("apikeys_revoke", id=visit.posted["id"])
    return visit.done("keys", REVOKED)


FORMS = {"apikeys_collect": _reveal, "apikeys_revoke": _revoke}


@AREA.page(forms=FORMS)
async def listing(visit: Visit) -> web.Response:
    return visit.render(
        "keys/list.html", found=await visit.read("apikeys_list", **visit.filters("apikeys_list"))
    )


@AREA.page("/new", forms={"apikeys_create": _reveal})
async def new(visit: Visit) -> web.Response:
    offered = scopes.offered(visit.assistant, visit.speaker.rights("api"))
    return visit.render("keys/new.html", choice=scope_choice(visit, offered))


@AREA.page("/{id}", forms=FORMS)
async def detail(visit: Visit) -> web.Response:
    return await _one(visit, visit.params["id"])


async def _one(visit: Visit, id: str, key: str | None = None) -> web.Response:
    return visit.render(
        "keys/one.html",
        key=key,
        rest_url=resource(visit.assistant, "api"),
        mcp_url=resource(visit.assistant, "mcp"),
        **await visit.read("apikeys_get", id=id),
    )
