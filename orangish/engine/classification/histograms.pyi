import numpy as np
from numpy.typing import NDArray

def sums_by_bin(
    bins: NDArray[np.int32], numbers: NDArray[np.float64], rows: NDArray[np.int64], n_bins: int
) -> NDArray[np.float64]: ...
