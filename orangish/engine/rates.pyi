from typing import final

import numpy as np
from numpy.typing import NDArray

from orangish.engine.lists import Items

@final
class Rates:
    def __init__(self, codes: Items, has_customers: bool) -> None: ...
    def fitted(
        self, rows: Items, held: NDArray[np.uint8], odds: NDArray[np.float64], rounds: int
    ) -> NDArray[np.float64]: ...
