"""Rules found by brute force, so that these tests do not rest on the miner."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np

from orangish import AssociationRules, Domain, Instance, Table
from orangish.data.arguments import as_table
from orangish.data.encoding import transactions_of
from orangish.data.examples import Examples
from orangish.engine.lists import ItemLists
from orangish.items.variables import Continuous, Discrete
from orangish.rules.arrays import RuleArrays


def random_baskets(seed, items="abcde", rows=30):
    rng = random.Random(seed)
    density = rng.uniform(0.3, 0.7)
    return [[item for item in items if rng.random() < density] for _ in range(rows)]


def subsets(items, longest):
    return [some for size in range(1, longest + 1) for some in combinations(items, size)]


def all_rules(data, weights=None, scheme="presence", max_size=4, notes=(), examples=False):
    """Counted on the plain labels of each row. Only the items' numbers come from orangish."""
    table = as_table(data)
    mined = transactions_of(table.store, scheme, weights)
    counts = Counter()
    for position, row in enumerate(data):
        if scheme == "values":
            row = [f"{value.variable.name}={value}" for value in row if not value.is_special()]
        for items in subsets(sorted(map(mined.vocabulary.labels.index, set(row))), max_size):
            counts[items] += 1 if weights is None else Fraction(str(weights[position]))
    place = {items: position for position, items in enumerate(counts)}
    triples = [
        (place[left], place[tuple(item for item in whole if item not in left)], place[whole])
        for whole in sorted(counts)
        for left in subsets(whole, len(whole) - 1)
    ]
    left, right, both = np.array(triples, int).reshape(-1, 3).T
    held = np.array(list(counts.values()), int if weights is None else float)
    total = len(data) if weights is None else float(sum(map(Fraction, map(str, weights))))
    arrays = RuleArrays(
        mined.vocabulary,
        ItemLists.of(counts),
        left,
        right,
        held[left],
        held[right],
        held[both],
        total,
        Examples(table, mined) if examples else None,
    )
    return AssociationRules.from_arrays(arrays, notes)


def counts_of(rule):
    return rule.n_applies_left, rule.n_applies_right, rule.n_applies_both, rule.n_examples


def named(rules, text):
    (rule,) = (rule for rule in rules if str(rule) == text)
    return rule


def ages():
    """A table with a numeric column, whose two bins by width meet at 40."""
    domain = Domain(
        [Continuous("age"), Discrete("city", ["Oslo", "Rome"])], Discrete("buys", ["no", "yes"])
    )
    rows = [
        [20, "Oslo", "yes"],
        [25, "Rome", "yes"],
        [30, "?", "no"],
        [55, "Rome", "no"],
        [60, "Oslo", "no"],
    ]
    return Table([Instance(domain, row) for row in rows])


def binned_rules(bins=2):
    return all_rules(ages().discretize("width", bins), scheme="values")
