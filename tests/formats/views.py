"""What readers return, as plain lists."""

import warnings
from itertools import pairwise

import pandas as pd


def rows(baskets):
    labels = [baskets.labels[code] for code in baskets.codes]
    return [labels[start:stop] for start, stop in pairwise(baskets.offsets)]


def cells(table):
    """Each column's cells by name, with None for unknown."""
    return {
        column.name: [None if cell != cell else cell for cell in column.cells.tolist()]
        if column.kind == "continuous"
        else [column.values[code] if code >= 0 else None for code in column.cells]
        for column in table.columns
    }


def kinds(table):
    return [f"{column.kind} {column.role}" for column in table.columns]


def noted(result, words):
    return any(words in note for note in result.notes)


def sheets(path):
    """A workbook's sheets as frames."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of the way that pandas calls calamine
        return pd.read_excel(path, None, engine="calamine")
