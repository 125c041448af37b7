"""A file's own columns, with a saved model's predictions beside them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.cli.loading import Input
from orangish.common.fields import spread
from orangish.formats.reading import read_sheet
from orangish.formats.sheet import Sheet, as_text

# A code such as 007, or a long id, is none.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


def with_predictions(model: Any, source: Input) -> dict[str, NDArray[Any]]:
    """Baskets have no columns of their own, so they get their number."""
    if model.needed_columns_ is None:
        data: Any = source.load_table()
        columns = {"basket": np.arange(1, len(data) + 1)}
    else:
        data = read_sheet(source.source, next(iter(model.needed_columns_), None), source.options)
        columns = {as_text(name): _cells(data, place) for place, name in enumerate(data.names)}
    predicted = model.predict(data)
    new = {
        "prediction": predicted
        if predicted.dtype.kind in "iuf"
        else predicted.astype(str).astype(object)
    }
    if hasattr(model, "classes_"):
        names = (f"probability of {each}" for each in model.classes_.tolist())
        new |= zip(names, model.predict_proba(data).T, strict=True)
    for name, values in new.items():
        while name in columns:  # the file's own column is never replaced
            name = f"new {name}"
        columns[name] = values
    return columns


def _cells(sheet: Sheet, place: int) -> NDArray[Any]:
    """Text stays as it was written, unless it is a number that would come back the same.

    Amounts with a minus sign are numbers too, since an export marks text that starts so.
    """
    field = sheet.field(place)
    texts = list(map(as_text, field.values))
    if all(map(_PLAIN_NUMBER.fullmatch, filter(None, texts))):
        numbers = spread(np.array([each or "nan" for each in texts], float), field.codes, np.nan)
        if not any("." in each for each in texts) and not np.isnan(numbers).any():
            return numbers.astype(np.int64)
        are_same = all(repr(float(each)) == each for each in filter(None, texts))
        if (
            are_same
            or (numbers < 0).any()
            or (not sheet.is_text and sheet.numbers(place) is not None)
        ):
            return numbers
    return spread(np.array(texts, object), field.codes, "")
