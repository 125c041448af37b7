import csv

from hypothesis import given
from hypothesis import strategies as st

from orangish.common.tables import TextTable, table_text
from orangish.common.wording import items_text


def test_columns_line_up_with_wide_letters_and_accents():
    columns = {"item": ["日本酒", "cafe\u0301"], "count": [1200, 3], "p": [2e-9, 0.5]}
    assert table_text(TextTable.of(columns)).splitlines() == [
        "item    count        p",
        "日本酒  1,200  2.0e-09",
        "cafe\u0301        3    0.500",
    ]


def test_a_very_long_label_is_cut():
    assert table_text(TextTable.of({"item": ["x" * 10_000]})) == f"item\n{'x' * 199}…{'x' * 100}"


@given(st.lists(st.text(',"a ->', min_size=1), min_size=1))
def test_items_can_be_told_apart_again(labels):
    assert next(csv.reader([items_text(labels)], skipinitialspace=True)) == labels
