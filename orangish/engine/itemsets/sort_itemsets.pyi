from typing import final

from orangish.engine.control import Control
from orangish.engine.lists import ItemLists, Positions

@final
class Sorter:
    def __init__(self, lists: ItemLists) -> None: ...
    @property
    def order(self) -> Positions: ...
    def work(self, control: Control) -> None: ...
