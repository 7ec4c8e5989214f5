"""One request to the panel. All that a page reads or writes goes through the executor, as the signed-in speaker."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiohttp import web
from itsdangerous import BadData
from yarl import URL

from channels.panel import rendering, security
from channels.panel.area import Area
from channels.panel.posted import File, Posted, arguments_in
from gateway.assistant import Assistant
from gateway.capability.shape import Schema
from gateway.capability.toolset import Toolset
from gateway.errors import InvalidArguments, NotFound
from gateway.executor.execute import execute
from gateway.executor.request import Error, Outcome, Request
from gateway.identity.speaker import Speaker
from gateway.ids import digest
from gateway.language import LANGUAGES, Language, Phrase, said

SAVED = Phrase("Done.", "Listo.", "Pronto.")
NO_FILE = Phrase("Choose a file first.", "Primero elige un archivo.", "Primeiro escolha um arquivo.")
LANGUAGE_COOKIE, FLASH_COOKIE = "tiergate_language", "tiergate_flash"
A_YEAR = 365 * 86_400


class Rejected(Exception):
    """A call that the executor did not carry out."""

    def __init__(self, error: Error) -> None:
        super().__init__(error.message)
        self.error = error


class Pulse(NamedTuple):
    """What an open page needs in order to stay up to date."""

    counts: dict[str, int]  # By area.
    version: str
    topics: Sequence[str]  # Where the version's changes are published.
    unread_links: Sequence[str]


@dataclass
class Arrival:
    """A request from someone who may not be signed in."""

    request: web.Request
    assistant: Assistant
    posted: Posted = field(default_factory=Posted, kw_only=True)

    @property
    def language(self) -> Language:
        wanted = self.request.query.get("language") or self.request.cookies.get(LANGUAGE_COOKIE)
        return next((each for each in LANGUAGES if each == wanted), self.assistant.settings.language)

    def url(self, path: str = "", /, **query: object) -> str:
        """A page of this panel, such as `url("inbox", view="mine")`. Empty values are left out."""
        given = {name: str(value) for name, value in query.items() if value not in (None, "")}
        return str(URL.build(path=f"/panel/{self.assistant.id}/{path}", query=given))

    @property
    def path(self) -> str:
        """Within the panel."""
        return self.request.path.split("/", 3)[3]

    def here(self, **changes: object) -> str:
        """This page, with its query changed."""
        return self.url(self.path, **{**self.request.query, **changes})

    def render(self, template: str, /, status: int = 200, **values: Any) -> web.Response:
        html = rendering.render(template, self, {"flash": self._flash(), **values})
        response = web.Response(text=html, status=status, content_type="text/html")
        if FLASH_COOKIE in self.request.cookies:
            security.set_cookie(response, self.assistant, FLASH_COOKIE, "", 0)
        if "language" in self.request.query:
            security.set_cookie(response, self.assistant, LANGUAGE_COOKIE, self.language, A_YEAR)
        return response

    def redirect(self, url: str, message: Phrase | str | None = None, tone: str = "good") -> web.Response:
        """Go on to a page, which shows the message once."""
        response = web.Response(status=303, headers={"Location": url})
        if message:
            flash = self.assistant.signer("panel flash").dumps([said(message, self.language)[:600], tone])
            security.set_cookie(response, self.assistant, FLASH_COOKIE, flash, 60)
        return response

    def _flash(self) -> list[str] | None:
        if (cookie := self.request.cookies.get(FLASH_COOKIE, "")) and cookie.isascii():
            with suppress(BadData):
                return list(self.assistant.signer("panel flash").loads(cookie))
        return None


@dataclass
class Visit(Arrival):
    speaker: Speaker
    areas: Sequence[Area]  # Those that exist for the speaker.
    area: Area | None
    pulse: Pulse = field(init=False, default=Pulse({}, "", (), ()))

    @property
    def member_id(self) -> str:
        return self.speaker.member_id or ""

    @property
    def params(self) -> Mapping[str, str]:
        """The variable parts of the page's path."""
        return {name: value for name, value in self.request.match_info.items() if name != "assistant"}

    def can(self, name: str) -> bool:
        return name in toolset_of(self.assistant, self.speaker)

    def require(self, name: str) -> None:
        """A page that is only there for one capability does not exist without it."""
        if not self.can(name):
            raise NotFound

    def schema(self, name: str) -> Schema:
        """A capability's arguments, as they exist for the speaker."""
        tool = toolset_of(self.assistant, self.speaker).tools.get(name)
        if tool is None:
            raise NotFound
        return tool.capability.arguments.schema_for(tool.tier)

    def filters(self, name: str) -> dict[str, Any]:
        """The arguments of a capability that the query string holds."""
        return arguments_in(self.schema(name), self.request.query, self.assistant.settings.timezone)

    def submitted(self, name: str) -> dict[str, Any]:
        """The arguments of a capability that the posted form holds."""
        return arguments_in(self.schema(name), self.posted.fields, self.assistant.settings.timezone)

    async def read(self, name: str, /, **arguments: Any) -> Any:
        return await self._data(Request(self.speaker, name, arguments, "panel", language=self.language))

    async def read_if_there(self, name: str, /, **arguments: Any) -> Any:
        """For a part of a page. None if its capability does not exist for the speaker."""
        return await self.read(name, **arguments) if self.can(name) else None

    async def take_pulse(self, id: str | None, *, is_refresh: bool = False) -> Pulse:
        """`id` is the record that the page shows, if any."""

        async def asked(name: str | None, **arguments: Any) -> Any:
            if not (name and self.can(name)):
                return {}
            return await self._data(Request(self.speaker, name, arguments, "panel", is_refresh=is_refresh))

        badges, watched = await asyncio.gather(
            asked("badges_get"), asked(self.area.watch if self.area else None, id=id)
        )
        counts = {area.path: badges[area.path] for area in self.areas if area.path in badges}
        version = digest(counts, watched.get("version"), size=6)
        return Pulse(counts, version, watched.get("topics", ()), badges.get("unread_links", ()))

    async def mark_seen(self) -> None:
        """The notices about this page. It is shown even if the config keeps them from being marked."""
        with suppress(Rejected):
            await self._data(Request(self.speaker, "notices_mark_read", {"link": self.path}, "panel"))

    async def write(self, name: str, /, **arguments: Any) -> Any:
        """Run the posted form's command, once however often that form is sent."""
        key = f"{self.posted['_key']}:{name}" if self.posted["_key"] else None
        etag = self.posted["_etag"] or None
        return await self._data(Request(self.speaker, name, arguments, "panel", key, etag, self.language))

    async def run_posted(self, **overrides: Any) -> Any:
        """The command that the posted form names, with the arguments that it holds."""
        name = self.posted["_do"]
        return await self.write(name, **self.submitted(name) | overrides)

    async def stage(self, name: str, file: File | None) -> dict[str, Any]:
        """Put a file aside for a capability. Returns the arguments that stand for it."""
        self.require(name)
        if file is None:
            raise InvalidArguments(NO_FILE)
        stagers = {
            domain: each for part in self.assistant.gateway.parts for domain, each in part.uploads.items()
        }
        return await stagers[name.partition("_")[0]](self.assistant, *file)

    def done(self, path: str = "", message: Phrase | str | None = SAVED) -> web.Response:
        """After a form: go to a page of the panel, or back to this one."""
        return self.redirect(self.url() + path if path else self.here(), message)

    async def _data(self, request: Request) -> Any:
        outcome: Outcome = await execute(self.assistant, request)
        if outcome.error:
            raise Rejected(outcome.error)
        return outcome.data


def toolset_of(assistant: Assistant, speaker: Speaker) -> Toolset:
    return assistant.toolset(speaker.rights("panel"))
