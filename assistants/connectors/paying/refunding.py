"""Money going back. A refund is sent once. If its answer is lost it is looked for, and never sent again."""

from datetime import timedelta

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.statements import Remark
from assistants.capabilities.accounts.tables import OWN_METHODS, payments, refunds
from assistants.capabilities.payments import recording, settling
from assistants.capabilities.payments.recording import Recorded
from assistants.connectors.connector import connections_of
from assistants.connectors.paying import telling
from assistants.connectors.paying.provider import Account, ProviderSettings, Refund, provider_of
from assistants.connectors.paying.tables import refund_attempts
from gateway import jobs, money
from gateway.assistant import Assistant
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import BY_STAFF, Id
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.errors import Refused
from gateway.language import Phrase
from gateway.money import PositiveAmount

SURELY_LISTED_AFTER = timedelta(days=1)
LOOK_AGAIN_AFTER = timedelta(minutes=10)

NOT_MADE = Phrase("The refund was not made.", "La devolución no se hizo.", "O reembolso não foi feito.")
ALREADY_THERE = Phrase(
    "The provider had already refunded {amount} of that payment, which is now recorded. Nothing more was sent: "
    "ask again if more is due.",
    "El proveedor ya había devuelto {amount} de ese pago, y ahora quedó registrado. No se envió nada más: "
    "pídelo de nuevo si falta devolver algo.",
    "O provedor já tinha reembolsado {amount} desse pagamento, e agora isso está registrado. Nada mais foi enviado: "
    "peça de novo se ainda faltar algo.",
)

_ATTEMPT = lookup(refund_attempts, "key")
_REFUND = lookup(refunds, "payment_id", "reference")


async def _reconcile(
    call: Call, payment_id: str, amount: PositiveAmount, reason: str | None = None
) -> Recorded | None:
    assistant = call.assistant
    attempt, payment = await assistant.write(_call_off_unless_begun, call.idempotency_key, payment_id)
    if attempt.is_called_off:
        raise Refused(NOT_MADE)
    if payment.method in OWN_METHODS:
        return await assistant.read(recording.recorded, payment)
    try:
        listed = await provider_of(_account_of(assistant, payment)).refunds_of(payment.reference)
    except Refused:  # It is the reading that was refused, which says nothing of the refund.
        return None

    def is_ours(each: Refund) -> bool:
        if each.key is None:
            return each.amount == amount and each.reference not in attempt.earlier
        return each.key == call.idempotency_key

    if ours := min(filter(is_ours, listed), key=lambda each: each.has_failed, default=None):
        return await assistant.write(_finish, call, payment_id, ours, reason)
    if now() > attempt.created_at + SURELY_LISTED_AFTER:
        raise Refused(NOT_MADE)
    return None


@command(
    scopes=["payments:refund"],
    risk="irreversible",
    lock="payment_id",
    reconcile=_reconcile,
    timeout=60,
    emits=[settling.REFUNDED.name],
    title=recording.REFUND_TITLE,
)
async def payments_refund(
    call: Call, payment_id: Id, amount: PositiveAmount, reason: Remark | None = None
) -> Recorded:
    """Refund a payment: one made online is sent back, any other only recorded. No order is cancelled or restocked."""
    assistant, minor = call.assistant, money.to_minor(call.assistant, amount)
    payment = await assistant.read(lambda db: db.get(payments, payment_id))
    if payment.method in OWN_METHODS:
        return await assistant.write(_by_hand, call, payment_id, minor, reason)
    account = _account_of(assistant, payment)
    provider = provider_of(account)
    earlier = await provider.refunds_of(payment.reference)
    if news := await assistant.write(_record_all, account, payment_id, earlier):
        raise Refused(ALREADY_THERE.format(amount=money.written(assistant, news)))
    await assistant.write(_begin, call.idempotency_key, payment_id, minor, earlier)
    made = await provider.refund(payment.reference, amount, call.idempotency_key)
    return await assistant.write(_finish, call, payment_id, made, reason)


async def catch_up(account: Account, payment: Row) -> None:
    """Records refunds that were made at the provider, and tells of those that failed later."""
    if listed := await provider_of(account).refunds_of(payment.reference):
        await account.assistant.write(_record_all, account, payment.id, listed)


async def _look_again(assistant: Assistant, job: jobs.Job) -> None:
    """Resolving an unknown attempt by hand records no refund, so the provider is asked once more."""
    payment = await assistant.read(lambda db: db.find(payments, job.payload["payment_id"]))
    if payment and (account := connections_of(assistant, ProviderSettings).get(payment.method)):
        await catch_up(account, payment)


def _account_of(assistant: Assistant, payment: Row) -> Account:
    if account := connections_of(assistant, ProviderSettings).get(payment.method):
        return account
    raise Refused(settling.NOT_CONNECTED.format(name=payment.method))


def _begin(db: Db, key: str, payment_id: str, amount: int, earlier: list[Refund]) -> Row:
    books.lock(db)
    payment = db.get(payments, payment_id)
    settling.check_refund(db, payment, amount)
    if not db.insert_if_new(refund_attempts, key=key, earlier=[each.reference for each in earlier]):
        raise Refused(NOT_MADE)
    if payment.method not in OWN_METHODS:
        jobs.enqueue(db, LOOK_AGAIN, {"payment_id": payment_id}, at=now() + LOOK_AGAIN_AFTER)
    return payment


def _call_off_unless_begun(db: Db, key: str, payment_id: str) -> tuple[Row, Row]:
    books.lock(db)
    attempt = db.one(_ATTEMPT, key=key) or db.get(
        refund_attempts, db.insert(refund_attempts, key=key, earlier=[], is_called_off=True)
    )
    return attempt, db.get(payments, payment_id)


def _by_hand(db: Db, call: Call, payment_id: str, amount: int, reason: str | None) -> Recorded:
    payment = _begin(db, call.idempotency_key, payment_id, amount, [])
    return recording.recorded(db, settling.refund(db, payment, amount, reason, call.author))


def _finish(db: Db, call: Call, payment_id: str, made: Refund, reason: str | None) -> Recorded:
    """Its webhook may have recorded it already."""
    if made.has_failed:
        raise Refused(NOT_MADE)
    books.lock(db)
    _record(db, payment_id, made)
    its_row = refunds.c.payment_id == payment_id, refunds.c.reference == made.reference
    db.update_where(refunds, *its_row, reason=reason, reason_author=call.author)
    return recording.recorded(db, db.get(payments, payment_id))


def _record_all(db: Db, account: Account, payment_id: str, listed: list[Refund]) -> int:
    """Returns how much of it was new to the books."""
    books.lock(db)
    payment = db.get(payments, payment_id)
    for each in listed:
        if each.has_failed and db.one(_REFUND, payment_id=payment_id, reference=each.reference):
            amount = money.written_amount(db.assistant, each.amount)
            text = telling.REFUND_FAILED.format(
                connection=account.name, amount=amount, reference=payment.reference
            )
            telling.tell_once(db, account, f"failed {each.reference}", text, payment)
    return sum(_record(db, payment_id, each) for each in listed if not each.has_failed)


def _record(db: Db, payment_id: str, made: Refund) -> int:
    payment = db.get(payments, payment_id)
    # One that failed late stays in the books, so the one that replaces it may find nothing left to take.
    amount: int = min(
        money.to_minor(db.assistant, made.amount.normalize()), payment.amount - payment.refunded
    )
    if not amount or db.one(_REFUND, payment_id=payment_id, reference=made.reference):
        return 0
    settling.refund(db, payment, amount, None, BY_STAFF, made.reference)
    return amount


LOOK_AGAIN = jobs.JobKind("refund.look", _look_again, at_once=4)
