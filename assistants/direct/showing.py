"""A result as Markdown that a person can read."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from assistants.direct import phrases
from gateway import markdown, money
from gateway.capability.shape import Shape
from gateway.conversations.turn import Turn
from gateway.executor.request import Outcome
from gateway.executor.wording import moment_in, word_for
from gateway.ids import RECORD_ID
from gateway.language import NO, YES, Phrase, said
from gateway.policy import Tier

MOST_PASSAGES = 2
_HEADINGS = ("name", "title")
_AMOUNTS = (
    "amount", "balance", "collected", "cost", "discount", "due", "owed_now", "paid", "price", "refunded", "sales",
    "total",
)  # fmt: skip
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_FLAG = re.compile("has_|is_")  # Worth saying only when it is true.
_HEADING_TRAIL = re.compile(r"\A[^\n]* › ([^\n]+)(?=\n)")
_LINK = re.compile(r"https?://[^\s<>]+")
_PROBLEM = re.compile(r"(?:^|; )([a-z_]\w*)(?:\.[^:;]*)?: ([^;]*)")
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def has_records(data: Any) -> bool:
    values = data.values() if isinstance(data, dict) else [data]
    return any(isinstance(each, list) and each for each in values)


def show_passages(turn: Turn, passages: list[dict[str, Any]]) -> str:
    source = phrases.SOURCE[turn.conversation.language]
    return "\n\n".join(
        _HEADING_TRAIL.sub(r"**\1**", each["text"]) + f"\n_{source}: {markdown.escape(each['source'])}_"
        for each in passages[:MOST_PASSAGES]
    )


def show_outcome(turn: Turn, name: str, outcome: Outcome, *, is_command: bool) -> str:
    language = turn.conversation.language
    if outcome.error:
        message = outcome.error.message
        return (
            show_mistake(turn, message) if outcome.code == "invalid_arguments" else markdown.escape(message)
        )
    writer = _Writer(turn, has_amounts=_currencies(outcome.data) == {turn.assistant.settings.currency})
    data = _in_words(turn, outcome.data, turn.assistant.capabilities[name].result.shape)
    shown = "\n".join(writer.lines(data))
    if is_command:
        return f"{phrases.DONE[language]}\n\n{shown}".strip()
    if not shown:
        return phrases.NOTHING_FOUND[language]
    return f"{shown}\n\n{phrases.STALE[language]}" if (outcome.provenance or {}).get("fallback") else shown


def show_mistake(turn: Turn, message: str) -> str:
    """The validator writes for programs, in English: `parameter: why; parameter: why`."""
    if not _PROBLEM.match(message):
        return markdown.escape(message)
    language, lines = turn.conversation.language, []
    for name, why in _PROBLEM.findall(message):
        word = said(word_for(turn.assistant, name), language)
        lines.append(markdown.escape(f"{word}: {why if language == 'en' else phrases.NOT_VALID[language]}"))
    return "\n".join(dict.fromkeys(lines))


def _currencies(value: Any) -> set[str]:
    """Those that a result names, itself or in its records."""
    if isinstance(value, dict):
        own = {str(value["currency"])} if value.get("currency") else set()
        return own | _currencies(list(value.values()))
    return {code for each in value for code in _currencies(each)} if isinstance(value, list) else set()


def _in_words(turn: Turn, value: Any, shape: Shape) -> Any:
    """With each value of an enum as people call it."""
    if isinstance(value, dict):
        return {name: _in_words(turn, each, shape.field(name)) for name, each in value.items()}
    if isinstance(value, list):
        return [_in_words(turn, each, shape.item) for each in value]
    word = turn.assistant.gateway.words.get(value) if value in shape.named_values else None
    return word[turn.conversation.language] if word else value


@dataclass(frozen=True)
class _Writer:
    turn: Turn
    has_amounts: bool  # The result says that it is in the business's currency.

    def lines(self, value: Any, indent: str = "") -> list[str]:
        if isinstance(value, list):
            return [line for each in value for line in self._record(each, indent)]
        if not isinstance(value, dict):
            return [] if value is None else [self._value("", value)]
        fields = self._filled(value)
        if list(fields) == ["message"] and not _is_nested(fields["message"]) and not indent:
            return [self._value("", fields["message"])]
        if len(fields) == 1 and isinstance(only := next(iter(fields.values())), list):
            return self.lines(only, indent)
        lines = []
        for name, inner in fields.items():
            if _is_nested(inner):
                lines += [f"{indent}- {self._word(name)}:", *self.lines(inner, indent + "  ")]
            else:
                lines.append(f"{indent}- {self._field(name, inner)}")
        return lines

    def _record(self, record: Any, indent: str) -> list[str]:
        """A record of a list: its name, its description, its details on one line, and what it holds."""
        if not isinstance(record, dict):
            return [f"{indent}- {self._value('', record)}"]
        fields = self._filled(record)
        nested = {name: fields.pop(name) for name in list(fields) if _is_nested(fields[name])}
        heading = [f"**{self._value(name, fields.pop(name))}**" for name in _HEADINGS if name in fields]
        if "id" in fields:
            fields["id"] = fields.pop("id")  # It goes last.
        description = self._value("", fields.pop("description", ""))
        details = [self._field(name, each) for name, each in fields.items()]
        rows = [heading, [description], details] if description else [heading + details]
        first, *rest = [" · ".join(row) for row in rows if row] or [""]
        inner = indent + "  "
        return [f"{indent}- {first}", *(inner + each for each in rest), *self.lines(nested, inner)]

    def _filled(self, record: dict[str, Any]) -> dict[str, Any]:
        unsaid = ("etag", "has_more", "currency") if self.has_amounts else ("etag", "has_more")
        return {
            name: value
            for name, value in record.items()
            if name not in unsaid
            and value not in _EMPTY
            and not (value is False and _FLAG.match(name))
            and not self._is_needless_id(record, name)
        }

    def _is_needless_id(self, record: dict[str, Any], name: str) -> bool:
        """Staff type ids into commands, unless a SKU will do. Customers pick our own records from buttons."""
        if name == "id" and record.get("sku"):
            return True
        if self.turn.speaker.tier >= Tier.STAFF:
            return False
        id = RECORD_ID.fullmatch(str(record[name]))
        return bool(id and id[1] in self.turn.assistant.gateway.labellers) or (
            name == "id" and "variants" in record
        )

    def _field(self, name: str, value: Any) -> str:
        if isinstance(value, str) and _LINK.fullmatch(value):
            return f"[{self._word(name)}](<{value}>)"
        return f"{self._word(name)}: {self._value(name, value)}"

    def _word(self, name: str) -> str:
        return markdown.escape(said(word_for(self.turn.assistant, name), self.turn.conversation.language))

    def _value(self, name: str, value: Any) -> str:
        assistant, text = self.turn.assistant, str(value)
        if isinstance(value, list):
            return ", ".join(self._value(name, each) for each in value)
        if _LINK.fullmatch(text):
            return f"<{text}>"
        shown: Phrase | str
        if isinstance(value, bool):
            shown = YES if value else NO
        elif self.has_amounts and name in _AMOUNTS and _DECIMAL.fullmatch(text):
            shown = money.written_amount(assistant, Decimal(text))
        else:
            shown = moment_in(assistant, text) or text
        return markdown.escape(said(shown, self.turn.conversation.language))


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(each, dict) for each in value)
    )
