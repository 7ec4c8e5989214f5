"""The settings that the core reads. Channels, domains and connectors add their own as sections."""

from gateway.settings.assistant import AssistantSettings, EmailSettings, Owner
from gateway.settings.deployment import GatewaySettings
from gateway.settings.model import ModelSettings
from gateway.settings.sections import ForEditors, Problem, Section, Settings, closest
from gateway.settings.values import (
    BaseUrl,
    ConfigPath,
    Email,
    Filled,
    Phone,
    SigningSecret,
    Token,
    Url,
    must,
    typed_email,
)

__all__ = [
    "AssistantSettings",
    "BaseUrl",
    "ConfigPath",
    "Email",
    "EmailSettings",
    "Filled",
    "ForEditors",
    "GatewaySettings",
    "ModelSettings",
    "Owner",
    "Phone",
    "Problem",
    "Section",
    "Settings",
    "SigningSecret",
    "Token",
    "Url",
    "closest",
    "must",
    "typed_email",
]
