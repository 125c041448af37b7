from orangish.engine.lists import Counts, ItemLists, Items

def nested_rows(
    rows: ItemLists, degrees: Items, whole: int
) -> tuple[Counts, Items, Items, Counts]: ...
