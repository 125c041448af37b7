from collections.abc import Sequence
from typing import Any, TypeVar

from numpy.typing import NDArray

from orangish.engine.lists import Counts, Items

_Label = TypeVar("_Label")

def path_lengths(parents: Items) -> Items: ...
def paths_as_lists(parents: Items, items: Items, nodes: Items) -> tuple[Counts, Items]: ...
def make_tuples(
    offsets: Counts, items: Items, labels: Sequence[_Label]
) -> list[tuple[_Label, ...]]: ...
def make_frozensets(tuples: list[tuple[Any, ...]]) -> NDArray[Any]: ...
