import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import orangish as og
from orangish.errors import FormatError, InvalidType, InvalidValue
from tests.formats.readers import evident_layout, read_long
from tests.formats.views import noted, rows

LINES = "order,item,Qty\n2,tea,-1\n1,007,2\n2,jam,1.5\n,bun,1\n1,NA,\n3,,1\n1,007,1\n4,tea,0\n"


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "sep=|\n" + LINES.replace(",", "|"),
        "Sales, March, 2024\n\n" + LINES.replace("order,item", " ORDER,Item ") + ",,\nTotal,,4\n",
        LINES.replace(",bun", "order,item,Qty\n,bun"),
        LINES.replace("-1", "(1)").replace("\n", ",\n"),
        LINES.replace("-1", "1-").replace("\n1,007,2", '\n\0"1","007","2"'),
    ],
)
def test_lines(write, text):
    baskets = read_long(write(text), "order", "item")
    assert (rows(baskets), baskets.keys) == ([["jam"], ["007", "NA"]], ["2", "1"])
    assert baskets.quantities.tolist() == [1.5, 3, 1]
    assert noted(baskets, "2 lines whose 'Qty' is zero or less")
    assert noted(baskets, "Dropped 2 baskets")
    assert evident_layout(write(text)) == "long"


def test_quantity_false_keeps_returns(write):
    baskets = read_long(write(LINES), ["order"], "item", False)
    assert (rows(baskets), baskets.keys) == (
        [["tea", "jam"], ["007", "NA"], ["tea"]],
        ["2", "1", "4"],
    )
    assert baskets.notes[:2] == [
        "Dropped 1 line with no 'order'.",
        "Dropped 1 line with no 'item'.",
    ]


def maybe(*values):
    return st.sampled_from([None, *values])


@given(
    st.lists(st.tuples(maybe(1, 2, 2**40), maybe("a", "b", ""), maybe(5, 6, 7), maybe(-1, 0, 2)))
)
def test_frames_against_a_dict(lines):
    expected = {}
    for number, letter, item, quantity in lines:
        if number and letter:
            basket = expected.setdefault((number, letter), {})
            if item and (quantity is None or quantity > 0):
                basket[item] = True
    expected = {key: list(basket) for key, basket in expected.items() if basket}
    names = ["number", "letter", "item", "quantity"]
    columns = {name: [line[i] for line in lines] for i, name in enumerate(names)}
    for frame in (pd.DataFrame(columns, dtype=object), pa.table(columns)):
        baskets = read_long(frame, ["number", "letter"], "item")
        assert list(zip(baskets.keys, rows(baskets), strict=True)) == list(expected.items())


FRAME = pd.DataFrame({"order": [9, 8, 9], "item": [70, 71, 71], "other": [[1], [2], [3]]})


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("order"),
        FRAME.astype({"order": pd.CategoricalDtype([7, 8, 9]), "item": "uint8"}),
        pl.from_pandas(FRAME),
        pa.Table.from_pandas(FRAME.astype({"order": pd.CategoricalDtype([7, 8, 9])})),
        pa.Table.from_batches(pa.Table.from_pandas(FRAME).to_batches(1)),
    ],
)
def test_labels_and_keys_are_the_frames_own(frame):
    baskets = read_long(frame, "order", "item")
    assert (rows(baskets), baskets.keys) == ([[70, 71], [71]], [9, 8])
    assert {type(label) for label in [*baskets.labels, *baskets.keys]} == {int}


def test_polars_categories():
    frame = pl.DataFrame({"order": ["b", "a", "b"], "item": ["y", "x", None]}).cast(pl.Categorical)
    assert rows(read_long(frame, "order", "item")) == [["y"], ["x"]]


def test_parquet_and_excel(tmp_path):
    FRAME.set_index("order").to_parquet(tmp_path / "a.parquet", row_group_size=2)
    assert rows(read_long(tmp_path / "a.parquet", "Order", "item")) == [[70, 71], [71]]
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame(["About this file"]).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="Lines", index=False, startrow=2, startcol=1)
    baskets = read_long(tmp_path / "a.xlsx", "order", "item")
    assert (rows(baskets), baskets.keys) == ([["70", "71"], ["71"]], ["9", "8"])
    assert noted(baskets, "sheet 'Lines'")


def test_a_key_that_may_mean_missing_is_pointed_out(write):
    assert noted(read_long(write("order,item\nNA,a\nNA,b\n"), "order", "item"), "'NA' as a key")


@pytest.mark.parametrize(
    ("text", "columns", "error", "message"),
    [
        (LINES, ("ordr", "item"), InvalidValue, "Did you mean 'order'"),
        (LINES, ("item", "ITEM"), InvalidValue, "both name"),
        (LINES, ([], "item"), InvalidValue, "names no column"),
        (LINES, ("order", ["item"]), InvalidType, "item="),
        ("order,Item,ITEM\n1,a,b\n", ("order", "item"), InvalidValue, "could mean any"),
        (
            "order,item,qty\n1,a,1\n1,b,two\n",
            ("order", "item"),
            FormatError,
            "line 3.*quantity=False",
        ),
        ("order,item\n1,a\n1,nuts, salted\n", ("order", "item"), FormatError, "line 3 has 3 cells"),
        ("order,item\n", ("order", "item"), FormatError, "no rows"),
    ],
)
def test_mistakes(write, text, columns, error, message):
    with pytest.raises(error, match=message):
        read_long(write(text), *columns)


def test_keys_of_two_columns_stay_apart_beyond_32_bits():
    side = np.arange(1 << 16)
    keys = {"a": np.r_[side, 1 << 16], "b": np.r_[side, 0], "item": "tea"}
    assert len(og.Table.from_long(pd.DataFrame(keys), ["a", "b"], "item")) == (1 << 16) + 1
