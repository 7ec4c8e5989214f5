"""Files sent with a message from a browser, and handed back to one."""

import asyncio
import base64
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from urllib.parse import quote

from aiohttp import web
from aiohttp.http import HttpProcessingError
from multidict import MultiMapping
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from channels.streams import ClientId, SentMessage
from gateway.capability.typed import explained
from gateway.conversations.attachments import PDF, Upload
from gateway.errors import InvalidArguments, TooLarge
from gateway.language import Phrase
from gateway.web import read_model

MOST_FILES = 4
LARGEST_FORM = 20 * 1024 * 1024
FORM = "multipart/form-data"

TOO_MUCH = Phrase(
    "A message can have up to 4 files, of 10 MB each and 20 MB in all.",
    "Un mensaje puede llevar hasta 4 archivos, de 10 MB cada uno y 20 MB en total.",
    "Uma mensagem pode ter até 4 arquivos, de 10 MB cada e 20 MB no total.",
)
_NOT_A_FORM = Phrase(
    "The form could not be read.", "No se pudo leer el formulario.", "Não foi possível ler o formulário."
)


class SentWithFiles(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: ClientId
    text: str = Field("", pattern=r"^[^\x00]*$")


async def read_form(
    request: web.Request, most: int, too_large: Phrase | None = None
) -> MultiMapping[str | bytes | bytearray | web.FileField]:
    if (request.content_length or 0) > most:
        raise TooLarge(too_large)
    try:
        return await request.clone(client_max_size=most).post()
    except web.HTTPRequestEntityTooLarge:
        raise TooLarge(too_large) from None
    except (ValueError, LookupError, RuntimeError, HttpProcessingError, web.RequestPayloadError):
        raise InvalidArguments(_NOT_A_FORM) from None


async def read_message(request: web.Request) -> tuple[SentMessage | SentWithFiles, Sequence[Upload]]:
    """JSON, or a form with the same fields and `files`. Know who is sending before reading that much."""
    if request.content_type != FORM:
        return await read_model(request, SentMessage), ()
    form = await read_form(request, LARGEST_FORM, TOO_MUCH)
    files = [each for each in form.values() if isinstance(each, web.FileField)]
    with ExitStack() as opened:
        for each in files:
            opened.enter_context(each.file)
        if len(files) > MOST_FILES:
            raise TooLarge(TOO_MUCH)
        if not files:
            raise InvalidArguments("A form needs `files`. Send text alone as JSON.")
        try:
            sent = SentWithFiles.model_validate({name: form[name] for name in form if name != "files"})
        except ValidationError as error:
            raise InvalidArguments(explained(error)) from None
        return sent, await asyncio.to_thread(_checked, files)


def attachment_response(upload: Upload) -> web.Response:
    """A browser may draw it or save it, but never runs it."""
    disposition = "attachment" if upload.media_type == PDF else "inline"
    headers = {
        "Content-Type": upload.media_type,
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(upload.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    return web.Response(body=upload.content, headers=headers)


def encoded_response(file: Mapping[str, str]) -> web.Response:
    """Of a file as a capability returns it."""
    return attachment_response(Upload(file["name"], file["media_type"], base64.b64decode(file["content"])))


def _checked(files: list[web.FileField]) -> list[Upload]:
    return [Upload.checked(each.filename, each.file.read()) for each in files]
