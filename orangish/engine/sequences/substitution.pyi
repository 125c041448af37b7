from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import ItemLists
from orangish.engine.sequences.habits import Habits
from orangish.engine.sequences.timeline import Timeline

@final
class Substitution(Habits):
    def __init__(
        self,
        timeline: Timeline,
        codes: NDArray[np.int32],
        keys: ItemLists,
        n_keys: int,
        smaller_bands: NDArray[np.int32],
    ) -> None: ...
    def measure(self, item: int, n_keys: int, dispersion: float) -> NDArray[np.float64]: ...
