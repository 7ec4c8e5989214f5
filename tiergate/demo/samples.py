"""A sample business: a folder with a `tiergate.yaml`, its files, and a `sample.yaml` that says how to load them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import sqlalchemy as sa

import config
from assistants.capabilities.inventory.tables import products
from gateway.assistant import Assistant
from gateway.db import Db, ours
from gateway.identity.contacts import contacts
from gateway.language import Language
from gateway.policy import Tier
from gateway.settings import Phone, Settings
from tiergate.config.document import Document
from tiergate.setup_steps import CannotLoad, Command, Placeholders, Step, run_steps

FOLDERS = sorted(path.parent for path in Path(config.__file__).parent.glob("*/sample.yaml"))


class Person(Settings):
    name: str
    phone: Phone
    site_id: str | None = None
    email: str | None = None


class Question(Settings):
    text: str
    command: str | None = None  # What stands in for it when no model is there to understand it.


class Storefront(Settings):
    headline: str
    lead: str
    offers: Command  # It shows the records that this gives a guest.


class Script(Settings):
    trade: dict[Language, str]
    storefront: Storefront
    people: dict[Tier, Person]
    questions: list[Question]
    steps: list[Step]


@dataclass(frozen=True)
class Sample:
    folder: Path
    script: Script

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, Document(folder / "sample.yaml").read_as(Script))

    @property
    def config(self) -> Path:
        return self.folder / "tiergate.yaml"

    async def load_into(self, assistant: Assistant) -> None:
        if await assistant.read(_is_in_use):  # Its prices and stock would be overwritten.
            raise CannotLoad("This database is in use. A sample loads only into an empty one.")
        await run_steps(assistant, self.script.steps, self.folder, Placeholders.of(assistant))


def _is_in_use(db: Db) -> bool:
    return any(db.all(sa.select(each.c.id).where(ours(each)).limit(1)) for each in (contacts, products))
