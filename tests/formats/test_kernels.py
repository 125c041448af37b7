from datetime import datetime

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orangish.common.codes import IntegerCodes, collect, group, lower_to_least, renumber
from orangish.formats.dates import parse_dates
from orangish.formats.dictionary import Dictionary
from orangish.formats.packed import texts_of
from orangish.formats.spellings import plain_values

CODES = st.lists(st.integers(-1, 6), max_size=20)


def by_first_appearance(values):
    return list(dict.fromkeys(values))


@given(CODES)
def test_renumber(codes):
    new, old = renumber(np.array(codes, np.int32), 7)
    seen = by_first_appearance(code for code in codes if code >= 0)
    assert old.tolist() == seen
    assert new.tolist() == [seen.index(code) if code >= 0 else -1 for code in codes]


@given(st.lists(CODES))
def test_collect(table):
    flat = np.array([code for row in table for code in row], np.int32)
    offsets, codes, old, sums, money = collect(
        np.cumsum([0, *map(len, table)], dtype=np.int64),
        flat,
        7,
        np.ones(len(flat)),
        np.full(len(flat), 0.5),
    )
    expected = [
        [(code, row.count(code)) for code in by_first_appearance(row) if code >= 0] for row in table
    ]
    assert np.diff(offsets).tolist() == list(map(len, expected))
    assert list(zip(old[codes], sums, strict=True)) == [pair for row in expected for pair in row]
    assert old.tolist() == by_first_appearance(flat[flat >= 0])
    assert (2 * money).tolist() == sums.tolist()


@given(st.lists(st.integers(0, 5)))
def test_group(rows):
    offsets, order = group(np.array(rows, np.int32), 6)
    assert order.tolist() == sorted(range(len(rows)), key=rows.__getitem__)
    assert np.diff(offsets).tolist() == [rows.count(row) for row in range(6)]


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans())))
def test_group_leaves_out_what_is_not_kept(lines):
    rows, kept = (
        np.array([row if keep else -1 for row, keep in lines], np.int32),
        [k for _, k in lines],
    )
    order = group(rows, 6, np.array(kept, bool))[1]
    assert order.tolist() == sorted(np.flatnonzero(kept), key=rows.__getitem__)


@given(st.lists(st.tuples(st.integers(-1, 3), st.floats(allow_infinity=False))))
def test_lower_to_least(lines):
    least = np.full(4, np.inf)
    lower_to_least(
        least, np.array([r for r, _ in lines], np.int32), np.array([v for _, v in lines])
    )
    known = [[v for r, v in lines if r == row and v == v] for row in range(4)]
    assert least.tolist() == [min(own, default=np.inf) for own in known]


@given(st.lists(st.lists(st.text("ab\0é", max_size=20)), max_size=4))
def test_a_dictionary_numbers_texts_by_first_appearance(calls):
    dictionary, seen = Dictionary(), by_first_appearance(t for call in calls for t in call if t)
    for call in calls:
        texts = [text.encode() for text in call for _ in range(2)]
        sizes = np.array(list(map(len, texts)), np.int32)
        codes = np.empty(len(texts), np.int32)
        spans = np.column_stack([sizes.cumsum() - sizes, sizes]).astype(np.int32)
        dictionary.encode(b"".join(texts), spans, codes)
        assert codes.tolist() == [seen.index(text.decode()) if text else -1 for text in texts]
    assert list(texts_of(dictionary)) == seen


@given(st.lists(st.text("0123456789.-e,", max_size=8)))
def test_plain_values_agree_with_python(texts):
    values, _ = plain_values(texts, ".")
    assert all(
        np.isnan(value) or value == float(text) for text, value in zip(texts, values, strict=True)
    )


@given(
    st.lists(st.datetimes(datetime(1990, 1, 1), datetime(1990, 1, 2)), max_size=9),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f", "%d.%m.%Y %H:%M:%S,%f", "%d %b %Y %I:%M:%S.%f %p"]),
)
def test_times_keep_their_minutes_and_seconds(times, spelling):
    assert parse_dates([time.strftime(spelling) for time in times], True).tolist() == times


def test_integer_codes_grow_across_calls():
    rng = np.random.default_rng(0)
    values = rng.choice(rng.integers(-(2**63), 2**63 - 1, 20_000), 50_000).repeat(2)
    book = IntegerCodes()
    codes = np.concatenate([book.encode(part) for part in np.split(values, 4)])
    assert book.values.tolist() == by_first_appearance(values.tolist())
    assert (book.values[codes] == values).all()
