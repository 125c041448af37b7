from typing import Any, final

import numpy as np
from numpy.typing import NDArray

_Codes = NDArray[np.int32]
_Offsets = NDArray[np.int64]
_Amounts = NDArray[np.float64]

def renumber(codes: _Codes, n_values: int) -> tuple[_Codes, _Codes]: ...
def collect(
    offsets: _Offsets,
    codes: _Codes,
    n_values: int,
    quantities: _Amounts | None = None,
    money: _Amounts | None = None,
) -> tuple[_Offsets, _Codes, _Codes, _Amounts | None, _Amounts | None]: ...
def group(
    rows: _Codes, n_rows: int, kept: NDArray[np.bool_] | None = None
) -> tuple[_Offsets, _Codes]: ...
def lower_to_least(least: NDArray[Any], rows: _Codes, values: NDArray[Any]) -> None: ...
def first_known(rows: _Codes, n_rows: int, codes: _Codes) -> tuple[_Codes, NDArray[np.bool_]]: ...

@final
class IntegerCodes:
    @property
    def values(self) -> NDArray[np.int64]: ...
    def encode(self, values: NDArray[np.int32] | NDArray[np.int64]) -> _Codes: ...
