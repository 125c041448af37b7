"""ARMxtend's calls for fuzzy rules and meta-rules, with its arguments and results."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from orangish.associate.armxtend import Metric, association_rules, checked_threshold
from orangish.associate.armxtend_itemsets import FrameItemsets
from orangish.associate.inducers import AssociationRulesSparseInducer
from orangish.associate.source import TableSource
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.data.degrees import store_of_degrees
from orangish.data.table import Table
from orangish.engine.counting import count_sets
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.extras import require
from orangish.items.degrees import cuts
from orangish.items.transactions import Transactions
from orangish.rules.analysis.levels import MOST_LEVELS, at_one_level
from orangish.rules.measures import Floats

if TYPE_CHECKING:
    import pandas

FuzzyMetric = Literal["support", "confidence", "certainty_factor"]
Attributes = Sequence[Mapping[Any, float]] | None

_ROUNDING = 1e-9


class _Key(str):
    """An itemset as "a-b". It keeps its labels too, so that they may have hyphens of their own."""

    labels: frozenset[Hashable]


def _key(labels: Iterable[Hashable]) -> _Key:
    key = _Key("-".join(sorted(map(str, labels))))
    key.labels = frozenset(labels)
    return key


def _inducer(min_supp: float) -> AssociationRulesSparseInducer:
    """A support of 0 asks for every itemset that occurs."""
    return AssociationRulesSparseInducer(support=checks.share("min_supp", min_supp) or 1e-300)


@within_memory
def fuzzy_fpgrowth(transactions: Any, min_supp: float, num_alpha: int = 10) -> dict[str, Floats]:
    """The itemsets whose mean support over `num_alpha` levels is at least `min_supp`.

    `transactions` has a list of ``(item, degree)`` for each row, or is what `Table.from_degrees`
    takes. The result maps keys such as ``"cold-dry"`` to the support at each level, from 1 down.
    """
    levels = checks.whole_number("num_alpha", num_alpha, 1, MOST_LEVELS)
    graded = store_of_degrees(transactions).baskets.in_orange_order()
    crisp = [cut.rows for cut in cuts(graded, levels)]
    # A mean over the levels is the support among the rows of all levels together.
    pooled = Transactions(ItemLists.joined(crisp), graded.vocabulary)
    itemsets = _inducer(min_supp).get_itemsets(TableSource(pooled, [], None))
    sets, runner = itemsets.found.sets(), Runner()
    supports = np.column_stack([count_sets(rows, None, sets, runner) for rows in crisp])
    found: dict[str, Floats] = dict(
        zip(map(_key, itemsets.labels()), supports / max(len(graded), 1), strict=True)
    )
    if len(found) < len(itemsets):
        raise InvalidValue(
            "Two itemsets would have one key, since an item's label has a hyphen. Rename it, "
            "or mine Table.from_degrees."
        )
    return found


@within_memory
def fuzzy_association_rules(
    freq_itemsets: Mapping[str, Floats],
    num_alpha: int = 10,
    metric: FuzzyMetric = "confidence",
    min_threshold: float = 0.8,
) -> pandas.DataFrame:
    """The rules of what `fuzzy_fpgrowth` returned, whose `metric` is at least `min_threshold`.

    The frame has ``antecedents``, ``consequents``, and the means over the levels of ``support``,
    ``confidence`` and ``certainty_factor``.
    """
    pd = require("pandas", "fuzzy_association_rules")
    checks.one_of(*get_args(FuzzyMetric))("metric", metric)
    levels = checks.whole_number("num_alpha", num_alpha, 1, MOST_LEVELS)
    if not isinstance(freq_itemsets, Mapping) or any(
        np.shape(each) != (levels,) for each in freq_itemsets.values()
    ):
        raise InvalidValue(
            f"freq_itemsets must be what fuzzy_fpgrowth returns with num_alpha={levels}."
        )
    supports = np.array(list(freq_itemsets.values()), float).reshape(-1, levels)
    sets = [getattr(key, "labels", None) or frozenset(key.split("-")) for key in freq_itemsets]
    itemsets = FrameItemsets(pd.DataFrame({"support": supports.mean(axis=1), "itemsets": sets}))
    rules = itemsets.rules(lambda left, right, both: both >= 0, {})
    means = dict.fromkeys(get_args(FuzzyMetric), np.zeros(rules.shape[1]))
    for level in supports.T:
        measured = at_one_level(level[rules[0]], level[rules[1]], level[rules[2]], 1.0)
        means = {name: total + measured[name] / levels for name, total in means.items()}
    sides = {"antecedents": itemsets.sets[rules[0]], "consequents": itemsets.sets[rules[1]]}
    is_kept = means[metric] >= checked_threshold(min_threshold) - _ROUNDING
    return pd.DataFrame({name: each[is_kept] for name, each in (sides | means).items()})


def rule_key(antecedent: Iterable[Hashable], consequent: Iterable[Hashable]) -> str:
    """A rule as an item, such as ``"bread&jam=>milk"``."""
    sides = (checks.labels("A side", side) for side in (antecedent, consequent))
    return "=>".join("&".join(sorted(map(str, side))) for side in sides)


@within_memory
def mine_primary_rule_measures(
    datasets: Iterable[Any],
    min_supp: float = 0.1,
    min_conf: float = 0.5,
    metric: Metric = "confidence",
) -> list[dict[str, float]]:
    """For each list of baskets: by `rule_key`, its rules' `metric`, from `min_conf` up."""
    itemsets = (_inducer(min_supp).get_itemsets(each).to_pandas() for each in datasets)
    frames = (association_rules(each, metric, min_conf) for each in itemsets)
    return [
        dict(zip(map(rule_key, each.antecedents, each.consequents), each[metric], strict=True))
        for each in frames
    ]


@within_memory
def build_fuzzy_meta_database(
    rule_measure_sets: Sequence[Mapping[Any, float]],
    attributes: Attributes = None,
    normalize: bool = False,
) -> pandas.DataFrame:
    """A row for each data set, and a column of degrees for each rule and each of its `attributes`.

    With `normalize`, a rule's column is divided by its greatest value.
    """
    pd, n = require("pandas", "A meta-database"), len(rule_measure_sets)
    if attributes is not None and len(attributes) != n:
        raise InvalidValue(f"attributes must have a dict for each of the {n} data sets.")
    rules, extra = (
        pd.DataFrame(list(each), range(n), dtype=float).fillna(0.0).sort_index(axis=1)
        for each in (rule_measure_sets, attributes or [{}] * n)
    )
    return pd.concat([(rules / rules.max()).fillna(0.0) if normalize else rules, extra], axis=1)


@within_memory
def build_crisp_meta_database(
    rule_sets: Sequence[Iterable[Hashable]], attributes: Attributes = None
) -> pandas.DataFrame:
    """The same with 1 where a data set has the rule or attribute, and else 0."""
    degrees = build_fuzzy_meta_database([dict.fromkeys(each, 1) for each in rule_sets], attributes)
    return (degrees > 0).astype(int)


@within_memory
def crisp_meta_association_rules(
    rule_sets: Sequence[Iterable[Hashable]],
    attributes: Attributes = None,
    min_supp: float = 0.5,
    min_conf: float = 0.5,
    metric: Metric = "confidence",
) -> pandas.DataFrame:
    """Rules about which rules hold in the same data sets, as `association_rules` gives them."""
    table = Table.from_degrees(build_crisp_meta_database(rule_sets, attributes))
    return association_rules(_inducer(min_supp).get_itemsets(table).to_pandas(), metric, min_conf)


@within_memory
def fuzzy_meta_association_rules(
    rule_measure_sets: Sequence[Mapping[Any, float]],
    attributes: Attributes = None,
    num_alpha: int = 10,
    min_supp: float = 0.1,
    min_conf: float = 0.5,
    metric: FuzzyMetric = "confidence",
    normalize: bool = False,
) -> pandas.DataFrame:
    """The same with each rule's measure as its degree, as `fuzzy_association_rules` gives them."""
    degrees = build_fuzzy_meta_database(rule_measure_sets, attributes, normalize)
    itemsets = fuzzy_fpgrowth(degrees, min_supp, num_alpha)
    return fuzzy_association_rules(itemsets, num_alpha, metric, min_conf)
