from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Counts, Items
from orangish.engine.sequences.habits import Habits
from orangish.engine.sequences.timeline import Timeline

@final
class Following(Habits):
    def __init__(self, timeline: Timeline, codes: Items) -> None: ...
    def fit(self, item: int) -> None: ...
    def screen(self, run_starts: Counts, runs: Items, n_keys: int) -> NDArray[np.float64]: ...
    def measure(self, lefts: Items) -> NDArray[np.float64]: ...
