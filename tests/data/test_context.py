"""Customers, times, money and kept columns, and choosing rows by them."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest

import orangish as og

TEXT = """order,item,qty,price,customer,date,country
1,tea,2,1.5,Ann,2023-12-31 10:00,UK
1,jam,1,4,Ann,2023-12-31 09:00,
1,tea,1,1.5,Ann,2023-12-31 10:00,UK
2,tea,1,2,,2024-01-01,France
3,jam,-1,4,Bo,2024-02-01,France
4,bun,3,1,Ann,2024-04-01,
5,jam,1,4,Cy,,France
"""


def read(text=TEXT, **options):
    return og.read(io.StringIO(text), **options)


@pytest.fixture
def sales():
    return read(keep="country")


def keys(groups):
    return {value: "".join(table.keys) for value, table in groups.items()}


def test_what_a_basket_knows(sales):
    frame = sales.to_pandas()
    assert list(frame.index) == ["1", "2", "4", "5"]
    assert list(frame["items"]) == [["tea", "jam"], ["tea"], ["bun"], ["jam"]]
    assert list(frame.amount) == [8.5, 2, 3, 4]
    assert sales.customers == ["Ann", None, "Ann", "Cy"]
    assert sales.times[0] == np.datetime64("2023-12-31T09:00")
    assert np.isnat(sales.times[3])
    assert sales[::-1].customers == ["Cy", "Ann", None, "Ann"]


def test_from_long_finds_the_context_that_read_does():
    table = og.Table.from_long(io.StringIO(TEXT), "order", "item")
    assert table.to_pandas().equals(og.read(io.StringIO(TEXT)).to_pandas())
    assert {"customer", "time", "amount"} <= set(table.to_pandas())
    assert read(customer=False).customers is None


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("country", {"France": "25", "UK": "1"}),
        ("customer", {"Ann": "14", "Cy": "5"}),
        ("day", {"2023-12-31": "1", "2024-01-01": "2", "2024-04-01": "4"}),
        ("week", {"2023-W52": "1", "2024-W01": "2", "2024-W14": "4"}),
        ("month", {"2023-12": "1", "2024-01": "2", "2024-04": "4"}),
        ("quarter", {"2023Q4": "1", "2024Q1": "2", "2024Q2": "4"}),
        ("year", {"2023": "1", "2024": "24"}),
    ],
)
def test_groups(sales, by, expected):
    assert list(keys(sales.groups(by)).items()) == list(expected.items())
    for value, found in expected.items():
        assert "".join(sales.where({by: value}).keys) == found


def test_a_column_wins_over_a_period_and_codes_sort_as_numbers():
    table = read("order,item,date,month\n1,a,2024-01-01,10\n2,a,2024-01-01,9\n", keep="month")
    assert list(table.groups("month")) == ["9", "10"]
    assert list(table.where(month=9).keys) == ["2"]


def test_where(sales):
    assert list(sales.where(country=["UK", None]).keys) == ["1", "4"]
    assert list(sales.where(since=2024, before=datetime.date(2024, 4, 1)).keys) == ["2"]
    with pytest.warns(og.OrangishWarning, match="Did you mean 'France'"):
        assert not len(sales.where(country="Frence"))


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-01", None],
        [datetime.date(2024, 3, 1), None],
        np.array(["2024-03-01", "NaT"], "datetime64[D]"),
        pd.to_datetime(pd.Series(["2024-03-01", None])).dt.tz_localize("Asia/Tokyo"),
    ],
)
def test_times_and_customers_can_be_set(times):
    table = og.Table("lenses")[:2]
    table.times, table.customers = times, np.array([7, np.nan])
    assert table.times.tolist() == [datetime.datetime(2024, 3, 1), None]
    assert table.copy().customers == [7, None]


def test_the_whole_column_decides_the_order_of_day_and_month():
    text = "order,item,date\n1,a,01/02/2024\n2,a,{}/2024\n"
    assert list(read(text.format("13/02")).groups("month")) == ["2024-02"]
    assert list(read(text.format("01/13")).groups("month")) == ["2024-01"]
    assert list(read(text.format("03/02"), dayfirst=True).groups("month")) == ["2024-02"]
    unclear = read(text.format("03/02"))
    assert unclear.times is None
    assert "dayfirst" in unclear.notes[0]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: read(TEXT.replace("2024-04-01", "soon"), time="date"), "line 7: 'soon'"),
        (lambda _: read(TEXT.replace("3,1,Ann", "3,free,Ann"), price="price"), "line 7: .*'free'"),
        (lambda table: table.groups("contry"), "Did you mean 'country'"),
        (lambda _: read().groups("town"), "keep"),
        (lambda _: read(time=False).groups("month"), "needs each row's time"),
        (lambda table: table.where(since="01/02/2024"), "must be a date"),
        (lambda table: setattr(table, "customers", [1]), "1 value for 4 rows"),
    ],
)
def test_mistakes(sales, call, words):
    with pytest.raises(og.OrangishError, match=words):
        call(sales)


def test_notes_travel_with_results(sales):
    inducer = og.AssociationRulesSparseInducer(support=0.1)
    assert sales.notes
    assert inducer(sales).notes == inducer.get_itemsets(sales).notes == sales.notes


def test_a_number_and_its_text_are_two_customers():
    table = og.Table.from_baskets([["a"], ["b"], ["c"]])
    table.customers = [1, "1", 2]
    chosen = [table.where(customer=each)[0].basket() for each in (1, "1", "2")]
    assert chosen == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize("reads_items", [False, True])
def test_edits_do_not_depend_on_what_is_read_between_them(reads_items, monkeypatch):
    table = og.read(io.StringIO("order,item,price,date\n1,a,2,2024-01-01\n1,b,3,2024-01-01"))
    row, copy = table[0], og.Instance(table[0])
    row["a"] = copy["a"] = 0
    assert row.basket() == copy.basket() == ["b"]
    if reads_items:
        table.to_pandas()
    row["a"], row["b"] = 1, 2
    with monkeypatch.context() as patch:  # reading times must not rebuild all the baskets
        patch.setattr(type(table.store.copy().baskets), "with_edited_rows", None)
        row["b"] = 2
        assert len(table.times) == 1
    assert list(table.to_pandas().amount) == [3]


def test_a_place_is_a_role_and_a_kept_column():
    table = og.read(io.StringIO(TEXT))
    assert table.plan.place.casefold() == "country"
    assert list(table.groups("place")) == list(table.groups("country")) == ["France", "UK"]
    assert set(table.where(country="UK").places) == {"UK"}
    assert og.read(io.StringIO(TEXT), place=False).places is None
    table.places = range(len(table))
    assert len(table.groups("place")) == len(table)
