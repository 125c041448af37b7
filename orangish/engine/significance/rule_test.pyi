from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists, Items
from orangish.engine.significance.grouped_rows import GroupedRows

@final
class RuleTest:
    def __init__(
        self,
        sample: GroupedRows,
        max_left: int,
        is_negative: bool = False,
        always_expects: bool = True,
    ) -> None: ...
    def measure(
        self, lefts: ItemLists, rights: Items, control: Control, log_critical: float
    ) -> NDArray[np.float64]: ...
    def expect_by_level(
        self, by_size: RuleTest, lefts: ItemLists, rights: Items, level_of_bit: Items
    ) -> NDArray[np.float64]: ...
