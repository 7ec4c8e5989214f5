"""Payments and refunds that staff record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.statements import Remark, label_of, names_of
from assistants.capabilities.accounts.tables import (
    OWN_METHODS,
    Method,
    allocations,
    charges,
    payments,
    refunds,
)
from assistants.capabilities.orders import lifecycle, results
from assistants.capabilities.orders.managing import OrderId
from assistants.capabilities.payments import settling
from gateway import money
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Id, Name, Trusted, Written
from gateway.days import Day, within
from gateway.db import Db, Row, ours
from gateway.errors import InvalidArguments, NotFound, Refused
from gateway.executor.wording import moment_of, word_for
from gateway.language import Phrase
from gateway.money import PositiveAmount
from gateway.parts import Personal

REFUND_TITLE = Phrase("Refund a payment", "Devolver un pago", "Reembolsar um pagamento")
FOR_WHAT = Phrase(
    "Give either the order or the contact.",
    "Indica el pedido o el contacto, uno solo.",
    "Informe o pedido ou o contato, apenas um.",
)
MORE_THAN_DUE = Phrase(
    "Only {due} is left to pay of that order. Record anything more on the contact's account.",
    "De ese pedido solo falta pagar {due}. El resto se registra en la cuenta del contacto.",
    "Desse pedido só falta pagar {due}. Registre o restante na conta do contato.",
)
NOTHING_DUE = Phrase("Nothing is left to pay.", "No queda nada por pagar.", "Não há nada a pagar.")
ALREADY_RECORDED = Phrase(
    "A payment with that reference is already recorded.",
    "Ya hay un pago registrado con esa referencia.",
    "Já existe um pagamento registrado com essa referência.",
)
CANNOT_VOID_PAYMENT = Phrase(
    "Only a payment that staff recorded, and that has no refund, can be voided.",
    "Solo se puede anular un pago registrado por el equipo y sin devoluciones.",
    "Só é possível anular um pagamento registrado pela equipe e sem reembolsos.",
)
CANCEL_THE_ORDER = Phrase(
    "That charge is an order's. Cancel the order instead.",
    "Ese cargo es de un pedido. Hay que cancelar el pedido.",
    "Essa cobrança é de um pedido. Cancele o pedido.",
)


@dataclass
class Payment:
    id: Trusted
    contact_id: Trusted | None
    name: Name | None
    order_id: Trusted | None
    created_at: datetime
    amount: Decimal
    refunded: Decimal
    method: Trusted
    reference: Name | None


@dataclass
class Recorded(Payment):
    currency: Trusted
    balance: Decimal | None  # The contact's, afterwards.


@dataclass
class Refund:
    created_at: datetime
    amount: Decimal
    reason: Written | None


@dataclass
class PaymentDetail(Recorded):
    note: Written | None
    refunds: list[Refund]


@dataclass
class Payments:
    payments: list[Payment]
    currency: Trusted | None
    has_more: bool


@dataclass
class Voided:
    balance: Decimal | None


@query(scopes=["payments:read"], title=Phrase("See the payments", "Ver los pagos", "Ver os pagamentos"))
def payments_list(
    db: Db,
    contact_id: Id | None = None,
    order_id: OrderId | None = None,
    since: Day | None = None,
    until: Day | None = None,
    page: PageNumber = 1,
) -> Payments:
    """Payments received, the newest first."""
    wanted = db.select(payments, *within(db.assistant, payments.c.created_at, since, until))
    if contact_id:
        wanted = wanted.where(payments.c.contact_id == contact_id)
    if order_id:
        id = lifecycle.get(db, order_id).id
        set_against_it = (
            sa.select(allocations.c.payment_id)
            .join(charges)
            .where(ours(charges), charges.c.voided_at.is_(None), charges.c.record_id == id)
        )
        wanted = wanted.where((payments.c.order_id == id) | payments.c.id.in_(set_against_it))
    rows, has_more = page_of(db, wanted.order_by(payments.c.created_at.desc(), payments.c.id), page)
    return Payments(_listed(db, rows), db.assistant.settings.currency if rows else None, has_more)


@query(scopes=["payments:read"], tool=False, title=Phrase("See a payment", "Ver un pago", "Ver um pagamento"))
def payments_get(db: Db, payment_id: Id) -> PaymentDetail:
    """One payment, with its note and its refunds."""
    row = db.get(payments, payment_id)
    given_back = db.all(db.select(refunds, refunds.c.payment_id == row.id).order_by(refunds.c.created_at))
    return PaymentDetail(
        **vars(recorded(db, row)),
        note=Written.of(row.note, row.author),
        refunds=[
            Refund(
                each.created_at,
                money.from_minor(db.assistant, each.amount),
                Written.of(each.reason, each.reason_author),
            )
            for each in given_back
        ],
    )


@command(
    scopes=["payments:write"],
    emits=[settling.CONFIRMED.name, *lifecycle.CONFIRMING_EMITS],
    title=Phrase("Record a payment", "Registrar un pago", "Registrar um pagamento"),
)
def payments_record(
    call: Call,
    db: Db,
    method: Method,
    order_id: OrderId | None = None,
    contact_id: Id | None = None,
    amount: Annotated[PositiveAmount | None, Field(description="Leave it out for all that is due.")] = None,
    reference: Remark | None = None,
    note: Remark | None = None,
) -> Recorded:
    """Record money already received, for an order (which confirms it) or on a contact's account."""
    if order_id and contact_id in (None, lifecycle.get(db, order_id).contact_id):
        due = results.standing_of(db, lifecycle.locked(db, order_id)).due
    elif contact_id and not order_id:
        due = books.balance(db, books.lock_for(db, contact_id).id)
    else:
        raise InvalidArguments(FOR_WHAT)
    minor = due if amount is None else money.to_minor(db.assistant, amount)
    if minor <= 0 or (order_id and not due):
        raise Refused(NOTHING_DUE)
    if order_id and minor > due:
        raise Refused(MORE_THAN_DUE.format(due=money.written(db.assistant, due)))
    payment = settling.settle(
        db, settling.Receipt(minor, method, reference, order_id, contact_id, note, call.author)
    )
    if payment is None:
        raise Refused(ALREADY_RECORDED)
    return recorded(db, payment)


@command(
    scopes=["payments:refund"],
    risk="irreversible",
    lock="payment_id",
    emits=[settling.REFUNDED.name],
    title=REFUND_TITLE,
)
def payments_refund(
    call: Call, db: Db, payment_id: Id, amount: PositiveAmount, reason: Remark | None = None
) -> Recorded:
    """Record money given back from a payment. It neither cancels an order nor returns its stock."""
    books.lock(db)
    payment = db.get(payments, payment_id)
    if payment.method not in OWN_METHODS:
        raise Refused(settling.NOT_CONNECTED.format(name=payment.method))
    minor = money.to_minor(db.assistant, amount)
    return recorded(db, settling.refund(db, payment, minor, reason, call.author))


@command(
    scopes=["payments:write"],
    risk="destructive",
    title=Phrase("Void a charge or payment", "Anular un cargo o un pago", "Anular cobrança ou pagamento"),
)
def payments_void(db: Db, id: Id) -> Voided:
    """Undo a charge, or a payment that was recorded by mistake. No money moves."""
    books.lock(db)
    if row := db.find(payments, id):
        if row.refunded or row.method not in OWN_METHODS:
            raise Refused(CANNOT_VOID_PAYMENT)
        books.remove_payment(db, row)
    else:
        row = db.get(charges, id)
        if row.voided_at:
            raise NotFound
        if row.kind == "order":
            raise Refused(CANCEL_THE_ORDER)
        books.void(db, row)
    return Voided(_balance(db, row))


def recorded(db: Db, row: Row) -> Recorded:
    return Recorded(
        **vars(_listed(db, [row])[0]), currency=db.assistant.settings.currency, balance=_balance(db, row)
    )


def payment_label(db: Db, id: str) -> Personal | None:
    row = db.find(payments, id)
    if row is None:
        return None
    assistant = db.assistant
    order = [lifecycle.number_of(lifecycle.get(db, row.order_id))] if row.order_id else []
    facts = [
        money.written(assistant, row.amount),
        word_for(assistant, row.method),
        moment_of(assistant, row.created_at),
    ]
    return label_of(db, row, *order, *facts)


def _balance(db: Db, row: Row) -> Decimal | None:
    return money.from_minor(db.assistant, books.balance(db, row.contact_id)) if row.contact_id else None


def _listed(db: Db, rows: Sequence[Row]) -> list[Payment]:
    names = names_of(db, rows)
    return [
        Payment(
            row.id,
            row.contact_id,
            names.get(row.contact_id),
            row.order_id,
            row.created_at,
            money.from_minor(db.assistant, row.amount),
            money.from_minor(db.assistant, row.refunded),
            row.method,
            Name.of(row.reference, row.author),
        )
        for row in rows
    ]
