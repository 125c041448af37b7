from orangish.engine.lists import Counts, ItemLists, Items
from orangish.engine.running import Runner

def nested_rows(
    rows: ItemLists, given: Items, whole: int, runner: Runner
) -> tuple[Counts, Items, Items, Counts]: ...
