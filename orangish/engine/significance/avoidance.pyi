from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items

@final
class Avoidance:
    def __init__(
        self, rows: ItemLists, levels: Counts, n_items: int, log_factorials: NDArray[np.float64]
    ) -> None: ...
    def partners(self, lefts: Items, ends: Counts, log_critical: float) -> Counts: ...
