"""Orders and quotes."""

from decimal import Decimal
from typing import Any

from aiohttp import web

from channels.panel.area import STAY, Area
from channels.panel.business import RECORD, customer_choice
from channels.panel.visit import Visit
from gateway.errors import InvalidArguments
from gateway.language import Phrase

AREA = Area("orders", Phrase("Orders", "Pedidos", "Pedidos"), "orders_list", "cart")

STEPS = ("orders_confirm", "orders_fulfil", "orders_cancel", "orders_update", "payments_record")

NO_LINES = Phrase(
    "Add at least one product.", "Agrega al menos un producto.", "Adicione pelo menos um produto."
)


@AREA.page()
async def listing(visit: Visit) -> web.Response:
    return visit.render("orders/list.html", **await visit.read("orders_list", **visit.filters("orders_list")))


def _typed_lines(visit: Visit) -> list[dict[str, Any]]:
    """The posted form's lines, without its spare ones."""
    lines = visit.submitted(visit.posted["_do"]).get("items", ())
    return [each for each in lines if "item" in each or "price" in each]


async def save(visit: Visit) -> web.Response:
    lines = _typed_lines(visit)
    if not lines:
        raise InvalidArguments(NO_LINES)
    if id := visit.params.get("id"):
        # A line keeps the name that it was sold under, which the catalog may have changed since.
        sold = {
            each["name"]: each["variant_id"]
            for each in (await visit.read("orders_get", order_id=id))["items"]
        }
        for line in lines:
            if not line.get("extra") and (variant_id := sold.get(line.get("item"))):
                line["item"] = variant_id
    order = await visit.run_posted(items=lines)
    return visit.done(f"orders/{order['id']}")


@AREA.page("/new", forms={"orders_create": save, "orders_quote": save})
async def new(visit: Visit) -> web.Response:
    name = "orders_quote" if visit.request.query.get("kind") == "quote" else "orders_create"
    visit.require(name)
    lines = _typed_lines(visit) if visit.posted.error else []
    return visit.render("orders/new.html", command=name, lines=lines, **await customer_choice(visit))


@AREA.page(RECORD, forms=dict.fromkeys(STEPS, STAY))
async def detail(visit: Visit) -> web.Response:
    order = await visit.read("orders_get", order_id=visit.params["id"])
    paid = await visit.read_if_there("payments_list", order_id=order["id"])
    return visit.render(
        "orders/one.html", order=order, Decimal=Decimal, payments=paid["payments"] if paid else []
    )


@AREA.page(f"{RECORD}/edit", forms={"orders_update": save})
async def edit(visit: Visit) -> web.Response:
    visit.require("orders_update")
    order = await visit.read("orders_get", order_id=visit.params["id"])
    lines = [each | {"item": each["name"], "extra": not each["variant_id"]} for each in order["items"]]
    # After someone else's edit the lines are theirs, so that saving again cannot undo it unseen.
    if visit.posted.error and visit.posted.error.code != "precondition_failed":
        lines = _typed_lines(visit)
    return visit.render("orders/edit.html", order=order, lines=lines)
