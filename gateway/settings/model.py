"""Which model answers, and what it costs."""

from typing import Literal

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
)

from gateway.settings.sections import Settings
from gateway.settings.values import BaseUrl, Dollars, Filled, Token


class Prices(Settings):
    input: Dollars = Field(description="US dollars for a million tokens.")
    output: Dollars = Field(description="Likewise.")
    cache_read: Dollars | None = Field(None, description="Likewise. Left out, it is `input`.")
    cache_write: Dollars | None = Field(None, description="Likewise. Left out, it is `input`.")


class ModelSettings(Settings):
    api_key: Token = Field(description="The key for the model's API.")
    name: Filled = Field("claude-sonnet-5-6", description="The model's id.")
    base_url: BaseUrl = Field("https://api.anthropic.com", description="Any Anthropic-compatible server.")
    effort: Literal["low", "medium", "high"] | None = Field(
        "low", description="How hard the model thinks. `null` for a model that has no such setting."
    )
    max_tokens: PositiveInt = Field(4096, description="The most that one answer may use, thinking included.")
    silence_seconds: PositiveFloat = Field(45, description="How long the model may send nothing.")
    prices: Prices | None = Field(
        None, description="What the budget is charged, in place of the list prices."
    )
