"""Customers and leads: finding them, what is known of each, merging and erasure."""

import orjson
from aiohttp import web

from channels.panel.area import STAY, Area
from channels.panel.business import RECORD, searched
from channels.panel.visit import Visit
from gateway.language import Phrase
from gateway.phones import is_mobile_unclear

AREA = Area("contacts", Phrase("Contacts", "Contactos", "Contatos"), "contacts_search", "person")

EDITS = ("update", "accept", "accept_claim", "remove_claim", "remove_note", "remove_identity", "send_message")


@AREA.page()
async def listing(visit: Visit) -> web.Response:
    found = await searched(visit, "contacts_search", "contacts_list")
    return visit.render("contacts/list.html", **found, in_use=await visit.read_if_there("contacts_tags"))


@AREA.page("/new", forms={"contacts_upsert": "contacts/{id}"})
async def new(visit: Visit) -> web.Response:
    # Everyone may leave their own details, so it is editing that tells who keeps the contacts.
    visit.require("contacts_update")
    return visit.render("contacts/new.html")


@AREA.page("/duplicates")
async def duplicates(visit: Visit) -> web.Response:
    found = await visit.read("contacts_duplicates", **visit.filters("contacts_duplicates"))
    return visit.render("contacts/duplicates.html", **found)


async def erase(visit: Visit) -> web.Response:
    return visit.render("contacts/erased.html", **await visit.write("contacts_erase", id=visit.params["id"]))


@AREA.page(RECORD, forms={f"contacts_{each}": STAY for each in EDITS} | {"contacts_erase": erase})
async def detail(visit: Visit) -> web.Response:
    id = visit.params["id"]
    return visit.render(
        "contacts/one.html",
        contact=await visit.read("contacts_get", id=id),
        notes=await visit.read_if_there("contacts_notes", id=id, page=visit.request.query.get("page", 1)),
        agenda=await visit.read_if_there("appointments_list", contact_id=id),
        orders=await visit.read_if_there("orders_list", contact_id=id),
        account=await visit.read_if_there("payments_balance", contact_id=id),
        tasks=await visit.read_if_there("tasks_list", contact_id=id),
        is_mobile_unclear=is_mobile_unclear,
    )


@AREA.page(f"{RECORD}/merge", forms={"contacts_merge": "contacts/{id}"})
async def merge(visit: Visit) -> web.Response:
    visit.require("contacts_merge")
    contact = await visit.read("contacts_get", id=visit.params["id"])
    if wanted := visit.request.query.get("query"):
        groups = [await visit.read("contacts_search", query=wanted)]
    else:
        groups = (await visit.read("contacts_duplicates", id=contact["id"]))["groups"]
    others = {
        each["id"]: each for group in groups for each in group["contacts"] if each["id"] != contact["id"]
    }
    return visit.render("contacts/merge.html", contact=contact, others=list(others.values()))


@AREA.data(f"{RECORD}/export")
async def export(visit: Visit) -> web.Response:
    id = visit.params["id"]
    return web.Response(
        body=orjson.dumps(await visit.read("contacts_export", id=id), option=orjson.OPT_INDENT_2),
        content_type="application/json",
        headers={"Content-Disposition": f'attachment; filename="{id}.json"'},
    )
