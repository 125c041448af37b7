from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Items

@final
class Matcher:
    def __init__(
        self, n_items: int, first_child: Counts, items: Items, costs: NDArray[np.float64]
    ) -> None: ...
    def best(
        self,
        baskets: ItemLists,
        root_items: Items,
        node_starts: Counts,
        node_rules: Counts,
        rights: Items,
        found: Counts,
        claimed: Counts,
        control: Control,
    ) -> None: ...
