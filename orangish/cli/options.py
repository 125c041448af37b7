"""The options that several commands share."""

import re
import unicodedata
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar, get_args

import click

from orangish.data.discretization import MOST_BINS
from orangish.formats.plan import LAYOUTS
from orangish.rules.tested import Allowance

Command = TypeVar("Command", bound=Callable[..., Any])

POSITIVE = click.IntRange(min=1)

_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class _Wait(click.ParamType):  # type: ignore[type-arg]
    """A number, or with a unit such as 30d a length of time."""

    name = "wait"

    def convert(self, value: Any, param: Any, ctx: Any) -> float | timedelta:
        match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([a-z]*)", str(value).strip().lower())
        if match and not match[2]:
            return float(match[1])
        for short, unit in _UNITS.items():
            if match and match[2] in (short, unit, unit[:-1]):
                return timedelta(**{unit: min(float(match[1]), 1e8)})
        self.fail(f"{value!r} is not a number, or one with a unit: {', '.join(_UNITS)}.")


def wait(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, type=_Wait(), metavar="TIME", help=help)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def number(name: str, help: str, *aliases: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that takes a whole number of 1 or more."""
    return click.option(name, *aliases, type=POSITIVE, metavar="N", help=help, **settings)


def _as_typed(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """10 rather than 10.0, for an error that quotes it and points to --min-count."""
    return int(value) if value is not None and value.is_integer() and value < 2**53 else value


def _conditions(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    conditions: dict[str, list[str]] = {}
    for text in texts:
        name, equals, value = unicodedata.normalize("NFC", text).partition("=")
        if not equals:
            raise click.BadParameter(f"write COLUMN=VALUE, such as Country=France, not {text!r}.")
        conditions.setdefault(name.strip(), []).append(value.strip())
    return conditions or None


def top(help: str) -> Callable[[Command], Command]:
    return number("-k", help, "--top", "k")


min_count = number("--min-count", "Fewest rows that hold all of the items.")

alpha = click.option(
    "--alpha",
    type=float,
    metavar="P",
    help="Greatest chance that even one rule passes by luck.  [default: 0.05]",
)

allow_for = click.option(
    "--allow-for",
    type=click.Choice([*get_args(Allowance), "nothing"], case_sensitive=False),
    multiple=True,
    callback=lambda context, option, names: [name for name in names if name != "nothing"],
    help="A rule must beat the sales of its own week, hour or place. May be repeated.  "
    "[default: those that the data has]",
)

thresholds = _together(
    click.option(
        "--support",
        type=float,
        callback=_as_typed,
        metavar="S",
        help="Least share of the rows that hold all of the items, from 0 to 1.  [default: 0.3]",
    ),
    min_count,
    number("--max-size", "Most items in all."),
)

right_side = _together(
    click.option(
        "--class",
        "class_var",
        metavar="COLUMN",
        help="Only rules that predict this column of a table. Cuts numeric columns into bins.",
    ),
    click.option(
        "--left",
        "left_from",
        multiple=True,
        metavar="ITEM",
        help="Allow only this item, column or group on the left. May be repeated.",
    ),
    click.option(
        "--right",
        "right_from",
        multiple=True,
        metavar="ITEM",
        help="The same on the right.",
    ),
)


significance = _together(
    alpha,
    allow_for,
    number("--max-left", "Most items on the left.  [default: 3, or fewer on wide data]"),
    click.option(
        "--stratify/--no-stratify",
        default=None,
        help="Compare only rows of the same size.  [default: for baskets of varied size]",
    ),
    min_count,
    right_side,
)


def _column(name: str, help: str, *aliases: str, **settings: Any) -> Callable[[Command], Command]:
    return click.option(name, *aliases, metavar="COLUMN", help=help, **settings)


text_file = _together(
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first line names the columns. If not, they are column1, column2...",
    ),
    number("--skip", "Pass over N lines first."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the first]"),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1250."),
    click.option("--sep", metavar="TEXT", help="The file's separator, such as ';' or tab."),
)

reading = _together(
    click.option(
        "--exclude",
        "excluding",
        multiple=True,
        metavar="ITEM",
        help="Leave out this item, column or group. May be repeated.",
    ),
    click.option(
        "--where",
        multiple=True,
        callback=_conditions,
        metavar="COLUMN=VALUE",
        help="Only the rows with this value. May be repeated, for other values or columns.",
    ),
    click.option("--since", metavar="DATE", help="Only the rows from this time on."),
    click.option("--before", metavar="DATE", help="Only the rows before this time."),
    click.option("--catalogue", metavar="FILE", help="The items' names and groups, a line each."),
    _column("--catalogue-key", "Its column of items.  [default: the one that holds the most]"),
    _column("--catalogue-name", "Its column of names.  [default: by name]"),
    _column(
        "--level",
        "Mine the groups in this column of the catalogue. May be repeated; item is the items.",
        "levels",
        multiple=True,
    ),
    click.option(
        "--layout",
        type=click.Choice(list(LAYOUTS), case_sensitive=False),
        help="; ".join(f"{name}: {meaning}" for name, meaning in LAYOUTS.items())
        + ". By default, the one that is evident.",
    ),
    _column("--basket", "The column that identifies a basket. May be repeated.", multiple=True),
    _column("--item", "The column that names the item, or holds the items.", multiple=True),
    click.option("--joiner", metavar="TEXT", help="What stands between the items in one cell."),
    _column("--item-code", "The items' codes. The lines of one code are one item."),
    _column("--quantity", "Drop lines where this is 0 or less."),
    click.option("--no-quantity", is_flag=True, help="Keep those lines."),
    _column("--status", "Drop lines that this marks as void. May be repeated.", multiple=True),
    click.option("--no-status", is_flag=True, help="Keep those lines."),
    _column("--customer", "Whose row it is."),
    click.option("--no-customer", is_flag=True, help="Count each row as a customer of its own."),
    _column("--time", "The date; repeat it for a time of day.", multiple=True),
    click.option("--no-time", is_flag=True, help="Read no time."),
    _column("--place", "The store, branch or country."),
    click.option("--no-place", is_flag=True, help="Read no place."),
    click.option(
        "--dayfirst/--monthfirst", default=None, help="Whether 01/02/2024 is in February."
    ),
    click.option(
        "--as-dates/--as-numbers", default=None, help="Whether times such as 45365 are dates."
    ),
    _column("--price", "The money for one of an item."),
    _column("--amount", "The money for a whole line, in place of --price."),
    click.option("--no-money", is_flag=True, help="Read neither."),
    _column("--discount", "The money that is taken off a line."),
    _column("--discount-rate", "The share that is taken off a line, such as 0.15 or 15."),
    click.option("--no-discount", is_flag=True, help="Take off neither."),
    _column("--keep", "A column that is no item. May be repeated.", multiple=True),
    click.option(
        "--bins",
        type=click.IntRange(2, MOST_BINS),
        metavar="N",
        help="Table layout: cut numeric columns into N bins of about equal counts.",
    ),
    text_file,
)

data = _together(click.argument("files", metavar="FILE...", nargs=-1, required=True), reading)

input_and_output = _together(
    data,
    number("--result-limit", "Refuse a search that gives more results.  [default: 50000000]"),
    click.option(
        "-o",
        "--output",
        "output",
        metavar="PATH",
        help="Save as .csv, .xlsx, .parquet or, for rules, .html or .pmml, and for findings "
        ".json; - is CSV on standard output.",
    ),
)
