from typing import final

from orangish.engine.itemsets.tree import PrefixTree
from orangish.engine.lists import ItemLists, Items

@final
class SetIndex:
    def __init__(self, tree: PrefixTree) -> None: ...
    @property
    def tree(self) -> PrefixTree: ...
    def add(self, sets: ItemLists) -> Items: ...
