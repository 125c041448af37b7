import csv
import io
import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangish.common.codes import IntegerCodes, collect, group, renumber
from orangish.formats.cells import scan
from orangish.formats.files.scanner import Scanner, clean

CELLS = st.text('ab é\u00a0,;"\n', max_size=12)
CODES = st.lists(st.integers(-1, 6), max_size=20)


def by_first_appearance(values):
    return list(dict.fromkeys(values))


def as_csv(table, sep, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=sep, quoting=csv.QUOTE_ALL, lineterminator=line_end).writerows(table)
    return text.getvalue()


@given(
    st.lists(st.lists(CELLS, max_size=5)),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_scanner_reads_what_the_csv_module_writes(table, sep, line_end):
    expected = [[clean(cell) for cell in row] for row in table]
    for row in expected:
        while row and not row[-1]:
            row.pop()
    expected = [row for row in expected if row]
    text = as_csv(table, sep, line_end)
    grid = scan(Scanner(text, "text", sep, True))
    assert [grid.row(row) for row in range(len(grid))] == expected

    second = scan(Scanner(text, "text", sep, True), wanted=[1])
    assert second.column(0).cells == [(row[1:] or [""])[0] or None for row in expected]
    assert second.widths.tolist() == grid.widths.tolist()


@given(st.text("12é \t\n\r"))
def test_scanner_splits_at_runs_of_spaces(text):
    grid = scan(Scanner(text, "text", " ", False))
    lines = {
        number: line.split() for number, line in enumerate(text.splitlines(), 1) if line.split()
    }
    assert {grid.lines[row]: grid.row(row) for row in range(len(grid))} == lines


def test_scanner_tells_many_long_texts_apart():
    texts = [f"a long common start {number} and end" for number in range(20_000)]
    grid = scan(Scanner("\n".join(texts * 2), "text", ",", True))
    assert grid.values == texts
    assert grid.codes.tolist() == list(range(20_000)) * 2


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_signal_stops_the_scanner():
    scanner = Scanner("1 2 3\n" * 5_000_000, "text", " ", False)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.002)
    try:
        with pytest.raises(KeyboardInterrupt):
            scan(scanner)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert len(scan(scanner, 1)) == 1


@given(CODES)
def test_renumber(codes):
    new, old = renumber(np.array(codes, np.int32), 7)
    seen = by_first_appearance(code for code in codes if code >= 0)
    assert old.tolist() == seen
    assert new.tolist() == [seen.index(code) if code >= 0 else -1 for code in codes]


@given(st.lists(CODES))
def test_collect(table):
    flat = np.array([code for row in table for code in row], np.int32)
    offsets, codes, old, sums = collect(
        np.cumsum([0, *map(len, table)]), flat, 7, np.ones(len(flat))
    )
    expected = [
        [(code, row.count(code)) for code in by_first_appearance(row) if code >= 0] for row in table
    ]
    assert np.diff(offsets).tolist() == list(map(len, expected))
    assert list(zip(old[codes], sums, strict=True)) == [pair for row in expected for pair in row]
    assert old.tolist() == by_first_appearance(flat[flat >= 0])


@given(st.lists(st.integers(0, 5)))
def test_group(rows):
    offsets, order = group(np.array(rows, np.int32), 6)
    assert order.tolist() == sorted(range(len(rows)), key=rows.__getitem__)
    assert np.diff(offsets).tolist() == [rows.count(row) for row in range(6)]


def test_integer_codes_grow_across_calls():
    rng = np.random.default_rng(0)
    values = rng.choice(rng.integers(-(2**63), 2**63 - 1, 20_000), 50_000).repeat(2)
    book = IntegerCodes()
    codes = np.concatenate([book.encode(part) for part in np.split(values, 4)])
    assert book.values.tolist() == by_first_appearance(values.tolist())
    assert (book.values[codes] == values).all()
