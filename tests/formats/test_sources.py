"""Several parts, streams, workbooks, JSON and unusual types of column."""

import decimal
import io
import json
import uuid

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import orangish as og
from orangish.formats import limits

LINES = pd.DataFrame({"order": [1, 1, 2, 2, 3, 3], "item": list("abacab")})
BASKETS = [["a", "b"], ["a", "c"], ["a", "b"]]


def baskets(table):
    return [row.basket() for row in table]


@pytest.fixture
def folder(tmp_path):
    LINES[:3].to_csv(tmp_path / "1.csv", index=False)
    LINES[3:][["item", "order"]].rename(columns=str.title).to_csv(
        tmp_path / "2.csv", index=False, sep=";"
    )
    return tmp_path


def test_a_basket_may_span_parts(folder):
    frames = iter([LINES[:3], pl.from_pandas(LINES[3:])])
    for source in (folder, str(folder / "*.csv"), sorted(folder.iterdir()), frames):
        assert baskets(og.read(source)) == BASKETS


def test_partitions_are_columns(tmp_path):
    LINES.to_parquet(tmp_path / "set", partition_cols=["order"])
    (tmp_path / "set/_SUCCESS").touch()
    table = og.read(tmp_path / "set")
    assert (baskets(table), list(table.keys)) == (BASKETS, [1, 2, 3])


def test_parts_that_disagree_are_named(folder):
    (folder / "3.csv").write_text("order,thing\n4,a\n")
    with pytest.raises(og.OrangishError, match=r"3\.csv, line 1 .* lacks 'item' and adds 'thing'"):
        og.read(folder)


def test_the_limit_holds_for_the_sum_of_parts(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COUNT", 5)
    with pytest.raises(og.OrangishError, match="limit"):
        og.read(folder)


@pytest.mark.parametrize("wrap", [io.StringIO, lambda text: io.BytesIO(text.encode())])
def test_streams(wrap):
    assert baskets(og.read(wrap(LINES.to_csv(index=False)))) == BASKETS


def test_chunks_and_arrays_of_items():
    chunks = pd.read_csv(io.StringIO("x,y\na,b\na,c\na,b\n"), chunksize=2)
    assert baskets(og.Table.from_baskets(chunks)) == BASKETS
    assert baskets(og.Table.from_baskets(LINES.groupby("order")["item"].unique())) == BASKETS


@pytest.mark.parametrize(("name", "engine"), [("a.xlsx", "xlsxwriter"), ("a.ods", "odf")])
def test_sheets_and_merged_cells(tmp_path, name, engine):
    with pd.ExcelWriter(tmp_path / name, engine=engine) as book:
        LINES[:2].to_excel(book, sheet_name="Old", index=False)
        LINES.assign(note="x").set_index(["order", "item"]).to_excel(book, sheet_name="Sales")
    assert baskets(og.read(tmp_path / name, sheet="Sales")) == BASKETS
    assert "not 'Sales'" in og.read(tmp_path / name).notes[0]
    with pytest.raises(og.OrangishError, match="'Old', 'Sales'"):
        og.read(tmp_path / name, sheet="May")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([[" a ", "b"], *BASKETS[1:]])),
        ("a.json", json.dumps({"orders": [{"id": i, "items": b} for i, b in enumerate(BASKETS)]})),
        ("a.json", json.dumps(dict(enumerate(BASKETS)))),
        ("a.json", LINES.to_json()),
        ("a.json", LINES.to_json(orient="records")),
        ("a.jsonl", LINES.to_json(orient="records", lines=True)),
        ("a.txt", "@CONVERTED_FROM_TEXT\n@ITEM=1=a\n@ITEM=2=b\n@ITEM=3=c\n1 2\n1 3\n1 2\n"),
    ],
)
def test_json_and_spmf(write, name, text):
    assert baskets(og.read(write(text, name))) == BASKETS


def test_broken_json_is_named_with_its_line(write):
    with pytest.raises(og.OrangishError, match=r"a\.jsonl, line 2"):
        og.read(write('["a"]\n["b"\n', "a.jsonl"))


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([uuid.UUID(int=n).bytes for n in LINES.order], pa.uuid()),
        # Older versions of Arrow lack these two types.
        pa.array(list(map(str, LINES.order)), getattr(pa, "json_", pa.string)()),
        pa.array(
            list(map(decimal.Decimal, LINES.order)), getattr(pa, "decimal32", pa.decimal128)(5, 0)
        ),
        pa.DictionaryArray.from_arrays(pa.array([0, 3, 1, 1, 2, 2], pa.int8()), list("xyzx")),
    ],
)
def test_unusual_arrow_types(keys):
    frame = pa.table({"order": keys, "item": LINES.item})
    assert baskets(og.Table.from_long(frame, "order", "item")) == BASKETS


def test_list_views_and_unused_wide_integers():
    assert baskets(og.read(pa.array(BASKETS, pa.list_view(pa.string())))) == BASKETS
    wide = pl.from_pandas(LINES).with_columns(big=pl.lit(1, pl.Int128))
    assert baskets(og.Table.from_long(wide, "order", "item")) == BASKETS


def test_arff_as_weka_reads_it(write):
    head = "@relation r\n@attribute a {'',t}\n@attribute b {x y}\n@attribute n numeric\n@data\n"
    table = og.read(write(head + "{0 t, 2 1}\n{1 y}\n", "a.arff"))
    assert [(row["a"] == "t", str(row["b"])) for row in table] == [(True, "x"), (False, "y")]
    with pytest.raises(og.OrangishError, match="12cm"):
        og.read(write(head + "t,x,12cm\n", "a.arff"))


def test_codes_are_no_amounts(write):
    table = og.Table(
        write("zip,store,age,area\n08123,1,31,08123\n10115,2,45,10115\n10115,10,7,10115\n")
    )
    assert [variable.values for variable in table.domain] == [
        ["08123", "10115"],
        ["1", "10", "2"],
        [],
        ["08123", "10115"],
    ]


@pytest.mark.parametrize("text", ["", "\n\n", "order,item", "order,item\n,\n"])
@pytest.mark.parametrize("name", ["0.csv", "9.csv"])
def test_a_part_with_no_rows_is_skipped(tmp_path, name, text):
    LINES.to_csv(tmp_path / "1.csv", index=False)
    (tmp_path / name).write_text(text)
    table = og.read(tmp_path)
    assert baskets(table) == BASKETS
    assert "Skipped 1 file with no rows" in table.notes[0]
    (tmp_path / "1.csv").write_text("")
    with pytest.raises(og.OrangishError):
        og.read(tmp_path)


def test_a_part_of_one_basket_is_no_header(tmp_path):
    (tmp_path / "1.csv").write_text("a,b\nb,c,d\na\nc,a\n")
    (tmp_path / "2.csv").write_text("a,b\n")
    assert len(og.read(tmp_path, layout="baskets")) == 5
