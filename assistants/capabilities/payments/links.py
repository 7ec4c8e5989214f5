"""Payment links: a page that says what a contact owes, and how to pay it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Annotated, Any

import sqlalchemy as sa
from aiohttp import web
from pydantic import Field

from assistants.capabilities import accounts
from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.how_to_pay import PAYMENTS, how_to_pay
from assistants.capabilities.accounts.statements import what_for
from assistants.capabilities.accounts.tables import payments
from assistants.capabilities.accounts.words import WORDS
from assistants.capabilities.payments.recording import NOTHING_DUE
from gateway import money
from gateway.assistant import Assistant
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import Id, Trusted
from gateway.clock import now
from gateway.db import Db, Row, ours
from gateway.errors import NotFound, Refused
from gateway.identity.contacts import Contact
from gateway.language import Language, Phrase
from gateway.money import PositiveAmount
from gateway.pages import Pages, page, signed_in_link
from gateway.parts import ContactData
from gateway.store.schema import Instant, index, optional, required, table

PAGES = Pages(__package__, accounts.__name__)

links = table(
    "payment_links",
    "plk",
    required("contact_id", sa.Text),
    optional("amount", sa.BigInteger),  # None for the balance, whatever it is when the page is opened.
    required("language", sa.Text),
    required("expires_at", Instant),
    index("contact_id"),
)

_TITLE = Phrase("Payment", "Pago", "Pagamento")


@dataclass
class PaymentLink:
    url: Trusted
    amount: Decimal
    currency: Trusted
    expires_at: datetime


@command(
    scopes=["payments:create"],
    min_audience="contact",
    title=Phrase("Pay my balance", "Pagar mi saldo", "Pagar meu saldo"),
)
def my_payment_link(call: Call, db: Db, contact: Contact) -> PaymentLink:
    """A link for the speaker to pay what they owe."""
    return _new_link(db, contact.id, None, call.language)


@command(
    scopes=["payments:create"],
    title=Phrase("Create a payment link", "Crear un enlace de pago", "Criar um link de pagamento"),
)
def payments_create_link(
    db: Db,
    contact_id: Id,
    amount: Annotated[PositiveAmount | None, Field(description="Leave it out for their balance.")] = None,
) -> PaymentLink:
    """A link for a contact to pay on account. It charges nothing. For one order, use the order's own `url`."""
    minor = None if amount is None else money.to_minor(db.assistant, amount)
    return _new_link(db, contact_id, minor, db.assistant.settings.language)


def url_of(assistant: Assistant, id: str) -> str:
    return assistant.url(f"/pay/{assistant.id}/{assistant.signer('payment').dumps(id)}")


def unexpired(db: Db, id: str) -> Row:
    link = db.get(links, id)
    if link.expires_at < now():
        raise NotFound
    return link


def due_on(db: Db, link: Row) -> int:
    """A fixed amount is met by whatever the contact pays on account after the link is made."""
    if link.amount is None:
        return max(books.balance(db, link.contact_id), 0)
    paid_since = sa.select(sa.func.sum(payments.c.amount)).where(
        ours(payments),
        payments.c.contact_id == link.contact_id,
        payments.c.order_id.is_(None),
        payments.c.created_at > link.created_at,
    )
    return max(int(link.amount - (db.run(paid_since).scalar() or 0)), 0)


def _new_link(db: Db, contact_id: str, amount: int | None, language: Language) -> PaymentLink:
    assistant = db.assistant
    books.lock_for(db, contact_id)
    db.delete(links, links.c.contact_id == contact_id, links.c.expires_at < now())
    expires_at = now() + timedelta(days=assistant.section(PAYMENTS).link_days)
    id = db.insert(links, contact_id=contact_id, amount=amount, language=language, expires_at=expires_at)
    if not (due := due_on(db, db.get(links, id))):
        raise Refused(NOTHING_DUE)
    return PaymentLink(
        url_of(assistant, id), money.from_minor(assistant, due), assistant.settings.currency, expires_at
    )


@page
async def _show(request: web.Request, assistant: Assistant) -> web.Response:
    view = await assistant.read(_view, signed_in_link(request, "payment"))
    return PAGES.render(request, "payment.html", title=_TITLE, nothing_due=NOTHING_DUE, words=WORDS, **view)


def _view(db: Db, id: str) -> dict[str, Any]:
    link = unexpired(db, id)
    due = due_on(db, link)
    unpaid = books.unpaid(db, link.contact_id) if due and link.amount is None else ()
    return {
        "language": link.language,
        "how_to_pay": how_to_pay(db.assistant, due, url_of(db.assistant, id)) if due else None,
        "unpaid": [(what_for(row), row.amount - row.paid) for row in unpaid],
        "due": due,
        "money": partial(money.written, db.assistant),
    }


def _void_links(db: Db, contact_id: str, *_: str) -> None:
    """After a merge too: a link made for a lead must not show the account that they were merged into."""
    db.delete(links, links.c.contact_id == contact_id)


CONTACT_DATA = ContactData(merge=_void_links, export=lambda db, contact_id: {}, erase=_void_links)
ROUTES = [web.get("/pay/{assistant}/{token}", _show)]
