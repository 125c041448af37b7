"""Significant rules by their definition, in whole numbers and fractions."""

import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, product
from statistics import fmean


def tail(groups, both):
    """The chance of at least `both`, for groups of (rows, left, right)."""
    ways, total = [1], 1
    for rows, left, right in groups:
        longer = [0] * (len(ways) + min(left, right))
        for k in range(min(left, right) + 1):
            own = math.comb(left, k) * math.comb(rows - left, right - k)
            for so_far, count in enumerate(ways):
                longer[so_far + k] += count * own
        ways, total = longer, total * math.comb(rows, right)
    return Fraction(sum(ways[both:]), total)


def log(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator)


def sizes_vary(rows):
    n = len(rows)
    variance = Fraction(sum(len(row) ** 2 for row in rows), n)
    variance -= Fraction(sum(map(len, rows)), n) ** 2
    supports = [Fraction(count, n) for count in Counter(i for row in rows for i in row).values()]
    return 4 * variance >= sum(p * (1 - p) for p in supports)


def vote(ballots):
    """Chernoff's bound for (share, chance) pairs, by a plain search for the best exponent."""

    def log_bound(tilt):
        return sum(math.log(1 - m + m * math.exp(tilt)) - tilt * t for t, m in ballots)

    low, high = 0, 60
    for _ in range(80):
        a, b = low + (high - low) / 3, high - (high - low) / 3
        low, high = (low, b) if log_bound(a) < log_bound(b) else (a, high)
    return Fraction(math.exp(log_bound(low)))


def groups_of(rows, left, part, right, stratify, within=None):
    """For each group, its rows as (position, holds the part, holds the right item)."""
    groups = defaultdict(list)
    for position, row in enumerate(rows):
        if left - part <= row:
            key = len(row - part) * stratify, within and within[position]
            groups[key].append((position, part <= row, right in row))
    return list(groups.values())


def margins(group):
    return len(group), sum(row[1] for row in group), sum(row[2] for row in group)


def shrunk_ratios(levels):
    """For levels of (observed, expected, variance), the ratios as far as they beat chance."""
    beyond = sum((o - e) ** 2 - v for o, e, v in levels)
    _, total, variance = map(sum, zip(*levels, strict=True))
    if beyond <= 0 or not variance:
        return [1] * len(levels)
    prior = variance / total * sum(e**2 for _, e, _ in levels) / beyond
    return [(o + prior) / (e + prior) for o, e, _ in levels]


def expected(rows, left, right, stratify, within=None):
    """The right item's rate by size, times the effect of the row's level of `within`."""
    levels, within = list(dict.fromkeys(within or [0])), within or [0] * len(rows)

    def rates(part):
        by_row = {}
        for group in groups_of(rows, part, part, right, stratify):
            n, _, n_right = margins(group)
            by_row |= dict.fromkeys((row[0] for row in group), Fraction(n_right, n))
        return by_row

    by_size, totals = rates(frozenset()), []
    for level in levels:
        own = [i for i in by_size if within[i] == level]
        chances = [by_size[i] for i in own]
        totals.append(
            (sum(right in rows[i] for i in own), sum(chances), sum(p * (1 - p) for p in chances))
        )
    effect = dict(zip(levels, shrunk_ratios(totals), strict=True))
    return sum(
        min(rate * effect[within[i]], 1) for i, rate in rates(left).items() if left <= rows[i]
    )


def p_values(rows, left, right, stratify, within=None, customers=None, negative=False):
    """One for each part of the left side and each test. Rows and `left` are sets."""
    parts = {frozenset(left), *(frozenset([item]) for item in left)}
    for part, by_size in product(parts, {stratify, False}):
        groups = groups_of(rows, left, part, right, by_size, within)
        groups = [[(i, a, y != negative) for i, a, y in group] for group in groups]
        yield tail(map(margins, groups), sum(a and y for group in groups for _, a, y in group))
        if customers:
            owned = defaultdict(list)
            for group in groups:
                n, _, with_right = margins(group)
                for position, holds_part, holds_right in group:
                    if holds_part:
                        owned[customers[position]].append((holds_right, with_right / n))
            yield vote([list(map(fmean, zip(*own, strict=True))) for own in owned.values()])


def significant(rows, stratify=True, alpha=0.05, max_left=3, rights=None, min_count=1, **design):
    """{(left, right): (rows with left, with right, with both, all rows, expected with both)}"""
    items = {item for row in rows for item in row}
    rights = items if rights is None else items & set(rights)
    stratify, sign = stratify and sizes_vary(rows), -1 if design.get("negative") else 1
    counts = Counter(
        frozenset(some)
        for row in rows
        for size in range(1, max_left + 2)
        for some in combinations(row, size)
    )
    found = {}
    for itemset in {*counts, *map(frozenset, combinations(items, 2))}:
        both = counts[itemset]
        for right in itemset & rights if len(itemset) > 1 and both >= min_count else ():
            left = itemset - {right}
            n_left, n_right = counts[left], counts[frozenset([right])]
            tests = max_left * len(rights) * math.comb(len(items) - 1, len(left))
            is_linked = sign * (both * len(rows) - n_left * n_right) > 0
            if (is_linked or len(set(design.get("within") or ())) > 1) and all(
                p <= Fraction(str(alpha)) / tests
                for p in p_values(rows, left, right, stratify, **design)
            ):
                by_chance = expected(rows, left, right, stratify, design.get("within"))
                found[left, right] = n_left, n_right, both, len(rows), by_chance
    return found


def score(counts, by):
    n_left, n_right, both, n, by_chance = counts
    if by in ("leverage", "lift"):
        by_chance = Fraction(n_left * n_right, n)
    return both / by_chance if by.endswith("lift") else both - by_chance


def best(found, labels, order="sparse", by="excess", k=100, one_per_itemset=False):
    """The k best as (left, right, counts). `labels` is in Orange's ascending order."""

    def rank(rule):
        n_left, _, both, *_ = found[rule]
        left, right = sorted(map(labels.index, rule[0])), [labels.index(rule[1])]
        last = {
            "sparse": (sorted(left + right), left),
            "dense": (len(left), sorted(left + right), right),
            "classification": left + right,
        }
        return -score(found[rule], by), -Fraction(both, n_left), -both, last[order]

    kept = {}
    for left, right in sorted(found, key=rank):
        key = left | {right} if one_per_itemset else (left, right)
        kept.setdefault(key, (left, right, found[left, right][:4]))
    return list(kept.values())[:k]


def linked_rows(seed, n_items=7):
    """Rows of varied size with planted links of one to three items, rare items and twins."""
    rng = random.Random(seed)
    items = range(n_items)
    rates = [rng.choice([0.05, 0.3, 0.5, 0.5, 0.7]) for _ in items]
    links = [
        (rng.sample(items, rng.randint(2, 4)), rng.choice([0.8, 1]))
        for _ in range(rng.randint(1, 3))
    ]
    twins = rng.random() < 0.4
    rows = []
    for _ in range(rng.choice([20, 63, 64, 65, 128, 200, 300])):
        appetite = rng.choice([0.6, 1, 1.4])
        row = {item for item in items if rng.random() < rates[item] * appetite}
        for (right, *left), strength in links:
            if rng.random() < strength:
                row = row | {right} if row.issuperset(left) else row - {right}
        if twins and links[0][0][1] in row:
            row.add(n_items)
        rows.append(frozenset(row))
    return rows
