from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items

@final
class Cooccurrences:
    def __init__(
        self,
        rows: ItemLists,
        rows_by_feature: ItemLists,
        row_weights: NDArray[np.float64],
        buyers: Items,
    ) -> None: ...
    def lower_lines(
        self, first: int, end: int, room: int
    ) -> tuple[Counts, Items, NDArray[np.float32]]: ...

@final
class Regressions:
    def __init__(
        self,
        cooccurrences: Cooccurrences,
        lower: ItemLists,
        lower_weights: NDArray[np.float32],
        diagonal: NDArray[np.float64],
        members: Items,
        width: int,
    ) -> None: ...
    def fit(
        self, targets: Items, widths: Counts
    ) -> tuple[Counts, Items, NDArray[np.float32], Items]: ...
