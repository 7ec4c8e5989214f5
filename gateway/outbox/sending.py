"""One send at a time to each address, in order. A send that may have left is never repeated unasked."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import structlog

from gateway import jobs, notices
from gateway.clock import now
from gateway.conversations import records
from gateway.db import Db, Row
from gateway.ids import new_id
from gateway.language import Phrase
from gateway.outbox.sends import SendFailed, State, all_in, first_in, latest, lock_line, move, sends

if TYPE_CHECKING:
    from gateway.assistant import Assistant

log = structlog.get_logger()

MOST_TRIES = 8
LONGEST_WAIT = timedelta(days=7)
LONGEST_BACKOFF_SECONDS = 600
ORDER_SECONDS = 1.0
_PROGRESS: tuple[State, ...] = get_args(State)

_NOT_DELIVERED = Phrase(
    "A message to a customer may not have arrived.",
    "Es posible que un mensaje a un cliente no haya llegado.",
    "Uma mensagem para um cliente pode não ter chegado.",
)


@dataclass(frozen=True)
class Courier:
    """A channel's way of sending. `plan` and `send` raise `SendFailed`."""

    # The form that a send takes at this moment, or None to hold it until the person writes.
    plan: Callable[[Db, Row], Any]
    # Hands a plan to the provider under a reference. Returns the provider's id.
    send: Callable[["Assistant", Any, str], Awaitable[str]]
    # Why a reply to an address would not go out as written.
    caution: Callable[[Db, str], Phrase | None]


class _Try(NamedTuple):
    send: Row
    plan: Any


def courier_of(assistant: "Assistant", channel: str) -> Courier | None:
    return assistant.gateway.channels[channel].courier


def queue(
    db: Db,
    channel: str,
    address: str,
    contents: Sequence[dict[str, Any]],
    *,
    messages: Sequence[records.Message] = (),
    expires_at: datetime | None = None,
    is_urgent: bool = False,
) -> None:
    lock_line(db, channel, address)
    last = latest(db, channel, address)
    for position, content in enumerate(contents, last.position + 1 if last else 1):
        db.insert(
            sends,
            channel=channel,
            address=address,
            position=position,
            conversation_id=messages[0].conversation_id if messages else None,
            message_ids=[message.id for message in messages],
            content=content,
            state="queued",
            tries=0,
            expires_at=expires_at or now() + LONGEST_WAIT,
            updated_at=now(),
        )
    _wake(db, channel, address, is_urgent=is_urgent)


def requeue(db: Db, send: Row, **values: Any) -> None:
    move(
        db, send, "queued", trouble=None, error_code=None, tries=0, reference=None, provider_id=None, **values
    )
    _wake(db, send.channel, send.address)


def release(db: Db, channel: str, address: str) -> None:
    """The person wrote, so what was held for them can go."""
    lock_line(db, channel, address)
    for send in all_in(db, channel, address, "held"):
        requeue(db, send)


def withdraw(db: Db, channel: str, address: str, about: str) -> None:
    """A record has changed, so what still waits to be said about it is no longer true."""
    lock_line(db, channel, address)
    for send in (*all_in(db, channel, address, "held"), *all_in(db, channel, address, "queued")):
        if send.content.get("about") == about:
            move(db, send, "failed", trouble="expired")


def advance(db: Db, send: Row, state: State, provider_id: str) -> None:
    """Good news of a try. News arrives in any order, so a state only moves forward."""
    if current := _same_try(db, send):
        move(db, current, max(current.state, state, key=_PROGRESS.index), provider_id=provider_id)
        if state != "accepted":
            db.publish(send.reference)


def setback(db: Db, send: Row, failure: SendFailed) -> None:
    """Bad news of a try, from the provider's answer or from a later webhook."""
    current = _same_try(db, send)
    still_open = ("sending",) if failure.trouble == "unknown" else ("sending", "unknown", "accepted", "sent")
    if current is None or current.state not in still_open:
        return
    state = _after(current, failure)
    log.warning("send_failed", assistant=db.assistant.id, send=send.id, reason=str(failure), state=state)
    over = {"reference": None, "provider_id": None} if state in ("queued", "held") else {}
    move(db, current, state, trouble=failure.trouble, error_code=failure.code, **over)
    if state == "queued":
        _wake(db, send.channel, send.address)
    elif "notice_id" in send.content:
        notices.fall_back_to_email(db, send.content["notice_id"])
    elif state != "held" and send.conversation_id:
        _tell_staff(db, send)


def _same_try(db: Db, send: Row) -> Row | None:
    lock_line(db, send.channel, send.address)
    current = db.find(sends, send.id)
    return current if current and current.reference == send.reference else None


def _after(send: Row, failure: SendFailed) -> State:
    match failure.trouble:
        case "unknown":
            return "unknown"
        case "throttled" | "unreachable" | "window_closed" | "rejected" if send.tries >= MOST_TRIES:
            return "failed"
        case "throttled" | "unreachable":
            return "queued"
        case "window_closed" if send.trouble == "window_closed":
            return "held"
        case "window_closed":  # The courier may have another form, such as a template.
            return "queued"
        case "rejected" if send.trouble != "rejected" and send.content.get("has_plainer_form"):
            return "queued"
    return "failed"


def _tell_staff(db: Db, send: Row) -> None:
    """Once for a run of failures. A notice that fails is no conversation's, so it never causes another."""
    conversation = records.find(db, send.conversation_id)
    line = (sends.c.channel == send.channel, sends.c.address == send.address)
    before = db.one(db.select(sends, *line, sends.c.position == send.position - 1))
    if conversation and not conversation.member_id and not (before and before.state in ("failed", "unknown")):
        link = f"inbox/{conversation.id}"
        db.notify(
            notices.Notice(
                _NOT_DELIVERED, ["conversations:read"], link=link, contact_id=conversation.contact_id
            )
        )


def _wake(db: Db, channel: str, address: str, *, is_urgent: bool = False) -> None:
    jobs.enqueue(db, SEND, key=f"{channel} {address}", is_urgent=is_urgent)


async def _send_in_order(assistant: "Assistant", job: jobs.Job) -> None:
    channel, _, address = job.key.partition(" ")
    courier = courier_of(assistant, channel)
    assert courier is not None
    while attempt := await assistant.jot_down(_begin, job, courier, channel, address):
        with assistant.gateway.hub.subscribe(attempt.send.reference) as news:
            try:
                outcome: str | SendFailed = await courier.send(
                    assistant, attempt.plan, attempt.send.reference
                )
            except SendFailed as failure:
                outcome = failure
            if not await assistant.jot_down(_end, job, attempt.send, outcome):
                return
            if isinstance(outcome, str):
                # Providers keep no order, so the next part waits a moment for this one to be on its way.
                await news.take(ORDER_SECONDS)


def _begin(db: Db, job: jobs.Job, courier: Courier, channel: str, address: str) -> _Try | None:
    """Commits `sending` before anything leaves. Finding that state later means a crash in between."""
    lock_line(db, channel, address)
    jobs.hold(db, job)
    if interrupted := first_in(db, channel, address, "sending"):
        setback(db, interrupted, SendFailed("unknown"))
    while send := first_in(db, channel, address, "queued"):
        if send.trouble in ("throttled", "unreachable"):
            due = send.updated_at + timedelta(seconds=min(4 ** (send.tries - 1), LONGEST_BACKOFF_SECONDS))
            if due > now():
                jobs.postpone(db, job, due, afresh=True)
                return None
        if (plan := _planned(db, courier, send)) is not None:
            move(db, send, "sending", reference=new_id("try"), tries=send.tries + 1)
            return _Try(db.get(sends, send.id), plan)
    jobs.finish(db, job)
    return None


def _planned(db: Db, courier: Courier, send: Row) -> Any:
    try:
        if send.expires_at <= now():
            raise SendFailed("expired")
        plan = courier.plan(db, send)
    except SendFailed as failure:
        move(db, send, "failed", trouble=failure.trouble, error_code=None)
        return None
    if plan is None:
        move(db, send, "held", trouble="window_closed")
    return plan


def _end(db: Db, job: jobs.Job, send: Row, outcome: str | SendFailed) -> bool:
    """True if more is waiting for this address."""
    if isinstance(outcome, SendFailed):
        setback(db, send, outcome)
    else:
        advance(db, send, "accepted", outcome)
    if first_in(db, send.channel, send.address, "queued"):
        return True
    jobs.finish(db, job)
    return False


async def _sweep(assistant: "Assistant", job: jobs.Job) -> None:
    def sweep(db: Db) -> None:
        overdue = sends.c.expires_at < now()
        db.update_where(sends, overdue, sends.c.state == "held", state="failed", trouble="expired")
        db.delete(sends, overdue, sends.c.conversation_id.is_(None))

    await assistant.write(sweep)


SEND = jobs.JobKind("outbox.send", _send_in_order, at_once=64, most_tries=None)
SWEEP = jobs.JobKind("outbox.sweep", _sweep, at_once=1, every=timedelta(hours=1))
