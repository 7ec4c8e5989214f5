"""A form is drawn from its capability's schema."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from channels.panel.posted import WAS, plain
from gateway.capability.shape import Schema
from gateway.executor.wording import word_for
from gateway.ids import digest, new_id
from gateway.language import Phrase

if TYPE_CHECKING:
    from channels.panel.visit import Visit

LONGEST_LINE = 300  # A text that may be longer gets a box of several lines.

CHECK_FIELDS = Phrase(
    "Nothing was saved. Check the marked fields.",
    "No se guardó nada. Revisa los campos marcados.",
    "Nada foi salvo. Confira os campos marcados.",
)
_CHANGED_MEANWHILE = Phrase(
    "Someone changed this while you were editing. Their changes are shown with yours: check them and save again.",
    "Alguien cambió esto mientras editabas. Sus cambios aparecen junto a los tuyos: revísalos y guarda de nuevo.",
    "Alguém alterou isto enquanto você editava. As alterações aparecem com as suas: confira e salve de novo.",
)
_ALREADY_SENT = Phrase(
    "This form had already been sent, with other values. Check what was saved before sending it again.",
    "Este formulario ya se había enviado con otros valores. Revisa lo guardado antes de enviarlo de nuevo.",
    "Este formulário já tinha sido enviado com outros valores. Confira o que foi salvo antes de enviar de novo.",
)
_IN_A_FORMS_WORDS = {"precondition_failed": _CHANGED_MEANWHILE, "idempotency_key_reused": _ALREADY_SENT}
_BAD_VALUE = Phrase("{why}.", "Falta este valor o no es válido.", "Este valor está faltando ou não é válido.")
_KIND_OF_FORMAT = {"date": "date", "date-time": "datetime-local", "time": "time"}
_KIND_OF_TYPE = {"boolean": "checkbox", "integer": "number", "number": "number"}
_KIND_OF_NAME = {"email": "email", "phone": "tel"}


@dataclass
class Field:
    id: str
    name: str
    label: Phrase | str
    kind: str  # An input's type, or select, checkboxes or textarea.
    values: list[str]
    was: str
    options: Sequence[tuple[str, Phrase | str]]
    attributes: dict[str, Any]
    error: Phrase | None


class Form:
    """One form as it is drawn. `name` is its command, or one of its page's own handlers."""

    def __init__(
        self, visit: "Visit", name: str, record: dict[str, Any] | None = None, id: str | None = None
    ) -> None:
        self._visit, self._record = visit, record or {}
        self.name, self.id = name, f"{name}-{id}" if id else name
        self._schema = visit.schema(name) if visit.can(name) else None
        capability = visit.assistant.capabilities.get(name)
        self.exists = capability is None or self._schema is not None
        self.etag = self._record.get("etag") if capability and capability.takes_etag else None
        self._error = visit.posted.error if visit.posted["_form"] == self.id else None
        visit.posted.is_shown |= self._error is not None
        self._problems = dict(each.split(": ", 1) for each in self._explained() if ": " in each)
        self._is_marked = False
        in_doubt = self._error and self._error.code in ("in_progress", "outcome_unknown")
        self.key = visit.posted["_key"] if in_doubt else new_id("frm")

    @property
    def message(self) -> Phrase | str | None:
        """Why it was refused. Ask after drawing the fields."""
        if self._error and self._error.code in _IN_A_FORMS_WORDS:
            return _IN_A_FORMS_WORDS[self._error.code]
        return self._error and (CHECK_FIELDS if self._is_marked else self._error.message)

    def field(self, name: str, value: Any = None, kind: str = "", options: Any = None) -> Field | None:
        """None if the capability has no such parameter for this speaker."""
        schema, is_required = self._find(name)
        if schema is None and kind != "file":
            return None
        schema, word = schema or {}, name.rpartition(".")[2]
        assistant = self._visit.assistant
        if options is None:
            choices = plain(schema.get("items", schema)).get("enum", ())
            options = [(each, word_for(assistant, str(each))) for each in choices]
        kind = kind or _kind(schema, word, has_options=bool(options))
        initial = self._texts(self._record.get(name, schema.get("default")) if value is None else value, kind)
        problem = self._problems.get(name)
        self._is_marked |= problem is not None
        return Field(
            f"{self.id}-{name}",
            name,
            word_for(assistant, word),
            kind,
            self._typed(name, initial) if kind != "password" else [],
            _fingerprint(initial),
            [(str(key), label) for key, label in options],
            _limits(schema, kind) | {"required": "" if is_required and "checkbox" not in kind else None},
            _BAD_VALUE.format(why=problem) if problem else None,
        )

    def _explained(self) -> list[str]:
        return (
            self._error.message.split("; ") if self._error and self._error.code == "invalid_arguments" else []
        )

    def _find(self, name: str) -> tuple[Schema | None, bool]:
        if self._schema is None:
            return {}, False
        schema, is_required = self._schema, True
        for step in name.split("."):
            inner = schema.get("items") if step.isdigit() else schema.get("properties", {}).get(step)
            if inner is None:
                return None, False
            is_required &= step in schema.get("required", ())
            schema = plain(inner)
        return schema, is_required

    def _typed(self, name: str, initial: list[str]) -> list[str]:
        """After a refusal a field keeps what was typed in it. One left alone shows the record as it is now."""
        posted = self._visit.posted
        typed = [each for each in posted.fields.getall(name, ()) if each]
        typed = typed[-1:] if typed[:1] == ["false"] else typed
        return typed if self._error and _fingerprint(typed) != posted[WAS + name] else initial

    def _texts(self, value: Any, kind: str) -> list[str]:
        if isinstance(value, list):
            return [str(each) for each in value]
        if kind == "checkbox" or isinstance(value, bool):
            return ["true" if value else "false"]
        if value in (None, ""):
            return []
        if kind == "datetime-local":
            moment, zone = datetime.fromisoformat(str(value)), self._visit.assistant.settings.timezone
            return [f"{moment.astimezone(zone) if moment.tzinfo else moment:%Y-%m-%dT%H:%M}"]
        return [str(value)[:5] if kind == "time" else str(value)]


def _fingerprint(texts: list[str]) -> str:
    return digest(texts, size=4) if texts else ""


def _kind(schema: Schema, name: str, *, has_options: bool) -> str:
    if has_options:
        return "checkboxes" if schema.get("type") == "array" else "select"
    return (
        _KIND_OF_FORMAT.get(schema.get("format", ""))
        or _KIND_OF_TYPE.get(schema.get("type", ""))
        or _KIND_OF_NAME.get(name)
        or ("textarea" if schema.get("maxLength", 0) > LONGEST_LINE else "text")
    )


def _limits(schema: Schema, kind: str) -> dict[str, Any]:
    if kind == "number":
        step = 1 if schema.get("type") == "integer" else "any"
        least = schema.get("minimum", schema.get("exclusiveMinimum"))
        return {"min": least, "max": schema.get("maximum"), "step": step}
    return {"maxlength": schema.get("maxLength") if kind in ("text", "textarea", "email", "tel") else None}
