"""Which column holds a whole basket in each cell. Its pieces recur in different combinations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from orangish.formats.guessing.sample import Sample, are_numbers
from orangish.formats.names import column_for, hint_of, names_a_list, words

_WIDEST = 100


def pieces_mix(cells: Sequence[str], joiner: str) -> bool:
    """Whether the pieces come in changing company and places, as items do.

    In `Tea, large` and `Smith, Ann` each piece keeps its place, and none stands alone.
    """
    lists = [[piece.strip() for piece in cell.split(joiner)] for cell in dict.fromkeys(cells)]
    places = defaultdict(set)
    for pieces in lists:
        for place, piece in enumerate(pieces):
            places[piece].add(place if len(pieces) > 1 else -1)
    joined = [piece for pieces in lists if len(pieces) > 1 for piece in pieces]
    n_moving = sum(len(places[piece]) > 1 for piece in joined)
    # The keywords in a title move too, but what it starts with is its own.
    n_own = sum(len(places[pieces[0]]) == 1 for pieces in lists if len(pieces) > 1)
    n_lists = sum(len(pieces) > 1 for pieces in lists)
    return len(joined) >= 4 and n_moving > 0.6 * len(joined) and n_own < 0.7 * n_lists


def are_names(cells: Sequence[str], joiner: str) -> bool:
    """Whether whole cells keep coming back, while their pieces do not mix."""
    return len(cells) >= 8 and len(set(cells)) <= 0.6 * len(cells) and not pieces_mix(cells, joiner)


def joins_items(sample: Sample, index: int, *, is_named: bool) -> bool:
    """Under a name for items, it is enough that most cells have a joiner and are no names."""
    joiner, cells = sample.joiner(index), sample.column(index)
    if joiner is None or are_numbers(cells):
        return False
    share = sum(joiner in cell for cell in cells) / len(cells)
    if is_named and share > 0.4:
        return not are_names(cells, joiner) or (
            names_a_list(sample.names[index])
            and words(sample.names[index])[-1] in ("list", "items", "products")
        )
    return share > 0.1 and pieces_mix(cells, joiner)


def mixing_columns(sample: Sample) -> list[int]:
    n_columns = len(sample.names) if sample.fits and len(sample.names) <= _WIDEST else 0
    return [index for index in range(n_columns) if joins_items(sample, index, is_named=False)]


def joined_column(sample: Sample) -> int | None:
    """The column with a whole basket in each cell, alone or beside what is known of the baskets."""
    names = sample.names
    if not sample.fits or len(names) == 1:
        return 0 if sample.fits and sample.joiner(0) else None
    key = column_for("basket", names)
    if key is not None and not sample.is_unique(key):
        return None
    if (index := _named_column(sample, key)) is not None:
        return index
    mixing = mixing_columns(sample)
    if len(mixing) != 1:
        return None
    others = (each for each in sample.profiles if each.index != mixing[0])
    # Beside attributes, such as a survey's other answers, it could be one more of those.
    is_alone = all(not each.recurs or each.hint in _OF_A_BASKET or each.is_time for each in others)
    return mixing[0] if is_alone or hint_of(names[mixing[0]]) == "item" else None


_OF_A_BASKET = ("basket", "customer", "time", "place", "status", "amount", "quantity")


def _named_column(sample: Sample, key: int | None) -> int | None:
    """A few rows show no mixing, so there a name or a column of keys must speak for it."""
    names = sample.names
    index = column_for("item", names)
    index = 1 if index is None and len(names) == 2 else index
    if index is None or not joins_items(sample, index, is_named=True):
        return None
    if key is None and index == 0:  # only a plural says that the cells are lists
        return index if words(names[0])[-1].endswith("s") else None
    key = key or int(index == 0)
    are_keys = len(sample.rows) > 2 or names_a_list(names[index]) or are_numbers(sample.column(key))
    return index if sample.is_unique(key) and are_keys else None
