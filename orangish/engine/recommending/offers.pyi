from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items, Mask
from orangish.engine.recommending.history import Histories

@final
class Pairs:
    def __init__(self, partners: ItemLists) -> None: ...
    def count_or_write(self, rows: ItemLists, out: Items | None = None) -> Counts: ...

@final
class Offers:
    def __init__(
        self,
        pairs: Pairs,
        targets: ItemLists,
        weights: NDArray[np.float32],
        bases: NDArray[np.float32],
        best_sellers: Items,
        histories: Histories | None,
        head_start: float,
    ) -> None: ...
    def best(
        self,
        offsets: Counts,
        items: Items,
        n: int,
        is_blocked: Mask | None = None,
        customers: Items | None = None,
    ) -> tuple[Counts, Counts, Counts, NDArray[np.float32]]: ...
