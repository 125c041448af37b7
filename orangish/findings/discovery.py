"""`discover`: one call from a raw export to its findings."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, TypedDict, Unpack, cast

import attrs
import numpy as np

from orangish.associate import SignificantRulesInducer
from orangish.associate.options import Labels, Merit
from orangish.associate.setting import check_has_money
from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.common.wording import counted, listed, suggestion
from orangish.data.catalogue import ITEM_LEVEL, level_named
from orangish.data.preparation import Preparation, members
from orangish.data.selection import checked_groups
from orangish.data.table import Table
from orangish.errors import InvalidType, InvalidValue, option
from orangish.findings.changes import recent_start
from orangish.findings.findings import SECTIONS, Findings
from orangish.findings.sampled import InParts
from orangish.findings.search import Level, Search
from orangish.findings.sentences import date_text
from orangish.formats.options import DataSource, ReadOptions
from orangish.formats.plan import Layout
from orangish.rules.analysis.calendar import check_known
from orangish.rules.analysis.customers import n_customers
from orangish.rules.tested import Allowance, Direction, fingerprints

USUAL_K = 20


class _TestOptions(TypedDict, total=False):
    alpha: float
    by: Merit
    across: str | None
    max_left: int | None
    within: Labels | None
    allow_for: Iterable[Allowance] | None
    direction: Direction
    stratify: bool | None
    min_count: float | None
    left_from: Labels | None
    right_from: Labels | None
    result_limit: int
    threads: int | None
    progress: bool | None


class DiscoverOptions(_TestOptions, ReadOptions, total=False):
    layout: Layout | None
    excluding: Labels | None
    bins: int | None
    where: Mapping[Any, Any] | None
    since: Any
    before: Any
    catalogue: DataSource | None
    catalogue_key: Hashable
    catalogue_name: Hashable
    levels: Labels | None


@within_memory
def discover(
    source: Table | DataSource | InParts,
    *,
    k: int = USUAL_K,
    only: Labels | None = None,
    recent: Any = None,
    groups: Hashable = None,
    **options: Unpack[DiscoverOptions],
) -> Findings:
    """The few findings in some data that chance does not explain. There is no threshold to guess.

    Parameters
    ----------
    source : Table, SparkTable, or anything that `read` takes
        The options of `read` apply. A table's numeric columns become ranges. Of a large
        `SparkTable` a sample is searched, and the findings are counted on all of it.
    k : int, default 20
        The most findings in each section.
    only : list of sections, optional
        Of together, bundles, substitutes, later, changes and differences, those to compute. By
        default, all that the data allows.
    recent : date, optional
        Where the recent period of `changes` starts. By default it is the last quarter of the time
        that the data spans.
    groups : column or period, optional
        The groups of `differences`.
    class_var : column, optional
        Only findings about this column of a table. For a number, those are the subgroups in
        which its mean is unusual.
    within : list of columns or periods, optional
        Compare only rows that agree in these.
    excluding : list of labels, optional
        Items, columns or a catalogue's groups to leave out.
    where : dict, optional
        With `since` and `before`, the rows to use, as for `Table.where`.
    catalogue : file or frame, optional
        A line for each item. Its key, names and levels are found, unless `catalogue_key`,
        `catalogue_name` or `levels` gives them. Each level is searched, and they share `alpha`.
    across : str, optional
        A level of the catalogue. Only links between items of different groups of it are searched.
    bins : int, default 5
        Numeric columns are cut into so many parts of about equal counts.
    alpha : float, default 0.05
        In each section, the greatest chance that even one finding is luck.
    allow_for, by, direction, left_from, max_left, min_count, right_from, stratify
        As for `SignificantRulesInducer`, as are `result_limit`, `threads` and `progress`.

    Examples
    --------
    >>> discover("bakery").together[0].items
    ('Clotted cream', 'Scone')
    """
    given = cast(dict[str, Any], options)
    for name in given.keys() - (known := DiscoverOptions.__optional_keys__):
        raise InvalidType(f"discover has no option {name!r}.{suggestion(name, sorted(known))}")
    k, names = (
        checks.whole_number("k", k),
        checks.labels("only", SECTIONS if only is None else only),
    )
    wanted = [checks.one_of(*SECTIONS)("only", name) for name in names]
    if not wanted:
        raise InvalidValue(option("only") + " must name at least one section.")
    # This refuses a bad value before the source is read.
    inducer = SignificantRulesInducer(
        **{name: given.pop(name) for name in _TestOptions.__optional_keys__ & given.keys()}
    )
    for name, section, value in (("recent", "changes", recent), ("groups", "differences", groups)):
        if value is not None and section not in wanted:
            raise _left_out(name, section)
    if {"later", "substitutes"}.issuperset(wanted):
        for name in ("within", "stratify", "direction"):
            if getattr(inducer, name) not in (None, (), "positive"):
                raise _left_out(name, "together")
    within, preparation = inducer.within or (), Preparation.of(given, inducer.runner())
    if inducer.across is not None and preparation.levels:
        preparation = attrs.evolve(
            preparation, levels=[*dict.fromkeys([*preparation.levels, inducer.across])]
        )
    needed, parts = [*within, *([] if groups is None else [groups])], None
    if hasattr(type(source), "parts") and not isinstance(source, os.PathLike):
        _refuse_on_cluster(given)
        parts = cast(InParts, source).parts
        source, is_whole = parts.sample(needed, inducer.runner())
        parts = None if is_whole else parts
    table = preparation.table(cast(Table | DataSource, source), needed=needed)
    if (vocabulary := table.store.baskets.vocabulary).groups:
        if inducer.across is not None:  # it is the items that are in different groups
            preparation = attrs.evolve(preparation, levels=[ITEM_LEVEL])
        on_sides = [*(inducer.left_from or ()), *(inducer.right_from or ())]
        at_levels = preparation.at_each_level(table, on_sides)
        excluded = [vocabulary.labels[item] for item in members(vocabulary, preparation.excluding)]
        levels = [
            Level(name, data, fingerprints(vocabulary, excluded))
            for name, data in at_levels.items()
        ]
    else:
        for_means = preparation.ready_for_means(table, needed)
        if for_means and (of_rules := _only_for_rules(inducer)):
            for_means = None
            table.notes.append(
                "With " + option(of_rules[0]) + ", the findings are about bins of the class, and "
                "not its mean."
            )
        levels = [Level(None, for_means or preparation.ready(table, needed, for_test=True))]
    # The sections are searched later, but a mistake is reported now.
    first = levels[0]
    for name, labels in (
        ("excluding", first.data.excluding),
        ("left_from", first.data.meant(inducer.left_from)),
        ("right_from", first.data.meant(inducer.right_from)),
    ):
        first.vocabulary().resolve(labels or (), name)
    check_known(table.store.baskets, inducer.allow_for)
    for by in within:
        checked_groups(first.data.table.store.transactions, by, "within")
    if groups is not None:
        checked_groups(first.data.table.store.transactions, groups, "groups")
    if recent is not None:
        recent_start(table.store.baskets, recent)
    if inducer.across is not None:
        inducer.across = level_named(vocabulary, inducer.across)[0]
    if inducer.by == "excess_revenue":
        check_has_money(table.store.baskets)
    inducer.alpha /= len(levels)  # so that the guarantee covers all of a section
    notes = dict.fromkeys(note for level in levels for note in level.data.table.notes)
    if preparation.excluding:  # a report does not name it, since it may be confidential
        notes[f"Left out what was excluded by name: {len(preparation.excluding):,} in all."] = None
    name = os.path.basename(source) if isinstance(source, str | os.PathLike) else ""
    title = f"Findings in {name}" if name else "Findings"
    search = Search(table, levels, k, inducer.get_params(), parts, recent, groups)
    scope = " ".join([_scope(table, parts is not None), *preparation.notes(), *_limits(inducer)])
    return Findings(title, scope, list(notes), wanted, search)


def _only_for_rules(inducer: SignificantRulesInducer) -> list[str]:
    """The options that were given, and that a search for subgroups does not have."""
    given, usual = inducer.get_params(), SignificantRulesInducer().get_params()
    names = "within", "direction", "right_from", "by", "stratify", "allow_for"
    return [name for name in names if given[name] not in (usual[name], ())]


def _limits(inducer: SignificantRulesInducer) -> Iterator[str]:
    if inducer.across is not None:
        yield f"Only links between different groups of {inducer.across!r} were searched."
    for labels, word in ((inducer.left_from, "from"), (inducer.right_from, "to")):
        if labels is not None:
            yield f"Only links {word} {listed(list(labels), 5)} were searched."


def _left_out(name: str, section: str) -> InvalidValue:
    return InvalidValue(
        option(name) + f" is for the section {section}. Add " + option("only", section) + "."
    )


def _scope(table: Table, is_sample: bool) -> str:
    rows, has_columns = table.store.baskets, bool(table.domain.variables)
    text = f"The {'searched sample' if is_sample else 'data'} has "
    text += counted(len(table), "row" if has_columns else "basket")
    times = rows.row_columns.get("time", np.empty(0))
    if times.dtype.kind == "M" and len(times := times[~np.isnat(times)]):
        first, last = (
            date_text(str(each.astype("datetime64[D]"))) for each in (times.min(), times.max())
        )
        text += f" of {first}" if first == last else f" from {first} to {last}"
    n_products = int(np.count_nonzero(rows.rows.item_counts()))
    parts = [] if has_columns else [counted(n_products, "product")]
    if n_known := n_customers(rows):
        parts.append(counted(n_known, "known customer"))
    return text + (f", with {' and '.join(parts)}." if parts else ".")


def _refuse_on_cluster(given: Mapping[str, Any]) -> None:
    for name in sorted({name for name in given if given[name] is not None} - {"excluding"}):
        raise InvalidValue(
            option(name) + " cannot go with a SparkTable. Filter or join its frame with Spark, and "
            "name its columns in SparkTable.from_long."
        )
