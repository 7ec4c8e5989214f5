"""An assistant's `whatsapp` settings, and what `tiergate check` says about them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from gateway.phones import as_mobile, is_in_service, is_mobile_unclear
from gateway.settings import BaseUrl, Filled, Phone, Problem, Section, Settings, Token

if TYPE_CHECKING:
    from gateway.assistant import Assistant

Purpose = Literal["reply", "reminder", "notice"]
_Id = Annotated[str, Field(pattern=r"^[^/?#\s]+$", coerce_numbers_to_str=True)]


def _name_or_folder(model: str, info: ValidationInfo) -> str:
    folder = Path((info.context or {}).get("folder", "."), model)
    return str(folder) if folder.is_dir() else model


class Templates(Settings):
    reply: Filled | None = Field(None, description="For a reply that comes after the 24-hour window.")
    reminder: Filled | None = Field(None, description="For reminders.")
    notice: Filled | None = Field(None, description="For notices to the team, and updates to customers.")
    language: Filled | None = Field(
        None, description="Meta's code for their language, if not the assistant's."
    )


class _Shared(Settings):
    templates: Templates = Field(
        default_factory=Templates, description="Approved templates: names at Meta, `HX…` ids at Twilio."
    )
    voice_model: Annotated[Filled, AfterValidator(_name_or_folder)] | None = Field(
        "small", description="The Whisper model's name or folder. `null` turns transcription off."
    )


class TwilioSettings(_Shared):
    provider: Literal["twilio"] = Field(description="`twilio`.")
    number: Phone = Field(description="The business's WhatsApp number.")
    account_sid: _Id = Field(description="The Twilio account.")
    auth_token: Token = Field(description="Signs webhooks and authenticates calls.")
    shared_key: Token | None = Field(
        None, description="The secret, if Twilio signs with a webhook shared key."
    )
    api_url: BaseUrl = Field("https://api.twilio.com", description="The provider's origin.")


class MetaSettings(_Shared):
    provider: Literal["meta"] = Field(description="`meta`.")
    phone_number_id: _Id = Field(description="Meta's id for the number, which is not the number.")
    number: Phone | None = Field(None, description="The business's WhatsApp number, for checks and links.")
    access_token: Token = Field(description="A system user's token.")
    app_secret: Token = Field(description="Signs webhooks.")
    verify_token: Token = Field(description="Any text, repeated in Meta's webhook form.")
    api_url: BaseUrl = Field("https://graph.facebook.com", description="The provider's origin.")


WhatsAppSettings = TwilioSettings | MetaSettings

WHATSAPP: Section[WhatsAppSettings | None] = Section(
    "whatsapp",
    Annotated[WhatsAppSettings, Field(discriminator="provider")] | None,
    None,
    "The business's WhatsApp number.",
)


def check(assistant: "Assistant") -> Iterator[Problem]:
    if settings := assistant.section(WHATSAPP):
        yield from _check_owners(assistant, settings)
        yield from _check_number(assistant, settings)
        yield from _check_templates(settings)


def _check_owners(assistant: "Assistant", settings: WhatsAppSettings) -> Iterator[Problem]:
    for n, owner in enumerate(assistant.settings.owners):
        for m, phone in enumerate(owner.phones):
            path = ("owners", n, "phones", m)
            if phone == settings.number:
                yield Problem(
                    path,
                    "this is the business's own number, which cannot write to itself: use a personal one",
                )
            elif is_mobile_unclear(phone):
                fix = (
                    f"Argentine mobiles arrive with a 9: unless this is a landline, write {as_mobile(phone)}"
                )
                yield Problem(path, fix, is_warning=True)
            elif not is_in_service(phone):
                fix = "no such number is in use, so it may never match: check it, or enrol the handset in the panel"
                yield Problem(path, fix, is_warning=True)


def _check_number(assistant: "Assistant", settings: WhatsAppSettings) -> Iterator[Problem]:
    key = "number" if isinstance(settings, TwilioSettings) else "phone_number_id"
    for other in assistant.gateway.assistants.values():
        if other is not assistant and getattr(other.section(WHATSAPP), key, None) == getattr(settings, key):
            yield Problem(("whatsapp", key), f"`{other.id}` has this number too: give each assistant its own")
    if settings.api_url.startswith("https:") and not assistant.url("").startswith("https:"):
        fix = "the provider can only reach an https address: set `public_url` to your proxy's or tunnel's"
        yield Problem(("whatsapp",), fix, is_warning=True)


def _check_templates(settings: WhatsAppSettings) -> Iterator[Problem]:
    names = settings.templates.model_dump(exclude={"language"})
    if missing := ", ".join(purpose for purpose, name in names.items() if name is None):
        fix = f"no template for {missing}: outside the 24-hour window these wait until the person writes"
        yield Problem(("whatsapp",), f"{fix} (docs/whatsapp.md has texts to submit)", is_warning=True)
    for purpose, name in names.items():
        if name and isinstance(settings, TwilioSettings) and not name.startswith("HX"):
            yield Problem(
                ("whatsapp", "templates", purpose), "write the template's Content SID, which starts with HX"
            )
