"""Loads what each contact owed before the business came here. A new figure replaces the one loaded before."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from assistants.capabilities.accounts import books, openings
from assistants.capabilities.accounts.exporting import export
from assistants.capabilities.imports import (
    Change,
    Column,
    Importer,
    Line,
    Problem,
    Row,
    Trail,
    contact_records,
    contact_sheet,
)
from assistants.capabilities.imports.contact_sheet import Person
from gateway import money
from gateway.capability.types import BY_STAFF
from gateway.db import Db, ours
from gateway.identity import contacts
from gateway.language import Phrase
from gateway.search.words import words_of

COLUMNS = [
    *(each for each in contact_sheet.COLUMNS if each.name not in ("tags", "note")),
    Column(
        "balance",
        "Balance, Opening balance, Balance due, Amount due, Owes, Owed, Saldo, Saldo inicial, Saldo pendiente, "
        "Saldo deudor, Saldo devedor, Deuda, Dívida, Valor devido, Amount, Importe, Monto, Valor",
        required=True,
    ),
    Column("since_opening", "Since opening"),
]

_TWICE = Phrase(
    "Row {row} is about the same contact. Give each contact one row, with their whole balance.",
    "La fila {row} es del mismo contacto. Deja una sola fila por contacto, con todo su saldo.",
    "A linha {row} é do mesmo contato. Deixe uma só linha por contato, com todo o saldo.",
)
_SEVERAL = Phrase(
    "This fits several contacts. Give a phone or email that only one of them has.",
    "Esto coincide con varios contactos. Indica un teléfono o correo que tenga solo uno de ellos.",
    "Isto corresponde a vários contatos. Informe um telefone ou e-mail que só um deles tenha.",
)
_NAMESAKE = Phrase(
    "Row {row} has this name too. If they are two people, give each a phone or email.",
    "La fila {row} también tiene este nombre. Si son dos personas, indica un teléfono o correo de cada una.",
    "A linha {row} também tem este nome. Se forem duas pessoas, informe um telefone ou e-mail de cada uma.",
)
_REFUNDED = Phrase(
    "Part of the balance loaded before was refunded, so it cannot be replaced. Add a charge or a payment instead.",
    "Se devolvió parte del saldo cargado antes, así que no se puede reemplazar. Agrega un cargo o un pago.",
    "Parte do saldo anterior foi reembolsada, então ele não pode ser trocado. Adicione uma cobrança ou um pagamento.",
)
_GONE = Phrase(
    "This contact was merged or erased meanwhile.",
    "Este contacto se fusionó o se borró mientras tanto.",
    "Este contato foi mesclado ou apagado nesse meio-tempo.",
)

_people = contacts.contacts.c
# Anyone can choose a name, so only one that staff wrote or accepted leads to an account.
_VOUCHED_NAMES = sa.select(_people.id, _people.name).where(
    ours(contacts.contacts), ~_people.is_lead, (_people.name_author == BY_STAFF) | _people.began_as_lead
)


@dataclass(slots=True)
class Balance:
    person: Person
    amount: int  # Below zero, in their favour.
    since_opening: int  # In an export: how much of it comes from charges and payments made there.
    # From the whole file and the database:
    named: tuple[
        str, ...
    ] = ()  # The contact with its id or, with no phone or email, those who have its name.
    repeats: int | None = None  # An earlier row about the same contact.
    contact_id: str = ""  # As the last plan found it. Empty for someone new.

    @property
    def is_from_here(self) -> bool:
        return self.person.own_id in self.named

    @property
    def opening(self) -> int:
        return self.amount - self.since_opening if self.is_from_here else self.amount


def _read(row: Row) -> Balance | None:
    if (amount := row.money("balance", signed=True)) is None:
        return None
    person = contact_sheet.read(row)
    return Balance(person, amount, (row.money("since_opening", signed=True) or 0) if person.own_id else 0)


def _name_key(name: str) -> str:
    return " ".join(words_of(name))


def _gather(lines: Sequence[Line[Balance]]) -> Iterator[Line[Balance] | Problem]:
    """Even two equal rows may be two debts, so they are never taken for one."""
    row_of: dict[str, int] = {}
    identified: dict[str, int] = {}
    if not all(line.record.person.handles for line in lines):
        identified = {
            _name_key(each.record.person.name): each.row for each in lines if each.record.person.handles
        }
    kept = []
    for line in lines:
        person, own_id, first = line.record.person, line.record.person.own_id, line.row
        for key in person.handles or [own_id or _name_key(person.name)]:
            first = min(first, row_of.setdefault(key, line.row))
        if first != line.row:
            yield Problem(line.row, _TWICE.format(row=first))
        elif not (person.handles or own_id) and (other := identified.get(_name_key(person.name))):
            yield Problem(line.row, _NAMESAKE.format(row=other))
        else:
            kept.append(line)
    # In this order, a batch touches few pages of the index of phones and emails.
    yield from sorted(kept, key=lambda line: line.record.person.main_handle)


def _match(db: Db, lines: Sequence[Line[Balance]]) -> None:
    """Reads the contacts' names once, and finds the rows that reach one contact by different details."""
    balances = [line.record for line in lines]
    here = db.find_all(contacts.contacts, [each.person.own_id for each in balances if each.person.own_id])
    named: dict[str, list[str]] = defaultdict(list)
    if not all(each.person.handles or each.person.own_id in here for each in balances):
        for id, name in db.all(_VOUCHED_NAMES):
            named[_name_key(name)].append(id)
    for each in balances:
        if each.person.own_id in here:
            each.named = (each.person.own_id,)
        elif not each.person.handles:
            each.named = tuple(named[_name_key(each.person.name)])
    about = defaultdict(list)
    for line, ids in zip(lines, _candidates(db, balances), strict=True):
        if len(ids) == 1:
            about[ids.pop()].append(line)
    for first, *others in (
        sorted(each, key=lambda line: line.row) for each in about.values() if len(each) > 1
    ):
        for line in others:
            line.record.repeats = first.row


def _candidates(db: Db, balances: Sequence[Balance]) -> list[set[str]]:
    """For each, the contacts that it may be about."""
    holders = contacts.holders(db, [handle for each in balances for handle in each.person.handles])
    return [{*each.named, *filter(None, map(holders.get, each.person.handles))} for each in balances]


def _plan(db: Db, lines: Sequence[Line[Balance]]) -> Iterator[Change[Balance] | Problem]:
    contacts.lock_identities(db)
    books.lock(db)
    candidates = _candidates(db, [line.record for line in lines])
    loaded = openings.of(db, set().union(*candidates))
    still_there = db.find_all(contacts.contacts, [id for line in lines for id in line.record.named])
    for line, ids in zip(lines, candidates, strict=True):
        balance, id = line.record, next(iter(ids), "")
        before = loaded[id]
        if len(ids) > 1:
            yield Problem(line.row, _SEVERAL)
        elif balance.repeats:
            yield Problem(line.row, _TWICE.format(row=balance.repeats))
        elif balance.named and id not in still_there:
            yield Problem(line.row, _GONE)
        elif balance.opening == before.amount:
            continue
        elif before.has_refunds:
            yield Problem(line.row, _REFUNDED)
        elif (
            id
            and balance.since_opening
            and not balance.is_from_here
            and books.balance(db, id) != before.amount
        ):
            yield Problem(
                line.row, _GONE
            )  # Its charges may have moved to this contact, and would count twice.
        else:
            balance.contact_id = id
            yield Change(line, before.amount or None)


def _describe(db: Db, change: Change[Balance]) -> str:
    person = change.line.record.person
    return f"{person.name or person.main_handle}: {money.from_minor(db.assistant, change.line.record.amount)}"


def _write(db: Db, changes: Sequence[Change[Balance]]) -> Trail:
    new = contact_records.with_ids(
        [each.line.record.person for each in changes if not each.line.record.contact_id]
    )
    contact_records.add(db, new)
    new_ids = iter(new)
    amounts = {
        each.line.record.contact_id or next(new_ids): (each.existing or 0, each.line.record.opening)
        for each in changes
    }
    openings.replace(db, {id: after for id, (_, after) in amounts.items()})
    return {"contacts": list(new), "amounts": amounts}


def _undo(db: Db, trail: Trail) -> None:
    """A payment made meanwhile stays, as credit if nothing else is owed."""
    contacts.lock_identities(db)
    books.lock(db)
    ids = db.find_all(contacts.contacts, trail["amounts"]).keys()
    loaded = openings.of(db, ids)
    earlier = {
        id: before
        for id, (before, after) in trail["amounts"].items()
        if id in ids and loaded[id].amount == after and not loaded[id].has_refunds
    }
    openings.replace(db, earlier)
    contact_records.take_back(db, trail["contacts"])


IMPORTER = Importer(
    kind="balances",
    title=Phrase("Opening balances", "Saldos iniciales", "Saldos iniciais"),
    domains=["payments", "contacts"],
    columns=COLUMNS,
    read=_read,
    gather=_gather,
    match=_match,
    plan=_plan,
    describe=_describe,
    write=_write,
    undo=_undo,
    export=export,
)
