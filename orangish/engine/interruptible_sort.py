"""NumPy's sort, which Ctrl-C would otherwise have to wait for."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.engine.threads import Call

_LONGEST_BRIEF_SORT = 1 << 18


def stable_order(keys: Sequence[NDArray[Any]]) -> NDArray[np.intp]:
    """The positions that sort by the first key, then the second, and so on.

    A long sort runs on a thread, which after Ctrl-C is left to end by itself.
    """
    if len(keys[0]) * len(keys) <= _LONGEST_BRIEF_SORT:
        return np.lexsort(keys[::-1])
    sort = Call(partial(np.lexsort, keys[::-1]))
    sort.start()
    return sort.result()
