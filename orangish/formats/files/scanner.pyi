from collections.abc import Hashable, Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

def clean(text: str) -> str: ...

@final
class Scanner:
    values: list[Hashable]
    n_textless: int
    def __new__(
        cls, text: str | bytes, name: str, sep: str, quoted: bool, dropped: Sequence[int] = ()
    ) -> Scanner: ...
    def read_numbers(
        self, lines: NDArray[np.int32], slot_of: NDArray[np.int32], mark: str
    ) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.uint8]]: ...
    def read(
        self, max_rows: int, wanted: NDArray[np.uint8] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]: ...
