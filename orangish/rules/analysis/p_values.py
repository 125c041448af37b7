"""The significance test for given rules, on any data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common import checks
from orangish.common.fields import EMPTY
from orangish.data.domain import domain_of, vocabulary_of
from orangish.data.matching import encoded, refuse_degrees
from orangish.data.selection import columns_among, row_values
from orangish.data.table import Table
from orangish.engine.running import Runner
from orangish.engine.significance.finding import calendar_log_p, p_and_expected
from orangish.engine.significance.grouped_rows import GroupedRows
from orangish.engine.significance.groups import RowGroups
from orangish.errors import InvalidValue, warn
from orangish.items.transactions import Transactions
from orangish.items.vocabulary import Vocabulary
from orangish.rules.analysis.adjusted_ratios import adjusted_ratios
from orangish.rules.analysis.calendar import allowances, check_known
from orangish.rules.analysis.customers import median_money
from orangish.rules.analysis.design import Design, refuse_weights
from orangish.rules.analysis.evaluation import check_items_occur, counted_on
from orangish.rules.analysis.substitutes import Visits
from orangish.rules.arrays import RuleArrays
from orangish.rules.measures import Floats
from orangish.rules.tested import Direction, SignificanceTest, in_words, with_fingerprints

OF_USUAL_TEST = {"expected", "excess", "adjusted_lift", "p_value", "excess_revenue"}


def with_usual_test(arrays: RuleArrays, table: Table, runner: Runner) -> RuleArrays:
    """The rules with those statistics, which are NaN unless there is one item on the right."""
    single, statistics = np.flatnonzero(arrays.measure("n_right") == 1), dict(arrays.statistics)
    for name, values in retested(arrays.take(single).compact(), None, table, {}, runner).items():
        statistics[name] = np.full(len(arrays), np.nan)
        statistics[name][single] = values
    return attrs.evolve(arrays, statistics=statistics)


def retested(
    compact: RuleArrays,
    test: SignificanceTest | None,
    table: Table,
    changes: Mapping[str, Any],
    runner: Runner,
    *,
    only_p: bool = False,
) -> dict[str, NDArray[np.float64]]:
    """The statistics of `test`, or of the inducer's default one, with the user's `changes`."""
    if test is not None and test.kind in ("bundle", "change", "difference", "subgroup"):
        raise InvalidValue(
            f"Only discover makes the test of a {test.kind}. To see how rules differ between "
            "periods or groups, use compare."
        )
    _check_single_rights(compact)
    own, design, direction = design_on(compact, test, table, changes)
    if test is not None and test.kind == "substitutes":
        return _as_substitutes(compact, test, table, design, runner)
    if design.saw_class and only_p:
        warn(
            "The bins were cut by looking at the class of these rows, so the p-values of rules "
            "about the class are too small. Test on other rows."
        )
    if only_p:
        for note in [] if "allow_for" in changes else notes_on_lacking(test, table):
            warn(note)
        return {"p_value": np.exp(log_p_values(compact, own, design, direction, runner))}
    return statistics_of_test(counted_on(compact, own, runner), own, design, direction, runner)


def _as_substitutes(
    compact: RuleArrays, test: SignificanceTest, table: Table, design: Design, runner: Runner
) -> dict[str, Floats]:
    whole = whole_rows(table, compact.vocabulary)
    whole = whole.without(with_fingerprints(whole.vocabulary, test.excluded))
    if "customer" not in whole.row_columns:
        raise InvalidValue("The test of substitutes needs customers, and these rows have none.")
    labels = compact.itemsets().tuples(compact.vocabulary.labels)
    pairs = np.array([list(map(whole.vocabulary.item_of_label, pair)) for pair in labels], np.int32)
    are_sold = (pairs.reshape(-1, 2) >= 0).all(axis=1)
    found = Visits.of(whole, design.calendar.codes).statistics(
        pairs.reshape(-1, 2)[are_sold], runner
    )
    places = np.where(are_sold, are_sold.cumsum() - 1, -1)
    return {
        name: np.append(own, 1 if name == "p_value" else np.nan)[places]
        for name, own in found.items()
    }


def notes_on_lacking(test: SignificanceTest | None, table: Table) -> list[str]:
    """On what the rules' test allowed for, and this table does not tell."""
    known, allowed = table.store.baskets.row_columns, test.allowed_for if test else ()
    times = known.get("time", np.empty(0))
    has_dates = times.dtype.kind == "M"
    has = {
        "customers": "customer" in known,
        "week": has_dates,
        "hour": has_dates and bool((times > times.astype("datetime64[D]")).any()),
        "place": "place" in known,
    }
    lacking = [name for name in has if name in allowed and not has[name]]
    if not lacking:
        return []
    return [
        f"These rows do not tell their {in_words(lacking, 'or')}, which the rules' test allowed "
        "for. So their p-values here may be too small."
    ]


def design_on(
    compact: RuleArrays, test: SignificanceTest | None, table: Table, changes: Mapping[str, Any]
) -> tuple[Transactions, Design, Direction]:
    """The rows that the test uses, in the rules' items; its design on those; and its direction."""
    options: dict[str, Any] = {
        "stratify": None,
        "within": (),
        "direction": "positive",
        "allow_for": None,
    }
    if test is not None:
        options.update(stratify=test.size == "allowed for", within=test.within)
        options.update(direction=test.direction, allow_for=test.allow_for)
    options.update(changes)
    stratify = checks.optional(checks.flag)("stratify", options["stratify"])
    direction = checks.one_of(*get_args(Direction))("direction", options["direction"])
    within = checks.labels("within", options["within"])
    allow_for = checks.optional(allowances)("allow_for", options["allow_for"])
    refuse_weights(table.weights)
    refuse_degrees(compact.vocabulary, table.store)
    own, whole = encoded(compact.vocabulary, table.store), whole_rows(table, compact.vocabulary)
    check_items_occur(compact, own.rows, table)
    check_known(own, allow_for if "allow_for" in changes else None)
    if test is not None and test.known_class:
        classes = row_values(whole, compact.vocabulary.columns[-1].name, "class_var")
        own, whole = (each.take(np.flatnonzero(classes.codes != EMPTY)) for each in (own, whole))
    items = whole.vocabulary.resolve(columns_among(table.domain, within), "within")
    items = np.union1d(items, with_fingerprints(whole.vocabulary, test.excluded if test else ()))
    design = Design.of(
        whole.without(items) if len(items) else whole, len(items), stratify, within, allow_for
    )
    return own, design, direction


def statistics_of_test(
    arrays: RuleArrays,
    rows: Transactions,
    design: Design,
    direction: Direction,
    runner: Runner,
    searched: tuple[GroupedRows, Floats] | None = None,
) -> dict[str, NDArray[np.float64]]:
    """What the test gives for rules with one item on the right. Excess needs these rows' counts.

    A search has laid out the rows already, and has the logs of the votes against the calendar.
    """
    left, right, both, n = arrays.counts
    log_p, expected, is_grouped = _tested(arrays, rows, design, direction, runner, searched)
    expected = left - expected if direction == "negative" else expected
    excess = both - expected
    if not is_grouped:  # as one division, so that equal values come out equal
        expected, excess = left * right / n, (both * n - left * right) / n
    with np.errstate(all="ignore"):
        adjusted_lift = both / expected
    found = {"expected": expected, "excess": excess, "adjusted_lift": adjusted_lift}
    if "money" in rows.entry_columns:
        rights = arrays.sides.take(arrays.right).items
        found["excess_revenue"] = excess * median_money(rows, rights)[rights]
    if design.named_groups is not None:
        ratios = adjusted_ratios(arrays, rows, design.named_groups, runner)
        found |= {f"adjusted_{name}": values for name, (values, _) in ratios.items()}
    return found | {"p_value": np.exp(log_p)}


def log_p_values(
    compact: RuleArrays, rows: Transactions, design: Design, direction: Direction, runner: Runner
) -> Floats:
    return _tested(compact, rows, design, direction, runner, only_p=True)[0]


def _tested(
    arrays: RuleArrays,
    rows: Transactions,
    design: Design,
    direction: Direction,
    runner: Runner,
    searched: tuple[GroupedRows, Floats] | None = None,
    *,
    only_p: bool = False,
) -> tuple[Floats, Floats, bool]:
    """The logs of the p-values, the expected counts, and whether those allow for any groups."""
    if not (len(rows) and len(arrays)):
        return np.zeros(len(arrays)), np.zeros(len(arrays)), True
    lefts, rights = arrays.sides.take(arrays.left), arrays.sides.take(arrays.right).items
    is_negative, codes = direction == "negative", design.calendar.codes
    sample = searched[0] if searched else _grouped_for(arrays, rows, design.groups)
    log_p, expected = p_and_expected(
        sample, lefts, rights, runner, is_negative=is_negative, always_expects=not only_p
    )
    if len(codes) and searched:
        log_p = np.maximum(log_p, searched[1])
    elif len(codes) and len(some := np.flatnonzero(log_p < 0)):  # the rest cannot rise further
        voted = calendar_log_p(sample, codes, lefts.take(some), rights[some], runner, is_negative)
        log_p[some] = np.maximum(log_p[some], voted)
    return log_p, expected, sample.is_grouped


def _grouped_for(compact: RuleArrays, rows: Transactions, groups: RowGroups) -> GroupedRows:
    """The rows laid out with only the rules' items."""
    used = compact.sides.item_counts(len(compact.vocabulary)) > 0
    lists = rows.rows.only(used)
    return GroupedRows(lists, len(used), groups, int(compact.measure("n_left").max(initial=1)))


def _check_single_rights(arrays: RuleArrays) -> None:
    n_right = arrays.measure("n_right")
    if len(others := np.flatnonzero(n_right != 1)):
        raise InvalidValue(
            f"p_values needs rules with one item on the right, but rule {others[0]} has "
            f"{n_right[others[0]]}. Mine with max_right=1, or select "
            "rules[rules.measure('n_right') == 1]."
        )


def whole_rows(table: Table, vocabulary: Vocabulary) -> Transactions:
    """The rows in the table's own items, as those that the rules never met add to a row's size."""
    if vocabulary.scheme != "values":
        return encoded(vocabulary_of(table.domain, "presence"), table.store)
    binned = table.discretize_like(domain_of(vocabulary))
    return encoded(vocabulary_of(binned.domain, "values"), binned.store)
