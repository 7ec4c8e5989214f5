"""A contact's balance and what it is made of, for them and for staff."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated

import sqlalchemy as sa
from pydantic import StringConstraints

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.how_to_pay import PAYMENTS
from assistants.capabilities.accounts.tables import ChargeKind, charges
from gateway import money
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PAGE_SIZE, PageNumber, page_of
from gateway.capability.types import Floor, Id, Name, Trusted
from gateway.db import Db, Row
from gateway.identity.contacts import Contact, contacts
from gateway.language import Phrase, joined
from gateway.money import PositiveAmount
from gateway.parts import Personal

Remark = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]

KINDS = {
    "order": Phrase("Order", "Pedido", "Pedido"),
    "booking": Phrase("Booking", "Reserva", "Reserva"),
    "opening": Phrase("Earlier balance", "Saldo anterior", "Saldo anterior"),
    "other": Phrase("Other", "Otro", "Outro"),
}


@dataclass
class Charge:
    id: Annotated[Trusted, Floor("staff")]
    record_id: Annotated[Trusted | None, Floor("staff")]
    kind: ChargeKind
    description: Name | None
    created_at: datetime
    amount: Decimal
    due: Decimal
    voided_at: Annotated[datetime | None, Floor("staff")]


@dataclass
class Balance:
    balance: Decimal
    currency: Trusted
    unpaid: list[Charge]
    more_unpaid: int | None
    how_to_pay: Trusted | None


@dataclass
class Charges:
    charges: list[Charge]
    has_more: bool


@dataclass
class Debtor:
    contact_id: Trusted
    name: Name | None
    balance: Decimal


@dataclass
class Debtors:
    balances: list[Debtor]
    total: Decimal
    currency: Trusted
    has_more: bool


@query(
    any_scopes=["payments:read", "orders:read"],
    min_audience="contact",
    title=Phrase("My balance", "Mi saldo", "Meu saldo"),
)
def my_balance(db: Db, contact: Contact) -> Balance:
    """What the speaker owes, and for what. A balance below zero is in their favour."""
    return balance_of(db, contact.id)


@query(scopes=["payments:read"], title=Phrase("See a balance", "Ver un saldo", "Ver um saldo"))
def payments_balance(db: Db, contact_id: Id) -> Balance:
    """What one contact owes, and for what. A balance below zero is in their favour."""
    return balance_of(db, db.get(contacts, contact_id).id)


@query(scopes=["payments:read"], title=Phrase("See who owes", "Ver quién debe", "Ver quem deve"))
def payments_debtors(db: Db, in_credit: bool = False, page: PageNumber = 1) -> Debtors:
    """Who owes money, the most first. With `in_credit`, who has money in their favour."""
    every = books.balances()
    wanted = sa.select(every).where(every.c.balance < 0 if in_credit else every.c.balance > 0)
    rows, has_more = page_of(
        db, wanted.order_by(sa.func.abs(every.c.balance).desc(), every.c.contact_id), page
    )
    total = db.run(wanted.with_only_columns(sa.func.sum(every.c.balance))).scalar()
    names = names_of(db, rows)
    return Debtors(
        [
            Debtor(row.contact_id, names.get(row.contact_id), money.from_minor(db.assistant, row.balance))
            for row in rows
        ],
        money.from_minor(db.assistant, total or 0),
        db.assistant.settings.currency,
        has_more,
    )


@query(
    scopes=["payments:read"],
    tool=False,
    title=Phrase("See the charges", "Ver los cargos", "Ver as cobranças"),
)
def payments_charges(db: Db, contact_id: Id, page: PageNumber = 1) -> Charges:
    """Everything that a contact was charged, paid and voided too, the newest first."""
    wanted = db.select(charges, charges.c.contact_id == contact_id)
    rows, has_more = page_of(db, wanted.order_by(charges.c.created_at.desc(), charges.c.id), page)
    return Charges([_shown(db, row) for row in rows], has_more)


@command(scopes=["payments:write"], title=Phrase("Add a charge", "Agregar un cargo", "Adicionar cobrança"))
def payments_charge(
    call: Call, db: Db, contact_id: Id, amount: PositiveAmount, description: Remark
) -> Balance:
    """Add to what a contact owes, for something that is neither an order nor a booking. They see the description."""
    books.lock_for(db, contact_id)
    books.charge(
        db, contact_id, money.to_minor(db.assistant, amount), description, kind="other", author=call.author
    )
    return balance_of(db, contact_id)


def balance_of(db: Db, contact_id: str) -> Balance:
    owed, unpaid = books.balance(db, contact_id), books.unpaid(db, contact_id)
    return Balance(
        money.from_minor(db.assistant, owed),
        db.assistant.settings.currency,
        [_shown(db, row) for row in unpaid[:PAGE_SIZE]],
        len(unpaid[PAGE_SIZE:]) or None,
        db.assistant.section(PAYMENTS).instructions or None if owed > 0 else None,
    )


def names_of(db: Db, rows: Iterable[Row]) -> dict[str, Name | None]:
    """Of the contacts that some rows belong to, by id."""
    found = db.find_all(contacts, (row.contact_id for row in rows if row.contact_id))
    return {id: Name.of(row.name, row.name_author) for id, row in found.items()}


def what_for(row: Row) -> Phrase:
    if row.kind == "order":
        return joined(" ", [KINDS["order"], row.description])
    return joined("", [row.description or KINDS[row.kind]])


def label_of(db: Db, row: Row, *facts: Phrase | str) -> Personal:
    """A record in words, ending with whose it is."""
    whose = [name.text for name in names_of(db, [row]).values() if name]
    return Personal(joined(", ", [*facts, *whose]), row.contact_id)


def charge_label(db: Db, id: str) -> Personal | None:
    row = db.find(charges, id)
    return label_of(db, row, what_for(row), money.written(db.assistant, row.amount)) if row else None


def _shown(db: Db, row: Row) -> Charge:
    return Charge(
        row.id,
        row.record_id,
        row.kind,
        Name.of(row.description, row.description_author),
        row.created_at,
        money.from_minor(db.assistant, row.amount),
        money.from_minor(db.assistant, 0 if row.voided_at else row.amount - row.paid),
        row.voided_at,
    )
