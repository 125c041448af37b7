from collections.abc import Callable
from typing import final

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists, Items
from orangish.engine.significance.rule_test import Sample

@final
class Root:
    def __init__(
        self,
        sample: Sample,
        lefts: ItemLists,
        rights: ItemLists,
        control: Control,
        *,
        n_left: int,
        log_critical: float,
        min_count: int,
        by_lift: bool,
        least_score: float,
    ) -> None: ...
    @property
    def n_starts(self) -> int: ...

@final
class ThreadSearch:
    def __init__(self, root: Root, control: Control, keep: Callable[[Items], float]) -> None: ...
    def explore(self, start: int, least_score: float, steps: int) -> None: ...
    @property
    def reached_full_length(self) -> bool: ...
