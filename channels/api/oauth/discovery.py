"""The addresses of an assistant's resources and authorization server, and their metadata (RFC 9728, 8414)."""

from typing import Any, Literal, get_args

from channels.api.oauth.errors import OAuthError
from gateway.assistant import Assistant
from gateway.identity.credentials import Entrance

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
AuthMethod = Literal["none", "client_secret_post", "client_secret_basic"]
GRANT_TYPES = ["authorization_code", "refresh_token"]
CONSENT_PAGE = "consent"


def resource(assistant: Assistant, entrance: Entrance) -> str:
    return assistant.url(f"/{entrance}/{assistant.id}")


def entrance_of(assistant: Assistant, address: str) -> Entrance:
    entrances: tuple[Entrance, ...] = get_args(Entrance)
    for entrance in entrances:
        if address.rstrip("/").lower() == resource(assistant, entrance).lower():
            return entrance
    raise OAuthError("invalid_target", f"The resource must be {resource(assistant, 'mcp')}.")


def issuer(assistant: Assistant) -> str:
    return assistant.url(f"/oauth/{assistant.id}")


def challenge(assistant: Assistant, entrance: Entrance, *, is_invalid: bool) -> str:
    metadata = assistant.url(f"/.well-known/oauth-protected-resource/{entrance}/{assistant.id}")
    error = 'error="invalid_token", ' if is_invalid else ""
    return f'Bearer {error}resource_metadata="{metadata}"'


def resource_metadata(assistant: Assistant, entrance: Entrance) -> dict[str, Any]:
    """It lists no scopes: they would tell a stranger what exists here, and the member picks them anyway."""
    return {
        "resource": resource(assistant, entrance),
        "resource_name": assistant.settings.name,
        "authorization_servers": [issuer(assistant)],
        "bearer_methods_supported": ["header"],
    }


def server_metadata(assistant: Assistant) -> dict[str, Any]:
    base = issuer(assistant)
    return {
        "issuer": base,
        "authorization_endpoint": assistant.url(f"/panel/{assistant.id}/{CONSENT_PAGE}"),
        "token_endpoint": f"{base}/token",
        "registration_endpoint": f"{base}/register",
        "revocation_endpoint": f"{base}/revoke",
        "response_types_supported": ["code"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": get_args(AuthMethod),
        "revocation_endpoint_auth_methods_supported": get_args(AuthMethod),
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": True,
    }
