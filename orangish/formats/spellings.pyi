from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def plain_values(texts: Sequence[str], mark: str) -> tuple[NDArray[np.float64], int]: ...
def on_the_hour(
    texts: Sequence[str],
) -> tuple[NDArray[np.int32], list[str], NDArray[Any]]: ...
