"""Money is read only where it is right: quantities, discounts, currencies and void lines."""

import io

import numpy as np
import pandas as pd
import pytest

import orangish as og
from tests.formats.sales import baskets, money, read, roles, sales, true_baskets
from tests.formats.views import noted

NAMED = {"order": "Order", "ware": "Product"}
PRICED = NAMED | {"count": "Qty", "each": "Price"}
ALL = sales("count", "each", "paid", "position", "buyer")
TOTAL = round(ALL.paid.sum(), 2)
RANDOM = np.random.default_rng(2)


def only(*columns, **changed):
    return ALL[["order", "ware", *columns]].assign(**changed)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["count", "each", "paid"], {"quantity": "count", "amount": "paid"}),
        (["count", "each"], {"quantity": "count", "price": "each"}),
        (["count", "paid"], {"quantity": "count", "amount": "paid"}),
        (["each", "paid"], {"amount": "paid"}),
    ],
)
def test_the_data_shows_which_is_which(columns, expected):
    table = read(only(*columns), NAMED)
    assert {role: roles(table).get(role) for role in expected} == expected
    assert money(table) == TOTAL


@pytest.mark.parametrize(("column", "name"), [("paid", "Price"), ("each", "Amount")])
def test_the_data_wins_over_a_name(column, name):
    assert money(read(only("count", column), NAMED | {column: name})) == TOTAL


def test_whole_money_shows_by_multiplying_out():
    lines = only("count", each=(ALL.each * 100).round(), paid=(ALL.paid * 100).round())
    assert money(read(lines, NAMED)) == round(TOTAL * 100)
    assert money(read(lines.drop(columns="paid"), NAMED)) is None  # it could be a code


@pytest.mark.parametrize(
    "other", [ALL.position, ALL.index % 2, ALL.ware.str.len(), ALL.order % 3 + 1]
)
def test_a_position_a_flag_a_pack_or_a_till_is_no_quantity(other):
    table = read(only("each", other=other), PRICED)
    assert (table.plan.quantity, money(table)) == (False, round(ALL.each.sum(), 2))


def test_a_price_is_not_read_beside_what_may_be_its_quantity():
    lines = only("each", count=RANDOM.integers(2, 9, len(ALL)))
    names = NAMED | {"each": "Price"}
    with pytest.raises(og.OrangishError, match="may be for each of 'xcountx'") as raised:
        read(lines, names)
    total = round((lines.each * lines["count"]).sum(), 2)
    assert money(read(lines, names, **raised.value.suggestion)) == total
    table = read(lines, names, basket="Order", item="Product")
    assert money(table) is None
    assert noted(table, "quantity='xcountx' and price='Price'")
    assert money(read(lines, PRICED, quantity=False)) is None


def test_two_prices_are_a_question_unless_a_name_tells():
    lines = only("count", "each", cost=(ALL.each * 0.6).round(2))
    with pytest.raises(og.OrangishError, match="could be in 'xeachx' or 'xcostx'") as raised:
        read(lines, NAMED)
    assert money(read(lines, NAMED, **raised.value.suggestion)) == TOTAL
    assert money(read(lines, NAMED | {"cost": "Unit cost"})) == TOTAL


def test_an_orders_total_is_no_lines_amount():
    lines = only("count", "each", total=ALL.groupby("order").paid.transform("sum").round(2))
    assert money(read(lines, PRICED | {"total": "Total"})) == TOTAL
    assert money(read(only("count", "paid"), PRICED | {"paid": "Total"})) == TOTAL


SHARES = RANDOM.choice([0, 0, 0.1, 0.25], len(ALL))
NET = round((ALL.paid * (1 - SHARES)).sum(), 2)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Discount", SHARES),
        ("Discount %", SHARES * 100),
        ("Rabatt", [f"{share:.0%}" for share in SHARES]),
        ("Discount", ALL.paid * SHARES),
        ("Discount", -ALL.paid * SHARES),
    ],
)
@pytest.mark.parametrize("columns", [["count", "each"], ["count", "each", "paid"]])
def test_discounts_count(name, cells, columns):
    assert money(read(only(*columns, off=cells), PRICED | {"off": name})) == pytest.approx(NET)


def test_a_discount_is_not_taken_twice_or_for_each_line_of_an_order():
    names = PRICED | {"off": "Discount", "paid": "Sales"}
    lines = only("count", "each", off=SHARES, paid=ALL.paid * (1 - SHARES))
    assert money(read(lines, names)) == pytest.approx(NET)
    assert money(read(only("count", "each", off=ALL.order % 3 * 1.25), names)) == TOTAL


def test_whole_discounts_may_be_money_or_percentages():
    lines, names = only("count", "each", off=SHARES * 100), PRICED | {"off": "Discount"}
    with pytest.raises(og.OrangishError, match="money or percentages") as raised:
        read(lines, names)
    assert money(read(lines, names, **raised.value.suggestion)) == pytest.approx(NET)


def test_currencies_are_not_added_up_though_the_second_comes_late():
    lines = sales("count", "each", n_orders=500).assign(unit="EUR")
    assert money(read(lines, PRICED)) is not None
    lines.loc[len(lines) - 1, "unit"] = "CHF"
    assert money(read(lines, PRICED)) is None
    assert noted(read(lines, PRICED, price="Price"), "several currencies: 'CHF', 'EUR'")
    signs = np.where(ALL.order % 2, "$", "€")
    assert money(read(only("count", each=signs + ALL.each.astype(str)), PRICED)) is None
    assert money(read(only("count", each="$" + ALL.each.astype(str)), PRICED)) == TOTAL


def test_an_infinite_price_is_refused():
    lines = only("each").rename(columns=PRICED).replace(ALL.each[0], np.inf)
    with pytest.raises(og.OrangishError, match=r"row 0: the price 'inf'"):
        og.read(lines, price="Price")
    assert money(og.read(lines)) is None


IS_VOID = ALL.index % 7 == 3


@pytest.mark.parametrize(
    ("name", "void", "sound"),
    [
        ("xstatex", "wc-cancelled", "partially refunded"),
        ("Status", "Failed", "pending"),
        ("xmarkx", "VOID", ""),
        ("Void?", "true", "false"),
        ("Is cancelled", 1, 0),
    ],
)
def test_void_lines_are_dropped(name, void, sound):
    lines = only(state=np.where(IS_VOID, void, sound))
    table = read(lines, NAMED | {"state": name})
    assert baskets(table) == true_baskets(lines[~IS_VOID])
    assert noted(table, f"Dropped {IS_VOID.sum()} lines that {name!r} marks")
    assert baskets(read(lines, NAMED | {"state": name}, status=False)) == true_baskets(lines)


def test_another_flag_or_an_item_is_no_status():
    lines = only(gift=IS_VOID).replace("saw", "cancelled")
    assert baskets(read(lines, NAMED | {"gift": "Gift?"})) == true_baskets(lines)


def test_a_status_on_an_orders_first_line_holds_for_all():
    text = """Name,Financial Status,Lineitem quantity,Lineitem name,Lineitem price,\
Cancelled at,Discount Amount,Lineitem discount
#1,paid,2,saw,9.00,,3.00,1.00
#1,,1,glue,4.00,,,2.00
#2,refunded,1,saw,9.00,,0.00,0.00
#2,,1,tape,2.00,,,0.00
#3,pending,1,rope,5.00,2024-02-01 10:00:00 +0100,0.00,0.00
#3,,1,tape,2.00,,,0.00
"""
    table = og.read(io.StringIO(text))
    assert (list(table.keys), money(table)) == (["#1"], 19)


def test_void_orders_with_their_items_in_one_cell():
    orders = pd.DataFrame(
        {
            "Order #": [1, 2, 3],
            "Status": ["completed", "refunded", "completed"],
            "Customer": ["Ann", "Bo", "Cy"],
            "Product(s)": ["2× saw, 1× glue", "1× tape", "2× rope, long, -1× rope, long"],  # noqa: RUF001
        }
    )
    table = og.read(orders)
    assert [row.basket() for row in table] == [["saw", "glue"], ["rope, long"]]
    assert (list(table.keys), table.customers) == ([1, 3], ["Ann", "Cy"])


def test_goods_that_are_sold_by_weight():
    kilos = RANDOM.integers(1, 30, len(ALL)) / 10
    lines = only("each", kilos=kilos, paid=(kilos * ALL.each).round(2))
    assert roles(read(lines, NAMED))["quantity"] == "kilos"
    assert money(read(lines, NAMED)) == round(lines.paid.sum(), 2)
    with pytest.raises(og.OrangishError, match="may be for each of 'xkilosx'"):
        read(lines.drop(columns="paid"), PRICED)


def test_an_amount_that_does_not_multiply_out_may_be_a_profit():
    lines = only("count", "each", gain=(ALL.paid * 0.2).round(2))
    with pytest.raises(og.OrangishError, match="could be in") as raised:
        read(lines, NAMED)
    assert money(read(lines, NAMED, **raised.value.suggestion)) == TOTAL
    assert money(read(lines.assign(paid=ALL.paid), NAMED)) == TOTAL


def test_what_was_only_viewed_is_no_money():
    assert money(read(only("count", "each", kind=np.where(IS_VOID, "buy", "view")), PRICED)) is None
    assert (
        money(read(only("count", "each", kind=np.where(IS_VOID, "web", "till")), PRICED)) == TOTAL
    )


def test_a_given_quantity_that_holds_no_number_is_an_error():
    with pytest.raises(og.OrangishError, match=r"line 2: the quantity 'K-"):
        read(only("each", "buyer"), PRICED, quantity="xbuyerx")
