"""What a sheet of contacts says, also when it is Google Contacts' export."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistants.capabilities.imports.columns import OWN_ID, Column
from assistants.capabilities.imports.importer import Line
from assistants.capabilities.imports.problems import BadCell, Problem
from assistants.capabilities.imports.rows import Row
from gateway.language import Phrase
from gateway.search.words import words_of

_LONGEST_NAME, _LONGEST_TAG = 100, 60
_BETWEEN_TAGS = re.compile(r":::|[,;|\n]")

COLUMNS = (
    Column(
        "name",
        "Name, Full name, Nombre completo, Nome completo, Nombre y apellido, Nombres y apellidos, Apellido y nombre, "
        "Nombre, Nome, Nombres, Customer name, Client name, Contact name, Display name, Nombre del cliente, "
        "Nome do cliente, Customer, Client, Cliente, Patient, Paciente, Contact, Contacto, Contato, "
        "Student, Alumno, Aluno, Nome do tutor, Tutor",
    ),
    Column(
        "phone",
        "Phone, Phone number, Phone - Value, Telephone, Tel, Mobile, Mobile phone, Mobile number, Cell, Cell phone, "
        "Home phone, Work phone, Business phone, Landline, WhatsApp, Teléfono, Teléfonos, Número de teléfono, Celular, "
        "Cel, Móvil, Teléfono móvil, Teléfono celular, Número de celular, Teléfono fijo, Fijo, Telefone, Fone, "
        "Telefone celular, Telefone fixo, Número de telefone, Teléfono de contacto, Tel / Cel, Teléfono / WhatsApp, "
        "Celular / WhatsApp, Telefone / WhatsApp, Número de WhatsApp, WhatsApp number",
        many=True,
    ),
    Column(
        "email",
        "Email, Email address, E-mail - Value, Mail, Correo, Correo electrónico, Dirección de correo, "
        "Dirección de correo electrónico, Endereço de e-mail, Correio eletrônico",
        many=True,
    ),
    Column(
        "tags",
        "Tags, Tag, Labels, Group membership, Etiquetas, Etiqueta, Grupo, Grupos, Marcadores",
        many=True,
    ),
    Column(
        "note",
        "Notes, Note, Comments, Notas, Nota, Observaciones, Comentarios, Observações, Observação, Obs",
        many=True,
    ),
    Column("first", "First name, Given name, Primer nombre, Nombre de pila, Primeiro nome"),
    Column("middle", "Middle name, Additional name, Segundo nombre, Nome do meio"),
    Column(
        "last",
        "Last name, Family name, Surname, Apellido, Apellidos, Apellido paterno, Apellido materno, "
        "Primer apellido, Segundo apellido, Sobrenome",
        many=True,
    ),
    Column(
        "company",
        "Company, Organization, Organization name, Organization 1 - Name, Empresa, Razón social, Razão social",
    ),
    OWN_ID,
)

_NOBODY = Phrase(
    "It has no name, phone or email.",
    "No tiene nombre, teléfono ni correo.",
    "Não tem nome, telefone nem e-mail.",
)
_TOO_LONG = Phrase("A tag is too long.", "Una etiqueta es demasiado larga.", "Uma etiqueta é longa demais.")
_SHARED = Phrase(
    "{value} is also in row {row}. A phone or email belongs to one contact: keep it in one row.",
    "{value} también está en la fila {row}. Un teléfono o correo es de un solo contacto: déjalo en una fila.",
    "{value} também está na linha {row}. Um telefone ou e-mail é de um só contato: mantenha-o em uma linha.",
)


@dataclass(slots=True)
class Person:
    name: str
    handles: tuple[str, ...] = ()  # Phones, and then emails.
    tags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    own_id: str = ""  # In an export. With no phone or email, later the contact that the row turns out to be.

    @property
    def main_handle(self) -> str:
        return self.handles[0] if self.handles else ""

    @property
    def details(self) -> tuple[tuple[str, ...], ...]:
        return self.handles, self.tags, self.notes

    def joined(self, other: "Person") -> "Person":
        pairs = zip(self.details, other.details, strict=True)
        handles, tags, notes = (tuple(dict.fromkeys(mine + theirs)) for mine, theirs in pairs)
        return Person(self.name or other.name, handles, tags, notes, self.own_id)


def read(row: Row) -> Person:
    company, name = row.line("company", _LONGEST_NAME), _name(row)
    handles = (*row.phones("phone"), *row.emails("email"))
    own_id = row.text(OWN_ID.name)
    if not (handles or (own_id and name) or words_of(name or company)):
        raise BadCell(_NOBODY)
    written = row.texts("note") + ([company] if name and company else [])
    return Person(
        name or company, handles, _tags(row) if row.has("tags") else (), tuple(dict.fromkeys(written)), own_id
    )


def _tags(row: Row) -> tuple[str, ...]:
    """Without Google's own, such as "* myContacts"."""
    given = (" ".join(tag.lower().split()) for cell in row.texts("tags") for tag in _BETWEEN_TAGS.split(cell))
    kept = tuple(dict.fromkeys(tag for tag in given if tag and not tag.startswith("* ")))
    if any(len(tag) > _LONGEST_TAG for tag in kept):
        raise BadCell(_TOO_LONG, "tags")
    return kept


def _name(row: Row) -> str:
    """Beside a surname, "Nombre" is the first name; "Name" may be the whole of it."""
    name = row.line("name", _LONGEST_NAME) or row.line("first", _LONGEST_NAME)
    for column in ("middle", "last"):
        if (part := row.line(column, _LONGEST_NAME)) and f" {part} " not in f" {name} ":
            name = f"{name} {part}".lstrip()
    return name


def gather(lines: Sequence[Line[Person]]) -> Iterator[Line[Person] | Problem]:
    """Rows with one name and a phone or email in common are one person."""
    people: list[Line[Person]] = []
    first_with: dict[object, Line[Person]] = {}
    for line in lines:
        person, first = line.record, line
        keys = person.handles or [person.own_id or (person.name,)]
        if first_with.keys().isdisjoint(keys):
            people.append(line)
        else:
            earlier = {first_with[key].row: key for key in keys if key in first_with}
            row, key = earlier.popitem()
            first = first_with[key]
            if earlier or not are_alike(person.name, first.record.name):
                yield Problem(line.row, _SHARED.format(value=key, row=row))
                continue
            first.record = first.record.joined(person)
        for key in keys:
            first_with[key] = first
    # In this order, a batch touches few pages of the index of phones and emails.
    yield from sorted(people, key=lambda line: line.record.main_handle)


def are_alike(name: str, other: str) -> bool:
    return not name or not other or sorted(words_of(name)) == sorted(words_of(other))
