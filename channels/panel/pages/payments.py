"""Money received, who owes what, and each customer's account."""

from decimal import Decimal

from aiohttp import web

from channels.panel.area import STAY, Area
from channels.panel.business import RECORD
from channels.panel.visit import Visit
from gateway.language import Phrase

AREA = Area("payments", Phrase("Payments", "Pagos", "Pagamentos"), "payments_list", "wallet")


@AREA.page()
async def listing(visit: Visit) -> web.Response:
    is_balances = "in_credit" in visit.request.query
    name, template = ("payments_debtors", "balances") if is_balances else ("payments_list", "list")
    return visit.render(f"payments/{template}.html", **await visit.read(name, **visit.filters(name)))


@AREA.page(RECORD, forms={"payments_refund": STAY, "payments_void": "payments"})
async def detail(visit: Visit) -> web.Response:
    payment = await visit.read("payments_get", payment_id=visit.params["id"])
    left = Decimal(payment["amount"]) - Decimal(payment["refunded"])
    return visit.render("payments/one.html", payment=payment, left=left)


async def make_link(visit: Visit) -> web.Response:
    return await account(visit, (await visit.run_posted())["url"])


@AREA.page(
    f"/accounts{RECORD}",
    forms={
        "payments_record": STAY,
        "payments_charge": STAY,
        "payments_void": STAY,
        "payments_create_link": make_link,
    },
)
async def account(visit: Visit, link: str | None = None) -> web.Response:
    id, page = visit.params["id"], visit.request.query.get("page", 1)
    return visit.render(
        "payments/account.html",
        account=await visit.read("payments_balance", contact_id=id),
        contact=await visit.read_if_there("contacts_get", id=id),
        charged=await visit.read("payments_charges", contact_id=id, page=page),
        paid=await visit.read("payments_list", contact_id=id, page=page),
        link=link,
    )
