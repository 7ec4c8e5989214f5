"""The team's capabilities for documents."""

import asyncio
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from assistants.capabilities.knowledge import library
from assistants.capabilities.knowledge.library import Draft
from assistants.capabilities.knowledge.passages import Passage
from assistants.capabilities.knowledge.tables import documents, passages, uploads
from gateway.assistant import Assistant
from gateway.capability.call import Call
from gateway.capability.decorators import LONGEST_TEXT, command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import BY_STAFF, Etag, Id, IfMatch, Trusted, etag_of
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.language import Phrase
from gateway.parts import Personal
from gateway.policy import Tier

_LONGEST_NAME = 200
_PASSAGES_PER_PAGE = 8
_UPLOADS_KEPT = timedelta(days=4)  # Longer than a confirmation can wait.

DocumentName = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[^/\\\n]+$", max_length=_LONGEST_NAME)
]
Markdown = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_TEXT)]
# Staff can read a call's arguments in the audit log, so a document for owners comes as a file.
BelowOwner = Literal["guest", "contact", "staff"]

_NOT_OUR_WORDS = Phrase(
    "Documents are trusted as the business's own words, and this chat holds someone else's. Add it in the panel.",
    "Los documentos valen como palabras del negocio, y este chat contiene las de otra persona. Agrégalo en el panel.",
    "Os documentos valem como palavras do negócio, e esta conversa contém as de outra pessoa. Inclua-o no painel.",
)
_NAME_TAKEN = Phrase(
    "Another document has that name. Choose a new one, or delete that document first.",
    "Otro documento tiene ese nombre. Elige uno nuevo, o elimina antes ese documento.",
    "Outro documento tem esse nome. Escolha um novo, ou exclua antes esse documento.",
)
_ABOVE_OWN_TIER = Phrase(
    "Only an owner can keep a document for owners.",
    "Solo un dueño puede reservar un documento para los dueños.",
    "Só um dono pode reservar um documento para os donos.",
)


@dataclass
class Document:
    id: Trusted
    name: Trusted
    min_audience: Tier
    passages: int
    updated_at: datetime
    etag: Etag


@dataclass
class Documents:
    documents: list[Document]
    has_more: bool


@dataclass
class DocumentText(Document):
    text: Trusted
    has_more: bool


@query(
    scopes=["knowledge_base:read"],
    min_audience="staff",
    title=Phrase("See the documents", "Ver los documentos", "Ver os documentos"),
)
def knowledge_list(call: Call, db: Db, page: PageNumber = 1) -> Documents:
    """The documents, each with the lowest tier that may read it."""
    visible = db.select(documents, documents.c.floor.in_(call.tier.reaches)).order_by(
        documents.c.name, documents.c.id
    )
    rows, has_more = page_of(db, visible, page)
    return Documents([_shown(row) for row in rows], has_more)


@query(
    scopes=["knowledge_base:read"],
    min_audience="staff",
    title=Phrase("Read a document", "Leer un documento", "Ler um documento"),
)
def knowledge_get(call: Call, db: Db, id: Id, page: PageNumber = 1) -> DocumentText:
    """A document's text, a page at a time."""
    document, first = library.visible(db, id, call.tier), (page - 1) * _PASSAGES_PER_PAGE
    on_page = passages.c.position.between(first, first + _PASSAGES_PER_PAGE - 1)
    pieces, heading = [], ""
    for row in db.all(
        db.select(passages, passages.c.document_id == id, on_page).order_by(passages.c.position)
    ):
        pieces += [f"# {row.heading}", row.text] if row.heading not in ("", heading) else [row.text]
        heading = row.heading
    has_more = first + _PASSAGES_PER_PAGE < document.passages
    return DocumentText(**vars(_shown(document)), text="\n\n".join(pieces), has_more=has_more)


@command(
    scopes=["knowledge_base:write"],
    title=Phrase("Write a document", "Escribir un documento", "Escrever um documento"),
)
def knowledge_add(
    call: Call, db: Db, name: DocumentName, text: Markdown, min_audience: BelowOwner = "staff"
) -> Document:
    """Save Markdown as a new document. Customers' questions find it only if min_audience is guest or contact."""
    # A key or an app that was given this scope keeps the business's documents, as one may keep its catalog.
    is_entrusted = call.origin in ("api", "mcp") and call.tier >= Tier.STAFF
    if call.author != BY_STAFF and not is_entrusted:
        raise Refused(_NOT_OUR_WORDS)
    draft, floor = Draft.of_markdown(name, text), Tier(min_audience)
    if (existing := library.plan(db, draft, floor, call.tier).existing) and existing.digest != draft.digest:
        raise Refused(_NAME_TAKEN)
    return _shown(library.store(db, draft, floor, call.tier))


@command(
    scopes=["knowledge_base:write"],
    tool=False,
    title=Phrase("Upload a document", "Subir un documento", "Enviar um documento"),
)
def knowledge_upload(call: Call, db: Db, upload_id: Id, min_audience: Tier | None = None) -> Document:
    """Keep a file that was uploaded in the panel. It replaces a document of the same name."""
    staged = db.get(uploads, upload_id)
    draft = Draft(staged.name, staged.digest, [Passage(*each) for each in staged.passages])
    db.delete(uploads, uploads.c.id == upload_id)
    return _shown(library.store(db, draft, min_audience and _allowed(call, min_audience), call.tier))


@command(
    scopes=["knowledge_base:write"],
    title=Phrase(
        "Change who may read a document", "Cambiar quién lee un documento", "Mudar quem lê um documento"
    ),
)
def knowledge_update(call: Call, db: Db, if_match: IfMatch, id: Id, min_audience: Tier) -> Document:
    """Change the lowest tier that may read a document."""
    document = library.visible(db, id, call.tier, lock=True)
    if_match.check(_shown(document).etag)
    return _shown(library.set_floor(db, document, _allowed(call, min_audience)))


@command(
    scopes=["knowledge_base:write"],
    risk="destructive",
    title=Phrase("Delete a document", "Eliminar un documento", "Excluir um documento"),
)
def knowledge_remove(call: Call, db: Db, id: Id) -> Document:
    """Delete a document."""
    document = library.visible(db, id, call.tier, lock=True)
    library.remove(db, id)
    return _shown(document)


async def stage(assistant: Assistant, name: str, data: bytes) -> dict[str, Any]:
    """Arguments for `knowledge_upload`. The file is read here, outside any transaction.

    Its name stays out of the arguments, since the audit log shows those to staff whatever the document's floor.
    """
    draft = await asyncio.to_thread(Draft.of, PureWindowsPath(name).name, data)
    return {"upload_id": await assistant.write(_keep, draft)}


def _keep(db: Db, draft: Draft) -> str:
    db.delete(uploads, uploads.c.created_at < now() - _UPLOADS_KEPT)
    return db.insert(
        uploads,
        name=draft.name,
        digest=draft.digest,
        passages=[astuple(passage) for passage in draft.passages],
    )


def label(db: Db, id: str) -> Personal | None:
    document = db.find(documents, id)
    return Personal(document.name, None) if document and document.floor <= Tier.STAFF else None


def upload_label(db: Db, id: str) -> Personal | None:
    staged = db.find(uploads, id)
    return Personal(staged.name, None) if staged else None


def _allowed(call: Call, floor: Tier) -> Tier:
    if floor > call.tier:
        raise Refused(_ABOVE_OWN_TIER)
    return floor


def _shown(row: Row) -> Document:
    return Document(row.id, row.name, row.floor, row.passages, row.updated_at, etag_of(row.digest, row.floor))
