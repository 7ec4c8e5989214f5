"""Which calls need a yes, and from whom. A confirmation is a row, so a question survives any restart."""

import secrets
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from gateway import jobs
from gateway.capability.reading import Reading, without_secrets
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.errors import Failure, Refused, Unavailable
from gateway.executor import audit, ledger, phrases, telling, wording
from gateway.executor.admission import Admitted, admit, identify
from gateway.executor.request import Request
from gateway.identity import team
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase, joined
from gateway.notices import Notice
from gateway.policy import Tier
from gateway.store.schema import Instant, Json, TierName, index, optional, required, table

if TYPE_CHECKING:
    from gateway.assistant import Assistant

# A draft gathers the calls of one turn; the rest are pending, approved, declined and expired.
confirmations = table(
    "confirmations",
    "cnf",
    required("state", sa.Text),
    required("code", sa.Text),
    required("origin", sa.Text),
    required("requester", Json),
    required("reasons", Json),
    optional("escalated_to", TierName),
    optional("conversation_id", sa.Text),
    optional("turn_id", sa.Text),
    optional("answered_by", Json),
    required("expires_at", Instant),
    index("assistant", "code", "created_at"),
    index("assistant", "state"),
    index("turn_id", where="turn_id IS NOT NULL"),
)

CODES_KEPT = timedelta(days=7)
TIME_TO_RUN = timedelta(minutes=10)  # After a yes, before a call that never started is given up.
_CODE_LETTERS = "ACDEFHJKMNPRTUVWXY"
_CODE_TRIES = 100
_DRAFTS = lookup(confirmations, "turn_id").where(confirmations.c.state == "draft")
_WITH_CODE = lookup(confirmations, "code").where(confirmations.c.created_at > sa.bindparam("since"))


def ask_if_needed(db: Db, admitted: Admitted, attempt_id: str) -> bool:
    """Make a reserved attempt wait for a yes, if it needs one. True if it may not run now."""
    request = admitted.request
    escalated_to = _escalation(admitted)
    reasons = _reasons(admitted)
    is_own_yes = (
        request.origin in ("panel", "shell", "workflow") or request.speaker.unattended or request.said_yes
    )
    if not escalated_to and (is_own_yes or not reasons):
        return False
    if without_secrets(admitted.given, admitted.capability.arguments.shape) != admitted.given:
        # Secrets are not stored, so what ran after the yes would not be what was sent.
        ledger.fail(db, attempt_id, Refused(phrases.CANNOT_WAIT))
        return True

    drafts = db.all(_DRAFTS, turn_id=request.turn_id) if request.turn_id else ()
    draft = next((each for each in drafts if each.escalated_to == escalated_to), None)
    draft = draft or _draft(db, admitted, escalated_to)
    if draft is None:
        ledger.fail(db, attempt_id, Unavailable())
        return True
    db.update(confirmations, draft.id, reasons=list(dict.fromkeys([*draft.reasons, *reasons])))
    words = wording.describe_call(
        db, admitted.capability.name, _worth_showing(admitted), admitted.call.speaker
    )
    db.update(ledger.attempts, attempt_id, confirmation_id=draft.id, wording=ledger.spelled_out(words))
    if not request.turn_id:
        _put(db, draft.id)
    return True


def own_question(db: Db, request: Request) -> Phrase | None:
    """For an entrance that can ask its speaker itself. None if their yes would change nothing."""
    try:
        admitted = admit(db.assistant, request, identify(db, request))
    except Failure:
        return None
    reasons = _reasons(admitted)
    if not reasons or request.speaker.unattended or _escalation(admitted) or ledger.find(db, admitted):
        return None
    call = wording.describe_call(
        db, admitted.capability.name, _worth_showing(admitted), admitted.call.speaker
    )
    return joined("\n", [phrases.PLEASE_CONFIRM, call, "", _why(reasons)])


def put_questions(db: Db, turn_id: str) -> list[Row]:
    """At the end of a turn. Returns the questions that are for its own speaker."""
    asked = [_put(db, draft.id) for draft in db.all(_DRAFTS, turn_id=turn_id)]
    return [each for each in asked if is_for_speaker(each)]


def withdraw_questions(db: Db, turn_id: str) -> None:
    """The turn's own ending tells its speaker, so this adds nothing to their conversation."""
    for draft in db.all(_DRAFTS, turn_id=turn_id):
        _end(db, draft, "expired", phrases.Expired(), None)


def is_for_speaker(confirmation: Row) -> bool:
    return confirmation.origin == "chat" and confirmation.escalated_to is None


def may_answer(db: Db, confirmation: Row, speaker: Speaker, conversation_id: str | None = None) -> bool:
    if speaker.credential or speaker.proof.kind == "preview":
        return False
    if is_for_speaker(confirmation):
        return bool(conversation_id == confirmation.conversation_id)
    if confirmation.escalated_to is None:
        return bool(speaker.member_id and speaker.member_id == confirmation.requester.get("member_id"))
    verdicts = [audit.verdict_on(db, each, speaker) for each in ledger.of_confirmation(db, confirmation.id)]
    return bool(verdicts) and all(
        each.allowed and each.tier >= confirmation.escalated_to for each in verdicts
    )


def with_code(db: Db, code: str) -> list[Row]:
    return list(db.all(_WITH_CODE, code=code, since=now() - CODES_KEPT))


def question(db: Db, confirmation: Row) -> Phrase:
    calls = [wording.describe(db, each) for each in ledger.of_confirmation(db, confirmation.id)]
    if not is_for_speaker(confirmation):
        heading = phrases.ASKS_APPROVAL.format(who=_who(Speaker.from_json(confirmation.requester)))
    else:
        heading = phrases.PLEASE_CONFIRM_ALL.format(count=len(calls)) if calls[1:] else phrases.PLEASE_CONFIRM
    listed = (
        [joined("", [f"{number}. ", each]) for number, each in enumerate(calls, 1)] if calls[1:] else calls
    )
    return joined("\n", [heading, *listed, "", _why(confirmation.reasons)])


def as_data(confirmation: Row) -> dict[str, Any]:
    """What a message carries so that its channel can offer buttons, or the code."""
    return {"confirmation": {"id": confirmation.id, "code": confirmation.code}}


def close(db: Db, confirmation: Row, state: str, failure: Failure, by: Speaker | None = None) -> list[Row]:
    """End a confirmation whose calls will not run. Returns the attempts that this ended."""
    ended = _end(db, confirmation, state, failure, by)
    if ended and not is_for_speaker(confirmation):
        telling.tell_requester(db, ended)
    return ended


def _end(db: Db, confirmation: Row, state: str, failure: Failure, by: Speaker | None) -> list[Row]:
    db.update(confirmations, confirmation.id, state=state, answered_by=by.to_json() if by else None)
    waiting = (
        db.get(ledger.attempts, each.id, lock=True) for each in ledger.of_confirmation(db, confirmation.id)
    )
    ended = [ledger.fail(db, each.id, failure) for each in waiting if each.state == "reserved"]
    for attempt in ended:
        telling.audit_later_end(db, attempt, by)
    return ended


def _escalation(admitted: Admitted) -> Tier | None:
    tier = admitted.call.assistant.settings.confirmations.escalate.get(admitted.capability.name)
    # A program cannot say yes for the person whose tier it borrows.
    return tier if tier and (admitted.call.tier < tier or admitted.call.speaker.credential) else None


def _reasons(admitted: Admitted) -> list[str]:
    capability, context = admitted.capability, admitted.request.context
    reasons: list[str] = []
    if capability.risk in ("destructive", "irreversible"):
        reasons.append(capability.risk)
    elif capability.destructive_if and admitted.values[capability.destructive_if]:
        reasons.append("destructive")
    if capability.costly:
        reasons.append("costly")
    if not reasons and admitted.call.assistant.needs_confirmation(capability):
        reasons.append("listed")
    if context and context.foreign and capability.name != "handoff_request":
        reasons.append("foreign")
    elif admitted.holds_references and "call" not in capability.supplied.values():
        reasons.append("adopted")  # It cannot store an author, so the text would pass for the business's own.
    return reasons


def _why(reasons: list[str]) -> Phrase:
    return joined(" ", (phrases.REASONS[reason] for reason in reasons))


def _worth_showing(admitted: Admitted) -> dict[str, Any]:
    """Defaults are shown too, unless they are empty or above the speaker."""
    contract = admitted.capability.arguments
    declared = contract.schema.get("properties", {})

    def says_something(name: str, value: Any) -> bool:
        if value is None:
            return name in admitted.given and declared.get(name, {}).get("default") is not None
        return bool(value) or name in admitted.given

    visible = Reading(admitted.call.tier).read(admitted.arguments, contract.shape)
    return {name: value for name, value in visible.items() if says_something(name, value)}


def _draft(db: Db, admitted: Admitted, escalated_to: Tier | None) -> Row | None:
    request = admitted.request
    is_own = request.origin == "chat" and escalated_to is None
    code = _unused_code(db, request.conversation_id if is_own else None)
    if code is None:
        return None
    id = db.insert(
        confirmations,
        state="draft",
        code=code,
        origin=request.origin,
        requester=admitted.call.speaker.to_json(),
        reasons=[],
        escalated_to=escalated_to,
        conversation_id=request.conversation_id,
        turn_id=request.turn_id,
        expires_at=now() + timedelta(hours=db.assistant.settings.confirmations.escalation_hours),
    )
    return db.get(confirmations, id)


def _unused_code(db: Db, only_in: str | None) -> str | None:
    """A speaker's own question is answered only in its conversation, so others' cannot use up its codes."""

    def could_be_taken_for(other: Row) -> bool:
        if only_in is None:
            return not is_for_speaker(other) or other.requester.get("member_id") is not None
        return not is_for_speaker(other) or other.conversation_id == only_in

    db.lock("confirmation codes")
    codes = (f"{secrets.choice(_CODE_LETTERS)}{secrets.randbelow(10_000):04}" for _ in range(_CODE_TRIES))
    return next((code for code in codes if not any(map(could_be_taken_for, with_code(db, code)))), None)


def _put(db: Db, id: str) -> Row:
    draft = db.get(confirmations, id)
    own_time = now() + timedelta(minutes=db.assistant.settings.confirmations.minutes)
    expires_at = own_time if is_for_speaker(draft) else draft.expires_at
    db.update(confirmations, id, state="pending", expires_at=expires_at)
    jobs.enqueue(db, EXPIRE, key=id, at=expires_at)
    if not is_for_speaker(draft):
        asked = [
            each.id
            for each in team.everyone(db)
            if may_answer(db, draft, each.speaker(Proof("person", each.id)))
        ]
        db.notify(Notice(question(db, draft), to=asked, link="attention", data=as_data(draft)))
    return db.get(confirmations, id)


def _who(requester: Speaker) -> Phrase | str:
    """A name is whatever its holder typed, so the tier that was proved stands beside it."""
    name = wording.one_line(requester.credential or requester.name)
    return f"{name} ({requester.role or requester.tier})" if name else phrases.A_VISITOR


async def _expire(assistant: "Assistant", job: jobs.Job) -> None:
    def expire(db: Db) -> None:
        confirmation = db.find(confirmations, job.key, lock=True)
        if confirmation and confirmation.expires_at > now():
            jobs.postpone(db, job, confirmation.expires_at, afresh=True)
        elif confirmation and confirmation.state in ("pending", "approved"):
            by = Speaker.from_json(confirmation.answered_by) if confirmation.answered_by else None
            close(db, confirmation, "approved" if by else "expired", phrases.Expired(), by)

    await assistant.write(expire)


EXPIRE = jobs.JobKind("confirmation.expire", _expire)
