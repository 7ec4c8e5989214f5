"""Days on the business's own clock."""

from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Annotated

import sqlalchemy as sa

from gateway.db import Condition
from gateway.settings import must

if TYPE_CHECKING:
    from gateway.assistant import Assistant

Day = Annotated[date, must(lambda day: 1970 < day.year < 2200, "use a year between 1971 and 2199")]


def day_of(assistant: "Assistant", moment: datetime) -> date:
    return moment.astimezone(assistant.settings.timezone).date()


def start_of(assistant: "Assistant", day: date) -> datetime:
    return datetime.combine(day, time(), assistant.settings.timezone)


def within(
    assistant: "Assistant", moment: sa.ColumnElement[datetime], since: date | None, until: date | None
) -> list[Condition]:
    """Both days count whole, however long a change of the clocks makes them."""
    conditions = [moment >= start_of(assistant, since)] if since else []
    return [*conditions, moment < start_of(assistant, until + timedelta(days=1))] if until else conditions
