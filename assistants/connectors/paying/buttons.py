"""The way from a page's button to the provider and back. The amount comes from the books, never the request."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import aiohttp
from aiohttp import web

from assistants.capabilities.accounts import books
from assistants.capabilities.orders import lifecycle, results
from assistants.capabilities.orders.checkout import payable_of
from assistants.capabilities.payments import links
from assistants.connectors.connector import connection_in_path, connections_of
from assistants.connectors.paying import receiving, telling
from assistants.connectors.paying.provider import Account, Bill, ProviderSettings, Session, provider_of
from assistants.connectors.paying.tables import checkouts
from gateway import jobs, money
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.errors import Failure, Unavailable
from gateway.language import Phrase, said
from gateway.pages import page, see_other, signed_in_link
from gateway.web import Handler

SESSION_LASTS = timedelta(hours=1)
TIME_TO_PAY = timedelta(minutes=15)  # A session with less left is not handed out again.
SAME_KEY_FOR = timedelta(minutes=1)  # Providers replay an error for its key, so a later try needs a new one.
BETWEEN_RETURNS = timedelta(seconds=5)

TRY_LATER = Phrase(
    "Paying online is not available right now, and nothing was charged. Please go back and try again later.",
    "El pago en línea no está disponible ahora y no se cobró nada. Por favor, vuelve e inténtalo más tarde.",
    "O pagamento online não está disponível agora e nada foi cobrado. Por favor, volte e tente mais tarde.",
)

_UNPAID = lookup(checkouts, "record_id", "connection", "amount", "currency").where(~checkouts.c.is_paid)

# From the id in a page's address: what is due, the page's language, and whose money it will be.
Due = Callable[[Db, str], tuple[int, Any, dict[str, str]]]


def _due_on_order(db: Db, id: str) -> tuple[int, Any, dict[str, str]]:
    lifecycle.expire_if_due(db, id)
    order = lifecycle.get(db, id)
    return payable_of(order, results.standing_of(db, order)), order.language, {"order_id": id}


def _due_on_link(db: Db, id: str) -> tuple[int, Any, dict[str, str]]:
    link = links.unexpired(db, id)
    return links.due_on(db, link), link.language, {"contact_id": link.contact_id}


def _button(purpose: str, due_on: Due, url_of: Callable[[Assistant, str], str]) -> Handler:
    @page
    async def press(request: web.Request, assistant: Assistant) -> web.Response:
        id, account = signed_in_link(request, purpose), connection_in_path(request, ProviderSettings)
        if begun := await assistant.write(_begin, account, id, due_on):
            checkout, bill = begun
            return see_other(checkout.url or await _open(account, checkout, bill))
        return see_other(url_of(assistant, id))

    return press


def _begin(db: Db, account: Account, record_id: str, due_on: Due) -> tuple[Row, Bill] | None:
    """Pressing twice leads to one session."""
    assistant = db.assistant
    books.lock(db)
    due, language, whose = due_on(db, record_id)
    if not due:
        return None
    terms = {
        "record_id": record_id,
        "connection": account.name,
        "amount": due,
        "currency": assistant.settings.currency,
    }
    checkout = next(filter(_is_usable, db.all(_UNPAID, **terms)), None) or db.get(
        checkouts, db.insert(checkouts, **terms, **whose, expires_at=now() + SESSION_LASTS)
    )
    return checkout, Bill(
        checkout.id,
        f"{assistant.settings.name}: {said(receiving.what_for(db, checkout), language)}",
        money.from_minor(assistant, due),
        language,
        assistant.url(f"/paid/{assistant.id}/{assistant.signer('checkout').dumps(checkout.id)}"),
        checkout.expires_at,
    )


def _is_usable(checkout: Row) -> bool:
    return bool(
        now() < (checkout.expires_at - TIME_TO_PAY if checkout.url else checkout.created_at + SAME_KEY_FOR)
    )


async def _open(account: Account, checkout: Row, bill: Bill) -> str:
    try:
        session = await provider_of(account).open(bill)
    except (Failure, aiohttp.ClientError, TimeoutError, ValueError) as error:
        # Nobody has the address of a session whose reply was lost, so nobody can pay it.
        text = telling.CANNOT_OPEN.format(
            amount=money.written(account.assistant, checkout.amount),
            connection=account.name,
            reason=error.message if isinstance(error, Failure) else Unavailable.default,
        )
        await account.assistant.write(telling.tell_once, account, f"closed {now():%F}", text, checkout)
        raise Unavailable(TRY_LATER) from None
    await account.assistant.write(_opened, checkout.id, session)
    return session.url


def _opened(db: Db, id: str, session: Session) -> None:
    db.update(checkouts, id, url=session.url, payee=session.payee)
    jobs.enqueue(db, receiving.WATCH, key=id, at=now() + receiving.SHORTEST_PAUSE)


@page
async def _come_back(request: web.Request, assistant: Assistant) -> web.Response:
    """The customer often arrives before the webhook, and should not be asked to pay again."""
    checkout, is_worth_asking = await assistant.write(_returned, signed_in_link(request, "checkout"))
    if is_worth_asking and (account := connections_of(assistant, ProviderSettings).get(checkout.connection)):
        with suppress(Failure):
            await receiving.ask_about(account, checkout)
    return see_other(
        (lifecycle.link_to if checkout.order_id else links.url_of)(assistant, checkout.record_id)
    )


def _returned(db: Db, id: str) -> tuple[Row, bool]:
    checkout = db.get(checkouts, id, lock=True)
    is_recent = checkout.returned_at and now() < checkout.returned_at + BETWEEN_RETURNS
    if is_worth_asking := bool(checkout.payee and not checkout.is_paid and not is_recent):
        db.update(checkouts, id, returned_at=now())
    return checkout, is_worth_asking


ROUTES = [
    web.get(
        "/order/{assistant}/{token}/with/{connection}", _button("order", _due_on_order, lifecycle.link_to)
    ),
    web.get("/pay/{assistant}/{token}/with/{connection}", _button("payment", _due_on_link, links.url_of)),
    web.get("/paid/{assistant}/{token}", _come_back),
]
