from orangish.engine.control import Control
from orangish.engine.itemsets.query import Query
from orangish.engine.itemsets.search import Search

class FrequentSearch(Search):
    def __init__(self, query: Query) -> None: ...
    def walk(self, control: Control) -> None: ...
