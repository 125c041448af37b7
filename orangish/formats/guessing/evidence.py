"""What the names and first rows of a sheet show about its layout."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby

from orangish.formats.columns import MISSING_WORDS
from orangish.formats.flags import FLAGS, are_flags
from orangish.formats.guessing.headers import Rows, column_of, may_identify, numbering_stem, words
from orangish.formats.numbers import is_number

JOINERS = ",;|"

_BASKET_WORDS = ("basket", "transaction", "invoice", "order", "receipt", "bill", "cart", "session")
_BASKET_NAMES = (
    *(word + end for end in ("id", "no", "", "number", "nr") for word in _BASKET_WORDS),
    *("tid", "transactions"),
)
_ITEM_WORDS = ("item", "product", "article")
_ITEM_NAMES = (
    *(word + end for end in ("", "name", "description", "s") for word in _ITEM_WORDS),
    "description",
    *(word + end for end in ("id", "code", "no", "number") for word in _ITEM_WORDS),
    *("sku", "stockcode"),
)
_LIST_NAMES = frozenset([*_ITEM_NAMES, "basket", "baskets", "transaction", "transactions"])


def _squeezed(name: Hashable) -> str:
    return "".join(words(name))


def _best_named(names: Sequence[Hashable], candidates: Sequence[str]) -> int | None:
    squeezed = ["" if str(name)[-1:].isdigit() else _squeezed(name) for name in names]
    return next((squeezed.index(name) for name in candidates if name in squeezed), None)


def basket_column(names: Sequence[Hashable]) -> int | None:
    """The column whose name says that it is a basket's key."""
    return _best_named(names, _BASKET_NAMES)


def item_column(names: Sequence[Hashable]) -> int | None:
    """The column whose name says that it holds items. A name is preferred to a code."""
    return _best_named(names, _ITEM_NAMES)


def names_items(name: Hashable) -> bool:
    return _squeezed(name) in _LIST_NAMES


def joiner_of(cells: Sequence[str], least_share: float = 0) -> str | None:
    """The character that joins items in most of these cells."""
    counts = [sum(joiner in cell for cell in cells) for joiner in JOINERS]
    return JOINERS[counts.index(max(counts))] if max(counts) > least_share * len(cells) else None


def joined_column(names: Sequence[Hashable], rows: Rows) -> int | None:
    """The column that holds a whole basket in each cell, alone or beside the baskets' keys."""
    if any(len(row) > len(names) for row in rows):
        return None
    if len(names) == 1:
        return 0 if joiner_of(column_of(rows, 0)) else None
    column = item_column(names)
    if column == 0 and words(names[0])[-1].endswith("s") and basket_column(names) is None:
        return 0 if joiner_of(column_of(rows, 0), least_share=0.4) else None
    column = 1 if column is None and len(names) == 2 else column
    if column is None:
        return None
    keys, cells = column_of(rows, basket_column(names) or int(column == 0)), column_of(rows, column)
    is_joined = joiner_of(cells, least_share=0.4) and not all(map(is_number, cells))
    are_keys = len(keys) > 2 or names_items(names[column]) or any(map(str.isdigit, keys))
    return column if is_joined and are_keys and len(set(keys)) == len(keys) else None


def is_onehot(names: Sequence[Hashable], rows: Rows) -> bool:
    """Whether all cells are flags, apart from columns that could identify rows."""
    columns = [set(column_of(rows, column)) for column in range(len(names))]
    values = [
        {cell.casefold() for cell in cells - MISSING_WORDS}
        for column, cells in enumerate(columns)
        if are_flags(cells)
        or len(cells) < len(rows) - 1
        or not (column == 0 or may_identify(names, column))
    ]
    return (
        len(values) > 1
        and all(len(row) <= len(names) for row in rows)
        and any(values)
        and all(cells <= FLAGS and len(cells) <= 4 for cells in values)
        and not {"x", "y"} <= set().union(*values)
    )


def is_long(names: Sequence[Hashable], rows: Rows) -> bool:
    """Whether there is a column named for items, beside one that groups lines into baskets."""
    item, basket = item_column(names), basket_column(names)
    if item is None or any(len(row) > len(names) for row in rows):
        return False
    if basket is not None:
        return True
    customers = {"customer", "member", "user", "client"}
    return len(names) <= 4 and any(customers.intersection(words(name)) for name in names)


def could_be_long(names: Sequence[Hashable], rows: Rows) -> bool:
    """Whether a column is named for baskets or items, or holds codes in short runs."""
    if item_column(names) is not None and len(names) <= 4:
        return True
    for column in range(min(len(names), 3)):
        cells = column_of(rows, column)
        runs = [cell for cell, _ in groupby(cells)]
        are_codes = all(cell[-1].isdigit() and "." not in cell for cell in runs)
        if are_codes and max(2, len(cells) / 30) < len(runs) == len(set(runs)) < 0.9 * len(cells):
            return True
    return False


def numbers_items(names: Sequence[Hashable]) -> bool:
    """Whether all names are like `Item1` or `product 2`."""
    return all(str(name)[-1:].isdigit() and names_items(name) for name in names)


def numbered_columns(names: Sequence[Hashable]) -> slice | None:
    """The columns named like `Item1, Item2`, or all but a key if they are named like `0, 1`."""
    named = [column for column, name in enumerate(names) if numbers_items([name])]
    if named and named[-1] - named[0] == len(named) - 1 and (len(named) > 1 or len(names) == 1):
        return slice(named[0], None if named[-1] == len(names) - 1 else named[-1] + 1)
    start = int(len(names) > 0 and (may_identify(names, 0) or basket_column(names) == 0))
    is_sequence = len(names) > start + 1 and numbering_stem(names[start:]) is not None
    return slice(start, None) if is_sequence else None


def heads_keyed_baskets(names: Sequence[Hashable], rows: Rows) -> bool:
    """Whether the header is like `TID,Items`, with a line for each key."""
    keys = column_of(rows, 0)
    return len(names) == 2 and names_items(names[1]) and len(set(keys)) == len(keys)


def holds_baskets(first: Sequence[str], rows: Rows) -> bool:
    """Whether each row is a basket, below a header or a first basket."""
    joined = joined_column(first, rows)
    if joined is not None:
        return len(first) == 1 or names_items(first[joined]) or bool(joiner_of([first[joined]]))
    if heads_keyed_baskets(first, rows) and any(len(row) > 2 for row in rows):
        return True
    return _are_ragged_or_padded(first, rows)


def _are_ragged_or_padded(first: Sequence[str], rows: Rows) -> bool:
    """Baskets have no gaps and few repeats, and their items wander from column to column."""
    if numbered := numbered_columns(first):
        first, rows = first[numbered], [row[numbered] for row in rows]
    is_named = numbers_items(first)
    if is_named:
        rows = [[cell for cell in row if cell] for row in rows]
    if not rows or sum("" in row for row in rows) > len(rows) / 10:
        return False
    places = defaultdict(set)
    for row in rows:
        for column, cell in enumerate(row):
            places[cell].add(column)
    if are_flags(places) and is_onehot(first, rows):
        return False
    shortest, longest = min(map(len, rows)), max(map(len, rows))
    is_ragged = shortest < longest
    late = [cell for row in rows for cell in row[shortest if is_ragged else 0 :]]
    wander = sum(len(places[cell]) > 1 for cell in late) > len(late) / 4
    few_repeats = sum(map(_has_repeats, rows)) <= len(rows) / 3
    if is_named:
        return few_repeats and (is_ragged or wander)
    if not numbered and 2 * sum(cell in places for cell in first) >= len(first):
        moved = any(places.get(cell, {column}) - {column} for column, cell in enumerate(first))
        is_text = not all(map(is_number, places))
        return is_ragged or longest != len(first) or (is_text and few_repeats and (wander or moved))
    if not numbered and all(map(is_number, first)):
        return few_repeats and (is_ragged or longest != len(first))
    if not few_repeats or sum(is_number(cell) for row in rows for cell in row) > len(rows) / 2:
        return False
    # One odd row is a table's missing value or stray cell.
    if sum(len(row) != len(first) for row in rows) <= max(1, len(rows) / 10):
        return False
    mostly_new = len(places) > 2 / 3 * sum(map(len, rows))
    recurs = any(cell in places for cell in first)
    return recurs or (is_ragged and (wander or mostly_new or longest > len(first)))


def could_be_baskets(names: Sequence[Hashable], rows: Rows) -> bool:
    """Whether rows seldom repeat a text, and names or wandering texts suggest items."""
    if sum(map(_has_repeats, rows)) > len(rows) / 10:
        return False
    columns = [set(column_of(rows, column)) for column in range(min(len(names), 20))]
    texts = {cell for column in columns for cell in column if not is_number(cell)}
    n_shared = sum(sum(text in column for column in columns) > 1 for text in texts)
    n_numbered = sum(numbers_items([name]) for name in names)
    return n_shared > len(texts) / 2 or n_numbered > 1 or not texts.isdisjoint(names)


def _has_repeats(row: list[str]) -> bool:
    return len(set(row) - {""}) < sum(map(bool, row))
