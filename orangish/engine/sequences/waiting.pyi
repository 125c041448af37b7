from typing import Any

from numpy.typing import NDArray

from orangish.engine.lists import Counts, Items

def first_later(starts: Counts, times: NDArray[Any], wait: Any, is_inclusive: bool) -> Items: ...
