"""Stored messages as the fewest WhatsApp messages that carry them, since each one is billed."""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from channels.whatsapp import phrases
from channels.whatsapp.formatting import to_whatsapp
from channels.whatsapp.providers.interface import (
    BUTTON_TITLE,
    CAPTION,
    CHOICE_BODY,
    MAX_BUTTONS,
    MAX_ROWS,
    ROW_DESCRIPTION,
    ROW_TITLE,
    Buttons,
    Option,
    Rows,
)
from channels.whatsapp.splitting import shorten, split, units
from gateway.conversations.records import Draft
from gateway.language import NO, YES, Language

MOST_LINES = 40  # At Twilio each line beside buttons is a variable, and a layout can have 100.


class Content(TypedDict, total=False):
    """What the outbox stores for one WhatsApp message."""

    text: str  # Always enough by itself: it holds a question's code, or a menu's numbers.
    body: str  # What is shown instead when there are buttons or rows.
    options: list[list[str]]
    opener: str
    has_plainer_form: bool
    menu: list[str]  # What each number or option of a menu stands for.
    is_numbered: bool
    file: dict[str, Any]


def compose(drafts: Sequence[Draft], language: Language, limit: int) -> list[Content]:
    contents: list[Content] = []
    for run in _runs(drafts):
        texts = (to_whatsapp(each.text) if each.author == "assistant" else each.text for each in run)
        text, data = "\n\n".join(filter(str.strip, texts)), run[-1].data
        if question := data.get("confirmation"):
            contents += _question(text, question, language, limit)
        elif choices := data.get("choices"):
            contents += _menu(text, choices, language, limit, is_numbered="form" not in data)
        else:
            contents += _with_files(text, data.get("attachments", []), limit)
    return contents


def as_choices(content: Content, send_id: str) -> Buttons | Rows:
    """A menu's options name their send, so that pressing an old one still means what it said."""
    prefix = f"{send_id}:" if "menu" in content else ""
    options = tuple(Option(prefix + id, *labels) for id, *labels in content["options"])
    if "opener" in content:
        return Rows(content["body"], options, content["opener"])
    return Buttons(content["body"], options)


def _runs(drafts: Sequence[Draft]) -> Iterator[list[Draft]]:
    """Messages are joined up to the next one that asks for something or carries files."""
    run: list[Draft] = []
    for draft in drafts:
        run.append(draft)
        if any(draft.data.get(name) for name in ("confirmation", "choices", "attachments")):
            yield run
            run = []
    if run:
        yield run


def _plain(text: str, limit: int) -> list[Content]:
    return [{"text": part} for part in split(text, limit)]


def _with_files(text: str, files: list[dict[str, Any]], limit: int) -> list[Content]:
    # Twilio drops the caption of a document, so only an image takes one.
    if files and files[0]["media_type"].startswith("image/") and units(text) <= CAPTION:
        return [{"text": "" if n else text, "file": file} for n, file in enumerate(files)]
    return [*_plain(text, limit), *(Content(text="", file=file) for file in files)]


def _question(text: str, question: dict[str, str], language: Language, limit: int) -> list[Content]:
    plain = f"{text}\n\n{phrases.REPLY_WITH_CODE[language].format(code=question['code'])}"
    if not _fits_beside_options(plain):
        return _plain(plain, limit)
    options = [[f"yes:{question['id']}", YES[language]], [f"no:{question['id']}", NO[language]]]
    return [{"text": plain, "body": plain, "options": options, "has_plainer_form": True}]


def _menu(
    text: str, choices: list[dict[str, str]], language: Language, limit: int, *, is_numbered: bool
) -> list[Content]:
    labels = [" ".join(choice["label"].split()) or "…" for choice in choices]
    if is_numbered:
        lines = [
            *(f"{n}. {label}" for n, label in enumerate(labels, 1)),
            "",
            phrases.REPLY_WITH_NUMBER[language],
        ]
    else:  # In a form a number may be the very value that is asked for.
        lines = [
            f"- {label}" if choice["label"] == choice["text"] else f"- {label}: {choice['text']}"
            for label, choice in zip(labels, choices, strict=True)
        ]
    parts = _plain("\n".join([text, "", *lines]), limit)
    last = parts[-1]
    last["is_numbered"] = is_numbered
    last["menu"] = [choice["text"] for choice in choices]
    is_distinct = len({shorten(label, ROW_DESCRIPTION) for label in labels}) == len(labels)
    if len(parts) > 1 or len(labels) > MAX_ROWS or not (is_distinct and _fits_beside_options(text)):
        return parts
    last["body"], last["has_plainer_form"] = text or phrases.CHOOSE[language], True
    if len(labels) <= MAX_BUTTONS and all(units(label) <= BUTTON_TITLE for label in labels):
        last["options"] = [[str(number), label] for number, label in enumerate(labels, 1)]
    else:
        last["options"] = [[str(number), *_row(label)] for number, label in enumerate(labels, 1)]
        last["opener"] = phrases.CHOOSE[language]
    return parts


def _row(label: str) -> list[str]:
    title = shorten(label, ROW_TITLE)
    return [title] if title == label else [title, shorten(label, ROW_DESCRIPTION)]


def _fits_beside_options(text: str) -> bool:
    return units(text) + text.count("\n") <= CHOICE_BODY and text.count("\n") < MOST_LINES
