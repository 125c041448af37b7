"""The section `changes`: links that are not what they were before the recent period."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.common.wording import listed, number_text, shown
from orangish.data.selection import moment, times_in
from orangish.engine.lists import ItemLists
from orangish.errors import InvalidValue, option
from orangish.findings.contrasts import STRETCHES, Contrast, families_by_test, stretches_of
from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.items.transactions import Transactions
from orangish.rules import AssociationRules

_LEAST_MISSED = 50  # rows that would have held it in a gap in an item's sales


def changes(search: Search) -> Section:
    if "time" not in search.table.store.row_columns:
        return Section(reason="The data has no time, so nothing can be seen to change.")
    if search.options["direction"] == "negative":
        return Section(reason="Changes are looked for among positive links.")
    start = recent_start(search.table.store.baskets, search.recent)
    if start is None:
        return Section(reason="The rows are all of one time, so nothing can be seen to change.")
    return search.section(partial(_changed, search, start), families_by_test)


def recent_start(rows: Transactions, recent: Any) -> Any:
    """What the user gave, or else the start of the last quarter of the time that the rows span."""
    times = times_in(rows, option("recent"))
    times = times[~np.isnan(times)]
    if recent is not None:
        start = moment("recent", recent, times)
        if not (times < start).any() or not (times >= start).any():
            span = (
                f": from {time_text(times.min())} to {time_text(times.max())}" if len(times) else ""
            )
            raise InvalidValue(
                option("recent", recent) + f" must lie within the data's times{span}."
            )
        return start
    if not len(times) or times.min() == times.max():
        return None
    start = times.max() - (times.max() - times.min()) / 4
    if times.dtype.kind == "M" and (day := start.astype("datetime64[D]")) > times.min():
        return day
    return start


def time_text(time: Any) -> str:
    if not isinstance(time, np.datetime64):
        return number_text(float(time)).replace(",", "")
    return str(time.astype("datetime64[s]")).replace("T", " ").removesuffix(" 00:00:00")


def _changed(search: Search, start: Any, level: Level) -> AssociationRules:
    setting = search.setting_at(level)
    times = setting.kept.row_columns["time"]
    codes = np.where(np.isnan(times), -1, times >= start).astype(np.int32)
    said = {"kind": "change", "since": time_text(start)}
    nothing = f"No link has changed since {said['since']} by more than chance explains."
    rules = Contrast(setting, codes, {1: said}, nothing).rules(search, level)
    if not setting.kept.vocabulary.columns:
        rules.notes.extend(_notes_on_gaps(setting.kept, level.asked_items(setting.kept.vocabulary)))
    return rules


def _notes_on_gaps(rows: Transactions, asked: NDArray[np.bool_]) -> Iterator[str]:
    """On the items that went unsold for a stretch in which they would have sold often."""
    stretches = ItemLists(*group(stretches_of(rows.row_columns["time"]) + 1, STRETCHES + 1))
    filled = 1 + np.flatnonzero(stretches.sizes[1:])
    counts = np.array(
        [rows.rows.take(stretches[each]).item_counts(len(asked)) for each in filled.tolist()]
    )
    totals, is_sold = counts.sum(axis=0), counts > 0
    before, after = is_sold.argmax(axis=0), is_sold[::-1].argmax(axis=0)
    between = len(filled) - is_sold.sum(axis=0) - before - after
    rate = asked * totals / is_sold.sum(axis=0).clip(1)
    parts = []
    for words, n_stretches in (
        ("launched", before),
        ("withdrawn", after),
        ("unsold for a time", between),
    ):
        items = np.flatnonzero(
            (n_stretches > 1) & (rate * n_stretches >= _LEAST_MISSED) & (rate >= 5)
        )
        if len(items):
            labels = [
                shown(rows.vocabulary.labels[item])
                for item in items[np.argsort(-totals[items], kind="stable")]
            ]
            parts.append(f"{words}: {listed(labels)}")
    if parts:
        yield (
            "Some items were not on sale throughout, which is no change of a link. They were "
            f"{'; '.join(parts)}."
        )
