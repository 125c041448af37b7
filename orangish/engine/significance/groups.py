"""Which rows a test compares with each other, and whose rows they are."""

from __future__ import annotations

import attrs
import numpy as np

from orangish.engine.lists import Counts, ItemLists, Items, offsets_of, pair_keys, ranked


@attrs.frozen(eq=False)
class RowGroups:
    """Each attribute has a number for each row, or is None if the test ignores the matter."""

    sizes: Counts | None = None
    within: Counts | None = None  # from 0
    customers: Items | None = None  # from 0

    def places(self, n_rows: int, max_left: int) -> Items:
        """A place for each row, from 1 up, that the kernels treat as its size.

        A row of the same group with up to `max_left` items fewer is as many places lower, and
        every other row is further off. Wider gaps are closed, so the places stay few.
        """
        keys = np.zeros(n_rows, np.int64) if self.sizes is None else self.sizes
        if self.within is not None:
            keys = pair_keys(self.within, keys.max(initial=0) + max_left + 1, keys)
        distinct, position = ranked(keys)
        gaps = np.minimum(np.diff(distinct), max_left + 1)
        return (1 + offsets_of(gaps)).astype(np.int32)[position]


def sizes_vary(rows: ItemLists) -> bool:
    """Whether the rows' sizes vary enough to be worth allowing for.

    That takes a quarter of the variance that independent items would give. Where sizes are
    nearly fixed, the number of other items in a row gives away whether it holds an item.
    """
    counts, n = rows.item_counts().astype(float), len(rows)
    sizes = rows.sizes.astype(float)
    # Both times n squared, which keeps them whole numbers.
    return bool(4 * (n * (sizes @ sizes) - sizes.sum() ** 2) >= counts @ (n - counts))
