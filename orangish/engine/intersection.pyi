from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items

@final
class RowIndex:
    def __init__(
        self, by_item: ItemLists, units: Items, amounts: NDArray[np.float64] | None
    ) -> None: ...
    def cells(
        self, lefts: ItemLists, rights: ItemLists, room: int
    ) -> tuple[Counts, Items, NDArray[np.float64]]: ...
