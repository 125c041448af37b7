"""Dates as numbers, two-digit years, clocks and offsets."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import orangish as og


def read(cells, name="Date", **options):
    columns = {"order": range(len(cells)), "item": "tea", name: cells} | options.pop("beside", {})
    return og.read(pd.DataFrame(columns), **options)


def times(*arguments, **options):
    found = read(*arguments, **options).times
    return None if found is None else [str(each)[:16].removesuffix("T00:00") for each in found]


@pytest.mark.parametrize("number", [20240314, 45365, 1710374400, 1710374400000])
@pytest.mark.parametrize("kind", [int, str])
def test_numbers_under_a_dates_name_are_dates(number, kind):
    assert times([kind(number)] * 2, "Order date (UTC)") == ["2024-03-14"] * 2
    assert read([kind(number)] * 2, "step", time="step").times[0] == number
    assert read([kind(number)] * 2, as_dates=False).times[0] == number


def test_other_numbers_stay_numbers():
    assert list(read([3, 700]).times) == [3, 700]
    assert list(read([20240314, 20241399]).times) == [20240314, 20241399]
    assert times([45365.75, 45366.25]) == ["2024-03-14T18:00", "2024-03-15T06:00"]
    with pytest.raises(og.OrangishError, match="not all dates"):
        read([3, 700], time="Date", as_dates=True)


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["24-03-30", "24-04-02"], "2024-03-30"),
        (["24/03/30", "24/04/02"], "2024-03-30"),
        (["24-03-21", "25-03-21"], "2021-03-24"),
        (["24/03/21", "24/03/21"], "2021-03-24"),
        (["2024年3月30日", "2024年4月2日"], "2024-03-30"),
    ],
)
def test_a_year_may_come_first(cells, first):
    assert times(cells)[0] == first


def test_one_date_with_dashes_could_be_either():
    assert times(["24-03-30"] * 2) is None
    assert times(["24-03-30"] * 2, dayfirst=False)[0] == "2024-03-30"
    assert times(["24-03-30"] * 2, dayfirst=True)[0] == "2030-03-24"


def test_a_clock_joins_a_date_that_has_none():
    clocks = {"uur": ["9:05 p.m.", "10:00:00"]}
    assert times([45365, 45366], beside=clocks) == ["2024-03-14T21:05", "2024-03-15T10:00"]
    assert times(["2024-03-14 08:00", "2024-03-15 09:00"], beside=clocks)[0] == "2024-03-14T08:00"


AUTUMN = ["2023-10-29T02:40+02:00", "2023-10-29T02:20+01:00", "2023-10-29T23:30+01:00"]
ZONED = pd.to_datetime(AUTUMN, utc=True).tz_convert("Europe/Oslo").as_unit("ns")


@pytest.mark.parametrize(
    "cells", [AUTUMN, ZONED, pd.array(ZONED, pd.ArrowDtype(pa.array(ZONED).type))]
)
def test_times_keep_their_order_when_the_clocks_go_back(cells):
    frame = pd.DataFrame({"order": [1, 2, 3], "item": "tea", "Date": cells})
    for source in (frame, pa.Table.from_pandas(frame)):
        found = og.read(source).times
        assert found[0] < found[1] < found[0] + np.timedelta64(1, "s")
        assert found[2] == np.datetime64("2023-10-29T23:30")


def test_customers_in_other_zones_keep_their_clocks():
    cells = ["2024-01-01 20:00+09:00", "2024-01-01 08:00-05:00"]
    assert times(cells, beside={"customer": ["Aki", "Bo"]})[1] == "2024-01-01T08:00"
    assert times(cells, beside={"customer": ["Aki", "Aki"]})[1] == "2024-01-01T20:00"


def test_weeks_and_quarters_of_any_year():
    days = pd.date_range("2020-12-20", "2027-01-10").to_numpy("datetime64[D]")
    table = og.Table.from_baskets([["tea"]] * len(days))
    table.times = days
    weeks = {"{}-W{:02}".format(*day.isocalendar()) for day in days.tolist()}
    assert set(table.groups("week")) == weeks
    table = table[:1]
    table.times = np.array(["12000-05-01"], "datetime64[D]")
    assert [*table.groups("quarter"), *table.groups("week")] == ["12000Q2", "12000-W18"]
