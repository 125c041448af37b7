"""The section `differences`: links that are not the same in one group of rows as in the rest."""

from __future__ import annotations

from functools import partial

import numpy as np

from orangish.common.fields import EMPTY, spread
from orangish.common.wording import counted
from orangish.data.selection import checked_groups, columns_among
from orangish.errors import option
from orangish.findings.contrasts import Contrast, families_by_test
from orangish.findings.search import Level, Search
from orangish.findings.section import Section
from orangish.rules import AssociationRules

_FEWEST_ROWS, _MOST_GROUPS = 30, 100


def differences(search: Search) -> Section:
    if search.groups is None:
        return Section(
            reason="To compare stores or other groups, name their column as "
            + option("groups")
            + "."
        )
    if search.options["direction"] == "negative":
        return Section(reason="Differences are looked for among positive links.")
    field = checked_groups(search.setting_at(search.levels[0]).kept, search.groups, "groups")
    sizes = np.bincount(field.codes[field.codes != EMPTY])
    if np.count_nonzero(sizes) < 2 or sizes.max() < _FEWEST_ROWS:
        return Section(
            reason=(
                f"A comparison needs two groups of {search.groups!r}, and {_FEWEST_ROWS} "
                "rows in one."
            )
        )
    return search.section(partial(_different, search), families_by_test)


def _different(search: Search, level: Level) -> AssociationRules:
    setting, name = search.setting_at(level), str(search.groups)
    if own := columns_among(setting.table.domain, [search.groups]):  # it is then no item
        inducer = search.inducer_at(level, excluding=[*level.data.excluding, *own])
        setting = inducer.setting(setting.table)
    field = checked_groups(setting.kept, search.groups, "groups").compact()
    sizes = np.bincount(field.codes[field.codes != EMPTY])
    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
    largest = largest[sizes[largest] >= _FEWEST_ROWS]
    new_code = np.full(len(sizes), len(largest), np.int32)  # the small groups are one
    new_code[largest] = np.arange(len(largest))
    values = (field.values[code] for code in largest.tolist())
    tested = {
        code: {
            "kind": "difference",
            "groups": name,
            "group": value if type(value) is int else str(value),
        }
        for code, value in enumerate(values)
    }
    nothing = f"No link differs between the groups of {name!r} by more than chance explains."
    rules = Contrast(setting, spread(new_code, field.codes, EMPTY), tested, nothing).rules(
        search, level
    )
    if n_small := len(sizes) - len(largest):
        rules.notes.append(
            f"The {counted(n_small, 'smallest group')} of {name!r} counted only among the others."
        )
    if n_unknown := int(np.count_nonzero(field.codes == EMPTY)):
        rules.notes.append(f"The comparison left out {counted(n_unknown, 'row')} with no {name!r}.")
    return rules
