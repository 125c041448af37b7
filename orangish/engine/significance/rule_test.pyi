from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Items

@final
class Sample:
    def __init__(self, rows: ItemLists, n_items: int, sizes: Counts | None) -> None: ...
    @property
    def item_counts(self) -> Counts: ...

@final
class RuleTest:
    def __init__(self, sample: Sample, max_left: int) -> None: ...
    def log_p_values(
        self, lefts: ItemLists, rights: Items, control: Control
    ) -> NDArray[np.float64]: ...
