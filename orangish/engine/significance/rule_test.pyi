from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists, Items
from orangish.engine.significance.groups import RowGroups

@final
class Sample:
    def __init__(self, rows: ItemLists, n_items: int, groups: RowGroups, max_left: int) -> None: ...
    @property
    def item_counts(self) -> Counts: ...
    @property
    def is_grouped(self) -> bool: ...

@final
class RuleTest:
    def __init__(self, sample: Sample, max_left: int, is_negative: bool = False) -> None: ...
    def measure(
        self, lefts: ItemLists, rights: Items, control: Control, log_critical: float
    ) -> NDArray[np.float64]: ...
