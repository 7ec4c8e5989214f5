"""A spreadsheet of bookings, row by row. No database, no clock."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from assistants.capabilities.appointments.periods import DAY, MINUTE, Period
from assistants.capabilities.appointments.tables import Status
from assistants.capabilities.appointments.typed import name_key
from assistants.capabilities.imports import BadCell, Column, Line, Problem, Row, without_repeats
from assistants.capabilities.imports.columns import OWN_ID
from gateway.ids import digest
from gateway.language import Phrase

COLUMNS = [
    Column("date", "Date, Fecha, Data, Day, Día, Start date, Fecha de inicio, Data de início, Date and time, "
           "Fecha y hora, Data e hora, Appointment date, Fecha del turno, Fecha de la cita, Start, Starts at, "
           "Inicio, When", required=True),
    Column("time", "Time, Hora, Horario, Start time, Hora de inicio, Start, Inicio, Desde, From"),
    Column("end", "End time, End, Ends at, Hora de fin, Fin, Hasta, Hora de término, Término, Fim, Até, Until"),
    Column("minutes", "Minutes, Duration, Length, Minutos, Duración, Duração"),
    Column("service", "Service, Servicio, Serviço, Treatment, Tratamiento, Tratamento, Procedimento, Type, Tipo"),
    Column("resource", "Staff, Professional, Profesional, Profissional, Provider, Employee, Empleado, Stylist, "
           "Estilista, Doctor, Médico, With, Con, Com, Recurso"),
    Column("room", "Room, Sala, Consultorio"),
    Column("name", "Customer, Client, Cliente, Customer name, Client name, Nombre del cliente, Nome do cliente, "
           "Patient, Paciente, Name, Full name, Nombre, Nome, Nombre y apellido, First name, Contact, Contacto"),
    Column("surname", "Last name, Surname, Apellido, Apellidos, Sobrenome"),
    Column("phone", "WhatsApp, Mobile, Celular, Móvil, Cel, Phone, Phone number, Teléfono, Telefone, Tel"),
    Column("landline", "Landline, Teléfono fijo, Fijo, Telefone fixo"),
    Column("email", "Email, Correo, Correo electrónico, Mail"),
    Column("for_name", "For, Para, Attendee, Asistente, Pet, Mascota"),
    Column("price", "Price, Precio, Preço, Valor, Importe"),
    Column("status", "Status, Estado, Situação"),
    Column("note", "Notes, Note, Notas, Nota, Comments, Comentarios, Observaciones, Observações, Obs"),
    OWN_ID,
]  # fmt: skip

# By how the word starts, so that gender and number do not matter.
_STATUS_WORDS: dict[Status, str] = {
    "booked": "book,confirm,schedul,pend,unconfirmed,reserv,agendad,marcad,programad,activ,ativ",
    "completed": "complet,done,attended,atendid,realizad,finalizad,conclui,asistio,compareceu",
    "no_show": "no show,no-show,no_show,noshow,missed,absent,ausente,falt,no asistio,no vino,nao compareceu",
    "cancelled": "cancel,anulad,desmarcad",
}

_DURATION = re.compile(r"(?:(?P<hours>\d\d?) ?(?::|h[a-z]*) ?)?(?P<minutes>\d{1,4})?(?::00| ?m[a-z]*\.?)?")

_NO_DATE = Phrase("Give the date and the time.", "Indica la fecha y la hora.", "Informe a data e o horário.")
_NOBODY = Phrase(
    "Give the customer's name, phone or email.",
    "Indica el nombre, el teléfono o el correo del cliente.",
    "Informe o nome, o telefone ou o e-mail do cliente.",
)
_BAD_LENGTH = Phrase(
    "A booking lasts between 5 minutes and 24 hours. Give its length in minutes.",
    "Una reserva dura entre 5 minutos y 24 horas. Indica su duración en minutos.",
    "Um agendamento dura de 5 minutos a 24 horas. Informe a duração em minutos.",
)
_BAD_STATUS = Phrase(
    "Write booked, completed, no-show or cancelled.",
    "Escribe reservada, completada, ausente o cancelada.",
    "Escreva agendado, concluído, faltou ou cancelado.",
)
_UNNAMED_SERVICE = Phrase("Appointment", "Cita", "Atendimento")


@dataclass(slots=True)
class Record:
    starts_at: datetime
    minutes: int  # Until the whole file has been matched, 0 if the row does not say.
    service: str
    resource: str
    room: str  # Taken as well. Once the file has been matched, it may be one that the row did not name.
    name: str
    handles: tuple[str, ...]  # A phone, an email, or both.
    for_name: str
    price: int | None
    status: Status
    note: str
    own_id: str
    key: str  # The same booking has the same one in every export.
    digest: str  # Of the key, as it is stored.
    # From the rest of the file, since rows meet the database only a few at a time:
    whose: str | None = (
        None  # The key of its person or room: "" where there is none, None if it is one of several.
    )
    overlaps: int | None = None  # An earlier row.
    is_room_taken: bool = False
    all_resources: tuple[str, ...] = ()
    all_rooms: tuple[str, ...] = ()

    @property
    def period(self) -> Period:
        return Period(self.starts_at, self.starts_at + self.minutes * MINUTE)


def read(row: Row) -> Record:
    starts_at = row.moment("date", "time")
    if starts_at is None:
        raise BadCell(_NO_DATE, "date")
    name, own_id = f"{row.line('name', 100)} {row.line('surname', 100)}".strip(), row.text(OWN_ID.name)
    handles = (*(row.phones("phone") or row.phones("landline"))[:1], *row.emails("email")[:1])
    if not (who := own_id or next(iter(handles), "") or name_key(name)):
        raise BadCell(_NOBODY, "name")
    service = row.line("service", 100) or _UNNAMED_SERVICE[row.settings.language]
    for_name, status = row.text("for_name", 100), _status(row.text("status"))
    key = own_id or f"{starts_at} {name_key(service)} {who} {name_key(for_name or name)}"
    what = (starts_at, _minutes(row, starts_at) or 0, service, row.line("resource", 100))
    return Record(
        *what,
        row.line("room", 100),
        name,
        handles,
        for_name,
        row.money("price"),
        status,
        row.text("note", 1000),
        own_id,
        key,
        digest(key),
    )


def gather(lines: Sequence[Line[Record]]) -> Iterator[Line[Record] | Problem]:
    return without_repeats(sorted(lines, key=lambda line: line.record.starts_at), lambda record: record.key)


@lru_cache(256)
def _status(text: str) -> Status:
    word = name_key(text) or "booked"
    for status, starts in _STATUS_WORDS.items():
        if word.startswith(tuple(starts.split(","))):
            return status
    raise BadCell(_BAD_STATUS, "status")


def _minutes(row: Row, starts_at: datetime) -> int | None:
    if text := row.text("minutes"):
        column, minutes = "minutes", _duration(row, text)
    elif row.text("end"):
        column, minutes = "end", (_end(row, starts_at) - starts_at) // MINUTE
    else:
        return None
    if minutes is not None and not 5 <= minutes <= 24 * 60:
        raise BadCell(_BAD_LENGTH, column)
    return minutes


def _duration(row: Row, text: str) -> int | None:
    match = _DURATION.fullmatch(name_key(text))
    if match and not text.isdecimal():
        return int(match["hours"] or 0) * 60 + int(match["minutes"] or 0)
    return row.integer("minutes")


def _end(row: Row, starts_at: datetime) -> datetime:
    """A time alone is on the day that the booking starts, or else just past midnight."""
    try:
        at = row.time_of_day("end")
    except BadCell:
        return row.moment("end") or starts_at
    start = starts_at.astimezone(row.settings.timezone)
    end = datetime.combine(start.date(), at or start.time(), (at and at.tzinfo) or start.tzinfo)
    return (end + DAY if end < start and end.hour < 6 <= start.hour else end).astimezone(UTC)
