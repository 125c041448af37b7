"""Reading block by block on several threads gives what reading a file at once does."""

import csv
import gzip
import io
import os
import pickle
import threading
import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import orangish as og
from orangish.common import fields
from orangish.engine.running import Runner
from orangish.formats import limits, packed
from orangish.formats.files import arrow, blocks, delimited
from orangish.formats.files.page import Page, Scan
from orangish.formats.files.scanner import clean, count_lines
from orangish.formats.files.text import File
from orangish.formats.layouts import grouping
from tests.formats.sales import sales

CELLS = st.text('ab é\u00a0\u3000,;:"\n\r', max_size=12)
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])


def page(text, sep, quoted=True):
    return Page.of_text(text, File("text", runner=Runner(3)), sep, quoted)


def blocks_of(size, first=None):
    return mock.patch.multiple(blocks, BLOCK_BYTES=size, FIRST_BLOCK_BYTES=first or size)


@pytest.fixture
def in_pieces(monkeypatch):
    """Makes a small file go the way of a very large one."""

    def start():
        monkeypatch.setattr(blocks, "FIRST_BLOCK_BYTES", 2000)
        monkeypatch.setattr(blocks, "BLOCK_BYTES", 1100)
        monkeypatch.setattr(packed, "_MOST_LISTED", 2)
        for module in (fields, grouping, arrow):
            monkeypatch.setattr(module, "STRETCH", 50)

    return start


def contents(table):
    baskets = table.store.baskets
    amounts = {name: each.tolist() for name, each in baskets.entry_columns.items()}
    context = table.keys, table.customers, np.asarray(table.times).tolist()
    return [row.basket() for row in table], list(baskets.vocabulary.labels), amounts, context


@given(
    st.lists(st.lists(CELLS, max_size=5)),
    st.sampled_from([",", ";", "\t", "::", " | ", "¦"]),
    LINE_ENDS,
    st.sampled_from([1, 7, 1000]),
)
def test_cells_are_what_was_written(table, sep, line_end, size):
    expected = [[clean(io.StringIO(cell, None).read()) for cell in row] for row in table]
    for row in expected:
        while row and not row[-1]:
            row.pop()
    lines = [sep.join('"' + cell.replace('"', '""') + '"' for cell in row) for row in table]
    starts = np.cumsum([1] + [len((line + "x").encode().splitlines()) for line in lines])
    text = "".join((line or " ") + line_end for line in lines)
    with blocks_of(size):
        grid, second = page(text, sep).grid(), Scan(page(text, sep), wanted=[1]).grid(99)
    assert dict(zip(grid.lines, grid.rows(), strict=True)) == {
        line: row for line, row in zip(starts, expected, strict=False) if row
    }
    assert second.column(0).cells == [(row[1:] or [""])[0] or None for row in expected if row]
    assert second.widths.tolist() == grid.widths.tolist()


@given(st.lists(st.lists(st.text('ab "', min_size=1, max_size=9), min_size=1), min_size=1))
def test_cells_are_quoted_only_where_the_csv_module_needs_it(table):
    text = io.StringIO()
    csv.writer(text).writerows([["x", *row, "x"] for row in table])
    rows = page(text.getvalue(), ",").grid().rows()
    assert rows == [["x", *map(clean, row), "x"] for row in table]


@given(st.text("12é \t\n\r"), st.sampled_from([2, 1000]))
def test_runs_of_spaces_are_one_separator(text, size):
    with blocks_of(size):
        grid = page(text, " ", quoted=False).grid()
    lines = {n: line.split() for n, line in enumerate(text.splitlines(), 1) if line.split()}
    assert dict(zip(grid.lines, grid.rows(), strict=True)) == lines
    assert count_lines(text.encode() * 90 + b"x") == len((text * 90 + "x").splitlines()) - 1


def test_many_long_texts_are_told_apart():
    texts = [f"a long common start {number} and end" for number in range(20_000)]
    grid = page("\n".join(texts * 2), ",").grid()
    assert grid.values == texts
    assert grid.codes.tolist() == list(range(20_000)) * 2


@pytest.fixture(scope="module")
def lines():
    lines = sales("moment", "buyer", "town", "count", "paid", n_orders=400)
    lines.loc[::17, "count"] = 0
    lines.loc[5::29, "paid"] = np.nan
    lines.loc[lines.ware == "saw", "ware"] = 'saw, 12"\nlong'
    lines.loc[1100:, "ware"] = lines.ware.replace("rope", "cordé, très épaisse")
    names = ["order", "product", "date", "customer", "store", "quantity", "amount"]
    return pd.concat([lines, lines[3::40]]).sort_index().set_axis(names, axis=1)


def untidy(lines):
    halves = (half.to_csv(index=False) for half in (lines[:1050], lines[1050:]))
    return "Sales of May\n\n" + "\n,,,\n".join(halves) + "Total,,,,,9999,99999\n"


@pytest.mark.filterwarnings("ignore:Read .* which is a guess")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_a_file_in_pieces_reads_as_it_does_at_once(lines, write, in_pieces, encoding, name):
    path = write(untidy(lines).encode(encoding), name)
    whole = og.read(path)
    assert "Skipped 1 repeat of the header line." in whole.notes
    assert any("closing line" in note for note in whole.notes)
    in_pieces()
    for table in (og.read(path, threads=3), og.read(path, threads=1)):
        assert contents(table) == contents(whole)
        assert (table.plan, table.notes) == (whole.plan, whole.notes)
    assert contents(og.read(path, **whole.plan.options)) == contents(whole)
    assert contents(pickle.loads(pickle.dumps(table))) == contents(whole)


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("source", ["folder", "parquet", "parquet folder", "pipe"])
def test_every_source_in_pieces_has_the_sums_of_pandas(
    lines, tmp_path, in_pieces, source, is_shuffled
):
    lines = lines.sample(frac=1, random_state=0) if is_shuffled else lines
    in_pieces()
    for number, part in enumerate([lines[:701], lines[701:]] if "folder" in source else [lines]):
        if "parquet" in source:
            part.to_parquet(tmp_path / f"{number}.parquet", index=False, row_group_size=130)
        else:
            part.to_csv(tmp_path / f"{number}.csv", index=False)
    if source == "pipe":
        with gzip.open(io.BytesIO(gzip.compress((tmp_path / "0.csv").read_bytes()))) as stream:
            table = og.read(stream, threads=3)
    else:
        table = og.read(tmp_path, threads=3)
    sums = lines[lines.quantity > 0].groupby(["order", "product"])[["quantity", "amount"]].sum()
    baskets = table.store.baskets
    keys = np.repeat(list(map(int, table.keys)), np.diff(baskets.rows.offsets))
    labels = np.array(baskets.vocabulary.labels)[baskets.rows.items]
    found = pd.DataFrame(baskets.entry_columns, [keys, labels]).sort_index()
    assert found.index.tolist() == sums.index.tolist()
    assert found.to_numpy() == pytest.approx(sums.to_numpy())
    first = lines.groupby("order").first().loc[list(map(int, table.keys))]
    assert table.customers == first.customer.tolist()
    assert (table.times == pd.to_datetime(first.date)).all()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_named_pipe_is_opened_once(tmp_path):
    os.mkfifo(path := tmp_path / "sales.csv")
    threading.Thread(target=path.write_text, args=["order,item\n1,a\n1,b\n2,a\n"]).start()
    assert [row.basket() for row in og.read(path)] == [["a", "b"], ["a"]]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (b'9,"tea', "line 2502: a cell opens"),
        (b"9,tea,1,2", "line 2502 has 4 cells"),
        (b"9,t\0ea,1", "line 2502: .* NUL"),
        (b"9,t\xe9a,1", "line 2502 is not utf-8"),
        (b"9,tea,many", "line 2502: the quantity"),
    ],
)
def test_a_late_fault_names_its_line(write, in_pieces, fault, message):
    good = b"".join(b"%d,item %d,1\n\n" % (n // 3, n % 7) for n in range(1250))
    path = write(b"order,item,quantity\n" + good + fault + b"\n" + good)
    in_pieces()
    with pytest.raises(og.OrangishError, match=message):
        og.read(path, basket="order", item="item", quantity="quantity", encoding="utf-8")


def test_too_many_lines_are_refused_before_they_are_read(write, monkeypatch, in_pieces):
    path = write("order,item\n" + "".join(f"{n // 3},item {n % 7}\n" for n in range(30_000)))
    in_pieces()
    monkeypatch.setattr(limits, "MAX_COUNT", 29_000)
    monkeypatch.setattr(delimited, "_ROWS_BEFORE_COUNTING", 500)
    add = mock.patch.object(
        delimited.RowLines, "add", autospec=True, side_effect=delimited.RowLines.add
    )
    with add as added, pytest.raises(og.OrangishError, match="more lines than the limit, 29,000"):
        og.read(path, basket="order", item="item")
    assert 0 < added.call_args.args[0].n_rows < 1000


@pytest.mark.parametrize(("content", "message"), [(b"1,a\n", "more lines"), (b"x", "longer than")])
def test_an_endless_stream_is_refused(monkeypatch, content, message):
    monkeypatch.setattr(limits, "MAX_COUNT", 10_000)
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 10_000)
    with pytest.raises(og.OrangishError, match=message):
        og.read(mock.Mock(["read", "readline"], read=lambda _: content * 1000))


def test_memory_does_not_follow_the_text(write):
    remark = "x" * 2000
    text = "".join(f"{n // 4},item {n % 9},{remark}\n" for n in range(20_000))
    path = write("order,item,remark\n" + text)
    with blocks_of(1 << 17):
        tracemalloc.start()
        table = og.read(path, basket="order", item="item", threads=2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert len(table) == 5000
    assert peak < len(text) / 5


def test_a_file_that_grows_between_two_passes_is_refused(write, in_pieces, monkeypatch):
    path = write("colour,size\n" + "red,1.5\nblue,2\n" * 2900)
    in_pieces()
    finish = delimited.TextSheet.finish

    def finish_and_grow(*arguments):
        finish(*arguments)
        path.write_text(path.read_text() + "red,3\n")

    monkeypatch.setattr(delimited.TextSheet, "finish", finish_and_grow)
    with pytest.raises(og.OrangishError, match="changed while it was read"):
        og.Table(path)
