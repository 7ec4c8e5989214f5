"""Orders and quotes, for staff."""

from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field, StringConstraints

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.tables import IS_LIVE, charges
from assistants.capabilities.inventory import stock
from assistants.capabilities.orders import lifecycle, pricing, results
from assistants.capabilities.orders.pricing import SoldItems
from assistants.capabilities.orders.results import OrderDetail, Orders
from assistants.capabilities.orders.tables import CART, HOLDING, UNRESERVED, Status, orders
from assistants.capabilities.orders.words import STATUSES
from gateway import money
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Id, IfMatch, Written
from gateway.clock import now
from gateway.days import Day, within
from gateway.db import Db, Row, ours
from gateway.errors import Refused
from gateway.language import Phrase
from gateway.money import Amount

OrderId = Annotated[Id, Field(description="Its id or its number.")]
Note = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]

OPEN = (*HOLDING, *UNRESERVED)

WRONG_STATUS = Phrase(
    "That cannot be done to order {number}. Its status is: {status}.",
    "Eso no se puede hacer con el pedido {number}. Su estado es: {status}.",
    "Isso não pode ser feito com o pedido {number}. A situação dele é: {status}.",
)


@query(scopes=["orders:read"], title=Phrase("See the orders", "Ver los pedidos", "Ver os pedidos"))
def orders_list(
    db: Db,
    status: Status | None = None,
    contact_id: Id | None = None,
    unpaid: bool = False,
    since: Day | None = None,
    until: Day | None = None,
    page: PageNumber = 1,
) -> Orders:
    """Orders and quotes, newest first. `in_review` awaits the team, `pending` payment, `confirmed` delivery."""
    wanted = db.select(
        orders,
        orders.c.status == status if status else orders.c.status != CART,
        *within(db.assistant, orders.c.created_at, since, until),
    )
    if contact_id:
        wanted = wanted.where(orders.c.contact_id == contact_id)
    if unpaid:
        is_owed = (
            ours(charges),
            IS_LIVE,
            charges.c.record_id == orders.c.id,
            charges.c.paid < charges.c.amount,
        )
        wanted = wanted.where(sa.exists().where(*is_owed))
    rows, has_more = page_of(db, wanted.order_by(orders.c.number.desc()), page)
    return Orders(results.listed(db, rows), db.assistant.settings.currency if rows else None, has_more)


@query(scopes=["orders:read"], title=Phrase("See an order", "Ver un pedido", "Ver um pedido"))
def orders_get(db: Db, order_id: OrderId) -> OrderDetail:
    """One order or quote, with its items, its notes and the customer's link."""
    order = lifecycle.get(db, order_id)
    shown = results.detail(db, order)
    shown.note = Written.of(order.note, order.note_author)
    shown.staff_note = Written.of(order.staff_note, order.staff_note_author)
    return shown


@command(
    scopes=["orders:write"],
    emits=[*lifecycle.CONFIRMING_EMITS, lifecycle.FULFILLED.name],
    title=Phrase("Create an order", "Crear un pedido", "Criar um pedido"),
)
def orders_create(
    call: Call,
    db: Db,
    items: SoldItems,
    contact_id: Id | None = None,
    discount: Amount = Decimal(0),
    staff_note: Note = "",
    fulfilled: bool = False,
) -> OrderDetail:
    """Record a sale: it reserves the stock and is owed until paid. `fulfilled` if the goods were handed over now."""
    draft = _draft(db, call, items, contact_id, discount, staff_note)
    return results.detail(db, (lifecycle.fulfil if fulfilled else lifecycle.confirm)(db, draft))


@command(
    scopes=["orders:write"],
    emits=[lifecycle.QUOTE_ISSUED.name, lifecycle.EXPIRED.name, *lifecycle.CONFIRMING_EMITS],
    title=Phrase("Make a quote", "Hacer una cotización", "Fazer um orçamento"),
)
def orders_quote(
    call: Call,
    db: Db,
    items: SoldItems,
    contact_id: Id,
    discount: Amount = Decimal(0),
    staff_note: Note = "",
    valid_days: Annotated[int, Field(ge=1, le=365)] = 15,
) -> OrderDetail:
    """Fix prices for a contact, reserving nothing. They can accept it at its `url`, which makes it an order."""
    draft = _draft(db, call, items, contact_id, discount, staff_note)
    quote = lifecycle.change(db, draft, expires_at=now() + timedelta(days=valid_days))
    lifecycle.announce(db, lifecycle.QUOTE_ISSUED, quote)
    return results.detail(db, quote)


@command(
    scopes=["orders:write"],
    emits=[stock.SOLD_OUT.name],
    title=Phrase("Change an order", "Modificar un pedido", "Alterar um pedido"),
)
def orders_update(
    call: Call,
    db: Db,
    if_match: IfMatch,
    order_id: OrderId,
    items: SoldItems | None = None,
    discount: Amount | None = None,
    staff_note: Note | None = None,
) -> OrderDetail:
    """Change an order or quote. `items` replaces all its lines; those it already had keep their price."""
    order = lifecycle.locked(db, order_id)
    if_match.check(results.etag(db, order))
    if items or discount is not None:
        order = _repriced(db, call, _in(order, OPEN), items, discount)
    if staff_note is not None:
        order = lifecycle.change(db, order, staff_note=staff_note or None, staff_note_author=call.author)
    return results.detail(db, order)


@command(
    scopes=["orders:write"],
    emits=lifecycle.CONFIRMING_EMITS,
    title=Phrase("Confirm an order", "Confirmar un pedido", "Confirmar um pedido"),
)
def orders_confirm(db: Db, if_match: IfMatch, order_id: OrderId) -> OrderDetail:
    """Accept a quote or an unconfirmed order. Its stock stays reserved, paid or not."""
    order = _to_change(db, if_match, order_id, ("pending", *UNRESERVED))
    return results.detail(db, lifecycle.confirm(db, order))


@command(
    scopes=["orders:write"],
    emits=[*lifecycle.CONFIRMING_EMITS, lifecycle.FULFILLED.name],
    title=Phrase("Mark as delivered", "Marcar como entregado", "Marcar como entregue"),
)
def orders_fulfil(db: Db, if_match: IfMatch, order_id: OrderId) -> OrderDetail:
    """The order was handed over or shipped: its units leave the stock."""
    return results.detail(db, lifecycle.fulfil(db, _to_change(db, if_match, order_id, OPEN)))


@command(
    scopes=["orders:write"],
    risk="destructive",
    emits=[lifecycle.CANCELLED.name],
    title=Phrase("Cancel an order", "Cancelar un pedido", "Cancelar um pedido"),
)
def orders_cancel(db: Db, if_match: IfMatch, order_id: OrderId, restock: bool = True) -> OrderDetail:
    """Cancel an order or quote. It refunds nothing: what was paid becomes credit. `restock` is for delivered goods."""
    order = _to_change(db, if_match, order_id, (*OPEN, "fulfilled"))
    return results.detail(db, lifecycle.cancel(db, order, restock=restock))


def _to_change(db: Db, if_match: IfMatch, id: str, statuses: Collection[str]) -> Row:
    order = lifecycle.locked(db, id)
    if_match.check(results.etag(db, order))
    return _in(order, statuses)


def _in(order: Row, statuses: Collection[str]) -> Row:
    if order.status not in statuses:
        raise Refused(WRONG_STATUS.format(number=lifecycle.number_of(order), status=STATUSES[order.status]))
    return order


def _draft(db: Db, call: Call, items: SoldItems, contact_id: str | None, discount: Decimal, note: str) -> Row:
    books.lock(db)
    priced, off = pricing.for_staff(db, call, items), money.to_minor(db.assistant, discount)
    id = db.insert(
        orders,
        number=lifecycle.next_number(db),
        status="quote",
        contact_id=contact_id and books.lock_for(db, contact_id).id,
        language=db.assistant.settings.language,
        discount=off,
        total=pricing.total_of(db, priced, off),
        staff_note=note or None,
        staff_note_author=call.author,
    )
    pricing.store(db, id, priced)
    return db.get(orders, id)


def _repriced(db: Db, call: Call, order: Row, items: SoldItems | None, discount: Decimal | None) -> Row:
    before = pricing.lines_of(db, order)
    priced = pricing.for_staff(db, call, items, before) if items else before
    off = order.discount if discount is None else money.to_minor(db.assistant, discount)
    total = pricing.total_of(db, priced, off)
    pricing.store(db, order.id, priced)
    if charge := books.charge_of(db, order.id):
        had, needs = pricing.units_of(before), pricing.units_of(priced)
        stock.release(db, had - needs)
        stock.reserve(db, needs - had)
        books.reprice(db, charge, min(max(charge.amount + total - order.total, 0), total))
    return lifecycle.change(db, order, discount=off, total=total)
