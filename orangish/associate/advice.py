"""Why a search with a support threshold found nothing, and what to try."""

from __future__ import annotations

import copy
import math
import warnings
from typing import TYPE_CHECKING

from orangish.common.wording import counted, number_text
from orangish.data.table import Table
from orangish.errors import OrangishWarning, option

if TYPE_CHECKING:
    from orangish.associate.frequent import FrequentInducer

_ENOUGH = 20  # a threshold is suggested that lets about this many itemsets through
# Finding the commonest sets of a greater size could take far longer than the search itself.
_SET_OF_SIZE = {1: "item", 2: "pair of items", 3: "set of three items"}


def why_no_rules(inducer: FrequentInducer, table: Table) -> str:
    if inducer.max_size == 1:
        return (
            "No rules: a rule has at least two items. Give " + option("max_size", 2) + " or more."
        )
    # Any rule holds a rule of two items that has at least its support.
    pairs = copy.copy(inducer).set_params(confidence=0, min_size=None, max_size=2)(table)
    if len(pairs) and (best := pairs.measure("confidence").max()) < inducer.confidence:
        return (
            "No rules: none that meets "
            + _threshold(inducer)
            + " reaches "
            + option("confidence", inducer.confidence)
            + ". Try "
            + option("confidence", _rounded_down(best))
            + ", or let rarer rules in with a lower threshold."
        )
    wanted = "has an item of " + option("right_from") if inducer.right_from else "gives such a rule"
    or_else = ", or discover, which needs no threshold"
    return "No rules: " + _too_rare(inducer, table, 2, wanted, or_else)


def why_no_itemsets(inducer: FrequentInducer, table: Table, kind: str) -> str:
    size = inducer.min_size or 1
    if size in _SET_OF_SIZE:
        return "No itemsets: " + _too_rare(inducer, table, size, "is of " + option("kind", kind))
    return (
        "No itemsets: none of "
        + option("kind", kind)
        + f" with {size} or more items meets "
        + _threshold(inducer)
        + ". Lower that, or "
        + option("min_size")
        + "."
    )


def _too_rare(
    inducer: FrequentInducer, table: Table, size: int, wanted: str, or_else: str = ""
) -> str:
    """How common the commonest sets of this size are. `wanted` is what else they might lack."""
    probe = copy.copy(inducer).set_params(
        min_count=2, min_size=size, max_size=size, max_item_sets=_ENOUGH
    )
    if inducer.right_from is not None and len(inducer.right_from) == 1:
        probe.containing = [*(inducer.containing or ()), *inducer.right_from]
    elif getattr(inducer, "classification_rules", False):
        probe.containing = [*(inducer.containing or ()), table.domain.variables[-1].name]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", OrangishWarning)  # that max_item_sets cut some
        commonest = probe.get_itemsets(table)
    what, noun = _SET_OF_SIZE[size], "row" if table.domain.variables else "basket"
    if inducer.excluding or probe.containing:
        what += " that the options allow"
    if not commonest:
        return (
            f"no {what} is in more than one {noun}. The data is too sparse, or was read in the "
            "wrong layout."
        )
    most, total = commonest.counts.max(), int(commonest.n_examples)
    if inducer.min_count is None:
        is_frequent = most / total >= inducer.support
        lower = option("support", _rounded_down(commonest.supports.min()))
    else:
        is_frequent, lower = (
            most >= inducer.min_count,
            option("min_count", commonest.counts.min().item()),
        )
    if is_frequent:
        return (
            "of those that meet "
            + _threshold(inducer)
            + ", none "
            + wanted
            + ". Loosen the options."
        )
    return (
        f"the commonest {what} is in {number_text(most.item())} of {counted(total, noun)}, "
        "which is below " + _threshold(inducer) + ". Try " + lower + f"{or_else}."
    )


def _threshold(inducer: FrequentInducer) -> str:
    name = "support" if inducer.min_count is None else "min_count"
    return option(name, getattr(inducer, name))


def _rounded_down(share: float) -> float:
    """The share to one significant digit, and never above it."""
    places = -math.floor(math.log10(share))
    digit = math.floor(share * 10**places)
    if digit / 10**places > share:  # the product was rounded up
        digit -= 1
    return float(digit / 10**places)
