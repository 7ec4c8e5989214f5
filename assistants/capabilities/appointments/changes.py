"""Making, moving and cancelling a booking, whoever asks. Each function is called with the calendar held."""

from datetime import datetime, timedelta
from typing import Any

from assistants.capabilities.accounts import books
from assistants.capabilities.appointments import bookings, events, limits, telling
from assistants.capabilities.appointments.availability import Search
from assistants.capabilities.appointments.rules import rules_of
from assistants.capabilities.appointments.tables import appointments
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.language import Phrase

MOST_MOVES = 5

IS_OVER = Phrase(
    "That booking is cancelled or over, so it cannot be changed.",
    "Esa reserva está cancelada o ya terminó, así que no se puede cambiar.",
    "Esse agendamento foi cancelado ou já terminou, então não pode ser alterado.",
)
TOO_LATE = Phrase(
    "It is too close to the booking to change it here. Please contact the team.",
    "Falta muy poco para la reserva y ya no se puede cambiar aquí. Comunícate con el equipo.",
    "Falta pouco para o horário e não é mais possível alterar por aqui. Fale com a equipe.",
)
MOVED_TOO_OFTEN = Phrase(
    "That booking has been moved many times. Please contact the team to move it again.",
    "Esa reserva ya se movió muchas veces. Comunícate con el equipo para moverla de nuevo.",
    "Esse agendamento já foi remarcado muitas vezes. Fale com a equipe para remarcar de novo.",
)


def book(search: Search, start: datetime, *, any_time: bool, is_charged: bool, **values: Any) -> Row:
    db = search.db
    if not search.by_staff:
        limits.check(db, values["contact_id"], is_unverified=search.is_unverified)
    limits.refuse_repeat(db, values["contact_id"], values["for_name"], values["service_id"], start)
    placed = _placed(search, start, any_time)
    id = db.insert(
        appointments,
        **values,
        **placed,
        status="booked",
        is_unverified=search.is_unverified,
        updated_at=now(),
    )
    row = bookings.get(db, id)
    if is_charged and row.price:
        charge(db, row, row.price)
    events.emit(db, events.CREATED, row, by_staff=search.by_staff)
    if not search.by_staff:
        telling.tell_team(db, telling.CUSTOMER_BOOKED, row)
    return row


def move(
    search: Search, old: Row, start: datetime, *, any_time: bool = False, is_chosen: bool = False
) -> Row:
    db = search.db
    _check_changeable(db, old, search.by_staff)
    if not search.by_staff and old.moves >= MOST_MOVES:
        raise Refused(MOVED_TOO_OFTEN)
    placed = _placed(search, start, any_time)
    if all(getattr(old, name) == placed[name] for name in ("resource_id", "room_id", "starts_at", "ends_at")):
        return old
    if start == old.starts_at:
        del placed["unreminded_since"]
    else:
        telling.take_back(db, old)
    moves = old.moves + (not search.by_staff)
    is_chosen = is_chosen and len(search.candidates.givers) == 1  # It may be the room that was named.
    row = revise(db, old, **placed, moves=moves, is_resource_chosen=is_chosen or old.is_resource_chosen)
    previous = bookings.local(db, old.starts_at)
    events.emit(db, events.MOVED, row, by_staff=search.by_staff, previous_starts_at=previous)
    if not search.by_staff:
        telling.tell_team(db, telling.CUSTOMER_MOVED, row, old)
    return row


def cancel(db: Db, old: Row, *, by_staff: bool) -> Row:
    _check_changeable(db, old, by_staff)
    row = revise(db, old, status="cancelled")
    books.void_charge_of(db, row.id)
    telling.take_back(db, row)
    events.emit(db, events.CANCELLED, row, by_staff=by_staff)
    if not by_staff:
        telling.tell_team(db, telling.CUSTOMER_CANCELLED, row)
    return row


def charge(db: Db, row: Row, amount: int) -> None:
    books.charge(db, row.contact_id, amount, row.service, kind="booking", record_id=row.id)


def revise(db: Db, row: Row, **values: Any) -> Row:
    db.update(appointments, row.id, **values, revision=row.revision + 1, updated_at=now())
    return bookings.get(db, row.id)


def why_customer_cannot_change(db: Db, row: Row) -> Phrase | None:
    if row.status != "booked" or row.starts_at <= now():
        return IS_OVER
    return TOO_LATE if row.starts_at - now() < timedelta(hours=rules_of(db).change_notice_hours) else None


def _check_changeable(db: Db, row: Row, by_staff: bool) -> None:
    if row.status != "booked":
        raise Refused(IS_OVER)
    if not by_staff and (why := why_customer_cannot_change(db, row)):
        raise Refused(why)


def _placed(search: Search, start: datetime, any_time: bool) -> dict[str, Any]:
    return {
        **search.place(start, any_time=any_time)._asdict(),
        "starts_at": start,
        "ends_at": start + search.size.work,
        "busy_until": search.size.taken_from(start).end,
        "unreminded_since": now(),
    }
