import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

from orangish.errors import FormatError, InvalidType, InvalidValue
from orangish.formats.files import blocks
from tests.formats.readers import evident_layout, read_onehot
from tests.formats.views import noted, rows

NAMES = ["tea", "jam", "bun"]
FLAGS = np.array([[0, 1, 0], [0, 0, 0], [1, 1, 0]])
BASKETS = [["jam"], [], ["tea", "jam"]]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("tea,jam,bun\n0,1,0\n0,0,0\n1,1,0\n", None),
        ("tea;jam;bun\nno;YES;n\nFalse;f;0,0\nTRUE;x;\n", None),
        ("Sales, March\n\ntea,jam,bun\n0,1,0\n0,0,0\n1,1,0\n", None),
        (",tea,jam,bun\n0,0,1,0\n1,0,0,0\n2,1,1,0\n", ["0", "1", "2"]),
        ("Invoice,tea,jam,bun,\nA7,,1,,\nA8,,,,\nA9,1,1,,\nTotal,1,2,0\n", ["A7", "A8", "A9"]),
        ("tea,customerID,jam,bun\n0,5,1,0\n0,6,0,0\n1,7,1,0\n", ["5", "6", "7"]),
    ],
)
def test_files(write, text, keys, monkeypatch):
    monkeypatch.setattr(blocks, "FIRST_BLOCK_BYTES", 32)
    baskets = read_onehot(write(text))
    assert (rows(baskets), baskets.keys) == (BASKETS, keys)
    assert baskets.labels == ["jam", "tea", "bun"]
    assert evident_layout(write(text)) == "onehot"


def test_counts_negatives_and_unknowns(write):
    baskets = read_onehot(write("tea,jam\n2,-1\n2,?\n0,0.5\n"))
    assert (rows(baskets), baskets.quantities.tolist()) == (
        [["tea"], ["tea"], ["jam"]],
        [2, 2, 0.5],
    )
    assert baskets.notes == ["Read 1 negative cell as absent.", "Read 1 unknown cell as absent."]


def test_columns_that_are_no_items(write):
    baskets = read_onehot(write("tea,jam,day,number\n1,0,Mon,51\n0,1,Mon,52\n1,1,,53\n"))
    assert baskets.labels == ["tea", "number", "jam"]
    assert noted(baskets, "1 column as meta, and not as items: 'day'")
    assert noted(baskets, "'number' as counts")


def test_names_stand_in_for_a_header(write):
    path = write("0,1,0\n0,0,0\n1,1,0\n")
    assert rows(read_onehot(path, NAMES)) == BASKETS
    with pytest.raises(FormatError, match="header=False"):
        read_onehot(path)


@pytest.mark.parametrize(
    "source",
    [
        FLAGS,
        FLAGS.tolist(),
        FLAGS.astype(str),
        np.where(FLAGS, 1, None),
        np.where(FLAGS, 1, np.nan),
        scipy.sparse.csc_matrix(FLAGS),
        scipy.sparse.coo_array(([1, 1, 1, 0, 1, -1], ([0, 2, 2, 1, 1, 1], [1, 1, 0, 0, 2, 2]))),
        pd.DataFrame(FLAGS).astype("boolean").mask(FLAGS == 0),
        pd.DataFrame(FLAGS).astype(pd.SparseDtype(int, 0)),
        pd.DataFrame(FLAGS).astype(pd.SparseDtype(int, 1)),
        pd.DataFrame(np.where(FLAGS, 1, np.nan)).astype(pd.SparseDtype(float)),
        pd.DataFrame(np.where(FLAGS, "yes", "no")),
        pl.DataFrame(FLAGS.astype(bool)),
    ],
)
def test_matrices_and_frames(source):
    assert rows(read_onehot(source, NAMES)) == BASKETS


def test_an_array_has_no_key_column_and_numbers_its_items():
    assert rows(read_onehot(np.array([[5, 1], [6, 0]]))) == [[0, 1], [0]]


def test_a_frames_labels_and_index():
    baskets = read_onehot(pd.crosstab(pd.Series([7, 7, 8], name="order"), pd.Series([30, 30, 31])))
    assert (rows(baskets), baskets.keys) == ([[30], [31]], [7, 8])
    filtered = pd.DataFrame({"Invoice": [5, 6, 7], "tea": [1, 0, 1]}).iloc[[0, 2]]
    assert (rows(read_onehot(filtered)), read_onehot(filtered).keys) == ([["tea"]] * 2, [5, 7])
    assert noted(read_onehot(filtered), "'Invoice' as the rows' keys")


def test_sparse_data_stays_sparse():
    matrix = scipy.sparse.eye(100_000, 500, dtype=int, format="csr")
    for source in (matrix, pd.DataFrame.sparse.from_spmatrix(matrix)):
        tracemalloc.start()
        baskets = read_onehot(source)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (len(baskets.offsets), len(baskets.codes)) == (100_001, 500)
        assert peak < 100_000 * 500 / 4


@pytest.mark.parametrize(
    ("source", "names", "error", "message"),
    [
        (FLAGS, NAMES[:2], InvalidValue, "2 labels"),
        (FLAGS, ["a", "a", "b"], FormatError, "named 'a'"),
        (FLAGS, "abc", InvalidType, "names="),
        (FLAGS[0], None, InvalidValue, "shape"),
        ([["tea"], ["tea", "jam"]], None, InvalidValue, "from_baskets"),
        ([["tea", "jam"]], None, FormatError, "'tea' in column 0"),
        (scipy.sparse.coo_array((10**10, 2)), None, FormatError, "limit"),
        (pd.DataFrame({"a": [1, 1], "b": ["no", "red"]}), None, FormatError, "row 1: 'red'"),
        ("a,b\n1,0\n1,red\n", None, FormatError, "line 3: 'red' in column 'b'"),
        ("order,product,qty\n1,tea,1\n1,jam,2\n", None, FormatError, "from_long"),
        ("order_id,product_id\n1,70\n1,71\n", None, FormatError, "from_long"),
        ("age,rooms,city\n30,2,Bonn\n30,3,Kiel\n", None, FormatError, "'Bonn' in column"),
        ("a,,b\n1,1,0\n1,0,0\n", None, FormatError, "Column 2 .* has no name"),
    ],
)
def test_mistakes(write, source, names, error, message):
    with pytest.raises(error, match=message):
        read_onehot(write(source) if isinstance(source, str) else source, names)
