"""Receipt numbers that restart are joined with their day, store or file, and others are not."""

import numpy as np
import pandas as pd
import pytest

import orangish as og
from tests.formats.sales import baskets, read, sales, true_baskets
from tests.formats.views import noted

NAMED = {"order": "Receipt", "ware": "Product"}


def restarting(lines, *within):
    return lines.assign(order=lines.groupby(list(within)).order.rank("dense").astype(int))


@pytest.mark.parametrize("names", [NAMED, {}])
@pytest.mark.parametrize("sort", [None, "order", "ware"])
def test_by_day(names, sort):
    lines = sales("date", "count")
    again = restarting(lines, "date")
    table = read(again.sort_values(sort, kind="stable") if sort else again, names)
    assert baskets(table) == true_baskets(lines)
    assert table.customers is None
    assert noted(table, "comes back with another 'xdatex'")


def test_by_day_where_each_line_has_its_own_second():
    lines = sales("date", "moment", "position")
    lines["moment"] = lines.moment.str[:-1] + lines.position.astype(str)
    again = restarting(lines, "date")[["order", "ware", "moment"]]
    table = read(again, NAMED)
    assert (table.plan.basket, baskets(table)) == (["Receipt", "day"], true_baskets(lines))
    assert baskets(read(again, NAMED, **table.plan.options)) == true_baskets(lines)
    frame = again.rename(columns=NAMED).assign(moment=pd.to_datetime(again.moment))
    assert baskets(og.read(frame)) == true_baskets(lines)


def test_a_restart_that_comes_after_the_sample():
    years = [sales("date", n_orders=500, seed=seed) for seed in (1, 2)]
    years[1]["date"] = years[1].date.str.replace("2023", "2024")
    assert len(read(pd.concat(years), NAMED)) == 1000


def test_a_given_basket_wins_with_a_note():
    lines = restarting(sales("date"), "date")
    table = read(lines, NAMED, basket="Receipt")
    assert len(table) == lines.order.nunique()
    assert noted(table, "basket=['Receipt', 'xdatex']")


def test_an_order_that_is_sent_on_several_days_is_one_if_its_customer_is():
    lines = sales("date", "buyer", "position")
    lines["date"] = pd.to_datetime(lines.date) + pd.to_timedelta(lines.pop("position"), "D")
    assert baskets(read(lines, NAMED | {"buyer": "Customer"})) == true_baskets(lines)
    with pytest.raises(og.OrangishError, match="other baskets, or parts of one") as raised:
        read(lines.drop(columns="buyer"), NAMED)
    assert raised.value.suggestion["basket"] == "Receipt"


def test_a_visit_past_midnight_is_one():
    lines = sales("date", "position")
    minutes = pd.to_timedelta(1438 + lines.pop("position"), "min")
    lines["date"] = pd.to_datetime(lines.date) + minutes
    assert baskets(read(lines, NAMED)) == true_baskets(lines)


@pytest.mark.parametrize("store", ["Store", "Kassa"])
@pytest.mark.parametrize("within", [["town"], ["town", "date"]])
@pytest.mark.parametrize("sort", [False, True])
def test_by_store(store, within, sort):
    lines = sales(*within)
    again = restarting(lines, *within)
    table = read(
        again.sort_values("town", kind="stable") if sort else again, NAMED | {"town": store}
    )
    assert baskets(table) == true_baskets(lines)


@pytest.mark.parametrize("sort", [False, True])
def test_the_shelf_that_a_line_came_from_does_not_split_a_basket(sort):
    lines = sales("shelf", "buyer")
    lines = lines.sort_values("shelf", kind="stable") if sort else lines
    assert baskets(read(lines, NAMED | {"shelf": "Location"})) == true_baskets(lines)


def test_numbers_that_come_back_for_no_reason_are_pointed_out():
    lines = restarting(sales("town"), "town").sort_values("town", kind="stable")
    assert noted(read(lines.drop(columns="town"), NAMED), "come back later")


def save(folder, parts):
    for number, part in enumerate(parts):
        part.rename(columns=NAMED).to_csv(folder / f"{number}.csv", index=False)
    return folder


def test_by_file(tmp_path):
    lines = sales("town", "buyer")
    parts = [part.drop(columns="town") for _, part in restarting(lines, "town").groupby("town")]
    table = og.read(save(tmp_path, parts))
    assert (table.plan.basket, baskets(table)) == (["Receipt", "file"], true_baskets(lines))
    with pytest.raises(og.OrangishError, match="another 'file'") as raised:
        og.read(save(tmp_path, [part.drop(columns="buyer") for part in parts]))
    assert baskets(og.read(tmp_path, **raised.value.suggestion)) == true_baskets(lines)


def test_baskets_may_span_files(tmp_path):
    lines = sales("shelf", "buyer")
    by_shelf = [part for _, part in lines.groupby("shelf")]
    assert baskets(og.read(save(tmp_path, by_shelf))) == true_baskets(lines)
    cut = [lines.iloc[rows, :2] for rows in np.array_split(np.arange(len(lines)), 3)]
    assert baskets(og.read(save(tmp_path, cut))) == true_baskets(lines)


def test_a_counter_that_starts_again_just_before_the_end():
    lines = sales("date", "buyer", n_orders=1000)
    first, last = lines.order.min(), lines.order.max()
    again = lines.assign(
        order=lines.order.where(lines.order < last - 9, first + last - lines.order)
    )
    assert len(read(again, NAMED | {"buyer": "Customer"})) == 1000


def test_lines_in_the_order_of_their_products():
    lines = sales("date", "buyer", "count", n_orders=20_000).sort_values("ware", kind="stable")
    lines["store"] = np.where(lines.order % 2, "north", "south")
    assert len(read(lines, NAMED | {"buyer": "Customer", "store": "Store"})) == 20_000
