"""Files in conversations. What a file is comes from its bytes, never from its name or its sender."""

import base64
import io
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from gateway.capability.types import Secret
from gateway.conversations.records import at_address, conversations
from gateway.db import Db
from gateway.errors import InvalidArguments, NotFound, TooLarge
from gateway.identity.speaker import Speaker
from gateway.language import Phrase
from gateway.policy import Tier
from gateway.store.schema import TierName, belongs_to, index, optional, required, table

LARGEST = 10 * 1024 * 1024
LEAST_ROOM = 32 * 1024  # What a smaller file counts as, so that their number is bounded too.
LONGEST_SIDE = 2000  # Models take no more detail than this.
MOST_PIXELS = 50_000_000
PDF = "application/pdf"
IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")

attachments = table(
    "attachments",
    "fil",
    belongs_to("conversation_id", conversations),
    required("name", sa.Text),
    required("media_type", sa.Text),
    optional("crowd", TierName),  # Whose allowance it counts against. None for the team's.
    required("room", sa.Integer),
    required("content", sa.LargeBinary),
    index("conversation_id"),
    index("assistant", "crowd", "room"),
)

_TOO_LARGE = Phrase(
    "A file can be at most 10 MB, and an image 50 megapixels.",
    "Un archivo puede tener hasta 10 MB, y una imagen 50 megapíxeles.",
    "Um arquivo pode ter até 10 MB, e uma imagem 50 megapixels.",
)
_UNSUPPORTED = Phrase(
    "Send a PDF, or a JPEG, PNG, GIF or WebP image.",
    "Envía un PDF o una imagen JPEG, PNG, GIF o WebP.",
    "Envie um PDF ou uma imagem JPEG, PNG, GIF ou WebP.",
)


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    media_type: str
    content: bytes

    @property
    def room(self) -> int:
        return max(len(self.content), LEAST_ROOM)

    @classmethod
    def checked(cls, name: str, content: bytes) -> Self:
        """A PDF, or an image redrawn upright, at a useful size and without its metadata. Call it in a thread."""
        if len(content) > LARGEST:
            raise TooLarge(_TOO_LARGE)
        name = "".join(filter(str.isprintable, name))[-120:]
        return cls(name, PDF, content) if content.startswith(b"%PDF-") else cls(name, *_redrawn(content))


def store(db: Db, conversation_id: str, upload: Upload, crowd: Tier | None = None) -> dict[str, Any]:
    """Returns what a message lists under `attachments`."""
    about = {"name": upload.name, "media_type": upload.media_type}
    id = db.insert(
        attachments,
        conversation_id=conversation_id,
        crowd=crowd,
        room=upload.room,
        content=upload.content,
        **about,
    )
    return {"id": id, "size": len(upload.content), **about}


def load(db: Db, conversation_id: str, id: str) -> Upload | None:
    row = db.find(attachments, id)
    return (
        Upload(row.name, row.media_type, row.content)
        if row and row.conversation_id == conversation_id
        else None
    )


@dataclass
class Encoded:
    """A file as a capability returns it."""

    name: str
    media_type: str
    content: Secret  # In base64. Marked as a secret, so that nothing keeps a copy of it.

    @classmethod
    def of(cls, upload: Upload) -> Self:
        return cls(upload.name, upload.media_type, base64.b64encode(upload.content).decode())


def get(db: Db, conversation_id: str, id: str) -> Upload:
    upload = load(db, conversation_id, id)
    if upload is None:
        raise NotFound
    return upload


def own(db: Db, speaker: Speaker, channel: str, address: str, id: str) -> Upload:
    """From the conversation at the speaker's address, while it is still theirs."""
    conversation = at_address(db, channel, address)
    if not (conversation and conversation.continues_with(speaker)):
        raise NotFound
    return get(db, conversation.id, id)


def _redrawn(content: bytes) -> tuple[str, bytes]:
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=IMAGE_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise TooLarge(_TOO_LARGE)
            keeps_alpha = image.has_transparency_data
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA" if keeps_alpha else "RGB")
    except Image.DecompressionBombError:
        raise TooLarge(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError):
        raise InvalidArguments(_UNSUPPORTED) from None
    redrawn = io.BytesIO()
    upright.info.clear()
    upright.save(redrawn, "PNG" if keeps_alpha else "JPEG", quality=85)
    return "image/png" if keeps_alpha else "image/jpeg", redrawn.getvalue()
