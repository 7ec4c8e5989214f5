"""The geometry of the charts and of the calendar."""

from datetime import date
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from channels.panel.charts import chart_of
from channels.panel.timetable import column_of, hours_of


def calendar(*bookings):
    found = [
        {"id": id, "starts_at": start, "minutes": minutes} for id, (start, minutes) in enumerate(bookings)
    ]
    return {"resource": None, "open": [], "busy": [], "appointments": found}


@given(st.lists(st.decimals(-(10**9), 10**9, places=2).map(str), min_size=1, max_size=9))
def test_every_bar_stays_inside_the_plot_and_its_axis(values):
    chart = chart_of([{"date": "", "sales": each} for each in values], "sales")
    assert 0 in chart.ticks
    for bar in chart.bars:
        assert chart.ticks[-1] <= bar.value <= chart.ticks[0]
        assert 0 <= bar.y <= bar.y + bar.height <= 100.02
        assert bool(bar.height) == bool(bar.value)


def test_an_axis_of_counts_has_whole_numbers():
    assert chart_of([{"date": "", "count": 1}], "count").ticks == [2, 1, 0]


@given(st.lists(st.tuples(st.integers(0, 23), st.integers(5, 300)), max_size=8))
def test_no_booking_covers_another(times):
    bookings = [(f"2030-01-31T{hour:02}:30:00-03:00", minutes) for hour, minutes in times]
    blocks = column_of(date(2030, 1, 31), [calendar(*bookings)]).bookings
    assert len(blocks) == len(times)
    for one, other in combinations(blocks, 2):
        assert one.end <= other.start or abs(one.x - other.x) >= one.width - 0.02


def test_a_booking_with_a_person_and_a_room_is_drawn_once():
    both = [calendar(("2030-01-31T10:00:00-03:00", 60))] * 2
    assert len(column_of(date(2030, 1, 31), both).bookings) == 1


def test_a_booking_past_midnight_shows_on_both_days():
    late = [calendar(("2030-01-31T23:00:00-03:00", 120))]
    first, second = (column_of(day, late) for day in (date(2030, 1, 31), date(2030, 2, 1)))
    assert (hours_of([first]), hours_of([second])) == (range(23, 24), range(1))


def test_a_day_too_crowded_to_read_is_counted_by_the_hour():
    def day_with(at_ten):
        times = [("2030-01-31T10:15:00-03:00", 30 + each) for each in range(at_ten)]
        return column_of(date(2030, 1, 31), [calendar(*times, ("2030-01-31T12:00:00-03:00", 60))])

    assert (day_with(3).is_crowded, day_with(4).is_crowded) == (False, True)
    assert [(each.start, each.record["count"]) for each in day_with(4).by_hour()] == [(600, 4), (720, 1)]
