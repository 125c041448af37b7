from orangish.engine.control import Control
from orangish.engine.itemsets.query import Query
from orangish.engine.lists import Counts, ItemLists, Items, Mask

class Search:
    def __init__(self, query: Query, keeps_earlier: bool) -> None: ...
    def read(
        self,
        rows: ItemLists,
        weights: Counts | None,
        allowed: Mask,
        n_threads: int,
        control: Control,
    ) -> None: ...
    def read_degrees(self, lines: Items, total: int, allowed: Mask) -> None: ...
    @property
    def n_branches(self) -> int: ...
    @property
    def n_steps(self) -> int: ...
