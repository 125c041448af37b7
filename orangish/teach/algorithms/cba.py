"""CBA's classifier builder, M1 (Liu, Hsu and Ma, 1998): rank, cover, and cut."""

from collections import Counter
from collections.abc import Iterator

from orangish.rules import AssociationRule
from orangish.teach.steps import Covering, Item, Transaction


def rank(rules: list[AssociationRule]) -> list[AssociationRule]:
    """The most confident first, then the commonest, then the shortest."""
    return sorted(rules, key=lambda rule: (-rule.confidence, -rule.support, rule.n_left))


def cover(
    ranked: list[AssociationRule], transactions: list[Transaction], classes: list[Item]
) -> Iterator[Covering]:
    """Keep each rule that is right about a row which no kept rule holds. Rows count from 1."""
    remaining = dict(enumerate(transactions, 1))
    n_wrong = 0
    for rule in ranked:
        if not remaining:
            break
        reached = [number for number, row in remaining.items() if row.issuperset(rule.left_items)]
        right = [number for number in reached if rule.right_items[0] in remaining[number]]
        if right:
            n_wrong += len(reached) - len(right)
            for number in reached:
                del remaining[number]
        default, n_missed = default_class(list(remaining.values()), classes)
        yield Covering(
            rule=rule, reached=reached, right=right, default=default, n_errors=n_wrong + n_missed
        )


def default_class(rows: list[Transaction], classes: list[Item]) -> tuple[Item, int]:
    """The commonest class of the rows, and how many have another. An earlier class wins a tie."""
    counts = Counter(item for row in rows for item in classes if item in row)
    commonest = max(classes, key=counts.__getitem__)
    return commonest, len(rows) - counts[commonest]


def cut(steps: list[Covering], n_errors_of_no_rule: int) -> list[Covering]:
    """The kept rules, up to the first at which the whole list makes the fewest errors."""
    kept = [step for step in steps if step.right]
    errors = [n_errors_of_no_rule, *(step.n_errors for step in kept)]
    return kept[: errors.index(min(errors))]
