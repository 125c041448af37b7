from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists, Items
from orangish.engine.significance.grouped_rows import GroupedRows

def by_bit(sample: GroupedRows, codes: Items) -> Items: ...

@final
class CalendarTest:
    def __init__(
        self, sample: GroupedRows, codes_by_bit: Items, max_left: int, is_negative: bool
    ) -> None: ...
    def log_p(self, lefts: ItemLists, rights: Items) -> NDArray[np.float64]: ...
