"""The commands."""

import functools
from collections.abc import Callable
from typing import Any, cast, get_args

import click
import numpy as np
from click.core import ParameterSource

import orangish
from orangish.associate import (
    AssociationRulesInducer,
    AssociationRulesSparseInducer,
    SignificantRulesInducer,
    high_utility_itemsets,
)
from orangish.associate.frequent import FrequentInducer
from orangish.associate.options import MERITS
from orangish.associate.setting import check_has_money
from orangish.cli import options, results
from orangish.cli.loading import Input
from orangish.cli.messages import Mistake, ending_plainly, refuse, say
from orangish.cli.predictions import with_predictions
from orangish.cli.recommendations import Request
from orangish.common import checks
from orangish.common.wording import counted
from orangish.data.preparation import Prepared, labels_meant
from orangish.data.selection import checked_groups, columns_among
from orangish.data.table import Table
from orangish.engine.itemsets.query import Kind, count_threshold
from orangish.findings import Section
from orangish.findings.findings import SECTIONS
from orangish.items.variables import Continuous
from orangish.rules.analysis.families import families
from orangish.rules.ranking import quantity_named
from orangish.rules.statistics import STATISTICS
from orangish.rules.storage.export import export
from orangish.sequences import SequentialRulesInducer

_EXAMPLES = """\b
Examples:
  orangish discover sales.csv
  orangish compare sales.csv --by quarter
  orangish rules titanic --class survived --support 0.05
  orangish rules sales.csv --support 0.01 -o rules.xlsx
  orangish sequences sales.csv --max-gap 30d
  orangish recommend sales.csv bread butter
"""


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with ending_plainly():
            return super().invoke(ctx)


@click.group(
    "orangish",
    cls=_Commands,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(orangish.__version__, prog_name="orangish")
def main() -> None:
    """Find association rules and frequent itemsets in a file of baskets or a table."""


def command(function: Callable[..., None]) -> click.Command:
    """A command gets its data as an `Input`, and only those other options that were given."""

    @functools.wraps(function)
    def call(**arguments: Any) -> None:
        context = click.get_current_context()
        given = {
            name: list(value) if isinstance(value, tuple) and name != "files" else value
            for name, value in arguments.items()
            if context.get_parameter_source(name) is not ParameterSource.DEFAULT
        }
        if {"support", "min_count"} <= given.keys():
            raise Mistake("Give --support or --min-count, not both.")
        function(Input.taken_from(given), **given)

    return main.command()(call)


@command
@options.thresholds
@click.option(
    "--confidence",
    type=float,
    metavar="C",
    help="Least confidence, from 0 to 1.  [default: 0 for baskets, 0.5 for a table]",
)
@click.option(
    "--fuzzy", is_flag=True, help="Turn numbers into fuzzy terms: 3, or as many as --bins."
)
@options.number("--max-left", "Most items on the left.")
@options.number("--max-right", "Most items on the right.")
@options.right_side
@click.option(
    "--by", "--sort", "by", metavar="MEASURE", help="Best first by this measure.  [default: lift]"
)
@options.top("Keep only the best N.")
@options.input_and_output
def rules(
    source: Input,
    by: str | None = None,
    k: int | None = None,
    output: str | None = None,
    **settings: Any,
) -> None:
    """All rules that meet a support and a confidence."""
    order = quantity_named(by or "lift")
    results.check_target(output, source, results.OF_RULES)
    inducer, data = _frequent_inducer(source, settings)
    found = inducer(data.table)
    if not found:
        found.notes.insert(0, inducer.why_empty(data.table))
        say(found.notes[0])
    elif order in STATISTICS:
        mined = (
            data.table[data.table.column(len(data.table.domain) - 1) >= 0]
            if data.has_class
            else data.table
        )
        found = found.top(len(found), order, mined)
    if output is not None:
        kept = found.top(k or len(found), order) if by or k else found
        results.save_rules(kept, output, order if by or k else None, source.name)
    elif found:
        results.show_best(found, k, order)


@command
@options.thresholds
@options.number("--min-size", "Fewest items.")
@click.option(
    "--kind",
    type=click.Choice(get_args(Kind), case_sensitive=False),
    help="closed: no larger set has the same count; maximal: no larger set is frequent; "
    "generators: no smaller set has the same count.  [default: frequent]",
)
@click.option(
    "--by",
    type=click.Choice(["count", "revenue"], case_sensitive=False),
    help="revenue: the sets on which the most was spent, which needs no support.  [default: count]",
)
@options.top("Keep only the best N.")
@options.input_and_output
def itemsets(
    source: Input,
    kind: Kind = "frequent",
    by: str = "count",
    k: int | None = None,
    output: str | None = None,
    **settings: Any,
) -> None:
    """Sets of items that often occur together."""
    results.check_target(output, source, results.EXPORTS)
    if by == "revenue":
        refuse([] if kind == "frequent" else ["kind"], "--by revenue")
        _richest_itemsets(source, k, output, settings)
        return
    inducer, data = _frequent_inducer(source, settings)
    found = inducer.get_itemsets(data.table, kind=kind)
    if not found:
        say(inducer.why_empty(data.table, kind))
    best = found if output is not None and k is None else found.top(k or results.SHOWN_ROWS)
    if output is not None:
        with results.destination(output, counted(len(best), "itemset")) as file:
            best.save(file)
    elif found:
        columns = {name: best.exported()[name].tolist() for name in ("count", "support", "items")}
        results.show(columns, results.tally(len(best), len(found), "itemset", "count"))


@command
@options.top("How many findings in each section.  [default: 20]")
@click.option(
    "--by",
    type=click.Choice(MERITS, case_sensitive=False),
    help="excess and leverage favour links that touch many rows, excess_revenue those that bring "
    "in money, and the lifts strong links among rare items.  [default: excess]",
)
@click.option(
    "--only",
    type=click.Choice(list(SECTIONS)),
    multiple=True,
    help="Only this section. May be repeated.",
)
@click.option(
    "--about", metavar="WORDS", help="Only findings on items with these words in their names."
)
@click.option(
    "--within",
    multiple=True,
    metavar="COLUMN",
    help="Compare only rows that agree in this column, or period such as month. May be repeated.",
)
@click.option(
    "--negative", "direction", flag_value="negative", help="Find pairs that avoid each other."
)
@click.option(
    "--across",
    metavar="LEVEL",
    help="Only links between different groups of this column of the catalogue.",
)
@click.option(
    "--recent",
    metavar="DATE",
    help="Look for changes since this time.  [default: the last quarter of the data]",
)
@click.option(
    "--groups", metavar="COLUMN", help="Look for differences between these groups, such as stores."
)
@options.significance
@options.input_and_output
def discover(
    source: Input, about: str | None = None, output: str | None = None, **settings: Any
) -> None:
    """The best findings that chance does not explain.

    There is no threshold to guess.
    """
    results.check_target(output, source, results.OF_RULES | {".json": None})
    found = orangish.discover(source.source, **source.options, **settings)
    source.say_how(cast(Table, found.table))
    found = found if about is None else found.about(about)
    say(*found.notes)
    if output is None:
        results.show_lines([str(found)])
        return
    say(*(section.reason or section[0].sentence for section in found.sections.values()))
    with results.destination(
        output, counted(sum(map(len, found.sections.values())), "finding")
    ) as file:
        found.save(file)


@command
@click.option(
    "--by",
    required=True,
    metavar="COLUMN",
    help="The column, or period such as month or quarter, whose groups are compared.",
)
@options.top("How many significant rules to compare.  [default: 100]")
@options.significance
@options.input_and_output
def compare(source: Input, by: str, output: str | None = None, **settings: Any) -> None:
    """Which findings differ between shops, periods or other groups."""
    results.check_target(output, source, results.EXPORTS)
    inducer = SignificantRulesInducer(**settings, one_per_itemset=True)
    data = source.load([by], for_test=True)
    checked_groups(data.table.store.transactions, by, "by")
    data.excluding.extend(columns_among(data.table.domain, [by]))
    sides = {name: data.meant(getattr(inducer, name)) for name in ("left_from", "right_from")}
    found = inducer.set_params(**data.options, **sides)(data.table)
    comparison = found.compare(data.table, by)
    say(*found.notes, *comparison.notes)
    if output is not None:
        with results.destination(output, counted(len(found), "rule")) as file:
            comparison.save(file)
    elif found:
        results.show(
            comparison.clearest(settings.get("k", results.SHOWN_ROWS)), *comparison.summary()
        )


@command
@click.option(
    "--class", "class_var", required=True, metavar="COLUMN", help="The column to predict."
)
@options.number("--max-rules", "Most rules.  [default: 20]")
@options.number("--max-left", "Most conditions in a rule.  [default: 3]")
@click.option(
    "--balanced",
    "class_weight",
    flag_value="balanced",
    help="Give rare classes as much weight as common ones.",
)
@click.option("--whole-points", is_flag=True, help="Points from -5 to 5, for two classes.")
@click.option(
    "--increasing",
    multiple=True,
    metavar="COLUMN",
    help="Its greater values may only raise the number, or the chance of the last class.",
)
@click.option("--decreasing", multiple=True, metavar="COLUMN", help="They may only lower it.")
@click.option("-o", "--output", metavar="PATH", help="Save the model, as .json.")
@options.data
def classify(source: Input, output: str | None = None, **settings: Any) -> None:
    """A scorecard of a few rules that predicts a column, and its accuracy."""
    results.check_target(output, source, {".json": None})
    rising, falling = settings.pop("increasing", []), settings.pop("decreasing", [])
    for name in set(rising) & set(falling):
        raise Mistake(f"Give {name!r} as --increasing or as --decreasing, not both.")
    source.options["keep"] = [*source.options.get("keep", ()), *source.options.pop("excluding", ())]
    table = source.load().table if "bins" in source.options else source.load_table()
    kind: Any = orangish.classification.RuleEnsembleClassifier
    if isinstance(table.domain.class_var, Continuous):
        refuse(settings.keys() & {"class_weight", "whole_points"}, "a numeric class")
        kind = orangish.classification.RuleEnsembleRegressor
    trends = {table.domain[name].name: 1 if name in rising else -1 for name in rising + falling}
    model = kind(**settings, monotonic_cst=trends or None).fit(table)
    say(*model.rules_.notes)
    if output is not None:
        with results.destination(output, "the model"):
            model.save(output)
    results.show_lines([str(model), "", str(model.cross_validate(table))])


@command
@click.argument("model")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="Save as .csv, .xlsx or .parquet.  [default: CSV on standard output]",
)
@options.text_file
def predict(source: Input, model: str, output: str = "-") -> None:
    """A file's rows, with the predictions of a model that classify saved."""
    results.check_target(output, source, results.EXPORTS)
    columns = with_predictions(orangish.classification.load(model), source)
    with results.destination(output, counted(len([*columns.values()][-1]), "prediction")) as file:
        export(columns, file, "predictions")


@command
@click.option(
    "--by-line", is_flag=True, help="Each line is a sequence, with a label for each event."
)
@options.wait("--min-gap", "Least time from one step to the next, such as 3 or 12h.")
@options.wait("--max-gap", "Most time from one step to the next, such as 30d.")
@options.wait("--max-span", "Most time from the first step to the last.")
@options.number("--max-size", "Most items in a rule.  [default: 2]")
@options.number("--max-events", "Most steps in a rule.")
@click.option(
    "--support",
    type=float,
    metavar="S",
    help="Least share of the sequences.  [default: 0.3 with --all]",
)
@options.min_count
@click.option("--confidence", type=float, metavar="C", help="Least confidence, from 0 to 1.")
@options.alpha
@options.allow_for
@click.option("--all", "untested", is_flag=True, help="All frequent rules, with no test of order.")
@options.top("Keep only the best N findings or, with --all, rules.")
@options.input_and_output
def sequences(
    source: Input,
    by_line: bool = False,
    untested: bool = False,
    k: int | None = None,
    output: str | None = None,
    **settings: Any,
) -> None:
    """What comes next: rules whose order chance does not explain."""
    results.check_target(output, source, results.OF_RULES)
    of_test = {"alpha": settings.pop("alpha")} if "alpha" in settings else {}
    refuse(
        {*of_test, *settings} & {"alpha", "allow_for"} if untested else (),
        "--all, which makes no test",
    )
    inducer = SequentialRulesInducer(**{"max_size": 2, **settings})
    data = source.load_sequences(by_line)
    inducer.excluding = labels_meant(
        source.options.get("excluding", ()), data.events.vocabulary.labels
    )
    found = inducer(data) if untested else inducer.get_findings(data, **of_test)
    say(*found.notes)
    if untested and output is not None:
        results.save_rules(found.top(k or len(found), "support"), output, "support", source.name)
    elif untested and not found:
        say("No rules. Lower --support or --min-count, or leave out --all.")
    elif untested:
        results.show_best(found, k, "support")
    elif output is not None:
        kept = found if k is None else Section.of_families(found, families(found.arrays)[:k]).rules
        results.save_rules(kept, output, None, source.name)
    elif found:
        grouped = families(found.arrays)
        if len(grouped) > (k := k or results.SHOWN_ROWS):
            say(f"There are {len(grouped):,} findings. -k shows more, and -o saves all.")
        results.show_lines([str(Section.of_families(found, grouped[:k]))])


@command
@click.argument("files", metavar="FILE", callback=lambda context, argument, file: (file,))
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@options.number("-n", "How many items to recommend.  [default: 5]")
@click.option("--customer-id", metavar="ID", help="Whose basket it is. With no ITEM, their next.")
@click.option("--baskets", metavar="FILE", help="Recommend for each basket of this file.")
@click.option("--table", is_flag=True, help="Recommend for each product.")
@click.option("--across", metavar="LEVEL", help="With --table, offer only from other groups.")
@click.option("--only", metavar="FILE", help="The items that may be offered, one a line.")
@click.option(
    "--by",
    metavar="MEASURE",
    help="For saved rules, the measure that ranks them.  [default: confidence]",
)
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="Save what was learnt, as .parquet. With --baskets or --table, save the offers.",
)
@click.option("--with-customers", is_flag=True, help="Save the customers' histories too.")
@options.reading
def recommend(source: Input, **given: Any) -> None:
    """What to add to a basket, from a file of sales, or from what -o saved."""
    Request(source, **given).answer()


def _richest_itemsets(
    source: Input, k: int | None, output: str | None, settings: dict[str, Any]
) -> None:
    data = source.load()
    check_has_money(data.table.store.baskets)
    if "support" in settings:
        support = checks.share_of_rows("support", settings.pop("support"))
        settings["min_count"] = count_threshold(support, None, len(data.table))
    k = k or (results.SHOWN_ROWS if output is None else 100)
    found = high_utility_itemsets(data.table, k, excluding=data.excluding, **settings)
    say(*found.notes)
    if output is not None:
        with results.destination(output, f"the best {counted(len(found), 'itemset')}") as file:
            found.save(file)
    elif found:
        own = found.exported()
        columns = {
            "revenue": found.measure("utility").round().astype(np.int64),
            "count": own["count"],
            "items": own["items"],
        }
        footer = f"The best {counted(len(found), 'itemset')}, by revenue. -k shows more."
        results.show({name: each.tolist() for name, each in columns.items()}, footer)
    else:
        say("No itemset has that size and count. Lower --min-size or --min-count.")


def _frequent_inducer(source: Input, settings: dict[str, Any]) -> tuple[FrequentInducer, Prepared]:
    fuzzy = settings.pop("fuzzy", False)
    AssociationRulesSparseInducer(**settings)  # a bad value is refused before the file is read
    data = source.load(fuzzy=fuzzy)
    kind = AssociationRulesInducer if data.table.domain.variables else AssociationRulesSparseInducer
    settings |= {name: data.meant(settings.get(name)) for name in ("left_from", "right_from")}
    return kind(**settings, **data.options), data
