import numpy as np
from numpy.typing import NDArray

_Items = NDArray[np.int32]
_Offsets = NDArray[np.int64]
_Amounts = NDArray[np.float64]

def count_items(items: _Items, n_items: int) -> _Offsets: ...
def copy_lists(items: _Items, starts: _Offsets, offsets: _Offsets) -> _Items: ...
def recode_lists(offsets: _Offsets, items: _Items, new_item: _Items) -> tuple[_Offsets, _Items]: ...
def normalize_lists(offsets: _Offsets, items: _Items) -> tuple[_Offsets, _Items]: ...
def transpose_lists(
    offsets: _Offsets,
    items: _Items,
    starts: _Offsets,
    order: _Offsets | None,
    amounts: _Amounts | None,
) -> tuple[_Items, _Amounts | None]: ...
