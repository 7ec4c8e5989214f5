"""Money arriving. A webhook only says where to look: what is recorded is read from the provider."""

from datetime import timedelta

from aiohttp import web

from assistants.capabilities.accounts import books
from assistants.capabilities.orders import lifecycle
from assistants.capabilities.payments import settling
from assistants.connectors.connector import connection_in_path, connections_of
from assistants.connectors.paying import refunding, telling
from assistants.connectors.paying.api import Absent
from assistants.connectors.paying.provider import Account, Payment, ProviderSettings, provider_of
from assistants.connectors.paying.tables import checkouts
from gateway import jobs, money
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import Failure
from gateway.language import Phrase
from gateway.web import json_response, read_body

SHORTEST_PAUSE = timedelta(minutes=2)
LONGEST_PAUSE = timedelta(hours=6)
WATCH_FOR = timedelta(days=30)  # Cash vouchers and bank debits take days.


async def webhook(request: web.Request) -> web.Response:
    account = connection_in_path(request, ProviderSettings)
    if subject := provider_of(account).subject_of(request, await read_body(request)):
        # It has no key: a job that is running may have read the payment just before this change.
        await account.assistant.write(jobs.enqueue, LOOK, {"connection": account.name, "subject": subject})
    return json_response({"received": True})


async def _look(assistant: Assistant, job: jobs.Job) -> None:
    if account := connections_of(assistant, ProviderSettings).get(job.payload["connection"]):
        subject = job.payload["subject"]
        try:
            found = await provider_of(account).payments_about(subject)
        except Absent:
            await assistant.write(_not_ours, account, subject, job)
        else:
            await _take(account, found)


def _not_ours(db: Db, account: Account, subject: str, job: jobs.Job) -> None:
    if job.tries == 1:  # News of a payment can come before the payment can be read.
        jobs.postpone(db, job, now() + SHORTEST_PAUSE)
    else:
        _tell_of_other_account(db, account, subject)


async def ask_about(account: Account, checkout: Row) -> bool:
    """Records what was paid of a checkout. Returns whether a payment is still under way."""
    found = await provider_of(account).payments_of(checkout.id, checkout.payee)
    await _take(account, found)
    return any(each.state == "pending" for each in found)


async def _watch(assistant: Assistant, job: jobs.Job) -> None:
    """Webhooks get lost, or were never set up."""
    checkout = await assistant.read(lambda db: db.get(checkouts, job.key))
    account = connections_of(assistant, ProviderSettings).get(checkout.connection)
    if account is None or checkout.is_paid:
        return
    is_open = now() < checkout.expires_at + SHORTEST_PAUSE
    try:
        is_open = await ask_about(account, checkout) or is_open
    except Failure:
        is_open = True
    if is_open and (age := now() - checkout.created_at) < WATCH_FOR:
        pause = min(max(age / 2, SHORTEST_PAUSE), LONGEST_PAUSE)
        await assistant.write(jobs.postpone, job, now() + pause, afresh=True)


async def _take(account: Account, found: list[Payment]) -> None:
    for each in found:
        if payment := await account.assistant.write(_settle, account, each):
            await refunding.catch_up(account, payment)


def _settle(db: Db, account: Account, paid: Payment) -> Row | None:
    """Record a payment unless it was recorded before. Returns its row, or None if it does not count."""
    books.lock(db)
    if recorded := settling.by_reference(db, account.name, paid.reference):
        return recorded
    checkout = db.find(checkouts, paid.checkout_id)
    if checkout is None or paid.state != "received":
        return None
    if (account.name, paid.payee) != (checkout.connection, checkout.payee):
        _tell_of_other_account(db, account, paid.reference, checkout)
        return None
    asked = money.from_minor(db.assistant, checkout.amount)
    if paid.amount != asked or not paid.currency == checkout.currency == db.assistant.settings.currency:
        text = telling.OTHER_AMOUNT.format(
            connection=account.name,
            reference=paid.reference,
            paid=f"{paid.amount} {paid.currency}",
            asked=f"{asked} {checkout.currency}",
            what=what_for(db, checkout),
        )
        telling.tell_once(db, account, f"mismatch {paid.reference}", text, checkout)
        return None
    db.update(checkouts, checkout.id, is_paid=True)
    receipt = settling.Receipt(
        checkout.amount, account.name, paid.reference, checkout.order_id, checkout.contact_id
    )
    if payment := settling.settle(db, receipt):
        _tell_of_payment(db, account, payment)
    return payment


def what_for(db: Db, row: Row) -> Phrase | str:
    return lifecycle.number_of(lifecycle.get(db, row.order_id)) if row.order_id else telling.ON_ACCOUNT


def _tell_of_payment(db: Db, account: Account, payment: Row) -> None:
    text = (telling.OVERPAID if payment.order_id and payment.unused else telling.RECEIVED).format(
        amount=money.written(db.assistant, payment.amount),
        left=money.written(db.assistant, payment.unused),
        connection=account.name,
        what=what_for(db, payment),
    )
    telling.tell_once(db, account, f"received {payment.reference}", text, payment)


def _tell_of_other_account(db: Db, account: Account, reference: str, checkout: Row | None = None) -> None:
    text = telling.OTHER_ACCOUNT.format(connection=account.name, reference=reference)
    telling.tell_once(db, account, f"mismatch {reference}", text, checkout)


LOOK = jobs.JobKind("payment.look", _look, at_once=8)
WATCH = jobs.JobKind("payment.watch", _watch, at_once=4)
