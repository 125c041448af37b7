"""Lines that are not simply one purchase each, and keys that are not what their names say."""

import numpy as np
import pandas as pd
import pytest

import orangish as og
from tests.formats.sales import baskets, money, read, roles, sales, true_baskets

NAMES = {"order": "Order", "ware": "Product", "count": "Qty", "paid": "Amount", "date": "Date"}
LINES = sales("count", "paid")
TRUTH = true_baskets(LINES), round(LINES.paid.sum(), 2)


def result(lines, **names):
    table = read(lines, NAMES | names)
    return baskets(table), money(table)


def with_lines(others):
    return pd.concat([LINES, others]).sort_values("order", kind="stable")


def test_a_key_on_the_first_line_alone_holds_for_those_below():
    keys = LINES.order.astype(str)
    assert result(LINES.assign(order=keys.mask(keys.duplicated()))) == TRUTH
    some_lost = LINES.assign(order=keys.mask(LINES.index % 4 == 1))
    assert result(some_lost)[0] == true_baskets(some_lost)


def test_totals_and_payments_are_no_items():
    totals = LINES.groupby("order", as_index=False).paid.sum()
    assert result(with_lines(totals.assign(ware="TOTAL"))) == TRUTH
    assert result(with_lines(totals.assign(ware=["Cash", "Card"] * 60))) == TRUTH
    now_and_then = with_lines(totals[::5].assign(ware="gift wrap"))
    assert result(now_and_then)[0] == true_baskets(now_and_then)


def test_money_paid_back_is_a_return_but_a_coupon_is_not():
    returns = LINES[:30].assign(order=9000, paid=-LINES.paid)
    assert result(with_lines(returns).drop(columns="count")) == TRUTH
    coupons = with_lines(LINES[:30].assign(paid=-0.1)).drop(columns="count")
    assert result(coupons) == (TRUTH[0], round(TRUTH[1] - 3, 2))


@pytest.mark.parametrize(("usual", "is_dropped"), [("Sale", True), ("Single", False)])
def test_a_return_beside_sales_is_no_purchase(usual, is_dropped):
    lines = with_lines(LINES[:30].assign(order=9000, kind="Return")).fillna({"kind": usual})
    assert (result(lines, kind="Type") == TRUTH) == is_dropped


def test_a_discount_on_first_lines_alone_is_the_orders():
    off = np.where(LINES.order.duplicated(), 0, 0.5)
    lines = sales("count", "each").assign(off=off)
    assert result(lines, each="Price", off="Discount Amount") == TRUTH


def test_stores_that_count_for_themselves_need_no_name_for_the_receipt():
    lines = sales("date", "town", n_orders=300)
    counted = lines.assign(order=lines.groupby("town").order.rank("dense").astype(int))
    table = read(counted, {"ware": "Product", "date": "Date", "town": "Store"})
    assert baskets(table) == true_baskets(lines)
    assert "customer" not in roles(table)


def test_a_key_that_numbers_the_lines_of_shared_moments_is_asked_about():
    lines = sales("moment")
    numbered = lines.assign(order=lines.index)
    with pytest.raises(og.OrangishError) as asked:
        read(numbered, NAMES | {"moment": "Date"})
    table = read(numbered, NAMES | {"moment": "Date"}, **asked.value.suggestion)
    assert baskets(table) == true_baskets(lines, "moment")


def test_a_few_users_are_staff():
    lines = sales("buyer").assign(
        staff=lambda own: "clerk " + (own.order % 5).map("abcde".__getitem__)
    )
    assert "customer" not in roles(read(lines.drop(columns="buyer"), NAMES | {"staff": "User"}))
    assert "customer" in roles(read(lines.drop(columns="staff"), NAMES | {"buyer": "User"}))


def test_a_survey_that_puts_every_item_to_everyone_is_no_shop():
    answers = pd.DataFrame(
        [
            (person, f"question {each}", person * ord(each) % 3)
            for person in range(40)
            for each in "abcdefgh"
        ],
        columns=["id", "item", "answer"],
    )
    with pytest.raises(og.OrangishError, match="layout"):
        og.read(answers)
