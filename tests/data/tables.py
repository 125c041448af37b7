"""Small tables written out in the tests."""

import numpy as np

from orangish.data.arguments import table_of_columns
from orangish.formats.parsed import Column, Columns


def table_of(class_var=None, metas=(), **cells):
    """A column with any text is discrete, and the others continuous. None is unknown."""
    columns = []
    for name, column in cells.items():
        role = "class" if name == class_var else "meta" if name in metas else "feature"
        values = sorted({cell for cell in column if isinstance(cell, str)})
        if values:
            codes = np.array([-1 if cell is None else values.index(cell) for cell in column])
            columns.append(Column(name, "discrete", role, codes, values))
        else:
            columns.append(Column(name, "continuous", role, np.array(column, float)))
    return table_of_columns(Columns(len(columns[0].cells), columns))


def labelled(rows, vocabulary):
    return [set(row) for row in rows.tuples(vocabulary.labels)]
