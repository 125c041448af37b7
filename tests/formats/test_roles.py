"""Baskets, items, times and customers show in the data. Each rule has a near miss beside it."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish.formats import sheet
from tests.formats.sales import baskets, money, read, roles, sales, true_baskets
from tests.formats.views import noted

NAMED = {"order": "Order", "ware": "Product"}
RANDOM = np.random.default_rng(1)


def question(lines, names=None, **options):
    with pytest.raises(og.OrangishError) as raised:
        read(lines, names, **options)
    return raised.value


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("order", ["as sold", "by item", "shuffled"])
def test_names_are_not_needed(seed, order):
    columns = ["date", "clock", "buyer", "town", "code", "position", "shelf", "count", "each"]
    lines = sales(*columns, "paid", seed=seed)
    lines = lines.sample(frac=1, axis=1, random_state=seed)
    if order != "as sold":
        lines = lines.sample(frac=1, random_state=0)
    table = read(lines.sort_values("ware", kind="stable") if order == "by item" else lines)
    assert roles(table) == {
        "basket": "order",
        "item": "ware",
        "item_code": "code",
        "quantity": "count",
        "amount": "paid",
        "customer": "buyer",
        "time": ["date", "clock"],
    }
    assert (baskets(table), money(table)) == (true_baskets(lines), round(lines.paid.sum(), 2))
    assert noted(table, "Went by the values in reading 'xorderx' as the basket")


def test_one_note_lists_every_unread_column():
    table = read(sales("town", "shelf", "position"), NAMED)
    assert table.notes == ["Left 3 columns unread: 'xtownx', 'xshelfx', 'xpositionx'."]
    assert not read(sales(), NAMED).notes


def test_a_file_that_is_sorted_by_item_is_judged_on_more_than_its_first_lines(monkeypatch):
    monkeypatch.setattr(sheet, "SAMPLE_ROWS", 40)
    lines = sales("date", "count", "each", "paid", n_orders=300).sort_values("ware", kind="stable")
    assert baskets(read(lines, layout="long")) == true_baskets(lines)


def test_a_column_that_numbers_the_lines_is_no_basket_whatever_its_name():
    lines = sales("date").assign(line=lambda frame: frame.index + 1)
    assert read(lines, {"line": "Transaction ID"}).plan.basket == "xorderx"
    singles = lines.drop_duplicates("order").drop(columns="order")
    assert read(singles, NAMED | {"line": "Transaction ID"}).plan.basket == "Transaction ID"


def test_of_two_named_keys_the_one_that_groups_lines_wins():
    lines = sales("buyer", "position")
    assert read(lines, {"position": "order_id", "order": "cart"}).plan.basket == "cart"


def test_repeated_measurements_are_no_baskets():
    visits = pd.DataFrame({"order": np.repeat(np.arange(100, 140), 3)})
    visits["ware"] = RANDOM.choice(["mild", "none", "bad", "worse", "gone"], len(visits))
    visits["pulse"] = RANDOM.normal(70, 9, len(visits)).round(1)
    assert "layout" in str(question(visits))


def test_the_item_is_the_finest_column_that_varies():
    assert roles(read(sales("shelf")))["item"] == "ware"
    lines = sales().assign(colour=lambda frame: RANDOM.permutation(frame.ware.str[::-1]))
    assert question(lines).suggestion["basket"] == "xorderx"


@pytest.mark.parametrize("column", ["town", "position"])
def test_a_name_does_not_make_an_item_of_what_the_data_rules_out(column):
    assert read(sales(column), {"order": "Order", column: "Item"}).plan.item == "xwarex"


def test_the_lines_of_a_code_are_one_item_under_its_commonest_name():
    lines = sales("code")
    renamed = lines.assign(
        ware=lines.ware.mask(lines.index == lines.ware.eq("saw").idxmax(), "old")
    )
    assert baskets(read(renamed, NAMED)) == true_baskets(lines)
    assert noted(read(renamed, NAMED), "Gave 1 code")
    assert baskets(read(renamed, NAMED, item="Product")) == true_baskets(renamed)


def test_neither_a_shelf_nor_a_price_is_the_code():
    lines = sales("shelf", "each")
    lines = lines.assign(shelf=lines.shelf.map({"row a": "S1", "row b": "S2", "row c": "S3"}))
    assert read(lines.assign(each=(lines.each * 100).round()), NAMED).plan.item_code is None


def test_a_customer_is_a_code_that_comes_back():
    lines = sales("date", "buyer")
    assert roles(read(lines))["customer"] == "buyer"
    per_order = lines.groupby("order").ware
    for other in (
        "R" + lines.order.astype(str),
        "D" + lines.date.str[-2:],
        500 * per_order.transform("size") + lines.order % 4,
    ):
        assert read(lines.assign(buyer=other), NAMED).customers is None


def test_a_named_customer_or_place_must_be_borne_out():
    lines, names = sales("buyer", "town"), NAMED | {"buyer": "Customer", "town": "Store"}
    plan = read(lines, names).plan
    assert (plan.customer, plan.place) == ("Customer", "Store")
    kinds = lines.order.mod(2).map({0: "new", 1: "returning"})
    plan = read(lines.assign(buyer=kinds, town=sales("shelf").shelf), names).plan
    assert (plan.customer, plan.place) == (False, False)


def test_the_date_of_the_sale_wins_over_a_birthday_or_a_delivery():
    lines = sales("buyer", "date")
    born = "1980-01-01" + np.zeros(len(lines), str).astype(object)
    born = pd.to_datetime(born) + pd.to_timedelta(lines.buyer.str[2:].astype(int) * 99, "D")
    lines.insert(0, "born", born)
    assert roles(read(lines))["time"] == "date"
    assert read(sales("date"), NAMED | {"date": "Delivery date"}).times is None


def test_numbers_that_rise_as_days_do_are_dates():
    lines = sales("date", "buyer")
    serials = (pd.to_datetime(lines.date) - pd.Timestamp("1899-12-30")).dt.days
    table = read(lines.assign(date=serials))
    assert table.times[0] == np.datetime64(lines.date[0])
    assert read(lines.assign(date=serials), **table.plan.options).times[0] == table.times[0]
    assert read(sales().assign(order=lambda frame: frame.order + 42000)).times is None
    assert read(lines.assign(date=45000 + lines.buyer.str[2:].astype(int))).times is None


def test_with_no_basket_a_customers_lines_at_one_time_are_one():
    lines = sales("buyer", "moment")
    for names in ({"buyer": "User", "ware": "Item"}, {}):
        table = read(lines.drop(columns="order"), names)
        assert baskets(table) == true_baskets(lines, ["buyer", "moment"])
        assert len(set(table.customers)) == lines.buyer.nunique()
    names = {"buyer": "User", "ware": "Item"}
    assert question(lines[["buyer", "ware"]], names).suggestion["basket"] == "User"


def test_an_event_log_needs_only_its_three_columns():
    log = "Case,Step,At\n7,open,2024-01-01 09:00\n7,pay,2024-01-01 10:00\n8,open,2024-01-02 09:00\n"
    table = og.read(io.StringIO(log), customer="Case", item="Step", time="At")
    assert (len(table), len(table.sequences())) == (3, 2)


def test_sales_with_no_order_are_no_table_but_weather_is():
    lines = (
        sales("date", "count", "each", "paid").drop(columns="order").sample(frac=1, random_state=0)
    )
    assert question(lines.drop(columns="date")).suggestion == {}
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=90)})
    days["sky"] = RANDOM.choice(["rain", "sun", "snow", "fog"], 90)
    days["heat"] = RANDOM.normal(10, 5, 90).round(1)
    assert read(days).plan.layout == "table"


@pytest.mark.parametrize(
    "text",
    [
        "Bon,Ware,Menge\n101,Tee,1\n101,Brot,1\n102,Tee,2\n102,Milch,1\n103,Brot,1\n",
        "1,tea\n1,jam\n2,tea\n2,bun\n3,jam\n",
    ],
)
def test_a_question_carries_the_call_that_it_shows(write, text):
    with pytest.raises(og.OrangishError, match="not evident") as raised:
        og.read(write(text), encoding="utf-8")
    error = pickle.loads(pickle.dumps(raised.value))
    shown = eval(str(error)[str(error).index("og.read(") : str(error).index(");") + 1])
    assert shown.plan == og.read(write(text), **error.suggestion).plan
    assert [len(row.basket()) for row in shown] == [2, 2, 1]
    assert error.suggestion["encoding"] == "utf-8"


def test_a_call_that_would_fail_is_not_suggested(write):
    text = "Bon,Ware,Qty\n101,Tee,1\n101,Brot,1\n102,Tee,2\n102,Milch,3\n103,Brot,viel\n"
    with pytest.raises(og.OrangishError, match="Its columns are 'Bon', 'Ware', 'Qty'") as raised:
        og.read(write(text))
    assert raised.value.suggestion == {}
    assert "og.read" not in str(raised.value)
    assert og.errors.InvalidValue("Another error.").suggestion == {}


def test_words_for_nothing_are_no_items_and_floats_are_keys(write):
    table = og.read(write("order,item\n7,NULL\n7.0,NA\n7,#REF!\n8.0,\\N\n8,tea\n"))
    assert (list(table.keys), [row.basket() for row in table]) == (["7", "8"], [["NA"], ["tea"]])
    assert og.read(write("order,item\n1,7.0\n1,7.5\n"))[0].basket() == ["7.0", "7.5"]


def test_lines_at_one_moment_are_suggested_as_a_basket_but_not_those_of_a_day():
    lines = sales("date", "clock").drop(columns="order")
    assert question(lines, NAMED).suggestion["basket"] == ["xdatex", "xclockx"]
    assert question(lines.drop(columns="clock"), NAMED).suggestion == {}


def test_a_shops_export_has_its_codes_found_too():
    names = {"order": "Name", "ware": "Lineitem name", "code": "Lineitem sku"}
    assert read(sales("code"), names).plan.item_code == "Lineitem sku"


def test_codes_may_be_numbers_of_which_a_few_have_a_letter():
    lines = sales("code")
    lines["code"] = lines.code.str.replace("W", "85").replace("85003", "85003A")
    assert read(lines, NAMED | {"code": "SKU"}).plan.item_code == "SKU"
