import numpy as np
import pytest

from orangish.engine import interruptible_sort as sorting


@pytest.mark.parametrize("longest_brief_sort", [0, 100])
def test_stable_order(monkeypatch, longest_brief_sort):
    monkeypatch.setattr(sorting, "_LONGEST_BRIEF_SORT", longest_brief_sort)
    keys = [np.array([1, 0, 1, 1]), np.array([2.0, 9.0, 2.0, 1.0])]
    assert sorting.stable_order(keys).tolist() == [1, 3, 0, 2]
    with pytest.raises(ValueError, match="same shape"):
        sorting.stable_order([keys[0], keys[1][:2]])
