"""The commands."""

from pathlib import Path
from typing import Any, get_args

import click

import orangish
from orangish.associate import (
    AssociationRulesInducer,
    AssociationRulesSparseInducer,
    SignificantRulesInducer,
)
from orangish.cli import advice, options, results
from orangish.cli.classify import scorecard_and_accuracy
from orangish.cli.findings import deep_enough, in_words, show_findings
from orangish.cli.loading import Data, Input, labels_meant
from orangish.cli.messages import Mistake, ending_plainly, say
from orangish.cli.recommendations import show_by_rules, show_by_weights
from orangish.cli.sequences import load_sequences, show_order
from orangish.common.wording import items_text, printable
from orangish.data.table import store_of
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.itemsets.query import Kind
from orangish.engine.significance.best import SCORES
from orangish.recommend.as_rules import WEIGHT
from orangish.recommend.recommender import Recommender
from orangish.rules.analysis.design import checked_groups, columns_among
from orangish.rules.names import Quantity
from orangish.rules.ranking import quantity_named
from orangish.rules.rules import AssociationRules
from orangish.rules.storage.parquet import saved_columns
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


@main.command()
@options.thresholds
@click.option(
    "--confidence",
    type=float,
    metavar="C",
    help="Least confidence, from 0 to 1.  [default: 0 for baskets, 0.5 for a table]",
)
@options.number("--max-left", "Most items on the left.")
@options.number("--max-right", "Most items on the right.")
@options.right_side
@click.option("--sort", metavar="MEASURE", help="Best first by this measure.  [default: lift]")
@options.number("--top", "Keep only the best N.")
@options.input_and_output
def rules(
    sort: str | None, top: int | None, right_from: tuple[str, ...], output: str | None, **given: Any
) -> None:
    """All rules that meet a support and a confidence."""
    by = quantity_named(sort or "lift")
    source, settings = _split(given)
    results.check_target(output, source, of_rules=True)
    inducer, data = _frequent_inducer(source, settings)
    inducer.right_from = _right_from(right_from, data)
    found = inducer(data.table)
    if not found:
        found.notes.insert(0, advice.why_no_rules(inducer, data))
        say(found.notes[0])
    if output is not None:
        kept = found.top(top or len(found), by) if sort or top else found
        results.save_rules(kept, output, by if sort or top else None, source.name)
    elif found:
        results.show_best(found, top, by)


@main.command()
@options.thresholds
@options.number("--min-size", "Fewest items.")
@click.option(
    "--kind",
    type=click.Choice(get_args(Kind), case_sensitive=False),
    default="frequent",
    help="closed: no larger set has the same count; maximal: no larger set is frequent; "
    "generators: no smaller set has the same count.  [default: frequent]",
)
@options.number("--top", "Keep only the N commonest.")
@options.input_and_output
def itemsets(kind: Kind, top: int | None, output: str | None, **given: Any) -> None:
    """Sets of items that often occur together."""
    source, settings = _split(given)
    results.check_target(output, source, of_rules=False)
    inducer, data = _frequent_inducer(source, settings)
    found = inducer.get_itemsets(data.table, kind=kind)
    if not found:
        say(advice.why_no_itemsets(inducer, data, kind))
    if output is not None and top is None:
        results.save_itemsets(found, output)
        return
    best = found[stable_order([-found.counts])[: top or results.SHOWN_ROWS]]
    if output is not None:
        results.save_itemsets(best, output)
    elif found:
        columns = {
            "count": best.counts.tolist(),
            "support": best.supports.tolist(),
            "items": list(map(items_text, best.labels())),
        }
        results.show(columns, results.tally(len(best), len(found), "itemset", "count"))


@main.command()
@options.number("-k", "How many findings to print, or rules to save.  [default: 20, or 100]")
@click.option(
    "--by",
    type=click.Choice(SCORES, case_sensitive=False),
    help="excess and leverage favour links that touch many rows, and the lifts strong links among "
    "rare items. Excess and adjusted_lift allow for what the test does.  [default: excess]",
)
@click.option(
    "--within",
    multiple=True,
    metavar="COLUMN",
    help="Compare only rows that agree in this column, or period such as month. May be repeated.",
)
@click.option("--negative", is_flag=True, help="Find pairs that avoid each other.")
@options.significance
@options.input_and_output
def discover(
    k: int | None,
    within: tuple[str, ...],
    negative: bool,
    right_from: tuple[str, ...],
    output: str | None,
    **given: Any,
) -> None:
    """The best findings that chance does not explain.

    There is no threshold to guess.
    """
    source, settings = _split(given)
    results.check_target(output, source, of_rules=True)
    settings |= {"within": within, "direction": "negative" if negative else "positive"}
    asked = SignificantRulesInducer(**settings)  # a bad value is refused before the file is read
    levels = source.load_each_level(within, naming=right_from)
    saved, most = AssociationRules(), k or results.SHOWN_ROWS
    for level, data in levels.items():
        inducer = SignificantRulesInducer(**settings, **data.options)
        inducer.right_from = _right_from(right_from, data)
        inducer.alpha /= len(levels)  # so that the guarantee covers all that is printed
        if len(levels) > 1:
            click.echo(printable(f"== By {level} =="), err=output is not None)
        if output is None or (results.is_report(output) and k is None):
            found, design = deep_enough(inducer, data.table, most)
        else:
            inducer.k = k or inducer.k
            found, design = inducer._findings(data.table)
        say(*(note for note in found.notes if note not in data.table.notes))
        words = in_words(found[0], design, data.row_noun) if found else []
        if output is not None:
            saved = saved + found if saved.notes else found
            say(*words)
        elif found:
            show_findings(found, asked.by, most, words + [""] * (len(levels) > 1))
    if output is not None:
        results.save_rules(saved, output, asked.by, source.name)


@main.command()
@click.option(
    "--by",
    required=True,
    metavar="COLUMN",
    help="The column, or period such as month or quarter, whose groups are compared.",
)
@options.number("-k", "How many significant rules to compare.  [default: 100]")
@options.significance
@options.input_and_output
def compare(by: str, right_from: tuple[str, ...], output: str | None, **given: Any) -> None:
    """Which findings differ between shops, periods or other groups."""
    source, settings = _split(given)
    results.check_target(output, source, of_rules=False)
    SignificantRulesInducer(**settings)
    data = source.load([by], in_ranges=True)
    checked_groups(store_of(data.table), by, "by")
    data.excluding.extend(columns_among(store_of(data.table), [by]))
    inducer = SignificantRulesInducer(**settings, **data.options, one_per_itemset=True)
    inducer.right_from = _right_from(right_from, data)
    found = inducer(data.table)
    say(*(note for note in found.notes if note not in data.table.notes))
    comparison = found.compare(data.table, by)
    say(*comparison.notes)
    if output is not None:
        results.save_comparison(comparison, output)
    elif found:
        results.show(comparison._columns(results.SHOWN_ROWS), comparison._summary())


@main.command()
@click.option(
    "--class", "class_var", required=True, metavar="COLUMN", help="The column to predict."
)
@options.number("--max-rules", "Most rules.  [default: 20]")
@options.number("--max-left", "Most conditions in a rule.  [default: 3]")
@click.option("--balanced", is_flag=True, help="Give rare classes as much weight as common ones.")
@options.data
def classify(balanced: bool, **given: Any) -> None:
    """A scorecard of a few rules that predicts a column, and its accuracy."""
    source, settings = _split(given)
    settings["class_weight"] = "balanced" if balanced else None
    results.show_lines(scorecard_and_accuracy(source.load_unbinned(), settings))


@main.command()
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
@click.option("--all", "untested", is_flag=True, help="All frequent rules, with no test of order.")
@options.number("--top", "Keep only the best N.")
@options.input_and_output
def sequences(
    by_line: bool, untested: bool, top: int | None, output: str | None, **given: Any
) -> None:
    """What comes next: rules whose order chance does not explain."""
    source, settings = _split(given)
    results.check_target(output, source, of_rules=True)
    alpha = settings.pop("alpha", 0.05)
    inducer = SequentialRulesInducer(**{"max_size": 2, **settings})
    data = load_sequences(source, by_line)
    inducer.excluding = labels_meant(source.excluding, data._vocabulary.labels)
    found = inducer(data) if untested else inducer.get_findings(data, alpha)
    say(*(note for note in found.notes if note not in data.notes))
    by: Quantity = "support" if untested else "excess"
    if output is not None:
        results.save_rules(found.top(top or len(found), by), output, by, source.name)
    elif untested and not found:
        say("No rules. Lower --support or --min-count, or leave out --all.")
    elif untested:
        results.show_best(found, top, by)
    elif found:
        show_order(found, top or results.SHOWN_ROWS, data)


@main.command()
@click.argument("file", metavar="FILE")
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@options.number("-n", "How many items to recommend.  [default: 5]", default=5)
@click.option(
    "--by",
    metavar="MEASURE",
    help="For saved rules, the measure that ranks them.  [default: confidence]",
)
@click.option("-o", "--output", metavar="PATH", help="Save what was learnt, as .parquet.")
@options.reading
def recommend(
    file: str, items: tuple[str, ...], n: int, by: str | None, output: str | None, **given: Any
) -> None:
    """What to add to a basket, from a file of sales, or from what -o saved."""
    source = Input.taken_from({"files": (file,), **given})
    results.check_target(output, source, of_rules=False)
    saved = saved_columns(Path(file).expanduser())
    if (saved is not None and WEIGHT not in saved) or Path(file).suffix.lower() == ".pmml":
        if output is not None:
            raise Mistake(f"-o saves what is learnt from sales, but {file} holds saved rules.")
        show_by_rules(AssociationRules.load(file), items, n, quantity_named(by or "confidence"))
        return
    if by is not None:
        raise Mistake("--by is for saved rules. A recommender ranks items by its own weights.")
    recommender = Recommender(source.load_baskets()) if saved is None else Recommender.load(file)
    if output is not None:
        recommender.save(output)
        say(f"Wrote the recommender to {output}.")
    show_by_weights(recommender, items, n)


def _split(given: dict[str, Any]) -> tuple[Input, dict[str, Any]]:
    """The options about the data, and those that the user set for the inducer."""
    source = Input.taken_from(given)
    return source, {name: value for name, value in given.items() if value is not None}


def _frequent_inducer(source: Input, settings: dict[str, Any]) -> tuple[advice.Frequent, Data]:
    if "support" in settings and "min_count" in settings:
        raise Mistake("Give --support or --min-count, not both.")
    AssociationRulesSparseInducer(**settings)  # a bad value is refused before the file is read
    data = source.load()
    inducer = AssociationRulesInducer if data.has_columns else AssociationRulesSparseInducer
    return inducer(**settings, **data.options), data


def _right_from(texts: tuple[str, ...], data: Data) -> list[Any] | None:
    return labels_meant(texts, data.table.domain.item_labels) or None
