"""CBA and CMAR against the papers' steps, written out on sets of rows."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest

from orangish.classification import CBAClassifier, CMARClassifier


def table(seed):
    rng = random.Random(seed)
    rows = [rng.choices("abc", [5, 3, 2], k=3) for _ in range(120)]
    labels = [rng.choice("pqr") if rng.random() < 0.3 else "pq"[a == b] for a, b, _ in rows]
    return rows, labels


def ranked_rules(rows, labels):
    """(left, class, rows with the left, those of them in the class), in the papers' order."""
    rules = []
    for size in (1, 2, 3):
        for columns, values in product(combinations(range(3), size), product("abc", repeat=size)):
            left = tuple(zip(columns, values, strict=True))
            held = {i for i, row in enumerate(rows) if all(row[c] == value for c, value in left)}
            for label in "pqr":
                right = {i for i in held if labels[i] == label}
                if len(right) >= 0.01 * len(rows) and 2 * len(right) >= len(held):
                    rules.append((left, label, held, right))
    return sorted(
        rules, key=lambda r: (-Fraction(len(r[3]), len(r[2])), -len(r[3]), len(r[0]), r[:2])
    )


def covering(rules, n_rows, depth):
    times, kept = [0] * n_rows, []
    for rule in rules:
        if any(times[i] < depth for i in rule[3]):
            kept.append(rule)
            for i in rule[2]:
                times[i] += 1
    return kept


def texts(rules):
    return [
        " ".join(f"x{c}={v}" for c, v in left) + f" -> class={label}" for left, label, *_ in rules
    ]


@pytest.mark.parametrize("seed", range(10))
def test_cba(seed):
    rows, labels = table(seed)
    kept = covering(ranked_rules(rows, labels), len(rows), 1)

    def errors(length):
        remaining, wrong = set(range(len(rows))), 0
        for _, _, held, right in kept[:length]:
            wrong += len(remaining & held - right)
            remaining -= held
        return wrong + len(remaining) - max(sum(labels[i] == c for i in remaining) for c in "pqr")

    length = min(range(len(kept) + 1), key=errors)
    model = CBAClassifier().fit(rows, labels)
    assert list(map(str, model.rules_)) == texts(kept[:length])
    assert (model.predict(rows) != labels).sum() == errors(length)


@pytest.mark.parametrize("seed", range(10))
def test_cmar(seed):
    rows, labels = table(seed)
    n, rules, weights = len(rows), ranked_rules(rows, labels), {}
    for place, (left, label, held, right) in enumerate(rules):
        p, c = len(held), labels.count(label)
        e = 1 / (p * c) + 1 / (p * (n - c)) + 1 / ((n - p) * c) + 1 / ((n - p) * (n - c))
        found, greatest = ((both - p * c / n) ** 2 * n * e for both in (len(right), min(p, c)))
        is_special = any(set(other[0]) < set(left) for other in rules[:place])
        if not is_special and len(right) * n > p * c and found >= 3.841:
            weights[left, label] = found**2 / greatest
    kept = covering([rule for rule in rules if rule[:2] in weights], n, 4)
    model = CMARClassifier().fit(rows, labels)
    assert list(map(str, model.rules_)) == texts(kept)
    assert model.weights_ == pytest.approx([weights[rule[:2]] for rule in kept], abs=0.005)
