"""Orders that customers place themselves. A link reserves nothing, and an unpaid order only a little, for a while."""

from collections import Counter
from datetime import timedelta

import sqlalchemy as sa

from assistants.capabilities.inventory import stock
from assistants.capabilities.orders import lifecycle, pricing, results
from assistants.capabilities.orders.pricing import WantedItems
from assistants.capabilities.orders.results import OrderLink, OwnOrders
from assistants.capabilities.orders.settings import ORDERS
from assistants.capabilities.orders.tables import CART, lines, orders
from gateway import money
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import FROM_OUTSIDE
from gateway.clock import now
from gateway.db import Db, Row, ours
from gateway.errors import Refused
from gateway.identity import contacts, handsets, leads
from gateway.identity.contacts import Contact
from gateway.language import Phrase
from gateway.policy import Tier

OWN_PAGE = 5

ORDER_TITLE = Phrase("Place an order", "Hacer un pedido", "Fazer um pedido")
OWN_TITLE = Phrase("My orders", "Mis pedidos", "Meus pedidos")
PRICES_CHANGED = Phrase(
    "The prices have changed. Please check the new total.",
    "Los precios cambiaron. Por favor, revisa el nuevo total.",
    "Os preços mudaram. Por favor, confira o novo total.",
)
TOO_MANY_OPEN = Phrase(
    "You have other orders waiting. Please pay or cancel one of them first.",
    "Tienes otros pedidos en espera. Por favor, paga o cancela alguno primero.",
    "Você tem outros pedidos em espera. Por favor, pague ou cancele um deles primeiro.",
)
TO_THE_TEAM = {
    "pending": Phrase(
        "New order {number}, for {total}. Unless it is paid or confirmed, its stock is released in {minutes} minutes.",
        "Nuevo pedido {number}, por {total}. Si no se paga ni se confirma, su stock se libera en {minutes} minutos.",
        "Novo pedido {number}, de {total}. Se não for pago nem confirmado, o estoque é liberado em {minutes} minutos.",
    ),
    "in_review": Phrase(
        "New order {number}, for {total}. It holds no stock until you confirm it.",
        "Nuevo pedido {number}, por {total}. No reserva stock hasta que lo confirmes.",
        "Novo pedido {number}, de {total}. Ele não reserva estoque até você confirmar.",
    ),
    "confirmed": Phrase(
        "New order {number}, for {total}, is confirmed.",
        "El nuevo pedido {number}, por {total}, está confirmado.",
        "O novo pedido {number}, de {total}, está confirmado.",
    ),
}


@command(
    scopes=["orders:write"],
    min_audience="guest",
    emits=[*lifecycle.CONFIRMING_EMITS, lifecycle.CANCELLED.name, lifecycle.EXPIRED.name, "contact.created"],
    title=ORDER_TITLE,
)
def storefront_create_order_link(call: Call, db: Db, items: WantedItems) -> OrderLink:
    """A checkout link for catalog items. Nothing is ordered or reserved until the customer confirms on that page."""
    priced = pricing.for_customer(db, items)
    stock.check(db, pricing.units_of(priced))
    total, is_customer = pricing.total_of(db, priced), call.tier < Tier.STAFF
    id = db.insert(
        orders,
        status=CART,
        contact_id=_proved_customer(db, call) if is_customer else None,
        conversation_id=call.conversation_id if is_customer else None,
        language=call.language,
        total=total,
    )
    pricing.store(db, id, priced)
    lifecycle.change(
        db, db.get(orders, id), expires_at=now() + timedelta(days=db.assistant.section(ORDERS).link_days)
    )
    return OrderLink(
        lifecycle.link_to(db.assistant, id),
        money.from_minor(db.assistant, total),
        db.assistant.settings.currency,
    )


@query(scopes=["orders:read"], min_audience="contact", title=OWN_TITLE)
def my_orders(db: Db, contact: Contact, page: PageNumber = 1) -> OwnOrders:
    """The speaker's own orders and quotes, the newest first. Each `url` shows how to pay."""
    own = db.select(orders, orders.c.contact_id == contact.id, orders.c.status != CART)
    rows, has_more = page_of(db, own.order_by(orders.c.number.desc()), page, OWN_PAGE)
    return OwnOrders(
        results.for_their_customer(db, rows), db.assistant.settings.currency if rows else None, has_more
    )


def place(db: Db, cart: Row, seen_total: str, details: leads.Details, note: str) -> None:
    """The customer has confirmed a cart, at the total that their page showed."""
    settings = db.assistant.section(ORDERS)
    priced = pricing.at_todays_prices(db, lifecycle.units_of(db, cart))
    total, units = pricing.total_of(db, priced), pricing.units_of(priced)
    if seen_total != str(total):
        raise Refused(PRICES_CHANGED)
    if _open_orders(db, cart) >= settings.open_per_customer:
        raise Refused(TOO_MANY_OPEN)
    stock.check(db, units)
    pricing.store(db, cart.id, priced)
    may_hold = _may_hold(db, units)
    order = lifecycle.change(
        db,
        cart,
        number=lifecycle.next_number(db),
        status="pending" if may_hold else "in_review",
        contact_id=cart.contact_id or _lead(db, cart, details),
        total=total,
        note=note or None,
        note_author=FROM_OUTSIDE,  # Whoever holds the link wrote it.
        created_at=now(),
        placed_at=now(),
        expires_at=now() + timedelta(minutes=settings.hold_minutes) if may_hold else None,
    )
    if may_hold:
        lifecycle.take(db, order)
    lifecycle.announce(db, lifecycle.CREATED, order)
    _tell_team(db, lifecycle.confirm(db, order) if lifecycle.is_paid_in_full(db, order) else order)


def accept(db: Db, quote: Row, seen_total: str) -> None:
    """The customer has accepted a quote. Staff made it, so the limits on unpaid orders do not apply."""
    if seen_total != str(quote.total):
        raise Refused(PRICES_CHANGED)
    _tell_team(db, lifecycle.confirm(db, quote))


def _proved_customer(db: Db, call: Call) -> str | None:
    """On WhatsApp the sender's number is proof, so the order will be theirs."""
    speaker = call.speaker
    if id := leads.proved_contact(db, speaker):
        return str(db.get(contacts.contacts, id, lock=True).id)
    if not handsets.identity_of(db, speaker):
        return None
    return leads.contact_for(db, call, name=speaker.name or speaker.phone or handsets.CHANNEL)


def _lead(db: Db, cart: Row, details: leads.Details) -> str:
    """The lead that the same conversation left, if it is plainly the same person. Otherwise a new one."""
    if cart.conversation_id:
        left = db.select(contacts.contacts, contacts.contacts.c.conversation_id == cart.conversation_id)
        for lead in db.all(left):
            if set(details.handles) & {(each.kind, each.value) for each in contacts.claims_of(db, lead.id)}:
                leads.keep_as_claims(db, lead, details, FROM_OUTSIDE)
                return str(lead.id)
    return leads.new_lead(db, details)


def _open_orders(db: Db, cart: Row) -> int:
    theirs = [
        orders.c[name] == value
        for name in ("contact_id", "conversation_id")
        if (value := getattr(cart, name))
    ]
    return len(
        db.all(db.select(orders, sa.or_(sa.false(), *theirs), orders.c.status.in_(("pending", "in_review"))))
    )


def _may_hold(db: Db, units: Counter[str]) -> bool:
    """Anyone can become a new guest, so lapses are counted against the variant and not against the person."""
    settings = db.assistant.section(ORDERS)
    often_lapsed = (
        sa.select(lines.c.variant_id)
        .join(orders)
        .where(ours(orders), orders.c.lapsed_at > now() - timedelta(days=1), lines.c.variant_id.in_(units))
        .group_by(lines.c.variant_id)
        .having(sa.func.count() >= settings.lapses_per_day)
    )
    return max(units.values()) <= settings.hold_units and db.one(often_lapsed) is None


def _tell_team(db: Db, order: Row) -> None:
    text = TO_THE_TEAM[order.status].format(
        number=lifecycle.number_of(order),
        total=money.written(db.assistant, order.total),
        minutes=f"{db.assistant.section(ORDERS).hold_minutes:g}",
    )
    lifecycle.tell_team(db, order, text)
