from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Items

@final
class Survivors:
    def sift(
        self,
        sides: ItemLists,
        lefts: Counts,
        order: Items,
        starts: Counts,
        merits: NDArray[np.float64],
        slack: float,
        is_beaten: NDArray[np.uint8],
        claimed: Counts,
        control: Control,
    ) -> None: ...
