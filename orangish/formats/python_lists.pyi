from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

def encode_lists(
    baskets: Iterable[Iterable[Hashable]], as_given: bool = ..., threads: int | None = ...
) -> tuple[NDArray[np.int64], NDArray[np.int32], list[Hashable]]: ...
