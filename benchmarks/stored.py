"""A year of a busy business, written straight into its tables."""

import random
from datetime import datetime, time, timedelta

import sqlalchemy as sa

from assistants.capabilities.accounts.tables import allocations, charges, payments
from assistants.capabilities.appointments.tables import appointments, resources, services
from assistants.capabilities.inventory.tables import variants
from assistants.capabilities.orders.tables import lines, orders
from gateway.clock import now
from gateway.conversations.history import turns
from gateway.conversations.records import conversations, messages
from gateway.db import Db, ours
from gateway.executor.audit import audit
from gateway.identity.contacts import contacts
from gateway.notices import notices

NAMES = ["Camila", "Julián", "Tomás", "Valentina", "Begoña", "João", "Lucía", "Mateo", "Inês", "Rocío"]
PARTS = ["chain", "helmet", "tube", "saddle", "brake", "pedal", "lock", "pump", "basket", "bell", "light"]
BOOKED_HOURS = range(8, 18)
PRICE = 1250

Rows = dict[sa.Table, list[dict[str, object]]]


def add_conversations(db: Db, numbers: range, total: int) -> None:
    """Each has four messages, two turns and two audit rows. One in five has a contact."""
    chance, owner = random.Random(numbers.start), next(iter(db.assistant.owners))
    rows: Rows = {each: [] for each in (contacts, conversations, messages, turns, audit, notices)}
    for n in numbers:
        at = now() - timedelta(days=365 * (total - n) / total)
        id, name, part = f"cnv_{n:016x}", chance.choice(NAMES), chance.choice(PARTS)
        contact = f"ct_{n:016x}" if n % 5 == 0 else None
        mode = "requested" if n % 2000 == 1 else "human" if n % 2000 == 2 else "assistant"
        tier, channel = "contact" if contact else "guest", "whatsapp" if n % 2 == 0 else "widget"
        who = {"tier": tier, "proof": "whatsapp" if n % 2 == 0 else "visitor", "name": name, "created_at": at}
        inside = {"conversation_id": id, "created_at": at}
        if contact:
            about = {"name": name, "name_author": "staff", "is_lead": False}
            rows[contacts].append({"id": contact, "created_at": at, "updated_at": at, **about})
        rows[conversations].append(
            who
            | {
                "id": id,
                "channel": channel,
                "address": f"+1555{n:07}" if n % 2 == 0 else id,
                "updated_at": at,
            }
            | {"standing": f"{tier} {contact}", "contact_id": contact, "language": "en"}
            | {"mode": mode, "assignee": owner if mode == "human" else None, "turns": 2}
            | {"last_seq": 4, "waiting_seq": 3, "answered_seq": 4}
        )
        said = [
            f"Do you have a {part}?",
            f"Yes, the {part} is in stock.",
            f"Order {n}, please",
            "It is yours.",
        ]
        flags = {"data": {}, "is_foreign": False, "is_private": False, "has_failed": False}
        rows[messages] += [
            inside | flags | {"seq": seq, "author": "user" if seq % 2 else "assistant", "text": text}
            for seq, text in enumerate(said, 1)
        ]
        usage = {
            "policy": "",
            "model": "claude-sonnet-5-6",
            "input_tokens": 900,
            "output_tokens": 60,
        }
        rows[turns] += [inside | usage | {"number": each, "through_seq": each * 2 - 1} for each in (1, 2)]
        call = {
            "scopes": "inventory:read",
            "any_scopes": "",
            "floor": "guest",
            "origin": "chat",
            "outcome": "ok",
        }
        rows[audit] += [
            who | inside | call | {"capability": each, "arguments": {"query": part}, "person": contact}
            for each in ("knowledge_search", "inventory_search")
        ]
        if n % 50 == 0:
            rows[audit].append(rows[audit][-1] | {"capability": "handoff_request"})
        if n % 20 == 0:
            to = {"member_id": owner, "standing": f"owner {owner}", "floor": "staff", "data": {}}
            rows[notices].append(
                to | {"created_at": at, "text": "A customer asks for a person.", "read_at": at}
            )
    for table, values in rows.items():
        db.insert_many(table, values)


def age_contacts(db: Db) -> None:
    """An import dates them all today. This spreads them over the year, and makes one in five a lead."""
    ids = ids_of(db, contacts)
    for day in range(365):
        is_lead = day % 5 == 0
        changes = {"created_at": now() - timedelta(days=day), "is_lead": is_lead, "began_as_lead": is_lead}
        db.update_where(contacts, contacts.c.id.in_(ids[day::365]), **changes)


def add_orders(db: Db, total: int) -> None:
    """Each has two lines and a charge. Nine in ten are paid and delivered."""
    chance, people, goods = random.Random(5), ids_of(db, contacts), ids_of(db, variants)
    rows: Rows = {each: [] for each in (orders, lines, charges, payments, allocations)}
    for n in range(total):
        at = now() - timedelta(days=365 * (total - n) / total)
        order, charge, payment = (
            f"{prefix}_{chance.getrandbits(64):016x}" for prefix in ("ord", "chg", "pay")
        )
        whose, amount = {"contact_id": chance.choice(people), "created_at": at}, 2 * PRICE
        is_paid = n % 10 > 0
        rows[orders].append(
            whose
            | {"id": order, "number": 1001 + n, "status": "fulfilled" if is_paid else "confirmed"}
            | {"language": "es", "total": amount, "placed_at": at, "confirmed_at": at}
        )
        line = {"order_id": order, "name": "Item", "name_author": "staff", "quantity": 1, "price": PRICE}
        rows[lines] += [line | {"position": each, "variant_id": chance.choice(goods)} for each in (0, 1)]
        rows[charges].append(
            whose
            | {"id": charge, "kind": "order", "record_id": order, "amount": amount, "paid": amount * is_paid}
            | {"description": f"#{1001 + n}", "description_author": "staff"}
        )
        if is_paid:
            how = {"method": chance.choice(["cash", "card", "transfer"]), "author": "staff"}
            rows[payments].append(
                whose | how | {"id": payment, "order_id": order, "amount": amount, "unused": 0}
            )
            rows[allocations].append(
                {"payment_id": payment, "charge_id": charge, "amount": amount, "from_credit": False}
            )
    for table, values in rows.items():
        db.insert_many(table, values)


def add_bookings(db: Db, total: int) -> None:
    """Everyone's day is full of one-hour bookings, until a month from now."""
    chance, people = random.Random(6), ids_of(db, contacts)
    offered, staff = ids_of(db, services), ids_of(db, resources)
    last_day, zone, rows = now().date() + timedelta(days=30), db.assistant.settings.timezone, []
    for n in range(total):
        slot, person = divmod(n, len(staff))
        days_before, hour = divmod(slot, len(BOOKED_HOURS))
        start = datetime.combine(last_day - timedelta(days=days_before), time(BOOKED_HOURS[hour]), zone)
        end, ended = start + timedelta(hours=1), chance.choice(["no_show", "cancelled", *["completed"] * 8])
        rows.append(
            {"id": f"apt_{n:016x}", "service_id": chance.choice(offered), "resource_id": staff[person]}
            | {"contact_id": chance.choice(people), "starts_at": start, "ends_at": end, "busy_until": end}
            | {"status": "booked" if start > now() else ended, "updated_at": start}
            | {"is_resource_chosen": True, "is_unverified": False}
        )
    db.insert_many(appointments, rows)


def ids_of(db: Db, table: sa.Table) -> list[str]:
    return list(db.run(sa.select(table.c.id).where(ours(table)).order_by(table.c.id)).scalars())
