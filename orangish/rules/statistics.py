"""Every statistic, declared once: a number that the four counts do not give.

A declaration feeds the rule's property, ranking, exports, the report and the manual's table. A new
one also needs its name in `names.py` and its property in `rule.py`, which type checkers read.
"""

from __future__ import annotations

import attrs

POINTS, START = "points for ", "start for "  # before a class, in the names of a scorecard's

_OF_TEST = "a test of significance, as in discover"
_OF_SUBGROUPS = "discover, for a numeric class"
_OF_COMPARISON = "the sections changes and differences"


@attrs.frozen
class Statistic:
    """In `meaning`, {row} stands for the word for a row. `source` says what gives it."""

    name: str
    meaning: str
    source: str
    neutral: float | None = None  # its value where there is no link
    greater_is_better: bool = True
    is_shown: bool = False  # at the prompt
    is_of_model: bool = False  # it was learnt, so it stays when a rule is counted on other data


STATISTICS = {
    each.name: each
    for each in (
        Statistic("expected", "The number of {row}s that would fit the rule by chance.", _OF_TEST),
        Statistic(
            "adjusted_lift",
            "How many times as often the rule holds as chance would give in comparable {row}s. "
            "1 is no link.",
            _OF_TEST,
            neutral=1,
            is_shown=True,
        ),
        Statistic(
            "excess",
            "The number of {row}s that fit the rule, less those that chance would give.",
            _OF_TEST,
            neutral=0,
            is_shown=True,
        ),
        Statistic(
            "p_value",
            "How easily luck alone would give such a link, before the correction for the number "
            "of rules. Smaller is surer: 1e-9 is one in a billion.",
            _OF_TEST,
            greater_is_better=False,
        ),
        Statistic(
            "adjusted_odds_ratio",
            "The odds ratio among {row}s of the same group, by Mantel and Haenszel's method.",
            "a test within groups",
            neutral=1,
            is_shown=True,
        ),
        Statistic(
            "adjusted_relative_risk",
            "The relative risk among {row}s of the same group, by the same method.",
            "a test within groups",
            neutral=1,
        ),
        Statistic(
            "n_customers",
            "The number of different known customers whose {row}s hold all of the items.",
            "evaluate, on baskets that have customers",
        ),
        Statistic(
            "n_anonymous",
            "The number of {row}s that hold all of the items and have no customer.",
            "evaluate, on baskets that have customers",
        ),
        Statistic(
            "revenue",
            "The money spent on the items in the {row}s that hold them all.",
            "evaluate, on baskets that have prices or amounts",
        ),
        Statistic(
            "excess_revenue",
            "The excess times the median money of the right item in a {row}: about what the link "
            "brings in.",
            "a test of significance, on baskets that have prices or amounts",
            neutral=0,
        ),
        Statistic(
            "utility",
            "The money, or else the quantity, of the items in the {row}s that hold them all.",
            "the function high_utility_itemsets",
        ),
        Statistic(
            "n_visits",
            "The number of repeat customers' visits that a test against their own habits counted: "
            "those with the right item soon after the left, or with both of two substitutes. "
            "Expected, excess and adjusted lift are then about those visits.",
            "a test of substitutes, or of order on data with dates",
        ),
        Statistic(
            "baseline_confidence",
            "The confidence in the earlier period, or in the other groups.",
            _OF_COMPARISON,
        ),
        Statistic(
            "baseline_lift",
            "The adjusted lift in the earlier period, or in the other groups.",
            _OF_COMPARISON,
        ),
        Statistic(
            "shift",
            "The number of {row}s that fit the rule, less those that the baseline confidence would "
            "give.",
            _OF_COMPARISON,
            neutral=0,
        ),
        Statistic(
            "mean",
            "The mean outcome of the {row}s with the left side.",
            _OF_SUBGROUPS,
            is_shown=True,
        ),
        Statistic("mean_low", "The lower end of that mean's 95% interval.", _OF_SUBGROUPS),
        Statistic("mean_high", "The upper end of that mean's 95% interval.", _OF_SUBGROUPS),
        Statistic("baseline_mean", "The mean outcome of all {row}s.", _OF_SUBGROUPS),
        Statistic(
            "explained",
            "The share of the outcome's variance that lies between the {row}s with the left side "
            "and the rest.",
            _OF_SUBGROUPS,
            neutral=0,
        ),
        *(
            Statistic(
                f"level_{name}",
                f"For degrees, the mean of the crisp {name.replace('_', ' ')} over the levels.",
                "evaluate, with levels",
            )
            for name in ("support", "confidence", "certainty_factor")
        ),
        Statistic(
            "wait",
            "The median time before the last step: in days, if the data has dates.",
            "a test of order",
            is_shown=True,
        ),
        Statistic(
            "weight",
            "What the rule adds to a recommender's score for its right item.",
            "a recommender",
            is_of_model=True,
        ),
        Statistic(
            "n_recent",
            "The number of a customer's last ten visits that hold the item.",
            "a recommender that is saved with its customers",
            is_of_model=True,
        ),
    )
}


def statistic_named(name: object) -> Statistic | None:
    if isinstance(name, str) and name.startswith(POINTS):
        meaning = "What the rule adds to that class in a scorecard."
        return Statistic(name, meaning, "a scorecard", is_shown=True, is_of_model=True)
    if isinstance(name, str) and name.startswith(START):
        meaning = "The points that the class starts with in the rule's scorecard."
        return Statistic(name, meaning, "a scorecard", is_of_model=True)
    return STATISTICS.get(name) if isinstance(name, str) else None


def in_declared_order(names: dict[str, object]) -> list[str]:
    return [name for name in STATISTICS | names if name in names and statistic_named(name)]
