"""Every product's partners, substitutes and followers, for the search at the top of a report.

`Findings.about` finds the same for one product. A page cannot search again, so it holds them all.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

import attrs
import numpy as np

from orangish.engine.significance.space import USUAL_MAX_LEFT
from orangish.findings.later import later_rules
from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.findings.substitutes import substitute_rules
from orangish.rules import AssociationRules

_MOST_LINKS = 40_000
_MOST_LINKS_TIMES_ROWS = 1e10  # on large data each link costs more to test
_KINDS = ("together", "substitutes", "later")


@attrs.frozen
class Products:
    """`counts` has each product's number of baskets, and `links` the rules of each section."""

    counts: Mapping[Hashable, float]
    links: Mapping[str, AssociationRules]
    limit: str  # a sentence on what is not there, if anything
    has_every_pair: bool = False


def products_of(search: Search | None, sections: Mapping[str, Section]) -> Products:
    """Those of the first level. A table's values are no products."""
    own = {name: sections[name].rules for name in _KINDS if name in sections}
    own = {name: rules[rules.arrays.at_first_level()] for name, rules in own.items()}
    if search is None:
        limit = "These findings were saved without their data, so only they can be looked through."
        return Products(_counts_in(list(own.values())), own, limit)
    level, limit = search.levels[0], ""
    rows = search.setting_at(level).kept
    if rows.vocabulary.scheme == "values":
        return Products({}, own, "")
    if search.parts is not None:
        limit = "Only the findings on this page can be looked through, as the data is on a cluster."
        return Products(_counts_in(list(own.values())), own, limit)
    if any(search.options[name] is not None for name in ("across", "left_from", "right_from")):
        limit = (
            "Only some kinds of link were searched, as said above, so a product may have others."
        )
    if "together" in own:
        k = int(min(_MOST_LINKS, _MOST_LINKS_TIMES_ROWS // max(len(rows), 1)))
        pairs = _all_pairs(search, level, k)
        if len(pairs) == k:
            limit = f"{limit} Only the {k:,} strongest links are here.".lstrip()
        known = {(rule.left_items, rule.right_items) for rule in own["together"]}
        own["together"] += pairs.filter(
            lambda rule: (rule.left_items, rule.right_items) not in known
        )
    for name, rules_at in (("substitutes", substitute_rules), ("later", later_rules)):
        if name in own and sections[name].was_searched:
            own[name] = rules_at(search, level)
    counts = rows.rows.item_counts(len(rows.vocabulary))
    items = np.flatnonzero(counts * level.asked_items(rows.vocabulary)).tolist()
    sales = {rows.vocabulary.labels[item]: int(counts[item]) for item in items}
    return Products(sales, own, limit, has_every_pair=True)


def _all_pairs(search: Search, level: Level, k: int) -> AssociationRules:
    """They get the share of alpha that pairs have in the section, so its guarantee covers them."""
    options = search.options
    n_lengths = 1 if options["direction"] == "negative" else options["max_left"] or USUAL_MAX_LEFT
    changes = {
        "alpha": options["alpha"] / n_lengths,
        "result_limit": max(k, options["result_limit"]),
    }
    return search.inducer_at(level, k=k, max_left=1, **changes).rules_in(search.setting_at(level))


def _counts_in(lists: Sequence[AssociationRules]) -> dict[Hashable, float]:
    counts: dict[Hashable, float] = {}
    for rule in (rule for rules in lists for rule in rules):
        if rule.vocabulary.scheme != "values" and rule.n_left == rule.n_right == 1:
            is_of_baskets = rule.kind.adverb == "also"
            for label, count in (
                (rule.left_items[0], rule.n_applies_left),
                (rule.right_items[0], rule.n_applies_right),
            ):
                counts[label] = count if is_of_baskets else counts.get(label, 0)
    return counts
