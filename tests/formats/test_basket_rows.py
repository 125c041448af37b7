import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import orangish as og
from orangish.errors import FormatError
from tests.formats.readers import evident_layout, read_baskets, read_table
from tests.formats.views import noted, rows

BASKETS = [["tea", "jam"], ["bun"], ["jam", "bun", "tea"]]
PADDED = [(basket + [None] * 2)[:3] for basket in BASKETS]
KEYLESS = {
    "ragged": "tea,jam\nbun\njam,bun,tea\n",
    "padded": "tea,jam,\nbun,,\n,,\n\njam,bun,tea",
    "semicolons": "tea; jam\r\nbun\r\n jam ;bun;tea;tea\r\n",
    "quotes": '"tea", "jam"\n"bun"\n"jam","bun","tea"\n',
    "numbered": "Item1,Item2,Item3\ntea,jam,\nbun,,\njam,bun,tea\n",
    "positions": "0\t1\t2\ntea\tjam\nbun\njam\tbun\ttea\n",
    "title": "Sales, March\n\nitem 1,item 2,item 3\ntea,jam,\nbun,,\njam,bun,tea\n",
    "column removed": "Item1,Item3,Item4\ntea,,jam\nbun,,\njam,bun,tea\n",
    "remarks": "Item1,Item2,Item3,Remark\ntea,jam,,ok\nbun,,,\njam,bun,tea,ok\n",
    "joined, remarks": 'items,remark\n"tea,jam",ok\nbun,ok\n"jam,bun,tea",\n',
    "counts": "Item(s),Item 1,Item 2,Item 3\n2,tea,jam,\n1,bun,,\n3,jam,bun,tea\n",
    "joined": '"tea,jam"\nbun\n"jam, bun, tea"\n',
    "joined header": 'bought\n"tea,jam"\nbun\n"jam,bun,tea"\n',
    "joined title": 'Sales\n\nitems\n"tea,jam"\nbun\n"jam,bun,tea"\n',
    "unquoted": "Products\ntea,jam\nbun\njam,bun,tea\n",
    "pipes": "tea|jam\nbun\njam|bun|tea\n",
    "markdown": "```csv\ntea,jam\nbun\njam,bun,tea\n```\n",
}
KEYED = {
    "joined": 'TID,Items\n1,"tea,jam"\n2,bun\n3,"jam,bun,tea"\n',
    "joined, no header": '1,"tea,jam"\n2,bun\n3,"jam,bun,tea"\n',
    "ragged": "TID,Items\n1,tea,jam\n2,bun\n3,jam,bun,tea\n",
    "index": ",0,1,2\n1,tea,jam,\n2,bun,,\n3,jam,bun,tea\n",
    "lists": """id,items\n1,"['tea', 'jam']"\n2,['bun']\n3,"['jam', 'bun', 'tea']"\n""",
    "more columns": "order_id,items,day\n1,tea;jam,Mon\n2,bun,Mon\n3,jam;bun;tea,Tue\n",
}


@pytest.mark.parametrize("text", [*KEYLESS.values(), *KEYED.values()], ids=[*KEYLESS, *KEYED])
def test_ways_to_save_baskets(write, text):
    baskets = read_baskets(write(text))
    assert rows(baskets) == BASKETS
    assert baskets.labels == ["tea", "jam", "bun"]
    assert text not in KEYED.values() or baskets.keys == ["1", "2", "3"]
    assert evident_layout(write(text)) == "baskets"
    with pytest.raises(FormatError, match="from_baskets"):
        read_table(write(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,1,2\n1,5\n", [["0", "1", "2"], ["1", "5"]]),
        ("1 2 3\n2 3\n", [["1", "2", "3"], ["2", "3"]]),
        ("B1,B2\nB2,C\n", [["B1", "B2"], ["B2", "C"]]),
        ('tea\n"tea,jam"\n', [["tea"], ["tea", "jam"]]),
        ("tea;jam\nbun;nuts, salted\n", [["tea", "jam"], ["bun", "nuts, salted"]]),
        ("item3,item7\nitem1\n", [["item3", "item7"], ["item1"]]),
        ("tea\nitem1,item2\nitem5\n", [["tea"], ["item1", "item2"], ["item5"]]),
        ("chutney\ntea,jam\n", [["chutney"], ["tea", "jam"]]),
        ('"nuts, salted",tea\ntea,5" nail\n', [["nuts, salted", "tea"], ["tea", '5" nail']]),
        ("007,NA,None\n7,e\u0301,\u00e9\u00a0\n", [["007", "NA", "None"], ["7", "\u00e9"]]),
    ],
)
def test_items_are_not_taken_for_anything_else(write, text, expected):
    assert rows(read_baskets(write(text))) == expected


def test_an_unknown_separator_is_pointed_out(write):
    assert noted(read_baskets(write("tea/jam\nbun/tea\n")), "Every basket has one item")


def test_short_first_baskets_are_no_titles(write):
    with pytest.raises(FormatError, match="from_baskets"):
        read_table(write("soda\nmilk,curd,bread\nrolls\ntea,soda,jam\nmeat,rolls,milk\n"))


def test_a_title_without_a_header_is_skipped(write):
    baskets = read_baskets(write("Sales\nMarch\n\n" + KEYLESS["ragged"]))
    assert noted(baskets, "Skipped 2 title lines")
    assert not read_baskets(write(KEYLESS["ragged"])).notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tea,jam,bun\n1,0,1\n0,1,1\n", "from_onehot"),
        ("order,item\n1,tea\n1,jam\n", "from_long"),
        ('tea,jam\nbun,"jam\ntea\n', "line 2: a cell opens"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(FormatError, match=message):
        read_baskets(write(text))


@pytest.mark.parametrize(
    "source",
    [
        pd.DataFrame(PADDED),
        pd.DataFrame(PADDED, columns=["a", "b", "c"]).fillna("").astype("category"),
        pd.DataFrame({"day": ["Mon"] * 3, "bought": BASKETS}),
        pd.Series(map(", ".join, BASKETS)),
        pd.Series(map(np.array, BASKETS)),
        pl.Series(BASKETS),
        pl.DataFrame({"items": list(map(",".join, BASKETS))}),
        pl.from_pandas(pd.DataFrame(PADDED, columns=["a", "b", "c"])),
        pa.chunked_array([BASKETS[:1], BASKETS[1:]]),
        pa.array([["x"], *BASKETS]).slice(1),
        iter(BASKETS),
    ],
)
def test_frames(source):
    assert rows(read_baskets(source)) == BASKETS


@pytest.mark.parametrize(
    "source",
    [
        {7: [1, 2], 8: None},
        pd.Series([[1, 2], None], index=pd.Index([7, 8], name="order")),
        pd.DataFrame({"id": [7, 8], "a": [1, None], "b": [2, None]}, dtype="Int64"),
        pl.DataFrame({"order": [7, 8], "items": [[1, 2, None], None]}),
    ],
)
def test_integers_stay_integers_and_empty_baskets_count(source):
    baskets = read_baskets(source)
    assert (rows(baskets), baskets.keys) == ([[1, 2], []], [7, 8])
    assert {type(label) for label in [*baskets.labels, *baskets.keys]} == {int}


def test_parquet_and_excel(tmp_path):
    pd.DataFrame({"items": BASKETS}, index=["x", "y", "z"]).to_parquet(tmp_path / "a.parquet")
    baskets = read_baskets(tmp_path / "a.parquet")
    assert (rows(baskets), baskets.keys) == (BASKETS, ["x", "y", "z"])
    pd.DataFrame(PADDED).to_excel(tmp_path / "a.xlsx", engine="xlsxwriter")
    assert rows(read_baskets(tmp_path / "a.xlsx")) == BASKETS
    assert {evident_layout(tmp_path / name) for name in ("a.parquet", "a.xlsx")} == {"baskets"}


def test_a_first_basket_lost_to_pandas_is_pointed_out(write):
    assert noted(read_baskets(pd.read_csv(write("tea,jam\njam,bun\n"))), "'jam' are items too")


@pytest.mark.parametrize("convert", [np.array, scipy.sparse.csr_array, pd.DataFrame])
def test_flags_are_not_mined_as_items(convert):
    with pytest.raises(FormatError, match="from_onehot"):
        read_baskets(convert([[1, 0, 1], [0, 0, 1]]))


def test_quantities_in_a_joined_cell():
    table = og.read(io.StringIO('id,items\n1,"2\u00d7 tea, 1\u00d7 jam, plum"\n2,3\u00d7 tea\n'))
    assert [row.basket() for row in table] == [["tea", "jam, plum"], ["tea"]]
    assert list(table.column("tea")) == [2, 3]


def test_several_files_of_baskets(tmp_path):
    (tmp_path / "1.basket").write_text("tea=2, jam\n")
    (tmp_path / "2.basket").write_text("bun, tea\n")
    table = og.read(tmp_path)
    assert [row.basket() for row in table] == [["tea", "jam"], ["bun", "tea"]]
    assert list(table.column("tea")) == [2, 1]


def test_a_table_that_was_copied_from_markdown_with_its_fence():
    table = og.read(io.StringIO("```csv\norder,item\n1,tea\n1,jam\n2,tea\n```\n"))
    assert [row.basket() for row in table] == [["tea", "jam"], ["tea"]]


def test_arrows_dates_are_times():
    days = [datetime.date(2024, 3, 1), datetime.date(2024, 3, 1), None]
    table = og.read(pa.table({"order": [1, 1, 2], "item": ["a", "b", "a"], "date": days}))
    assert list(map(str, table.times.astype("datetime64[D]"))) == ["2024-03-01", "NaT"]
