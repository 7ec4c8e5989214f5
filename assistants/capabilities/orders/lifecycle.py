"""Every change of an order's status, with what it does to the stock and to the customer's account.

Each function takes a row that was read under `books.lock`.
"""

from collections import Counter
from typing import Any

import sqlalchemy as sa

from assistants.capabilities.accounts import books
from assistants.capabilities.inventory import stock
from assistants.capabilities.inventory.tables import variants
from assistants.capabilities.orders import pricing
from assistants.capabilities.orders.tables import CART, HOLDING, SOLD, orders
from gateway import jobs, money, reaching
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row, lookup, ours
from gateway.errors import NotFound
from gateway.events import EventKind
from gateway.language import Phrase
from gateway.notices import Notice

FIRST_NUMBER = 1001

_FIELDS = ("order_id", "contact_id", "number", "total", "currency", "url")
QUOTE_ISSUED = EventKind("quote.issued", "A quote was made.", (*_FIELDS, "expires_at"), "orders:read")
CREATED = EventKind(
    "order.created", "An order was placed, by a customer or by staff.", (*_FIELDS, "status"), "orders:read"
)
CONFIRMED = EventKind(
    "order.confirmed", "An order was accepted or paid, and keeps its stock.", _FIELDS, "orders:read"
)
FULFILLED = EventKind("order.fulfilled", "An order was handed over.", _FIELDS, "orders:read")
CANCELLED = EventKind(
    "order.cancelled", "An order or a quote was cancelled.", _FIELDS, "orders:read", ends_record=True
)
EXPIRED = EventKind(
    "order.expired", "An unpaid order or a quote ran out of time.", _FIELDS, "orders:read", ends_record=True
)
EVENTS = [QUOTE_ISSUED, CREATED, CONFIRMED, FULFILLED, CANCELLED, EXPIRED]
CONFIRMING_EMITS = [CREATED.name, CONFIRMED.name, stock.SOLD_OUT.name]

IS_CONFIRMED = Phrase(
    "Your order {number} is confirmed: {url}",
    "Tu pedido {number} está confirmado: {url}",
    "Seu pedido {number} está confirmado: {url}",
)
PAID_WITHOUT_STOCK = Phrase(
    "Order {number} was paid, but its stock is gone. Restock and confirm it, or refund it.",
    "Se pagó el pedido {number}, pero ya no hay stock. Repón y confírmalo, o devuelve el pago.",
    "O pedido {number} foi pago, mas não há mais estoque. Reponha e confirme, ou faça o reembolso.",
)
PAID_THOUGH_CANCELLED = Phrase(
    "A payment came for order {number}, which is cancelled. It may need a refund.",
    "Llegó un pago del pedido {number}, que está cancelado. Quizá haya que devolverlo.",
    "Chegou um pagamento do pedido {number}, que está cancelado. Talvez seja preciso reembolsar.",
)

_BY_NUMBER = lookup(orders, "number")
_LAST_NUMBER = sa.select(sa.func.max(orders.c.number)).where(ours(orders))


def get(db: Db, id_or_number: str) -> Row:
    digits = id_or_number.removeprefix("#")
    is_number = digits.isdecimal() and len(digits) < 10
    order = db.one(_BY_NUMBER, number=int(digits)) if is_number else db.find(orders, id_or_number)
    if order is None or order.status == CART:
        raise NotFound
    return order


def locked(db: Db, id_or_number: str) -> Row:
    books.lock(db)
    return get(db, id_or_number)


def next_number(db: Db) -> int:
    return int(db.run(_LAST_NUMBER).scalar() or FIRST_NUMBER - 1) + 1


def number_of(order: Row) -> str:
    return f"#{order.number}"


def link_to(assistant: Assistant, order_id: str) -> str:
    return assistant.url(f"/order/{assistant.id}/{assistant.signer('order').dumps(order_id)}")


def change(db: Db, order: Row, **values: Any) -> Row:
    db.update(orders, order.id, **values)
    if "expires_at" in values:
        jobs.cancel(db, EXPIRE, order.id)
        if values["expires_at"]:
            jobs.enqueue(db, EXPIRE, key=order.id, at=values["expires_at"])
    return db.get(orders, order.id)


def units_of(db: Db, order: Row) -> Counter[str]:
    return pricing.units_of(pricing.lines_of(db, order))


def reserve(db: Db, units: Counter[str]) -> None:
    """An order may be older than a deletion from the catalog."""
    if any(db.find(variants, id) is None for id in units):
        raise stock.OutOfStock(pricing.NO_LONGER_SOLD)
    stock.reserve(db, units)


def take(db: Db, order: Row) -> None:
    """Reserve its units and charge for it, or raise `OutOfStock` having changed nothing."""
    reserve(db, units_of(db, order))
    books.charge(db, order.contact_id, order.total, number_of(order), kind="order", record_id=order.id)


def confirm(db: Db, order: Row) -> Row:
    if order.status not in HOLDING:
        take(db, order)
    is_new = order.placed_at is None
    if order.status == "in_review" and order.contact_id:  # Its page told them to wait for this.
        news = IS_CONFIRMED.format(number=number_of(order), url=link_to(db.assistant, order.id))
        reaching.send(db, order.contact_id, news, conversation_id=order.conversation_id)
    order = change(
        db,
        order,
        status="confirmed",
        placed_at=order.placed_at or now(),
        confirmed_at=now(),
        expires_at=None,
        lapsed_at=None,
    )
    if is_new:
        announce(db, CREATED, order)
    announce(db, CONFIRMED, order)
    return order


def confirm_as_paid(db: Db, order: Row) -> None:
    """Money has arrived for it, and is kept whatever has become of the order."""
    if order.status == "cancelled":
        tell_team(db, order, PAID_THOUGH_CANCELLED.format(number=number_of(order)))
    elif order.status not in SOLD:
        try:
            confirm(db, order)
        except stock.OutOfStock:
            change(db, order, status="in_review", placed_at=order.placed_at or now(), expires_at=None)
            tell_team(db, order, PAID_WITHOUT_STOCK.format(number=number_of(order)))


def fulfil(db: Db, order: Row) -> Row:
    if order.status != "confirmed":
        order = confirm(db, order)
    stock.hand_over(db, units_of(db, order))
    order = change(db, order, status="fulfilled")
    announce(db, FULFILLED, order)
    return order


def cancel(db: Db, order: Row, *, restock: bool = True) -> Row:
    if order.status == "fulfilled" and restock:
        stock.take_back(db, units_of(db, order))
    return _end(db, order, "cancelled", CANCELLED)


def _end(db: Db, order: Row, status: str, event: EventKind) -> Row:
    if order.status in HOLDING:
        stock.release(db, units_of(db, order))
    books.void_charge_of(db, order.id)
    lapsed_at = now() if order.status == "pending" else order.lapsed_at
    order = change(db, order, status=status, expires_at=None, lapsed_at=lapsed_at)
    announce(db, event, order)
    return order


def is_paid_in_full(db: Db, order: Row) -> bool:
    """A free order never counts as paid, or anyone could take the whole stock without staff confirming it."""
    charge = books.charge_of(db, order.id)
    return bool(charge and charge.paid == charge.amount > 0)


def announce(db: Db, kind: EventKind, order: Row) -> None:
    data = {
        "order_id": order.id,
        "total": money.from_minor(db.assistant, order.total),
        "currency": db.assistant.settings.currency,
        "url": link_to(db.assistant, order.id),
    }
    db.emit(kind.name, **{name: data[name] if name in data else getattr(order, name) for name in kind.fields})


def tell_team(db: Db, order: Row, text: Phrase) -> None:
    db.notify(Notice(text, scopes=["orders:read"], link=f"orders/{order.id}", contact_id=order.contact_id))


async def _run_expiry(assistant: Assistant, job: jobs.Job) -> None:
    await assistant.write(expire_if_due, job.key)


def expire_if_due(db: Db, id: str) -> None:
    books.lock(db)
    order = db.find(orders, id)
    if order is None or order.expires_at is None or order.expires_at > now():
        return
    if order.status == CART:
        db.delete(orders, orders.c.id == id)
    elif is_paid_in_full(db, order):
        confirm(db, order)
    else:
        _end(db, order, "expired", EXPIRED)


EXPIRE = jobs.JobKind("order.expire", _run_expiry, at_once=4, most_tries=None)
