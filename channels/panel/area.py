"""An area is one entry of the navigation, with the pages under it."""

import fnmatch
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from aiohttp import web

from gateway.capability.toolset import Toolset
from gateway.language import Phrase
from gateway.web import LARGEST_BODY

if TYPE_CHECKING:
    from channels.panel.visit import Visit

View = Callable[["Visit"], Awaitable[web.StreamResponse]]
AView = TypeVar("AView", bound=View)
Group = Literal["today", "business", "oversight"]

STAY = ""  # After a form, show the same page again.


async def quietly(visit: "Visit") -> web.Response:
    """Like `STAY`, where the page itself shows what happened and no message needs to."""
    await visit.run_posted()
    return visit.done(message=None)


@dataclass(frozen=True)
class Page:
    method: str
    path: str
    view: View
    # By form name: where to go after that command, with its result's fields filled in; or a handler of its own.
    forms: Mapping[str, str | View] = field(default_factory=dict)
    largest_body: int = LARGEST_BODY
    is_drawn: bool = True  # With the navigation around it, unlike a stream, a file or JSON.


@dataclass(eq=False)
class Area:
    path: str
    title: Phrase
    # The area exists only for those who have this capability, or any that fits a `*` in it.
    reads: str
    icon: str = ""
    group: Group | None = "business"  # None keeps it out of the navigation.
    # A query whose `version` changes when open pages should draw their `data-live` regions again.
    watch: str | None = None
    pages: list[Page] = field(default_factory=list)

    def exists_for(self, toolset: Toolset) -> bool:
        return self.reads in toolset or bool(fnmatch.filter(toolset.tools, self.reads))

    def page(
        self, path: str = "", forms: Mapping[str, str | View] | None = None, largest_body: int = LARGEST_BODY
    ) -> Callable[[AView], AView]:
        """A page, and the forms that post back to it. When one is refused, the page is shown again around it."""
        return self._adding("GET", path, forms=forms or {}, largest_body=largest_body)

    def data(self, path: str, method: str = "GET") -> Callable[[AView], AView]:
        """A file, or what a page's script calls."""
        return self._adding(method, path, is_drawn=False)

    def _adding(self, method: str, path: str, **options: Any) -> Callable[[AView], AView]:
        def add(view: AView) -> AView:
            self.pages.append(Page(method, f"{self.path}{path}", view, **options))
            return view

        return add
