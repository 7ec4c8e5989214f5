"""The page behind an order's link. Links get forwarded, so it shows nothing about the customer."""

from collections.abc import Mapping
from typing import Any

from aiohttp import web

from assistants.capabilities import accounts
from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.how_to_pay import how_to_pay
from assistants.capabilities.accounts.statements import KINDS
from assistants.capabilities.accounts.words import WORDS as ACCOUNT_WORDS
from assistants.capabilities.inventory import stock
from assistants.capabilities.orders import lifecycle, pricing, results, storefront
from assistants.capabilities.orders.tables import CART, SOLD, orders
from assistants.capabilities.orders.words import NEWS, PAGE, STATUSES, WORDS
from gateway import money
from gateway.assistant import Assistant
from gateway.db import Db, Row
from gateway.errors import STATUS_OF_CODE, Failure, InvalidArguments, Refused
from gateway.executor.wording import moment_of, one_line
from gateway.identity.leads import Details
from gateway.language import Phrase, joined
from gateway.pages import Pages, act, page, read_form, see_again, signed_in_link
from gateway.phones import typed_phone
from gateway.settings import typed_email

PAGES = Pages(__package__, accounts.__name__)
LONGEST = {"name": 100, "phone": 40, "email": 254, "note": 1000}

_WRONG = {
    "name": Phrase(
        "Please write your name.", "Por favor, escribe tu nombre.", "Por favor, escreva seu nome."
    ),
    "phone": Phrase(
        "Please write a whole phone number, with its area code, or an email.",
        "Por favor, escribe un teléfono completo, con código de área, o un correo.",
        "Por favor, escreva um telefone completo, com DDD, ou um e-mail.",
    ),
    "email": Phrase(
        "That email does not look right.", "Ese correo no parece correcto.", "Esse e-mail não parece correto."
    ),
    "note": Phrase("The note is too long.", "La nota es demasiado larga.", "A observação é longa demais."),
}


class _WrongField(InvalidArguments):
    def __init__(self, field: str) -> None:
        super().__init__(_WRONG[field])
        self.field = field


@page
async def _show(request: web.Request, assistant: Assistant) -> web.Response:
    return await _rendered(request, assistant, {}, None)


@page
async def _submit(request: web.Request, assistant: Assistant) -> web.Response:
    id, form = signed_in_link(request, "order"), await read_form(request)
    await assistant.write(lifecycle.expire_if_due, id)  # Its job may be late.
    try:
        if (action := form.get("action")) in ("place", "accept", "cancel"):
            await act(
                assistant, f"orders_{action}", "orders:write", {"order_id": id}, lambda db: _act(db, id, form)
            )
    except (InvalidArguments, Refused) as failure:
        return await _rendered(request, assistant, form, failure)
    return see_again(request)


def _act(db: Db, id: str, form: Mapping[str, str]) -> bool:
    """A form that comes twice, or late, finds the order in another status and does nothing."""
    books.lock(db)
    order, action = db.get(orders, id), form.get("action")
    if action == "place" and order.status == CART:
        # A browser counts a line break as one character, and sends two.
        typed = {name: form.get(name, "").replace("\r\n", "\n") for name in LONGEST}
        if too_long := [name for name, text in typed.items() if len(text) > LONGEST[name]]:
            raise _WrongField(too_long[0])
        details = Details() if order.contact_id else _details(db.assistant, typed)
        storefront.place(db, order, form.get("total", ""), details, typed["note"])
    elif action == "accept" and order.status == "quote":
        storefront.accept(db, order, form.get("total", ""))
    elif action == "cancel" and _may_cancel(db, order):
        lifecycle.cancel(db, order)
    else:
        return False
    return True


def _details(assistant: Assistant, typed: Mapping[str, str]) -> Details:
    if not (name := " ".join(one_line(typed["name"]).split())):
        raise _WrongField("name")
    try:
        email = typed_email(typed["email"]) if typed["email"] else None
    except ValueError:
        raise _WrongField("email") from None
    try:
        phone = (
            typed_phone(typed["phone"], assistant.settings.country) if typed["phone"] or not email else None
        )
    except ValueError:
        raise _WrongField("phone") from None
    return Details(name, phone, email)


def _may_cancel(db: Db, order: Row) -> bool:
    return order.status in ("pending", "in_review") and not results.standing_of(db, order).paid


async def _rendered(
    request: web.Request, assistant: Assistant, form: Mapping[str, str], failure: Failure | None
) -> web.Response:
    view = await assistant.read(_view, signed_in_link(request, "order"))
    return PAGES.render(
        request,
        "checkout.html" if view["is_cart"] else "order.html",
        status=STATUS_OF_CODE[failure.code] if failure else 200,
        error=failure and failure.message,
        wrong_field=failure.field if isinstance(failure, _WrongField) else None,
        form=form,
        longest=LONGEST,
        words=ACCOUNT_WORDS | WORDS | PAGE,
        **view,
    )


def _view(db: Db, id: str) -> dict[str, Any]:
    assistant, order = db.assistant, db.get(orders, id)
    lines, total = pricing.lines_of(db, order), order.total
    if order.status == CART:
        lines = pricing.at_todays_prices(db, pricing.units_of(lines))
        total = pricing.total_of(db, lines)
    return {
        "is_cart": order.status == CART,
        "language": order.language,
        "lines": lines,
        "discount": order.discount,
        "total": total,
        "money": lambda minor: money.written(assistant, minor),
        **(_cart_view(db, order, lines) if order.status == CART else _order_view(db, order)),
    }


def _cart_view(db: Db, cart: Row, lines: list[pricing.Line]) -> dict[str, Any]:
    try:
        stock.check(db, pricing.units_of(lines))
        shortage = None
    except stock.OutOfStock as failure:
        shortage = failure.message
    return {"asks_who": cart.contact_id is None, "shortage": shortage, "standing": None}


def payable_of(order: Row, standing: results.Standing) -> int:
    """What its customer is asked for now: nothing while it holds no stock."""
    return standing.due if order.status in ("pending", *SOLD) else 0


def _order_view(db: Db, order: Row) -> dict[str, Any]:
    standing = results.standing_of(db, order)
    due = payable_of(order, standing)
    kind = KINDS["order"] if order.placed_at else STATUSES["quote"]
    return {
        "title": joined(" ", [kind, lifecycle.number_of(order)]),
        "news": NEWS[order.status].format(
            until=order.expires_at and moment_of(db.assistant, order.expires_at)
        ),
        "is_good_news": order.status in ("pending", *SOLD),
        "standing": standing,
        "how_to_pay": how_to_pay(db.assistant, due, lifecycle.link_to(db.assistant, order.id))
        if due
        else None,
        "may_accept": order.status == "quote",
        "may_cancel": _may_cancel(db, order),
    }


ROUTES = [web.get("/order/{assistant}/{token}", _show), web.post("/order/{assistant}/{token}", _submit)]
