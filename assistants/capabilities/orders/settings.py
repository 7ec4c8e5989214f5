"""Limits on the orders that customers place themselves."""

from pydantic import Field

from gateway.settings import Section, Settings


class OrderSettings(Settings):
    hold_minutes: float = Field(
        60, gt=0, le=10_080, description="How long a customer's unpaid order keeps its stock."
    )
    hold_units: int = Field(
        10,
        ge=0,
        description="The most units of one variant that it keeps. A larger order waits for the team.",
    )
    lapses_per_day: int = Field(
        3,
        ge=1,
        description="After this many unpaid holds of a variant in 24 hours, its new orders wait for the team.",
    )
    open_per_customer: int = Field(3, ge=1, description="How many unconfirmed orders one customer may have.")
    link_days: int = Field(7, ge=1, le=365, description="How long an unused order link works.")


ORDERS = Section("orders", OrderSettings, OrderSettings(), "Orders that customers place themselves.")
