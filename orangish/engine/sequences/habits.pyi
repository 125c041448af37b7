import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from orangish.engine.sequences.timeline import Timeline

@disjoint_base
class Habits:
    def __init__(self, timeline: Timeline, codes: NDArray[np.int32]) -> None: ...
