from collections.abc import Hashable
from typing import final

import numpy as np
from numpy.typing import NDArray

def clean(text: str) -> str: ...

@final
class Scanner:
    values: list[Hashable]
    n_textless: int
    def __new__(cls, text: str, name: str, sep: str, quoted: bool) -> Scanner: ...
    def read(
        self, max_rows: int, wanted: NDArray[np.uint8] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]: ...
