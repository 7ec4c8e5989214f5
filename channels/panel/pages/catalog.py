"""Products, their variants and their stock."""

from aiohttp import web

from channels.panel.area import STAY, Area
from channels.panel.business import RECORD, searched
from channels.panel.visit import Visit
from gateway.language import Phrase
from gateway.web import json_response

AREA = Area("catalog", Phrase("Catalog", "Catálogo", "Catálogo"), "inventory_list", "box")


@AREA.page()
async def listing(visit: Visit) -> web.Response:
    found = await searched(visit, "inventory_search", "inventory_list")
    return visit.render("catalog/list.html", **found, categories=await _categories(visit))


@AREA.data("/suggestions")
async def suggestions(visit: Visit) -> web.StreamResponse:
    """For the lines of an order: the variants that fit what has been typed, by the names that orders take."""
    found = await visit.read("inventory_search", **visit.filters("inventory_search"))
    return json_response(
        [
            f"{product['name']} ({variant['name']})" if variant["name"] else product["name"]
            for product in found["products"]
            for variant in product["variants"]
        ]
    )


async def save(visit: Visit) -> web.Response:
    """Tags are typed on one line."""
    name = visit.posted["_do"]
    arguments = visit.submitted(name)
    if "tags" in arguments:
        arguments["tags"] = [tag for line in arguments["tags"] for tag in line.split(",") if tag.strip()]
    return visit.done(f"catalog/{(await visit.write(name, **arguments))['id']}")


@AREA.page("/new", forms={"inventory_create": save})
async def new(visit: Visit) -> web.Response:
    visit.require("inventory_create")
    return visit.render("catalog/new.html", categories=await _categories(visit))


async def delete(visit: Visit) -> web.Response:
    await visit.write("inventory_delete", id=visit.posted["id"])
    return visit.done("catalog" if visit.posted["id"] == visit.params["id"] else STAY)


@AREA.page(
    RECORD,
    forms={
        "inventory_update": save,
        "inventory_add_variant": STAY,
        "inventory_adjust": STAY,
        "inventory_delete": delete,
    },
)
async def detail(visit: Visit) -> web.Response:
    product = await visit.read("inventory_check", item=visit.params["id"])
    return visit.render("catalog/one.html", product=product, categories=await _categories(visit))


async def _categories(visit: Visit) -> list[str]:
    return [each["name"] for each in await visit.read_if_there("inventory_categories") or ()]
