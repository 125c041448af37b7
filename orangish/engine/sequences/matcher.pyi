from typing import final

from orangish.engine.lists import Counts, ItemLists, Items
from orangish.engine.sequences.timeline import Timeline

@final
class PatternMatcher:
    def __init__(self, timeline: Timeline, opens: Items) -> None: ...
    def first_matches(self, patterns: ItemLists) -> tuple[Counts, Items]: ...

def n_shared(one: ItemLists, other: ItemLists) -> Counts: ...
