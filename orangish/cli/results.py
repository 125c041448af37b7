"""Results as a short table on standard output, or in the file that `-o` names."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

import orangish
from orangish.cli.loading import Input
from orangish.cli.messages import Mistake, say
from orangish.common.tables import NamedColumns, TextTable, table_text
from orangish.common.wording import counted, rule_text
from orangish.extras import require
from orangish.findings.report import MOST_RULES
from orangish.formats.sources import paths_in
from orangish.rules.names import Quantity
from orangish.rules.rules import MAIN_MEASURES, AssociationRules

SHOWN_ROWS = 20

EXPORTS: dict[str, str | None] = {
    ".csv": None,
    ".xlsx": "xlsxwriter",
    ".parquet": "pyarrow",
}  # and what each needs
OF_RULES = EXPORTS | {".html": "plotly", ".htm": "plotly", ".pmml": None}


def check_target(target: str | None, source: Input, kinds: Mapping[str, str | None]) -> None:
    """Refuse before the search what would fail, or do harm, after it."""
    if target is None or (target == "-" and ".csv" in kinds):
        return
    path, suffix = Path(os.path.expanduser(target)), Path(target).suffix.lower()
    if suffix not in kinds:
        raise Mistake(
            f"-o {target}: the name must end in one of {', '.join(kinds)}."
            + (" For CSV on standard output, give -o -." if ".csv" in kinds else "")
        )
    if not os.path.isdir(path.parent):
        raise Mistake(f"-o {target}: there is no folder {path.parent}.")
    for name in (
        filter(None, [*source.files, source.options.get("catalogue")])
        if os.path.exists(path)
        else ()
    ):
        if any(os.path.exists(each) and path.samefile(each) for each in paths_in(name)):
            raise Mistake(f"-o {target} would overwrite the data. Give another name.")
    if module := kinds[suffix]:
        require(module, f"Writing {suffix} files")


def save_rules(rules: AssociationRules, target: str, by: Quantity | None, source: str) -> None:
    """Write rules with the measure that ranks them. A report is named for the data's file."""
    if OF_RULES.get(Path(target).suffix.lower()) != "plotly":
        with destination(target, counted(len(rules), "rule")) as file:
            rules.save(file, [*MAIN_MEASURES, *rules.statistics, by or "lift"])
        return
    some = f"the best {MOST_RULES:,} of " if len(rules) > MOST_RULES else ""
    with destination(target, f"a report with {some}{counted(len(rules), 'rule')}"):
        orangish.plot.report(rules, target, by=by, title=f"Rules in {Path(source).name}")


@contextmanager
def destination(target: str, content: str) -> Iterator[str | TextIO]:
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


def tally(shown: int, total: int, noun: str, order: str) -> str:
    """The line under a table: how many results there are, and how many it leaves out."""
    if shown == total:
        return f"{counted(total, noun)}, by {order}."
    return (
        f"The first {shown:,} of {counted(total, noun)}, by {order}; {total - shown:,} left out. "
        f"-k shows more, and -o saves all."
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
    columns["rule"] = [rule_text(rule.left_events, rule.right_items) for rule in best]
    show(columns, tally(len(best), len(rules), "rule", by))
