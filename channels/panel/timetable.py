"""Where bookings go on the calendar. Heights are minutes on the business's clock, and widths are percentages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

DAY_MINUTES = 24 * 60
_USUAL_MINUTES = (9 * 60, 18 * 60)
_NARROWEST = 33
_LEAST_MINUTES = 20  # A shorter booking is drawn this long, to fit a line of text.

Record = dict[str, Any]


@dataclass
class Block:
    start: int
    end: int
    record: Record
    x: float = 0
    width: float = 100


@dataclass
class Column:
    day: date
    resource: str | None
    open: list[Block]
    busy: list[Block]
    bookings: list[Block]

    @property
    def is_crowded(self) -> bool:
        return any(each.width < _NARROWEST for each in self.bookings)

    def by_hour(self) -> list[Block]:
        """In place of bookings that would be too narrow to read: how many start in each hour."""
        counts = Counter(each.start // 60 for each in self.bookings)
        return [Block(hour * 60, hour * 60 + 60, {"count": count}) for hour, count in counts.items()]


def column_of(day: date, calendars: Sequence[Record]) -> Column:
    """One day of some people's or rooms' calendars, together."""
    eve, morrow = (str(day + timedelta(days=each)) for each in (-1, 1))

    def is_near(record: Record) -> bool:
        """By its text alone, since each day of a week looks at all of the week's. No booking outlasts a day."""
        start: str = record["starts_at"]
        return start < morrow and str(record.get("ends_at", start)) > eve

    def blocks(key: str) -> list[Block]:
        found = (_on(day, record) for calendar in calendars for record in calendar[key] if is_near(record))
        return sorted(filter(None, found), key=lambda each: (each.start, -each.end))

    # One that takes a person and a room is in the calendars of both.
    bookings = list({each.record["id"]: each for each in blocks("appointments")}.values())
    for each in bookings:
        each.start = min(each.start, DAY_MINUTES - _LEAST_MINUTES)
        each.end = max(each.end, each.start + _LEAST_MINUTES)
    for group in _overlapping(bookings):
        _put_side_by_side(group)
    is_one = len(calendars) == 1
    resource = calendars[0]["resource"] if is_one else None
    return Column(day, resource, blocks("open"), blocks("busy") if is_one else [], bookings)


def hours_of(columns: Sequence[Column]) -> range:
    """The whole hours that hold every opening and booking."""
    shown = [(each.start, each.end) for column in columns for each in (*column.open, *column.bookings)]
    starts, ends = zip(*shown or [_USUAL_MINUTES], strict=True)
    return range(min(starts) // 60, -(-max(ends) // 60))


def _on(day: date, record: Record) -> Block | None:
    def minutes(moment: str) -> int:
        on_the_wall = datetime.fromisoformat(moment).replace(tzinfo=None)
        return (on_the_wall - datetime.combine(day, time())) // timedelta(minutes=1)

    start = minutes(record["starts_at"])
    end = minutes(record["ends_at"]) if "ends_at" in record else start + record["minutes"]
    start, end = max(start, 0), min(end, DAY_MINUTES)
    return Block(start, end, record) if start < end else None


def _overlapping(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    group: list[Block] = []
    end = 0
    for block in blocks:
        if group and block.start >= end:
            yield group
            group = []
        group.append(block)
        end = max(end, block.end)
    if group:
        yield group


def _put_side_by_side(group: Sequence[Block]) -> None:
    ends: dict[int, int] = {}
    lanes = []
    for block in group:
        lanes.append(next((lane for lane, end in ends.items() if end <= block.start), len(ends)))
        ends[lanes[-1]] = block.end
    for block, lane in zip(group, lanes, strict=True):
        block.x, block.width = round(100 * lane / len(ends), 2), round(100 / len(ends), 2)
