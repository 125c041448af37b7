"""Why a search found nothing, and what to try."""

import math
import warnings

from orangish.associate.inducers import AssociationRulesInducer, AssociationRulesSparseInducer
from orangish.cli.loading import Data
from orangish.common.wording import counted
from orangish.errors import OrangishWarning

Frequent = AssociationRulesInducer | AssociationRulesSparseInducer

_ENOUGH = 20  # a threshold is suggested that lets about this many itemsets through
# Finding the commonest sets of a greater size could take far longer than the search itself.
_SET_OF_SIZE = {1: "item", 2: "pair of items", 3: "set of three items"}


def why_no_rules(inducer: Frequent, data: Data) -> str:
    if inducer.max_size == 1:
        return "No rules: a rule has at least two items. Give --max-size 2 or more."
    # Any rule holds a rule of two items that has at least its support.
    probe = type(inducer)(**{**inducer.get_params(), "confidence": 0, "max_size": 2})
    pairs = probe(data.table)
    if len(pairs):
        best = pairs.measure("confidence").max()
        return (
            f"No rules: none that meets {_threshold(inducer)} reaches --confidence "
            f"{inducer.confidence:g}. Try --confidence {_rounded_down(best)}, or let rarer rules "
            "in with a lower threshold."
        )
    or_else = ", or 'orangish discover', which needs no threshold"
    return f"No rules: {_too_rare(inducer, data, 2, 'has an item of --right', or_else)}"


def why_no_itemsets(inducer: Frequent, data: Data, kind: str) -> str:
    size = inducer.min_size or 1
    if size not in _SET_OF_SIZE:
        return (
            f"No itemsets: none of --kind {kind} with {size} or more items meets "
            f"{_threshold(inducer)}. Lower that, or --min-size."
        )
    return f"No itemsets: {_too_rare(inducer, data, size, f'is of --kind {kind}')}"


def _too_rare(inducer: Frequent, data: Data, size: int, wanted: str, or_else: str = "") -> str:
    """How common the commonest sets of this size are. `wanted` is what else they might lack."""
    probe = type(inducer)(
        **data.options,
        min_count=2,
        min_size=size,
        max_size=size,
        max_item_sets=_ENOUGH,
        containing=_needed(inducer, data),
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", OrangishWarning)  # that max_item_sets cut some
        commonest = probe.get_itemsets(data.table)
    what = _SET_OF_SIZE[size]
    if data.excluding or probe.containing:
        what += " that the options allow"
    if not commonest:
        return (
            f"no {what} is in more than one {data.row_noun}. "
            "The data is too sparse, or was read in the wrong layout."
        )
    most, total = commonest.counts.max(), int(commonest.n_examples)
    if inducer.min_count is None:
        is_frequent = most / total >= inducer.support
        lower = f"--support {_rounded_down(commonest.supports.min())}"
    else:
        is_frequent = most >= inducer.min_count
        lower = f"--min-count {commonest.counts.min()}"
    if is_frequent:
        return f"of those that meet {_threshold(inducer)}, none {wanted}. Loosen the options."
    return (
        f"the commonest {what} is in {most:,} of {counted(total, data.row_noun)}, which is below "
        f"{_threshold(inducer)}. Try {lower}{or_else}."
    )


def _needed(inducer: Frequent, data: Data) -> list[object] | None:
    """What every itemset of a rule must contain."""
    if inducer.right_from is not None and len(inducer.right_from) == 1:
        return list(inducer.right_from)
    class_var = data.table.domain.class_var
    return [class_var.name] if class_var is not None and data.has_class else None


def _threshold(inducer: Frequent) -> str:
    if inducer.min_count is None:
        return f"--support {inducer.support:g}"
    return f"--min-count {inducer.min_count}"


def _rounded_down(share: float) -> str:
    """The share to one significant digit, and never above it."""
    places = -math.floor(math.log10(share))
    digit = math.floor(share * 10**places)
    if digit / 10**places > share:  # the product was rounded up
        digit -= 1
    return f"{digit / 10**places:.{places}f}"
