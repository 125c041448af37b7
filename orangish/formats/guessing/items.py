"""Which column holds the item. It varies within a basket, and recurs across baskets."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from orangish.formats.guessing.profile import Groups, Profile, numbers_lines
from orangish.formats.names import names_a_code, rank_of


@attrs.frozen
class Item:
    """The column of labels, and that of codes if there are both."""

    name: Profile
    code: Profile | None
    is_named: bool
    is_clear: bool  # whether no other column could as well be the item


def best_item(columns: Sequence[Profile], baskets: Groups) -> Item | None:
    possible = [each for each in columns if _may_be_item(each, baskets)]
    named = sorted(
        (each for each in possible if each.hint == "item"),
        key=lambda each: rank_of("item", each.name),
    )
    if named:
        # A column such as `Item ID` may number the lines.
        found = next((each for each in named if each.recurs or each.n_known < 50), named[0])
        return Item(*_name_and_code(found, possible), is_named=True, is_clear=True)
    varying = [
        each
        for each in possible
        if each.hint is None
        and each.is_filled
        and each.n_distinct > 1
        and _may_be_labels(each)
        and not baskets.agreement(each.codes) > 0.5
    ]
    if not varying:  # with no other candidate, codes that only look like positions will do
        plain = [each for each in columns if each.hint == "item" and _is_position(each, baskets)]
        return Item(plain[0], None, is_named=True, is_clear=True) if plain else None
    finest = max(varying, key=lambda each: (each.recurs, each.n_distinct, each.is_words))
    name, code = _name_and_code(finest, possible)
    has_rival = any(
        each.recurs
        and 2 * each.n_distinct > finest.n_distinct
        and each is not finest
        and not finest.groups.agreement(each.codes) > 0.9
        for each in varying
    )
    return Item(
        name,
        code,
        is_named=False,
        is_clear=finest.recurs and name.numbers is None and not has_rival,
    )


def code_of(name: Profile, columns: Sequence[Profile], baskets: Groups) -> Profile | None:
    """The codes that go with a column of names."""
    found, code = _name_and_code(name, [each for each in columns if _may_be_item(each, baskets)])
    return code if found is name else None


def _may_be_item(column: Profile, baskets: Groups) -> bool:
    if column.hint not in (None, "item") or not column.n_known or column.is_time:
        return False
    is_constant = baskets.n_pairs >= 10 and baskets.agreement(column.codes) > 0.9
    return not (is_constant or _is_position(column, baskets))


def _is_position(column: Profile, baskets: Groups) -> bool:
    return (
        column.is_code
        and numbers_lines(column, baskets)
        and (not column.recurs or np.median(column.known) <= baskets.sizes.max())
    )


def _may_be_labels(column: Profile) -> bool:
    """Whole numbers may be codes if all are as long, or they fill their range, unlike amounts."""
    if column.is_measure or column.numbers is None:
        return not column.is_measure
    if not column.is_code or not column.is_whole or column.known.min() < 0:
        return False
    is_dense = column.n_distinct > 0.3 * np.ptp(column.known) and np.median(column.known) > 5
    lengths = set(map(len, column.probe))
    return bool(names_a_code(column.name) or is_dense or (len(lengths) == 1 and min(lengths) > 2))


def _name_and_code(found: Profile, others: Sequence[Profile]) -> tuple[Profile, Profile | None]:
    """A code and a name nearly fix each other. A price may too, so a number needs more."""
    twins = [each for each in others if each is not found and _are_twins(found, each)]
    if found.is_words:
        codes = [
            each for each in twins if each.is_code and not each.is_words and _is_no_price(each)
        ]
        return found, max(codes, key=lambda each: each.n_known, default=None)
    names = [each for each in twins if each.is_words and each.n_known >= 0.9 * found.n_known]
    name = min(names, key=lambda each: sum(map(len, each.probe)) / len(each.probe), default=None)
    return (found, None) if name is None else (name, found)


def _is_no_price(code: Profile) -> bool:
    """Among many products, some would share a price."""
    return (
        code.numbers is None or bool(code.hint) or names_a_code(code.name) or code.n_distinct > 200
    )


def _are_twins(one: Profile, other: Profile) -> bool:
    """Names that change over time leave the code a little less than fixing them."""
    few, many = sorted((one.n_distinct, other.n_distinct))
    are_named = one.hint == other.hint == "item"
    least = (0.5 if one.n_known < 50 else 0.8) if are_named else 0.9
    return (
        few >= (least - 0.1) * many
        and (one.groups.agreement(other.codes) >= least or (are_named and not one.groups.n_pairs))
        and not other.groups.agreement(one.codes) < least
    )
