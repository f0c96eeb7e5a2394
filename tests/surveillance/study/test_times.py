from datetime import UTC, date, datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_medintake.data.sources.times import NO_TIME, parse_time
from hf_medintake.surveillance.study.times import calendar, choose_period

MOMENT = int(datetime(2024, 1, 15, 10, 30, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "text",
    [
        "Mon Jan 15 10:30:00 +0000 2024",
        "Mon Jan 15 05:30:00 -0500 2024",
        "2024-01-15T10:30:00.000Z",
        "2024-01-15T16:00:00+05:30",
        "2024-01-15 10:30",
        "2024-01-15 10:30:00 UTC",
        "2024/01/15 10:30:00",
        "1705314600",
        "1705314600.25",
        "1705314600000",
        "1705314600000000000",
        "1.7053146E9",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text) == MOMENT


@given(st.integers(631_152_000, 4_102_444_799))
def test_whatever_arrow_casts_to_text(seconds):
    columns = [
        pa.array([seconds]),
        pa.array([seconds], pa.float64()),
        pa.array([seconds * 1000], pa.float64()),
        pa.array([seconds], pa.timestamp("s")),
        pa.array([seconds * 10**9], pa.timestamp("ns", "UTC")),
        pa.array([seconds * 10**6], pa.timestamp("us", "-08:00")),
    ]
    assert {parse_time(column.cast(pa.string())[0].as_py()) for column in columns} == {seconds}


@pytest.mark.parametrize(
    "text",
    [
        "01/02/2024",
        "24-01-15",
        "2024",
        "45306",
        "0",
        "1.70531E+12",
        "202401151030",
        "2024-02-30",
        "2024-01-15 10:30:00 IST",
        "0001-01-01",
        "Mon Foo 15 10:30:00 +0000 2024",
        "yesterday",
    ],
)
def test_doubtful_times_are_not_guessed(text):
    assert parse_time(text) is None


def test_a_layout_settles_the_order_of_day_and_month():
    assert parse_time("15/01/2024 10:30", "%d/%m/%Y %H:%M") == MOMENT
    assert parse_time("15/01/2024 10:30", "%m/%d/%Y %H:%M") is None
    assert parse_time("15/01", "%d/%m") is None
    assert parse_time(str(MOMENT), "%d/%m/%Y") == MOMENT


def test_eight_digits_are_a_date_and_markers_are_missing():
    assert parse_time("20240115") == parse_time("2024-01-15") == MOMENT - 37_800
    assert {parse_time(text) for text in (None, "NA", "NaT")} == {NO_TIME}


@pytest.mark.parametrize(
    ("days", "period", "first"),
    [
        (0, "day", date(2024, 2, 14)),
        (100, "week", date(2024, 2, 12)),
        (400, "month", date(2024, 2, 1)),
        (2000, "quarter", date(2024, 1, 1)),
        (5000, "year", date(2024, 1, 1)),
    ],
)
def test_the_period_suits_the_span(days, period, first):
    times = parse_time("2024-02-14T12:00") + np.array([0, days * 86_400])
    assert choose_period(times, None) == period
    assert calendar(times, period)[0].item() == first
