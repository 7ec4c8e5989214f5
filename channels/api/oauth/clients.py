"""Who asks for access. Anyone may register, so nothing is stored: a client's id is its signed metadata."""

import hmac
import secrets
from typing import Annotated, Any

import aiohttp
from itsdangerous import BadData
from pydantic import BaseModel, Field, ValidationError
from yarl import URL

from channels.api.oauth.discovery import GRANT_TYPES, LOOPBACK, AuthMethod
from channels.api.oauth.errors import OAuthError
from gateway.assistant import Assistant
from gateway.capability.typed import explained
from gateway.clock import now
from gateway.errors import Unavailable
from gateway.settings import must

LONGEST_ID = 2000  # It has to fit in a URL.
LARGEST_DOCUMENT = 16 * 1024
FETCH_SECONDS = 10
_RUNS_IN_BROWSER = {"javascript", "data", "vbscript", "blob", "file", "about", "ftp", "ws", "wss"}


def _is_loopback(address: URL) -> bool:
    return address.scheme == "http" and address.host_subcomponent in LOOPBACK


def _can_take_a_code(text: str) -> bool:
    address = URL(text)
    if "#" in text or "\\" in text or "@" in address.raw_authority:
        return False
    if address.scheme in ("http", "https"):
        return _is_loopback(address) or (address.scheme == "https" and bool(address.host))
    return bool(address.scheme) and address.scheme not in _RUNS_IN_BROWSER


RedirectUri = Annotated[
    str,
    Field(max_length=500, pattern="^[!-~]+$"),
    must(_can_take_a_code, "use https, http on loopback or the app's own scheme, with no fragment"),
]


class Client(BaseModel):
    client_name: Annotated[str, Field(max_length=100)] | None = None
    redirect_uris: Annotated[list[RedirectUri], Field(min_length=1, max_length=10)]

    def redirects_to(self, text: str) -> bool:
        """Exactly as registered, except that an app on the member's own computer picks its port each time."""
        if text in self.redirect_uris:
            return True
        try:
            address = URL(text)
            portless = [URL(each).with_port(None) for each in self.redirect_uris if _is_loopback(URL(each))]
            return _can_take_a_code(text) and _is_loopback(address) and address.with_port(None) in portless
        except ValueError:
            return False


class _Registration(Client):
    token_endpoint_auth_method: AuthMethod | None = None


class _Document(Client):
    client_id: str


def register(assistant: Assistant, body: bytes) -> dict[str, Any]:
    """RFC 7591. A client that names no way to authenticate is taken to be public."""
    try:
        wanted = _Registration.model_validate_json(body)
    except ValidationError as error:
        is_uri = error.errors()[0]["loc"][:1] == ("redirect_uris",)
        raise OAuthError(
            "invalid_redirect_uri" if is_uri else "invalid_client_metadata", explained(error)
        ) from None
    method = wanted.token_endpoint_auth_method or "none"
    signed = [wanted.client_name, wanted.redirect_uris, method != "none", secrets.token_urlsafe(12)]
    id = assistant.signer("oauth client").dumps(signed)
    if len(id) > LONGEST_ID:
        raise OAuthError("invalid_redirect_uri", "Register fewer or shorter redirect URIs.")
    secret = (
        {} if method == "none" else {"client_secret": _secret(assistant, id), "client_secret_expires_at": 0}
    )
    return wanted.model_dump(exclude_none=True) | {
        "client_id": id,
        "client_id_issued_at": int(now().timestamp()),
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        **secret,
    }


async def find(assistant: Assistant, id: str) -> Client:
    return await _fetch(assistant, id) if is_document(id) else _registered(assistant, id)[0]


def authenticate(assistant: Assistant, id: str, secret: str) -> None:
    has_secret = not is_document(id) and _registered(assistant, id)[1]
    if has_secret and not (secret.isascii() and hmac.compare_digest(secret, _secret(assistant, id))):
        raise OAuthError("invalid_client", "The client's secret is missing or wrong.")


def is_document(id: str) -> bool:
    """The id is the address of a client ID metadata document."""
    return id.startswith("https://") and id.isascii() and len(id) <= LONGEST_ID


def _registered(assistant: Assistant, id: str) -> tuple[Client, bool]:
    try:
        name, redirect_uris, has_secret, _ = assistant.signer("oauth client").loads(id.encode("ascii"))
    except (BadData, UnicodeError):
        raise OAuthError("invalid_client", "This client is not registered here.") from None
    return Client(client_name=name, redirect_uris=redirect_uris), has_secret


def _secret(assistant: Assistant, id: str) -> str:
    return assistant.signer("oauth client secret").make_signer().get_signature(id).decode()


async def _fetch(assistant: Assistant, address: str) -> Client:
    unusable = OAuthError(
        "invalid_client", "The client's metadata document could not be fetched or is not valid."
    )
    try:
        response = await assistant.gateway.outgoing.request(
            "GET", address, timeout=FETCH_SECONDS, most_bytes=LARGEST_DOCUMENT
        )
        document = _Document.model_validate_json(response.body)
    except (Unavailable, aiohttp.ClientError, TimeoutError, ValueError):
        raise unusable from None
    if response.status != 200 or document.client_id != address:
        raise unusable
    return document
