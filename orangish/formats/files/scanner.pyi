from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

def clean(text: str) -> str: ...
def count_lines(text: bytes) -> int: ...
def read_numbers(
    text: bytes,
    spans: NDArray[np.int32],
    mark: str,
    numbers: NDArray[np.float64],
    decimals: NDArray[np.int32],
    traits: NDArray[np.uint8],
) -> None: ...

@final
class Scanner:
    def __new__(
        cls,
        sep: str,
        quoted: bool,
        wanted: Sequence[int] | None = None,
        header: bytes = b"",
        header_line: int = 0,
    ) -> Scanner: ...
    def split(
        self, text: bytes, line: int, dropped: NDArray[np.int32], max_rows: int
    ) -> tuple[tuple[Any, Any, Any, Any], int, list[int], tuple[int, int, int, bool] | None]: ...
