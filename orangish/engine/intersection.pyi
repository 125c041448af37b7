import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, ItemLists, Items

def intersect_rows(
    by_item: ItemLists,
    sets: ItemLists,
    rarest: Items,
    room: int,
    amounts: NDArray[np.float64] | None,
) -> tuple[Counts, Items, NDArray[np.float64]]: ...
