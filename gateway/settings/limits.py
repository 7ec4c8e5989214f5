"""Caps on use. All are on by default."""

from typing import Self

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from gateway.settings.sections import Settings
from gateway.settings.values import Dollars, Fraction


class Limits(Settings):
    messages_per_minute: PositiveInt = Field(20, description="From one speaker.")
    messages_per_day: PositiveInt = Field(
        300, description="From one guest or contact. It ends a loop with a bot."
    )
    address_messages_per_minute: PositiveInt = Field(
        60, description="From the guests at one IP address, and again from its contacts."
    )
    address_messages_per_day: PositiveInt = Field(1000, description="Likewise.")
    address_sessions_per_hour: PositiveInt = Field(120, description="New widget sessions, likewise.")
    assistant_messages_per_minute: PositiveInt = Field(
        600, description="From all guests together, and again from all contacts."
    )
    turns_at_once: PositiveInt = Field(
        16, description="Guests' turns that one server has with the model at a time, and again contacts'."
    )
    daily_budget: Dollars | None = Field(
        20, description="US dollars a day for the model. Then direct mode answers. `null` for no budget."
    )
    guest_share: Fraction = Field(0.4, description="The part of the budget that is for guests.")
    contact_share: Fraction = Field(0.3, description="The part for contacts. The rest is the team's.")
    calls_per_minute: PositiveInt = Field(600, description="From one API key or connected app.")
    message_characters: PositiveInt = Field(4096, description="The longest message.")
    upload_megabytes_per_day: PositiveInt = Field(
        50,
        description="Of files from the guests at one IP address, from its contacts, or from one WhatsApp number.",
    )
    stored_megabytes: PositiveInt = Field(
        2000, description="Of files kept from all guests together, and again from all contacts."
    )
    steps: PositiveInt = Field(8, description="Rounds of tool calls in one turn.")
    turn_seconds: PositiveFloat = Field(120, description="How long the model may take over one turn.")

    @property
    def team_share(self) -> float:
        return round(1 - self.guest_share - self.contact_share, 9)

    @model_validator(mode="after")
    def _leaves_the_team_a_share(self) -> Self:
        if self.team_share <= 0:
            raise ValueError(
                "guest_share and contact_share must add up to less than 1: the rest is the team's"
            )
        return self
