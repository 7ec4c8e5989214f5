"""Invented spreadsheets of each kind: plain ones, and full ones with more columns, accents and gaps."""

import random
from collections.abc import Callable
from datetime import timedelta

from benchmarks import invented
from gateway.clock import now

Sheet = list[dict[str, str]]

_AREA_CODES = ("11", "221", "223", "261", "341", "351", "381", "387", "2944", "3564")
_ACCENTS = str.maketrans("nu", "ñú")
_STAFF, _HOURS = 20, range(8, 18)


def contacts(count: int, is_full: bool) -> Sheet:
    chance = random.Random(7)
    prose = invented.Words(chance, 5000)
    rows = []
    for at, (name, phone, email) in enumerate(invented.people(count)):
        row = {"Nombre": name, "Celular": f"011 15 {phone[-8:]}", "Correo": email}
        if is_full:
            area, is_reachable = chance.choice(_AREA_CODES), at % 10
            local = str(at * 7919 % 800_000 + 200_000).rjust(10 - len(area), chance.choice("3456"))
            row = {
                "Nombre": name.translate(_ACCENTS) + ("" if is_reachable else f" {prose.take(2)}"),
                "Celular": f"({area}) {local[:-4]}-{local[-4:]}" if is_reachable else "",
                "Correo": email if is_reachable and at % 3 else "",
                "Etiquetas": chance.choice(("", "club", "mayorista, club", "taller")),
                "Notas": "" if at % 4 else prose.take(10),
                "Ciudad": prose.take(1),
            }
        rows.append(row)
    return rows


def products(count: int, is_full: bool) -> Sheet:
    chance = random.Random(7)
    categories, rows = invented.Words(chance, 40), []
    for name, sku, description in invented.products(count):
        row = {"Nombre": name, "SKU": sku, "Precio": _amount(chance), "Stock": str(chance.randrange(500))}
        if is_full:
            row |= {
                "Nombre": name.translate(_ACCENTS),
                "Costo": f"$ {_amount(chance)}",
                "Rubro": categories.take(1),
                "Descripción": description.translate(_ACCENTS),
                "Publicado": chance.choice(("sí", "no")),
            }
        rows.append(row)
    return rows


def balances(count: int, is_full: bool) -> Sheet:
    chance = random.Random(7)
    people = contacts(count, is_full)
    return [row | {"Saldo": ("-" if at % 9 == 0 else "") + _amount(chance)} for at, row in enumerate(people)]


def appointments(count: int, is_full: bool) -> Sheet:
    """Half of them are past. A customer comes ten times or, in a full sheet, twice."""
    chance = random.Random(7)
    customers = contacts(max(count // (2 if is_full else 10), 1), is_full)
    a_day, rows = _STAFF * len(_HOURS), []
    first = now().date() - timedelta(count // a_day // 2)
    for at in range(count):
        row = {
            "Fecha": f"{first + timedelta(at // a_day):%d/%m/%Y}",
            "Hora": f"{_HOURS[at % len(_HOURS)]}:00",
            "Servicio": chance.choice(("Corte", "Coloración", "Peinado")),
            "Profesional": f"Persona {at // len(_HOURS) % _STAFF}",
            **customers[at % len(customers)],
        }
        if is_full:
            status = chance.choice(("Confirmado", "Confirmado", "Cancelado"))
            row |= {"Duración": "45 min", "Precio": _amount(chance), "Estado": status}
        rows.append(row)
    return rows


def _amount(chance: random.Random) -> str:
    return f"{chance.randint(1, 99)}.{chance.randrange(1000):03},{chance.randrange(100):02}"


KINDS: dict[str, Callable[[int, bool], Sheet]] = {
    each.__name__: each for each in (contacts, products, appointments, balances)
}
