"""A recommender's Parquet file. docs/saved-rules.md describes it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs
import numpy as np

from orangish.engine.lists import ItemLists, offsets_of
from orangish.engine.recommending.history import Histories
from orangish.errors import FormatError, InvalidValue
from orangish.items.vocabulary import Vocabulary
from orangish.recommend.as_rules import WEIGHT, rules_of
from orangish.recommend.model import Model
from orangish.rules.arrays import RuleArrays
from orangish.rules.storage.parquet import load_parquet, save_parquet


def save_model(model: Model, notes: list[str], path: Path) -> None:
    if path.suffix.lower() != ".parquet":
        raise InvalidValue(f"A recommender is saved as .parquet, not as {path.name!r}.")
    lists, described = [(model.arrays, notes)], dict[str, Any]()
    if model.is_discontinued is not None:
        described["discontinued"] = np.flatnonzero(model.is_discontinued).tolist()
    if codes := sorted(model.vocabulary.label_of_code):
        described["codes"] = {code: model.vocabulary.find_by_code(code) for code in codes}
    if model.customers:
        described["customers"] = list(model.customers)
    if own := model.histories:
        lists.append((_as_rules(own, model.vocabulary), []))
        described["histories"] = {
            "sizes": own.items.sizes.tolist(),
            **{name: getattr(own, name).tolist() for name in ("n_visits", "appetites", "rates")},
            "influence": own.influence,
            "loyalty": own.loyalty,
        }
    save_parquet(lists, path, {}, recommender=described)


def _as_rules(own: Histories, vocabulary: Vocabulary) -> RuleArrays:
    """Each item of each customer is a rule with no left side, counted on that customer's visits."""
    n_items, n_visits = len(vocabulary), own.n_visits.repeat(own.items.sizes)
    sides = ItemLists(np.append(np.arange(n_items + 1), n_items), np.arange(n_items))
    n_bought = own.n_bought.astype(np.int64)
    places = np.full(len(n_bought), n_items), own.items.items
    statistics = {WEIGHT: own.chances.astype(float), "n_recent": own.n_recent.astype(float)}
    counts = n_visits, n_bought, n_bought, n_visits
    return RuleArrays(vocabulary, sides, *places, *counts, None, statistics)


def load_model(path: Path) -> tuple[Model, list[str]]:
    saved = load_parquet(path)
    (arrays, notes), described = saved.lists[0], saved.recommender or {}
    if WEIGHT not in arrays.statistics:
        raise FormatError(
            f"{path} holds rules with no weights. Read it with AssociationRules.load."
        )
    vocabulary, is_discontinued, own = arrays.vocabulary, None, None
    try:
        if "codes" in described:
            codes = {code: vocabulary.labels[item] for code, item in described["codes"].items()}
            vocabulary = attrs.evolve(vocabulary, label_of_code=codes)
        if "discontinued" in described:
            is_discontinued = np.isin(np.arange(len(vocabulary)), described["discontinued"])
        customers = list(map(str, described.get("customers", ())))
        if "histories" in described:
            own = _histories(saved.lists[1][0], described["histories"], vocabulary, len(customers))
        return Model(rules_of(arrays), vocabulary, is_discontinued, customers, own), notes
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise FormatError(f"{path} is damaged ({error}). Save the recommender again.") from None


def _histories(
    arrays: RuleArrays, described: Any, vocabulary: Vocabulary, n_customers: int
) -> Histories:
    known = np.fromiter(map(vocabulary.item_of_label, arrays.vocabulary.labels), np.int32)
    items = known[arrays.sides.take(arrays.right).items]
    sizes, n_visits = (np.array(described[name], np.int64) for name in ("sizes", "n_visits"))
    appetites, rates = (np.array(described[name], np.float32) for name in ("appetites", "rates"))
    if (
        (sizes.shape, rates.shape) != ((n_customers,), (len(vocabulary),))
        or not sizes.sum() == len(items) == len(arrays)
        or min(sizes.min(initial=0), items.min(initial=0)) < 0
    ):
        raise ValueError("its customers' items do not add up")
    return Histories(
        ItemLists(offsets_of(sizes), items),
        arrays.statistics[WEIGHT].astype(np.float32),
        arrays.n_applies_both.astype(np.int32),
        arrays.statistics["n_recent"].astype(np.int32),
        n_visits,
        appetites,
        rates,
        float(described["influence"]),
        float(described["loyalty"]),
    )
