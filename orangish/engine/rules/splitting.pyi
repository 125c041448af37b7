from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists, Items
from orangish.engine.rules.generation import RuleQuery
from orangish.engine.rules.set_index import SetIndex

@final
class Splitter:
    def __init__(self, index: SetIndex, query: RuleQuery, control: Control) -> None: ...
    def split(
        self, wholes: Items, confidences: NDArray[np.float64]
    ) -> tuple[int, Items, ItemLists]: ...
