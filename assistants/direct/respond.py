"""Knowledge search, menus, `/name key=value` commands and handoff, through the same executor as a model's calls."""

from dataclasses import asdict, replace
from typing import Any

from assistants.direct import forms, menus, phrases, syntax
from assistants.direct.forms import Form, Screen
from assistants.direct.menus import Choice
from assistants.direct.showing import has_records, show_mistake, show_outcome, show_passages
from assistants.model.opening import own_words
from assistants.model.prompt import encoded
from assistants.retrieval import LONGEST_QUERY, passages_for
from gateway.conversations import records
from gateway.conversations.records import Message, messages
from gateway.conversations.turn import Reply, Turn
from gateway.db import Db
from gateway.errors import InvalidArguments
from gateway.executor.request import Outcome
from gateway.language import said

CATALOG_SEARCH = "inventory_search"
_MENU_COMMANDS = ("", "menu", "menú", "help", "ayuda", "ajuda", "start", "cancel", "skip", "done")
_LAST_REPLY = (
    records.IN_CONVERSATION.where(messages.c.author == "assistant").order_by(messages.c.seq.desc()).limit(1)
)


async def respond_directly(turn: Turn) -> Reply:
    last = await turn.assistant.read(_last_reply, turn.conversation.id)
    # A turn that only the server spoke in, with a question or a statement, has ended the form too.
    is_open = last.get("form_turn") == turn.conversation.turns
    screen = Screen("", last.get("choices", []), Form(**last["form"]) if is_open else None)
    if "form" in last and not is_open:
        screen.choices = []
    screens = [Screen(_answered(turn), menus.way_on(turn))] if turn.answer else []
    question_is_answered = False
    for message in [] if turn.answer else turn.inbound:
        if acted := await _act_on(turn, message, screen):
            screens.append(screen := acted)
        elif not question_is_answered:  # The lines of a burst are one question.
            screens.append(screen := await _look_up(turn))
            question_is_answered = True

    memory = encoded(own_words(turn, "This was answered by a menu, without me.")).decode()
    texts = [each.text for each in screens if each.text]
    if not texts:
        return Reply(memory=memory, own_words=memory)
    if not last.get("direct") or screens[-1].is_menu:
        texts.insert(0, phrases.NO_AI[turn.conversation.language])
    data: dict[str, Any] = {"direct": True, "choices": screens[-1].choices}
    if screens[-1].form:
        data |= {"form": asdict(screens[-1].form), "form_turn": turn.conversation.turns + 1}
    return Reply("\n\n".join(texts), data, memory, memory)


def _last_reply(db: Db, conversation_id: str) -> dict[str, Any]:
    row = db.one(_LAST_REPLY, conversation_id=conversation_id)
    return records.as_message(row).data if row else {}


def _answered(turn: Turn) -> str:
    """The server states how confirmed calls ended. What one of them returned is still worth seeing."""
    if len(turn.answered) != 1 or turn.answered[0][1].error or not turn.answered[0][1].data:
        return ""
    name, outcome = turn.answered[0]  # It was read for a model, if one is configured.
    return show_outcome(
        turn, name, replace(outcome, data=turn.context.fill_values(outcome.data)), is_command=False
    )


async def _act_on(turn: Turn, message: Message, shown: Screen) -> Screen | None:
    """None if the message is neither a command nor an answer to what was last shown."""
    if message.is_foreign:
        return None
    text, form = message.text.strip(), shown.form
    if (
        not (form and form.to_ask)
        and text.isdecimal()
        and len(text) < 3
        and 0 < int(text) <= len(shown.choices)
    ):
        text = shown.choices[int(text) - 1]["text"]
    try:
        if form and form.name in turn.toolset and (filled := forms.answered(turn, form, text)):
            return await _go_on(turn, filled, message.id)
        return await _command(turn, text, message.id) if text.startswith("/") else None
    except InvalidArguments as mistake:
        text = show_mistake(turn, said(mistake.message, turn.conversation.language))
        return Screen(text, shown.choices, form)


async def _command(turn: Turn, text: str, call_id: str) -> Screen:
    name, rest = syntax.split_command(text)
    if name in _MENU_COMMANDS:
        return _menu(turn, rest)
    if name not in turn.toolset:
        await turn.call(name, {}, call_id, by_model=False)  # Refused, and audited like any other call.
        return Screen(phrases.NO_SUCH_COMMAND[turn.conversation.language], menus.menu(turn))
    return await _go_on(turn, forms.begin(turn, name, rest), call_id)


async def _go_on(turn: Turn, form: Form, call_id: str) -> Screen:
    if question := await forms.next_question(turn, form, call_id):
        return question
    outcome = await turn.call(form.name, form.arguments, call_id, by_model=False)
    if outcome.ends_turn:
        return Screen("")
    if form.name == "knowledge_search" and not outcome.error and outcome.data["passages"]:
        return Screen(show_passages(turn, outcome.data["passages"]), menus.way_on(turn))
    return _result(turn, form, outcome, [menus.choice(turn, phrases.MENU, "/menu")])


def _result(turn: Turn, form: Form, outcome: Outcome, choices: list[Choice]) -> Screen:
    is_command = turn.toolset.tools[form.name].capability.is_command
    screen = Screen(show_outcome(turn, form.name, outcome, is_command=is_command), choices)
    if is_command and form.arguments and outcome.code in ("invalid_arguments", "refused"):
        return forms.with_corrections(turn, form, screen.text)
    if not (isinstance(outcome.data, dict) and outcome.data.get("has_more")):
        return screen
    if not is_command and "page" in forms.schema_of(turn, form.name)["properties"]:
        return forms.with_next_page(turn, form, screen)
    return replace(screen, text=f"{screen.text}\n\n{phrases.HAS_MORE[turn.conversation.language]}")


async def _look_up(turn: Turn) -> Screen:
    if passages := await passages_for(turn, by_model=False):
        return Screen(show_passages(turn, passages), menus.way_on(turn))
    query = " ".join(each.text for each in turn.inbound).strip()[:LONGEST_QUERY]
    if query and CATALOG_SEARCH in turn.toolset:
        search = Form(CATALOG_SEARCH, {"query": query})
        products = await turn.call(search.name, search.arguments, "catalog", by_model=False)
        if has_records(products.data):
            return _result(turn, search, products, menus.way_on(turn))
    return _menu(turn, "")


def _menu(turn: Turn, where: str) -> Screen:
    choices = menus.menu(turn, where)
    text = phrases.CHOOSE if choices else phrases.NOTHING_TO_OFFER
    return Screen(text[turn.conversation.language], choices, is_menu=not where)
