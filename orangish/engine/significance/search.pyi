from collections.abc import Callable
from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists, Items
from orangish.engine.significance.grouped_rows import GroupedRows

@final
class Root:
    def __init__(
        self,
        sample: GroupedRows,
        lefts: ItemLists,
        rights: ItemLists,
        control: Control,
        *,
        n_left: int,
        log_critical: float,
        min_count: int,
        by: int,
        least_score: float,
        prices: NDArray[np.float64],
        columns: Items,
        meets: NDArray[np.uint64],
        required: int,
    ) -> None: ...
    @property
    def n_starts(self) -> int: ...

@final
class ThreadSearch:
    def __init__(
        self, root: Root, control: Control, keep: Callable[[Items, NDArray[np.float64]], float]
    ) -> None: ...
    def explore(self, start: int, least_score: float, steps: int) -> None: ...
    @property
    def reached_full_length(self) -> bool: ...
