"""A message's files are fetched in a job of their own, so that staff have them even when no turn runs."""

import asyncio
import mimetypes
from dataclasses import dataclass

import structlog

from channels.whatsapp import voice
from channels.whatsapp.providers import provider_of
from channels.whatsapp.providers.downloads import MediaTooLarge, MediaUnavailable
from channels.whatsapp.settings import WHATSAPP
from channels.whatsapp.updates import Media
from gateway import jobs
from gateway.assistant import Assistant
from gateway.conversations import attachments, records
from gateway.conversations.attachments import Upload
from gateway.db import Db
from gateway.errors import InvalidArguments, TooLarge
from gateway.language import language_of
from gateway.limits import uploads

log = structlog.get_logger()

_AUDIO = ("audio/ogg", "audio/mpeg", "audio/mp4", "audio/aac", "audio/amr")


@dataclass(frozen=True, slots=True)
class _Fetched:
    upload: Upload | None = None
    transcript: str = ""
    unreadable: str | None = None


async def _fetch_all(assistant: Assistant, job: jobs.Job) -> None:
    message = await assistant.read(Db.find, records.messages, job.key)
    if message and "media" in message.data:
        is_team = job.payload["is_team"]
        fetched = [await _fetch(assistant, Media(**each), is_team) for each in message.data["media"]]
        await assistant.write(_attach, job, message.conversation_id, fetched)


async def _fetch(assistant: Assistant, media: Media, is_team: bool) -> _Fetched:
    media_type = media.media_type.partition(";")[0].strip().lower()
    try:
        content = await provider_of(assistant).download(media, attachments.LARGEST)
    except MediaTooLarge:
        return _Fetched(unreadable="unsupported" if media_type.startswith("video/") else "too_large")
    except MediaUnavailable as error:
        log.warning("whatsapp_media_unavailable", assistant=assistant.id, error=str(error))
        return _Fetched(unreadable="unavailable")
    name = media.name or media_type.partition("/")[0] + (mimetypes.guess_extension(media_type) or "")
    if media_type in _AUDIO:
        settings = assistant.section(WHATSAPP)
        said = (
            await voice.transcribe(content, settings.voice_model, is_team=is_team)
            if settings and settings.voice_model
            else None
        )
        return _Fetched(Upload("voice", media_type, content), said or "", None if said else "voice")
    try:
        return _Fetched(await asyncio.to_thread(Upload.checked, name, content))
    except TooLarge:
        return _Fetched(unreadable="too_large")
    except InvalidArguments:  # Staff can still download it; no browser or model opens it.
        name = "".join(filter(str.isprintable, name))[-120:]
        return _Fetched(Upload(name, "application/octet-stream", content), unreadable="unsupported")


def _attach(db: Db, job: jobs.Job, conversation_id: str, fetched: list[_Fetched]) -> None:
    conversation = records.find(db, conversation_id, lock=True)
    jobs.finish(db, job)
    message = db.find(records.messages, job.key)
    if conversation is None or message is None:
        return
    text = "\n".join(filter(None, [message.text, *(each.transcript for each in fetched)]))
    data = {name: value for name, value in message.data.items() if name != "media"}
    files = [each.upload for each in fetched if each.upload]
    crowd = None if job.payload["is_team"] else conversation.tier
    try:
        uploads.make_room(db, crowd, conversation.address, files)
    except TooLarge:
        files = []
        if not all(each.transcript for each in fetched):  # A voice note's words are kept without its sound.
            data["unreadable"] = "no_room"
    data["attachments"] = [attachments.store(db, conversation_id, each, crowd) for each in files]
    if unreadable := next((each.unreadable for each in fetched if each.unreadable), None):
        data.setdefault("unreadable", unreadable)
    db.update(records.messages, message.id, text=text, data=data)
    language = conversation.language if message.is_foreign else language_of(text, conversation.language)
    records.change(db, conversation, language=language)


FETCH = jobs.JobKind("whatsapp.media", _fetch_all, at_once=16, most_tries=3)
