"""Results as a short table on standard output, or in the file that `-o` names."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import click

from orangish.cli.loading import Input
from orangish.cli.messages import Mistake, in_flags, say
from orangish.common.tables import NamedColumns, TextTable, table_text
from orangish.common.wording import counted, items_text
from orangish.extras import require
from orangish.formats.sources import paths_in
from orangish.rules.comparison import Comparison
from orangish.rules.itemsets import Itemsets
from orangish.rules.names import Quantity
from orangish.rules.rules import MAIN_MEASURES, AssociationRules
from orangish.rules.storage.export import export

SHOWN_ROWS = 20

_EXPORTS = {".csv": None, ".xlsx": "xlsxwriter", ".parquet": "pyarrow"}  # and what each needs
_REPORTS = {".html": "plotly", ".htm": "plotly"}


def check_target(target: str | None, source: Input, *, of_rules: bool) -> None:
    """Refuse before the search what would fail, or do harm, after it."""
    if target is None or target == "-":
        return
    path, suffix = Path(os.path.expanduser(target)), Path(target).suffix.lower()
    needs = _EXPORTS | _REPORTS | {".pmml": None} if of_rules else _EXPORTS
    if suffix not in needs:
        raise Mistake(
            f"-o {target}: the name must end in one of {', '.join(needs)}. "
            "For CSV on standard output, give -o -."
        )
    if not os.path.isdir(path.parent):
        raise Mistake(f"-o {target}: there is no folder {path.parent}.")
    for name in filter(None, [*source.files, source.catalogue]) if os.path.exists(path) else ():
        if any(os.path.exists(each) and path.samefile(each) for each in paths_in(name)):
            raise Mistake(f"-o {target} would overwrite the data. Give another name.")
    if module := needs[suffix]:
        require(module, f"Writing {suffix} files")


def is_report(target: str) -> bool:
    return Path(target).suffix.lower() in _REPORTS


def save_rules(rules: AssociationRules, target: str, by: Quantity | None, source: str) -> None:
    """Write rules with the measure that ranks them. A report is named for the data's file."""
    if not is_report(target):
        with _destination(target, counted(len(rules), "rule")) as destination:
            rules.save(destination, [*MAIN_MEASURES, *rules.statistics, by or "lift"])
        return
    from orangish.plot.html_report import MOST_RULES, report

    rules = rules.copy()
    rules.notes = list(map(in_flags, rules.notes))
    some = f"the best {MOST_RULES:,} of " * (len(rules) > MOST_RULES)
    with _destination(target, f"a report with {some}{counted(len(rules), 'rule')}"):
        kind = "Findings" if "excess" in rules.statistics else "Rules"
        report(rules, target, by=by, title=f"{kind} in {Path(source).name}")


def save_itemsets(itemsets: Itemsets, target: str) -> None:
    with _destination(target, counted(len(itemsets), "itemset")) as destination:
        itemsets.save(destination)


def save_comparison(comparison: Comparison, target: str) -> None:
    left, right = comparison.rules._sides(partial(items_text, name=str))
    with _destination(target, counted(len(left), "rule")) as destination:
        columns = {"left": left, "right": right, **comparison._numbers("confidence")}
        export(columns, destination, "comparison")


@contextmanager
def _destination(target: str, content: str) -> Iterator[str | TextIO]:
    """The path or, for "-", standard output."""
    if target != "-":
        yield target
        say(f"Wrote {content} to {target}.")
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    yield sys.stdout
    sys.stdout.flush()  # a closed pipe or a full disk shows now, and not on exit


def show(columns: NamedColumns, *footer: str) -> None:
    show_lines([table_text(TextTable.of(columns), ["", *footer] if footer else [])])


def show_lines(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    click.echo("\n".join(lines))


def tally(shown: int, total: int, noun: str, order: str, option: str = "--top") -> str:
    """The line under a table: how many results there are, and how many it leaves out."""
    if shown == total:
        return f"{counted(total, noun)}, by {order}."
    return (
        f"The first {shown:,} of {counted(total, noun)}, by {order}; {total - shown:,} left out. "
        f"{option} shows more, and -o saves all."
    )


def rule_columns(rules: AssociationRules, measures: Iterable[Quantity]) -> dict[str, list[object]]:
    """The numbers that go before each rule's text, which may be long and so comes last."""
    columns: dict[str, list[object]] = {
        name: rules.measure(name).tolist() for name in measures if name != "n_applies_both"
    }
    return {"count": rules.measure("n_applies_both").tolist(), **columns}


def show_best(rules: AssociationRules, top: int | None, by: Quantity) -> None:
    best = rules.top(top or SHOWN_ROWS, by)
    columns = rule_columns(best, ["support", "confidence", "lift", by])
    columns["rule"] = list(best._texts())
    show(columns, tally(len(best), len(rules), "rule", by))
