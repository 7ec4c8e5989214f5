"""Bookings, leads and conversations over a period."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from assistants.capabilities.appointments.tables import appointments, resources, services
from assistants.capabilities.orders.tables import SOLD, orders
from assistants.capabilities.reports.periods import Period, Since
from assistants.capabilities.reports.usage import usage_in
from gateway.capability.decorators import query
from gateway.capability.types import Trusted
from gateway.conversations import inbox
from gateway.conversations.records import conversations
from gateway.days import Day
from gateway.db import Db, ours
from gateway.identity.contacts import BEGAN_AS_LEAD, contacts
from gateway.language import Phrase

MOST_SHARES = 20


@dataclass
class Share:
    name: Trusted
    count: int


@dataclass
class DayCount:
    date: date
    count: int


@dataclass
class Bookings:
    since: date
    until: date
    bookings: int
    completed: int
    no_show: int
    cancelled: int
    services: list[Share]
    resources: list[Share]
    days: list[DayCount]


@dataclass
class Leads:
    since: date
    until: date
    leads: int
    accepted: int | None
    bought_or_booked: int | None
    days: list[DayCount]


@dataclass
class Conversations:
    since: date
    until: date
    conversations: int
    turns: int
    waiting_now: int
    channels: list[Share]
    days: list[DayCount]


@dataclass
class Handoffs:
    since: date
    until: date
    handoffs: int
    days: list[DayCount]


@query(
    scopes=["reports:read"], title=Phrase("Bookings report", "Informe de reservas", "Relatório de reservas")
)
def reports_bookings(
    db: Db, since: Since = None, until: Day | None = None, daily: bool = False, breakdown: bool = True
) -> Bookings:
    """Bookings that start in a period, which may be in the future. `bookings` leaves out the cancelled."""
    period, starts_at = Period.of(db, since, until), appointments.c.starts_at
    by_status = period.tally(starts_at, by=appointments.c.status)
    statuses, by_id = by_status.by_key, Counter[str]()
    if breakdown:
        links = (appointments.c.service_id, appointments.c.resource_id)
        kept = period.select(starts_at, *links, sa.func.count()).where(appointments.c.status != "cancelled")
        for *ids, count in db.all(kept.group_by(*links)):
            by_id.update(dict.fromkeys(filter(None, ids), count))

    def shares(table: sa.Table) -> list[Share]:
        named = [Share(row.name, by_id[id]) for id, row in db.find_all(table, by_id).items()]
        return sorted(named, key=lambda each: (-each.count, each.name))[:MOST_SHARES]

    return Bookings(
        period.since,
        period.until,
        statuses.total() - statuses["cancelled"],
        statuses["completed"],
        statuses["no_show"],
        statuses["cancelled"],
        shares(services),
        shares(resources),
        [DayCount(day, by_status.on(day) - by_status.days[day]["cancelled"]) for day in period.days if daily],
    )


@query(
    scopes=["reports:read"],
    title=Phrase("Leads report", "Informe de interesados", "Relatório de interessados"),
)
def reports_leads(
    db: Db, since: Since = None, until: Day | None = None, daily: bool = False, breakdown: bool = True
) -> Leads:
    """How many people left their details in a period, and how many of them have since bought or booked."""
    period = Period.of(db, since, until)
    has_ordered = sa.exists(1).where(orders.c.contact_id == contacts.c.id, orders.c.status.in_(SOLD))
    has_booked = sa.exists(1).where(
        appointments.c.contact_id == contacts.c.id, appointments.c.status != "cancelled"
    )
    outcomes = [sa.case((each, 1), else_=0) for each in (~contacts.c.is_lead, has_ordered | has_booked)]
    leads, *fared = period.tallies(
        contacts.c.created_at, sa.text(BEGAN_AS_LEAD), of=[1, *outcomes] if breakdown else [1]
    )
    accepted, won = (each.total for each in fared) if breakdown else (None, None)
    days = [DayCount(day, leads.on(day)) for day in period.days if daily]
    return Leads(period.since, period.until, leads.total, accepted, won, days)


@query(
    scopes=["reports:read"],
    title=Phrase("Conversations report", "Informe de conversaciones", "Relatório de conversas"),
)
def reports_conversations(
    db: Db, since: Since = None, until: Day | None = None, daily: bool = False
) -> Conversations:
    """Customers' conversations with the assistant in a period, its turns, and how many wait for a person now."""
    period = Period.of(db, since, until)
    usage, channels, by_day = usage_in(period), Counter[str](), Counter[date]()
    for day, used in usage.items():
        for channel, by_gap in used["conversations"].items():
            by_day[day] += sum(by_gap.values())
            # Each counts on the first of its days in the period.
            elapsed = (day - period.since).days
            channels[channel] += sum(count for gap, count in by_gap.items() if not 0 < int(gap) <= elapsed)
    waiting = sa.select(sa.func.count()).where(ours(conversations), inbox.assigned_to(None))
    return Conversations(
        period.since,
        period.until,
        channels.total(),
        sum(used["turns"] for used in usage.values()),
        db.run(waiting.where(conversations.c.mode == "requested")).scalar_one(),
        [Share(*each) for each in channels.most_common()],
        [DayCount(day, by_day[day]) for day in period.days if daily],
    )


@query(
    scopes=["reports:read"],
    tool=False,
    title=Phrase("Handoffs report", "Informe de derivaciones", "Relatório de transferências"),
)
def reports_handoffs(db: Db, since: Since = None, until: Day | None = None, daily: bool = False) -> Handoffs:
    """The conversations in which a person was asked for. Each counts once a day."""
    period = Period.of(db, since, until)
    asked = Counter({day: used["handoffs"] for day, used in usage_in(period).items()})
    days = [DayCount(day, asked[day]) for day in period.days if daily]
    return Handoffs(period.since, period.until, asked.total(), days)
