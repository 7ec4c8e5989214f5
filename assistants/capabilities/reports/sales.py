"""What was sold, what came in and what is still owed."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

import sqlalchemy as sa

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.tables import (
    IS_LIVE,
    NO_ORDERS,
    OPENING,
    REFUNDED,
    charges,
    payments,
    refunds,
)
from assistants.capabilities.orders.tables import SOLD, lines, orders
from assistants.capabilities.reports.periods import Period, Since
from gateway import money
from gateway.capability.decorators import query
from gateway.capability.types import Trusted
from gateway.days import Day, day_of
from gateway.db import Db, ours
from gateway.language import Phrase

TOP_PRODUCTS = 10

_IS_SOLD = orders.c.status.in_(SOLD)


@dataclass
class ProductSales:
    name: Trusted
    quantity: int
    total: Decimal


@dataclass
class MethodTotal:
    method: Trusted
    total: Decimal


@dataclass
class SalesDay:
    date: date
    orders: int
    sales: Decimal
    collected: Decimal
    refunded: Decimal


@dataclass
class Sales:
    since: date
    until: date
    currency: Trusted
    orders: int
    sales: Decimal
    collected: Decimal
    refunded: Decimal
    owed_now: Decimal
    top_products: list[ProductSales]
    methods: list[MethodTotal]
    days: list[SalesDay]


@query(scopes=["reports:read"], title=Phrase("Sales report", "Informe de ventas", "Relatório de vendas"))
def reports_sales(
    db: Db, since: Since = None, until: Day | None = None, daily: bool = False, breakdown: bool = True
) -> Sales:
    """Sales (confirmed orders and other charges, less their refunds), money collected and refunded, best sellers."""
    period, amount = Period.of(db, since, until), partial(money.from_minor, db.assistant)
    count, ordered = period.tallies(orders.c.confirmed_at, _IS_SOLD, of=[1, orders.c.total])
    forgiven = _forgiven(period)
    other = period.tally(
        charges.c.created_at, IS_LIVE, sa.text(NO_ORDERS), charges.c.kind != OPENING, of=charges.c.amount
    )
    collected = period.tally(
        payments.c.created_at, payments.c.method != OPENING, of=payments.c.amount, by=payments.c.method
    )
    refunded = period.tally(refunds.c.created_at, of=refunds.c.amount)
    balance = books.balances().c.balance
    return Sales(
        period.since,
        period.until,
        db.assistant.settings.currency,
        count.total,
        amount(ordered.total + other.total - forgiven.total()),
        amount(collected.total),
        amount(refunded.total),
        amount(db.run(sa.select(sa.func.sum(balance)).where(balance > 0)).scalar() or 0),
        _best_sellers(period) if breakdown else [],
        [MethodTotal(method, amount(total)) for method, total in collected.by_key.most_common()],
        [
            SalesDay(
                day,
                count.on(day),
                amount(ordered.on(day) + other.on(day) - forgiven[day]),
                amount(collected.on(day)),
                amount(refunded.on(day)),
            )
            for day in period.days
            if daily
        ],
    )


@query(scopes=["reports:read"], tool=False, title=Phrase("Best sellers", "Más vendidos", "Mais vendidos"))
def reports_best_sellers(db: Db, since: Since = None, until: Day | None = None) -> list[ProductSales]:
    """The slowest part of the sales report by itself, so that a page can ask for it beside the rest."""
    return _best_sellers(Period.of(db, since, until))


def _forgiven(period: Period) -> Counter[date]:
    """What refunds took off each day's orders. It starts from the refunded charges, which are few."""
    db, forgiven = period.db, Counter[date]()
    refunded = sa.select(charges.c.record_id, charges.c.amount).where(
        ours(charges), IS_LIVE, sa.text(REFUNDED)
    )
    left: dict[str, int] = {id: amount for id, amount in db.all(refunded) if id}
    for order in db.find_all(orders, left).values():
        if (
            order.status in SOLD
            and period.since <= (day := day_of(db.assistant, order.confirmed_at)) <= period.until
        ):
            forgiven[day] += order.total - left[order.id]
    return forgiven


def _best_sellers(period: Period) -> list[ProductSales]:
    """Only the winners' names are looked up."""
    sold = period.select(orders.c.confirmed_at, orders.c.id).where(_IS_SOLD)
    takings = sa.func.sum(lines.c.quantity * lines.c.price).label("takings")
    units, one_order = (
        sa.func.sum(lines.c.quantity).label("units"),
        sa.func.max(lines.c.order_id).label("order_id"),
    )
    best = (
        sa.select(lines.c.variant_id, one_order, units, takings)
        .where(lines.c.order_id.in_(sold), lines.c.variant_id.is_not(None))
        .group_by(lines.c.variant_id)
        .order_by(takings.desc(), lines.c.variant_id)
        .limit(TOP_PRODUCTS)
        .subquery()
    )
    name = sa.select(sa.func.max(lines.c.name)).where(
        lines.c.order_id == best.c.order_id, lines.c.variant_id == best.c.variant_id
    )
    named = sa.select(name.scalar_subquery(), best.c.units, best.c.takings)
    rows = period.db.all(named.order_by(best.c.takings.desc(), best.c.variant_id))
    return [
        ProductSales(name, units, money.from_minor(period.db.assistant, total)) for name, units, total in rows
    ]
