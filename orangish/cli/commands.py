"""The four commands."""

from typing import Any, get_args

import click

import orangish
from orangish.associate import (
    AssociationRulesInducer,
    AssociationRulesSparseInducer,
    SignificantRulesInducer,
)
from orangish.cli import advice, options, results
from orangish.cli.findings import in_words, show_findings
from orangish.cli.loading import Data, Input, labels_meant
from orangish.cli.messages import Mistake, ending_plainly, say
from orangish.common.wording import items_text, rule_text, suggestion
from orangish.data.matching import items_in_row
from orangish.engine.interruptible_sort import stable_order
from orangish.engine.itemsets.query import Kind
from orangish.rules.ranking import quantity_named
from orangish.rules.rules import AssociationRules

_EXAMPLES = """\b
Examples:
  orangish discover sales.csv
  orangish rules titanic --class survived --support 0.05
  orangish rules sales.csv --support 0.01 -o rules.parquet
  orangish recommend rules.parquet bread butter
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
        say(advice.why_no_rules(inducer, data))
    if output is not None:
        kept = found.top(top or len(found), by) if sort or top else found
        results.save_rules(kept, output, by, source.name)
    elif found:
        best = found.top(top or results.SHOWN_ROWS, by)
        columns = results.rule_columns(best, ["support", "confidence", "lift", by])
        columns["rule"] = [rule_text(rule.left_items, rule.right_items) for rule in best]
        results.show(columns, results.tally(len(best), len(found), "rule", by))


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
@options.number("-k", "How many lines to print, or rules to save.  [default: 100 rules]")
@click.option(
    "--by",
    type=click.Choice(["leverage", "lift"], case_sensitive=False),
    default="leverage",
    help="leverage favours links that touch many rows, lift strong links among rare items.  "
    "[default: leverage]",
)
@click.option(
    "--alpha",
    type=float,
    metavar="P",
    help="Greatest chance that even one rule passes by luck.  [default: 0.05]",
)
@options.number("--max-left", "Most items on the left; fewer is quicker.  [default: 3]")
@options.min_count
@options.right_side
@options.input_and_output
def discover(k: int | None, right_from: tuple[str, ...], output: str | None, **given: Any) -> None:
    """The best rules that chance does not explain.

    There is no threshold to guess.
    """
    source, settings = _split(given)
    results.check_target(output, source, of_rules=True)
    inducer = SignificantRulesInducer(**settings)
    if k is not None:
        inducer.k = k if output is not None else 2 * k  # a line may stand for two rules
    data = source.load()
    inducer = SignificantRulesInducer(**vars(inducer), **data.options)
    inducer.right_from = _right_from(right_from, data)
    found = inducer(data.table)
    say(*(note for note in found.notes if note not in data.table.notes))
    if output is not None:
        results.save_rules(found, output, inducer.by, source.name)
        for sentence in in_words(found[0], data.row_noun) if found else ():
            say(sentence)
    elif found:
        show_findings(found, inducer.by, k, data.row_noun)


@main.command()
@click.argument("file", metavar="RULES.parquet")
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@options.number("-n", "Most items to recommend.  [default: 5]", default=5)
@click.option(
    "--by",
    default="confidence",
    metavar="MEASURE",
    help="The measure that ranks the rules.  [default: confidence]",
)
def recommend(file: str, items: tuple[str, ...], n: int, by: str) -> None:
    """What to add to a basket, by rules saved with -o."""
    measure = quantity_named(by)
    saved = AssociationRules.load(file)
    vocabulary = saved.arrays.vocabulary
    basket = labels_meant(items, vocabulary.labels)
    for label in basket:
        if not items_in_row(vocabulary, [label]):
            say(f"The rules do not know {label!r}.{suggestion(label, vocabulary.labels)}")
    found = saved.recommend(basket, n, measure)
    if not found:
        say(
            f"No recommendation: none of the {len(saved):,} saved rules leads from these items to "
            "one more with a lift above 1. Give more items, or save more rules."
        )
        return
    reasons = AssociationRules(each.rule for each in found)
    columns: dict[str, list[Any]] = {
        "item": [items_text([each.item]) for each in found],
        **results.rule_columns(reasons, [measure, "confidence", "lift"]),
        "because of": [items_text(rule.left_items) for rule in reasons],
    }
    results.show(columns)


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
