import numpy as np
from numpy.typing import NDArray

from orangish.engine.control import Control
from orangish.engine.lists import Counts, Items, Mask

def count_extensions(
    bits: NDArray[np.uint64], first: int, end: int, bodies: Items, least: int, control: Control
) -> Counts: ...
def cover(
    bits: NDArray[np.uint64],
    starts: Counts,
    bodies: Items,
    classes: Counts,
    least: Counts,
    depth: int,
    weights: NDArray[np.float64] | None,
    control: Control,
) -> Items: ...
def count_reached(
    bits: NDArray[np.uint64], starts: Counts, bodies: Items, control: Control
) -> Counts: ...
def needed(
    bits: NDArray[np.uint64],
    starts: Counts,
    bodies: Items,
    classes: Counts,
    default: int,
    weights: NDArray[np.float64],
    control: Control,
) -> Mask: ...
