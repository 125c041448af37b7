"""Any bytes give a well-formed result or an OrangishError."""

import random
import warnings

import numpy as np
import pytest

from orangish.errors import OrangishError, OrangishWarning
from orangish.formats.parsed import Baskets
from tests.formats.readers import evident_layout, read_baskets, read_long, read_onehot, read_table

SAMPLES = [
    (".basket", "tea, jam=2 | note\nbun\n"),
    (".dat", "1 2 3\n2 30\n"),
    (".tab", "a\tb\tc\td\nx y\tc\ts\tbasket\nclass\t\tm\nx\t1,5\tAnn\tp q=2\n?\t~\n"),
    (".arff", "@attribute a {x,'y z'}\n@attribute b real\n@data\nx,1\n{0 'y z', 1 2}\n"),
    (".csv", 'Sales\n\norder,item,qty\n1,"tea, green",2\n1,jam,-1\n2,jam,1\nTotal,,2\n'),
    (".csv", "id;tea;jam\n5;1;0\n6;0;1\n7;yes;1,5\n"),
    (".csv", "Item1,Item2\ntea,jam\nbun,\njam,tea\n"),
    (".csv", 'id,items\n1,"tea,jam"\n2,"[\'bun\']"\n'),
    (".txt", "cD#a\tC#b\tB#c\nx\t1\tp q\ny\t2.5\t\n"),
]
PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r ,;\"'|=\\{}[]%#?01-.\0\xff"),
    *(text.encode() for text in ("é", "\u00a0", "\ufeff", "\n\n", '""', "1e999", "class", "id")),
]
READERS = [read_table, read_baskets, read_onehot, lambda path: read_long(path, "order", "item")]


def mutated(data, rng):
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 5, 30])
        data = (
            data[:start]
            + rng.choice([*PIECES, b"", data[rng.randrange(len(data) + 1) :]])
            + data[stop:]
        )
    return data


def check(result):
    if isinstance(result, Baskets):
        assert (result.offsets[0], result.offsets[-1]) == (0, len(result.codes))
        assert ((result.codes >= 0) & (result.codes < len(result.labels))).all()
        assert len(set(result.labels) - {""}) == len(result.labels)
        assert all(len(set(row)) == len(row) for row in np.split(result.codes, result.offsets))
        assert result.keys is None or len(result.keys) == len(result.offsets) - 1
        return
    for column in result.columns:
        assert len(column.cells) == result.n_rows
        assert column.kind == "continuous" or (column.cells < len(column.values)).all()


def read_in_every_layout(path):
    n_read = 0
    for read in [*READERS, evident_layout]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OrangishWarning)
            try:
                result = read(path)
            except OrangishError:
                continue
        if read is not evident_layout:
            check(result)
            n_read += 1
    return n_read


@pytest.mark.parametrize(("suffix", "text"), SAMPLES)
def test_mutated_files(write, suffix, text):
    rng = random.Random(0)
    contents = [mutated(text.encode(), rng) for _ in range(60)] + [rng.randbytes(50)]
    assert sum(read_in_every_layout(write(content, "a" + suffix)) for content in contents)
