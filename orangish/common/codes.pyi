from typing import final

import numpy as np
from numpy.typing import NDArray

_Codes = NDArray[np.int32]
_Offsets = NDArray[np.int64]
_Amounts = NDArray[np.float64]

def renumber(codes: _Codes, n_values: int) -> tuple[_Codes, _Codes]: ...
def collect(
    offsets: _Offsets, codes: _Codes, n_values: int, amounts: _Amounts | None = None
) -> tuple[_Offsets, _Codes, _Codes, _Amounts | None]: ...
def group(rows: _Codes, n_rows: int) -> tuple[_Offsets, _Codes]: ...
def first_known(rows: _Codes, n_rows: int, codes: _Codes) -> tuple[_Codes, NDArray[np.bool_]]: ...

@final
class IntegerCodes:
    @property
    def values(self) -> NDArray[np.int64]: ...
    def encode(self, values: NDArray[np.int32] | NDArray[np.int64]) -> _Codes: ...
