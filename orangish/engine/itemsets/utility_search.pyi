from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control

class TooMuchWork(Exception): ...

@final
class Goal:
    def __init__(
        self,
        min_utility: int | None,
        k: int,
        min_count: int,
        min_size: int,
        max_size: int,
        linked: NDArray[np.uint8] | None,
        steps: int,
        limit: int,
    ) -> None: ...

@final
class UtilitySearch:
    def __init__(self, goal: Goal, control: Control, n_items: int) -> None: ...
    def make_root(
        self,
        offsets: NDArray[np.int64],
        items: NDArray[np.int32],
        amounts: NDArray[np.int64],
        weights: NDArray[np.int64],
    ) -> int: ...
    def explore(self, root: UtilitySearch) -> None: ...
    def found(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
