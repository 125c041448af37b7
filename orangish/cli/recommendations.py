"""What `recommend` prints."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from orangish.cli import results
from orangish.cli.messages import Mistake, say
from orangish.common.wording import counted, items_text, suggestion
from orangish.data.matching import items_in_row
from orangish.data.preparation import labels_meant
from orangish.items.vocabulary import Vocabulary
from orangish.recommend.recommender import Recommender
from orangish.rules.kinds import kind_of
from orangish.rules.names import Quantity
from orangish.rules.rule import AssociationRule
from orangish.rules.rules import AssociationRules


def show_by_rules(
    rules: AssociationRules, items: Sequence[str], n: int, by: Quantity, excluding: Sequence[str]
) -> None:
    vocabulary = rules.arrays.vocabulary
    kind_of(vocabulary).check_has_rows("Recommending for a basket")
    found = rules.recommend(
        _basket(items, vocabulary), n, by, excluding=_unwanted(excluding, vocabulary)
    )
    if not found:
        say(
            f"No recommendation: none of the {len(rules):,} saved rules leads from these items to "
            "one more with a lift above 1. Give more items, or save more rules."
        )
        return
    reasons = AssociationRules(each.rule for each in found if each.rule)
    columns: dict[str, list[Any]] = {
        "item": [items_text([each.item]) for each in found],
        **results.rule_columns(reasons, [by, "confidence", "lift"]),
        "because of": [items_text(rule.left_items) for rule in reasons],
    }
    results.show(columns)


def show_by_weights(
    recommender: Recommender, items: Sequence[str], n: int, excluding: Sequence[str]
) -> None:
    vocabulary = recommender.vocabulary
    known = [label for label in _basket(items, vocabulary) if vocabulary.find(label) is not None]
    found = recommender.recommend(known, n, excluding=_unwanted(excluding, vocabulary))
    columns: dict[str, list[Any]] = {
        "item": [items_text([each.item]) for each in found],
        "score": [each.score for each in found],
        "because": [_reason(each.rule) for each in found],
    }
    results.show(columns)


def _reason(rule: AssociationRule | None) -> str:
    if rule is None:
        return "a best seller"
    return (
        f"in {rule.n_applies_both:,} of the {counted(int(rule.n_applies_left), 'basket')} with "
        f"{items_text(rule.left_items)} (lift {rule.lift:.1f})"
    )


def _basket(items: Sequence[str], vocabulary: Vocabulary) -> list[Hashable]:
    basket = labels_meant(items, vocabulary.labels)
    for label in basket:
        if not items_in_row(vocabulary, [label]):
            say(f"The rules do not know {label!r}.{suggestion(label, vocabulary.labels)}")
    return basket


def _unwanted(texts: Sequence[str], vocabulary: Vocabulary) -> list[Hashable]:
    """Saved rules name only their own items, so a list of what is out of stock may have others."""
    known = [*vocabulary.labels, *(column.name for column in vocabulary.columns)]
    unwanted, folded = labels_meant(texts, known), {str(label).casefold() for label in known}
    for label in set(unwanted).difference(known):
        near = suggestion(label, known)
        if str(label).casefold() in folded:  # or the item that was meant would be offered after all
            raise Mistake(f"--exclude: the rules have no item {label!r}.{near}")
        say(f"The rules do not know {label!r}, so it is not offered anyway.{near}")
    return unwanted
