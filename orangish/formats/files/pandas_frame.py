"""pandas frames. They are read without Arrow, so that labels stay the user's own objects."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.fields import Field
from orangish.formats import limits
from orangish.formats.dates import TIME_TYPE
from orangish.formats.parsed import Baskets
from orangish.formats.python_lists import encode_lists
from orangish.formats.sheet import (
    Rows,
    Sheet,
    as_sample,
    holds_collections,
    sample_size,
    without_missing,
)


class PandasSheet(Sheet):
    """With `with_index`, the named levels of the index are columns too."""

    def __init__(self, frame: Any, *, with_index: bool) -> None:
        self.frame, self.name, self.notes = frame, "the frame", []
        limits.check_count(self.name, len(frame), "rows")
        own = frame.columns.tolist()
        levels = frame.index.names if with_index else ()
        self.names = own + [level for level in levels if level is not None and level not in own]

    def __len__(self) -> int:
        return len(self.frame)

    def _series(self, column: int) -> Any:
        if column < self.frame.shape[1]:
            return self.frame.iloc[:, column]
        return self.frame.index.get_level_values(self.names[column]).to_series()

    def field(self, column: int) -> Field:
        try:
            codes, values = self._series(column).factorize()
        except (TypeError, NotImplementedError):
            raise holds_collections(self, column) from None
        return without_missing(Field(codes.astype(np.int32), values.tolist()))

    def sample(self) -> Rows:
        return self._sample

    @cached_property
    def _sample(self) -> Rows:
        top = self.frame.iloc[: sample_size(len(self.names))]
        if len(self.names) > top.shape[1]:
            return as_sample(
                [self._series(i).iloc[: len(top)].tolist() for i in range(len(self.names))]
            )
        return as_sample(top.to_numpy(object).T.tolist())

    def numbers(self, column: int) -> NDArray[Any] | None:
        series = self._series(column)
        if series.dtype == object:
            series = series.infer_objects()
        if series.dtype.kind not in "biuf":
            return None
        if isinstance(series.dtype, np.dtype):
            return np.asarray(series)
        return np.asarray(series.astype("Float64").to_numpy(np.float64, na_value=np.nan))

    def dates(self, column: int) -> NDArray[Any] | None:
        series = self._series(column)
        if series.dtype.kind != "M":
            return None
        if getattr(series.dtype, "tz", None) is not None:
            series = series.dt.tz_localize(None)
        return None if not isinstance(series.dtype, np.dtype) else np.asarray(series, TIME_TYPE)

    def utc_offsets(self, column: int) -> NDArray[Any] | None:
        series = self._series(column)
        if getattr(series.dtype, "tz", None) is None:
            return None
        offsets = series.dt.tz_localize(None) - series.dt.tz_convert(None)
        return np.asarray(offsets).astype("timedelta64[us]")  # pandas may count nanoseconds

    def nonzero(self, column: int) -> tuple[NDArray[Any], NDArray[Any]] | None:
        array = self._series(column).array
        if hasattr(array, "sp_index") and array.dtype.kind in "biuf" and not array.fill_value > 0:
            return array.sp_index.indices, array.sp_values
        return super().nonzero(column)

    def categories(self, column: int) -> Sequence[Hashable] | None:
        dtype = self._series(column).dtype
        return dtype.categories.tolist() if dtype.name == "category" else None

    def lists(self, column: int) -> Baskets | None:
        series = self._series(column)
        first = series.dropna().iloc[:1].tolist() if series.dtype.kind == "O" else []
        if (
            first
            and isinstance(first[0], Collection)
            and not isinstance(first[0], str | bytes | Mapping)
        ):
            return Baskets(*encode_lists(series.tolist()))
        return None

    def keys(self) -> Sequence[Hashable] | None:
        index = self.frame.index
        is_position = index.names == [None] and index.dtype.kind == "i"
        return None if is_position else list(index.tolist())
