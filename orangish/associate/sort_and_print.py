"""Orange's two functions on lists of rules."""

from collections import Counter
from collections.abc import Iterable, MutableSequence

from orangish.common.memory import within_memory
from orangish.errors import InvalidType
from orangish.rules import AssociationRule, AssociationRules
from orangish.rules.names import Quantity
from orangish.rules.ranking import as_names, quantity_named


@within_memory
def sort(
    rules: MutableSequence[AssociationRule], ms: Quantity | Iterable[Quantity] = ("support",)
) -> None:
    """Sort rules in place, best first.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    ms : list of str
        Measures or counts; later ones break ties. The greatest is best, but for ``fisher_p`` the
        smallest. NaN comes last, and ties keep their order.
    """
    if not isinstance(rules, MutableSequence):
        raise InvalidType(
            f"sort works in place, on AssociationRules or a list, not on {type(rules).__name__}."
        )
    held = AssociationRules(rules)
    if names := as_names(ms):
        rules[:] = held[held.best_first(names)]


@within_memory
def print_rules(rules: Iterable[AssociationRule], ms: Quantity | Iterable[Quantity] = ()) -> None:
    """Print one rule a line, as Orange does.

    Parameters
    ----------
    rules : AssociationRules or list of AssociationRule
    ms : list of str
        Measures or counts to print before each rule, separated by tabs, under a header.
        The header has the first four letters of each, unless two would then look the same.

    Examples
    --------
    >>> print_rules([AssociationRule(["gin"], ["tonic"], 10, 5, 4, 20)])
    gin -> tonic
    """
    held, names = AssociationRules(rules), as_names(ms)
    columns = [held.measure(quantity_named(name)) for name in names]
    if names:
        n_alike = Counter(name[:4] for name in set(names))
        print(*(name[:4] if n_alike[name[:4]] == 1 else name for name in names), "rule", sep="\t")
    for rule, *values in zip(held, *columns, strict=True):
        print("\t".join([*(f"{value:5.3f}" for value in values), str(rule)]))
