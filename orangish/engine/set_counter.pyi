from typing import final

from orangish.engine.control import Control
from orangish.engine.lists import Counts, ItemLists

@final
class SetCounter:
    def __init__(
        self, rows: ItemLists, weights: Counts | None, sets: ItemLists, counts: Counts
    ) -> None: ...
    def work(self, control: Control) -> None: ...
