"""One turn at a time per conversation, in order. The lease on the conversation's job is what ensures it."""

import asyncio
from dataclasses import replace
from itertools import takewhile

import sqlalchemy as sa
import structlog

from gateway import jobs
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.conversations import history, records
from gateway.conversations.ending import end_turn
from gateway.conversations.records import Conversation, Message, messages
from gateway.conversations.turn import Reply, TakenOver, Turn
from gateway.db import Db
from gateway.executor.answering import run_stored
from gateway.executor.telling import stored_request
from gateway.identity import proofs
from gateway.identity.speaker import Speaker
from gateway.limits import budget
from gateway.observing import Operation
from gateway.policy import Tier
from gateway.store.base import CAN_WAIT, StoreUnavailable

log = structlog.get_logger()

MOST_TRIES = 4
LONGEST_BURST = 20
MOST_MEANWHILE = 30
MOST_PAUSES = 5
_TIMER_SLACK = 0.005  # A timer can ring a little early, which would cost a transaction and another wait.

_UNREAD = (
    records.IN_CONVERSATION.where(messages.c.seq > sa.bindparam("after"), messages.c.answers.is_(None))
    .where(
        ~messages.c.is_private,
        sa.or_(messages.c.speaker.is_not(None), messages.c.seq > sa.bindparam("recent")),
    )
    .order_by(messages.c.seq)
    .limit(MOST_MEANWHILE + LONGEST_BURST)
)


async def _run_turns(assistant: Assistant, job: jobs.Job) -> None:
    turn, job.head_start = job.head_start, None
    while not job.released:
        turn = turn or await assistant.jot_down(_begin, job)
        if isinstance(turn, Turn):
            await _take(turn)
        elif turn:
            await asyncio.sleep(turn + _TIMER_SLACK)
        turn = None


async def _take(turn: Turn) -> None:
    conversation, tier = turn.conversation, turn.speaker.tier
    CAN_WAIT.set(tier < Tier.STAFF)
    with Operation(
        turn.assistant,
        "turn",
        turn=turn.id,
        conversation=conversation.id,
        channel=conversation.channel,
        tier=tier.value,
    ) as operation:
        reply = await _respond(turn)
        await turn.assistant.jot_down(end_turn, turn, reply)
        operation.outcome = "failed" if reply.is_cut_short else turn.fallback or "ok"


def give_head_start(
    db: Db, job: jobs.Job, conversation: Conversation, speaker: Speaker, message: Message
) -> None:
    """The transaction that stored a message knows what its job does first, which spares another."""
    if message.seq != conversation.answered_seq + 1:
        return
    if pause := db.assistant.gateway.channels[conversation.channel].pause:
        job.head_start = max(_quiet_in([message], pause), 0)
    else:
        past = history.load(db, conversation)
        budget.catch_up(db, speaker)
        job.head_start = Turn(db.assistant, job, replace(conversation), speaker, [message], [], past)


def _begin(db: Db, job: jobs.Job) -> Turn | float | None:
    """The next turn, or the seconds to wait for a burst to end, or None when nothing is waiting."""
    conversation = records.find(db, job.key, lock=True)
    unread = _unread(db, conversation) if conversation else []
    waiting = [each for each in unread if each.speaker]
    if conversation is None or not waiting:
        jobs.finish(db, job)
        return None
    jobs.hold(db, job)

    past = history.load(db, conversation)
    pause = db.assistant.gateway.channels[conversation.channel].pause
    if past.unfinished:
        inbound = [each for each in waiting if each.seq <= past.unfinished.through_seq]
    else:
        inbound = _burst(waiting) if pause else waiting[:1]
        if inbound == waiting and (seconds := _quiet_in(inbound, pause)) > 0:
            return seconds

    sent_as = Speaker.from_json(inbound[0].speaker or {})
    speaker = proofs.still(db, sent_as)
    meanwhile = [each for each in unread if not each.speaker and each.seq < inbound[-1].seq]
    turn = Turn(db.assistant, job, conversation, speaker or sent_as, inbound, meanwhile, past)
    budget.catch_up(db, turn.speaker)
    if past.unfinished:
        turn.steps, turn.may_have_attempts = past.unfinished.steps, True
    if speaker is None:
        turn.obstacle = "rights_changed"
    elif job.tries > MOST_TRIES:
        turn.obstacle = "keeps_crashing"
    elif past.unfinished and past.unfinished.policy != db.assistant.policy_digest:
        turn.obstacle = "policy_changed"
    return turn


def _unread(db: Db, conversation: Conversation) -> list[Message]:
    recent = conversation.waiting_seq - MOST_MEANWHILE
    rows = db.all(_UNREAD, conversation_id=conversation.id, after=conversation.answered_seq, recent=recent)
    return [records.as_message(row) for row in rows]


def _burst(waiting: list[Message]) -> list[Message]:
    """Messages share a turn if they were sent with the same rights. An answer to a question has its own."""
    first = waiting[0]
    alike = takewhile(lambda each: each.speaker == first.speaker and "answer" not in each.data, waiting)
    return list(alike)[:LONGEST_BURST] or [first]


def _quiet_in(burst: list[Message], pause: float) -> float:
    if "answer" in burst[0].data:
        return 0
    since_first, since_last = ((now() - each.created_at).total_seconds() for each in (burst[0], burst[-1]))
    return min(pause - since_last, pause * MOST_PAUSES - since_first, pause)


async def _respond(turn: Turn) -> Reply:
    assistant = turn.assistant
    if turn.obstacle:
        log.warning("turn_failed", assistant=assistant.id, turn=turn.id, reason=turn.obstacle)
        return Reply(is_cut_short=True)
    try:
        if turn.answer:
            await _run_answered(turn, turn.answer["confirmation_id"])
        if turn.conversation.mode == "human" or any(outcome.ends_turn for _, outcome in turn.answered):
            return Reply()
        if prepare := assistant.gateway.channels[turn.conversation.channel].prepare:
            prepared = await prepare(assistant, turn.conversation, turn.inbound)
            if isinstance(prepared, str):
                return Reply(prepared)
            turn.inbound = prepared
        return await assistant.gateway.responder(turn)
    except TakenOver:
        return Reply()
    except (jobs.LeaseLost, StoreUnavailable):
        raise
    except Exception:
        log.exception("turn_failed", assistant=assistant.id, turn=turn.id)
        return Reply(is_cut_short=True)


async def _run_answered(turn: Turn, confirmation_id: str) -> None:
    by_model = turn.assistant.model is not None
    turn.answered = await run_stored(
        turn.assistant,
        confirmation_id,
        lambda attempt: turn.own(stored_request(attempt, turn.speaker), by_model=by_model),
        turn.speaker,
    )
    for name, outcome in turn.answered:
        turn.note(name, outcome)


TURN = jobs.JobKind("turn", _run_turns, at_once=2000, most_tries=None)
