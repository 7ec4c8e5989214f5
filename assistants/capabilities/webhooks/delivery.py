"""A delivery is stored with the change that caused its event, and tried for about three days."""

import random
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import aiohttp
import orjson

from assistants.capabilities.webhooks.settings import WEBHOOKS, Endpoint
from assistants.capabilities.webhooks.tables import deliveries, gone
from gateway import jobs
from gateway.assistant import Assistant
from gateway.clock import after, now
from gateway.db import Db, Row, lookup
from gateway.events import Event
from gateway.language import Phrase
from gateway.notices import Notice
from gateway.outgoing import NotSent
from gateway.parts import Listener, Personal
from gateway.policy import Tier

HOUR = 3600
RETRY_SECONDS = (5, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
TIMEOUT_SECONDS = 15
LOG_KEPT = timedelta(days=30)

_GONE = lookup(gone, "url")

STOPPED = Phrase(
    "The webhook “{endpoint}” answered that it is gone, so nothing more is sent to it. Redeliver an event to resume.",
    "El webhook «{endpoint}» respondió que ya no existe y no recibirá nada más. Reenvía un evento para reanudarlo.",
    "O webhook “{endpoint}” respondeu que não existe mais e não receberá mais nada. Reenvie um evento para retomar.",
)


class _Answer(NamedTuple):
    text: str
    status: int | None = None
    retry_after: int = 0


def listeners(assistant: Assistant, event_kind: str) -> Iterator[Listener]:
    for name, endpoint in assistant.section(WEBHOOKS).items():
        if endpoint.wants(event_kind):
            yield partial(_queue, name)


def restart(db: Db, delivery: Row) -> None:
    if endpoint := db.assistant.section(WEBHOOKS).get(delivery.endpoint):
        db.delete(gone, gone.c.url == endpoint.url)
    db.update(deliveries, delivery.id, state="pending", tries=0, next_try_at=now())
    jobs.cancel(db, DELIVER, delivery.id)
    jobs.enqueue(db, DELIVER, key=delivery.id)


def label(db: Db, id: str) -> Personal | None:
    delivery = db.find(deliveries, id)
    return Personal(f"{delivery.event} → {delivery.endpoint}", None) if delivery else None


def _queue(endpoint: str, db: Db, event: Event) -> None:
    body = {"type": event.kind, "timestamp": event.at, "assistant": db.assistant.id, "origin": event.origin}
    id = db.insert(
        deliveries,
        endpoint=endpoint,
        event_id=event.id,
        event=event.kind,
        body=orjson.dumps(body | {"data": event.data}).decode(),
        contact_id=event.data.get("contact_id"),
        state="pending",
        tries=0,
    )
    jobs.enqueue(db, DELIVER, key=id)


async def _deliver(assistant: Assistant, job: jobs.Job) -> None:
    def due(db: Db) -> tuple[Row | None, Endpoint | None, bool]:
        delivery = db.find(deliveries, job.key)
        endpoint = assistant.section(WEBHOOKS).get(delivery.endpoint) if delivery else None
        return delivery, endpoint, bool(endpoint and db.one(_GONE, url=endpoint.url))

    delivery, endpoint, is_gone = await assistant.read(due)
    if delivery and endpoint and not is_gone:
        await assistant.write(_record, job, delivery, endpoint, await _post(assistant, endpoint, delivery))
    elif delivery:
        why = (
            "not sent: the endpoint answered 410 before"
            if is_gone
            else "not sent: the endpoint left the config"
        )
        await assistant.write(
            lambda db: db.update(deliveries, job.key, state="failed", last_answer=why, next_try_at=None)
        )


async def _post(assistant: Assistant, endpoint: Endpoint, delivery: Row) -> _Answer:
    from standardwebhooks import Webhook

    moment = now()
    secrets = filter(None, (endpoint.secret, endpoint.previous_secret))
    signatures = (
        Webhook(each.get_secret_value()).sign(delivery.event_id, moment, delivery.body) for each in secrets
    )
    headers = {
        "Content-Type": "application/json",
        "webhook-id": delivery.event_id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": " ".join(signatures),
    }
    try:
        response = await assistant.gateway.outgoing.request(
            "POST",
            endpoint.url,
            timeout=TIMEOUT_SECONDS,
            allow_private=endpoint.may_be_private,
            data=delivery.body.encode(),
            headers=headers,
        )
    except NotSent as error:
        return _Answer(error.reason)
    except TimeoutError:
        return _Answer(f"no answer in {TIMEOUT_SECONDS} s")
    except aiohttp.ClientError as error:
        return _Answer(f"the connection failed ({type(error).__name__})")
    asked = response.headers.get("Retry-After", "")
    retry_after = min(int(asked), RETRY_SECONDS[-1]) if asked.isdecimal() and len(asked) < 10 else 0
    return _Answer(f"HTTP {response.status}", response.status, retry_after)


def _record(db: Db, job: jobs.Job, delivery: Row, endpoint: Endpoint, answer: _Answer) -> None:
    state, next_try_at = "failed", None
    if answer.status and 200 <= answer.status < 300:
        state = "delivered"
    elif answer.status == 410:
        if db.insert_if_new(gone, url=endpoint.url):
            db.notify(Notice(STOPPED.format(endpoint=delivery.endpoint), floor=Tier.OWNER, link="webhooks"))
    elif delivery.tries < len(RETRY_SECONDS):
        seconds = max(RETRY_SECONDS[delivery.tries] * random.uniform(1, 1.2), answer.retry_after)
        state, next_try_at = "pending", after(seconds)
    db.update(
        deliveries,
        delivery.id,
        state=state,
        tries=delivery.tries + 1,
        last_answer=answer.text,
        next_try_at=next_try_at,
    )
    if next_try_at:
        jobs.postpone(db, job, next_try_at, afresh=True)
    else:
        jobs.finish(db, job)


async def _prune(assistant: Assistant, job: jobs.Job) -> None:
    old = (deliveries.c.created_at < now() - LOG_KEPT, deliveries.c.state != "pending")
    await assistant.write(lambda db: db.delete(deliveries, *old))


DELIVER = jobs.JobKind("webhook.deliver", _deliver, at_once=64)
PRUNE = jobs.JobKind("webhook.prune", _prune, at_once=1, every=timedelta(days=1))
