"""The way in: open a source, make a plan for it, and obey the plan."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress
from typing import Any, cast
from unicodedata import normalize

import attrs

from orangish.common import checks
from orangish.common.wording import counted, listed
from orangish.engine.running import ALL_CORES, Runner
from orangish.errors import FormatError, InvalidType, InvalidValue, OrangishError, option
from orangish.formats.columns import UnreadableColumn, find_columns, with_class
from orangish.formats.files.delimited import TextSheet
from orangish.formats.files.page import Page
from orangish.formats.guessing.planning import Planner
from orangish.formats.guessing.questions import Question
from orangish.formats.layouts.baskets import read_baskets
from orangish.formats.layouts.context import ContextReader
from orangish.formats.layouts.in_memory import (
    baskets_of_flags,
    baskets_of_lists,
    is_matrix_of_flags,
)
from orangish.formats.layouts.long import key_columns, read_long
from orangish.formats.layouts.onehot import read_onehot
from orangish.formats.layouts.table import read_table
from orangish.formats.mentions import AS_BASKETS, AS_LONG, AS_ONEHOT, AS_TABLE
from orangish.formats.options import check_layout_takes, checked_options
from orangish.formats.parsed import Baskets, Columns
from orangish.formats.parts import JoinedSheet, joined_baskets
from orangish.formats.plan import (
    DAY,
    FILE_OPTIONS,
    LAYOUTS,
    NO_COLUMNS,
    ROLE_OPTIONS,
    Layout,
    Plan,
    as_columns,
)
from orangish.formats.sheet import ColumnsSheet, Sheet, ValuesSheet
from orangish.formats.sources import Parts, is_path, open_parts

_READERS: dict[Layout, Callable[[Sheet, Plan], Baskets | Columns]] = {
    "baskets": read_baskets,
    "long": read_long,
    "onehot": read_onehot,
    "table": read_table,
}
_GIVEN_UP_IF_UNREADABLE = ("time", "price", "amount", "discount", "discount_rate")
_MOST_LISTED = 200
_OF_LISTS = Plan(layout="baskets")


def read_source(
    source: Any,
    layout: Layout | None,
    options: Mapping[str, Any],
    *,
    guarded: bool = False,
    needed: Sequence[Hashable] = (),
    runner: Runner = ALL_CORES,
) -> tuple[Baskets | Columns, Plan]:
    """Read a source in a layout, or else in the one that is evident.

    `guarded` is for `Table` and its `from_*` methods. They refuse what evidently has another
    layout, and guess a time or a customer only among purchase lines. Those of the names in `needed`
    that prove to be columns beside baskets are kept.
    """
    given = checked_options(options)
    if layout is not None:
        check_layout_takes(checks.one_of(*LAYOUTS)("layout", layout), given)
    # `Table` reads baskets too, from the formats that say so.
    parts = open_parts(source, None if guarded and layout == "table" else layout, given, runner)
    if not isinstance(parts, Parts):
        return _read_in_memory(parts, layout, given, guarded, runner.threads)
    written = _as_written(source)

    def works(options: Mapping[str, Any]) -> bool:
        others = {name: value for name, value in options.items() if name != "layout"}
        try:
            _read_parts(parts, options["layout"], others, written, False, ())
        except (OrangishError, Question):
            return False
        return True

    try:
        parsed, plan = _read_parts(parts, layout, given, written, guarded, needed)
    except Question as question:
        raise question.as_error(written, works) from None
    notes = [*parts.notes, *parsed.notes]
    if isinstance(parsed, Baskets):
        notes += _notes_on_alike_labels(parsed.labels)
    return attrs.evolve(parsed, notes=notes), plan


def _read_parts(
    parts: Parts,
    asked: Layout | None,
    given: dict[str, Any],
    written: str,
    guarded: bool,
    needed: Sequence[Hashable],
) -> tuple[Baskets | Columns, Plan]:
    if _are_declared(parts, asked, given, guarded):
        return _read_declared(parts, asked, given, written)
    planner, layout, sheet, settled = _as_one_sheet(parts, asked, given, written, guarded)
    roles, notes = planner.roles(layout, sheet, needed, is_asked=asked is not None, guarded=guarded)
    parsed, plan = _obey(sheet, Plan(layout=layout, source=written, **roles), given)
    plan = attrs.evolve(plan, **settled())
    if layout == "table" and guarded and planner.evident_layout == "long":
        notes.append("Read each line as a row. To group lines into baskets, use " + AS_LONG + ".")
    if unread := _unread_columns(sheet, plan):
        notes.append(
            f"Left {counted(len(unread), 'column')} unread: {listed(unread, _MOST_LISTED)}."
        )
    return attrs.evolve(parsed, notes=[*parsed.notes, *notes]), plan


def _unread_columns(sheet: Sheet, plan: Plan) -> list[Hashable]:
    """In the other layouts, every column with no role is an item or an attribute."""
    if plan.layout not in ("long", "baskets") or not as_columns(plan.item):
        return []
    used = {
        column
        for role in ROLE_OPTIONS[plan.layout]
        if role not in ("basket", *NO_COLUMNS)
        for column in find_columns(sheet.names, getattr(plan, role), role, sheet.name)
    }
    key = key_columns(sheet, plan.basket, has_time=True)
    return [
        name for column, name in enumerate(sheet.names) if column not in used and column not in key
    ]


def read_sheet(source: Any, named: Any, options: Mapping[str, Any]) -> Sheet:
    """The columns of a file or frame that has a header, such as a catalogue. One is `named`."""
    given = checked_options(options)
    if isinstance(source, Mapping):
        return ValuesSheet({name: list(cells) for name, cells in source.items()}, "the dict")
    parts = open_parts(source, "long", given, ALL_CORES)
    if not isinstance(parts, Parts) or any(isinstance(part.content, Baskets) for part in parts):
        raise InvalidType(f"A file or frame with named columns is needed, not {source!r:.60}.")
    return _as_one_sheet(parts, "table", given | {"item": named}, "data", guarded=False)[2]


def _read_in_memory(
    source: Any, layout: Layout | None, given: dict[str, Any], guarded: bool, threads: int | None
) -> tuple[Baskets, Plan]:
    if layout in ("long", "table"):
        raise InvalidType(
            f"For {LAYOUTS[layout]}, give a path or a data frame, not {type(source).__name__}. Use "
            + AS_BASKETS
            + " for lists of items, and "
            + AS_ONEHOT
            + " for arrays."
        )
    if for_columns := [name for name in given if name not in ("names", "encoding", "sep")]:
        raise InvalidValue(
            option(for_columns[0]) + f" is for files and frames, not for {type(source).__name__}."
        )
    if layout == "onehot" or (layout is None and ("names" in given or is_matrix_of_flags(source))):
        return baskets_of_flags(source, given.get("names")), Plan(
            layout="onehot", names=given.get("names")
        )
    return baskets_of_lists(source, threads, guarded=guarded), _OF_LISTS


def _as_written(source: Any) -> str:
    """The source as an argument in a call."""
    if is_path(source):
        return repr(os.fsdecode(source))
    if isinstance(source, list | tuple) and all(map(is_path, source)):
        return repr(list(map(os.fsdecode, source)))
    return "data"


def _are_declared(
    parts: Parts, layout: Layout | None, given: Mapping[str, Any], guarded: bool
) -> bool:
    """Whether the format itself gives the layout, and nothing else is asked for."""
    first = parts[0]
    if any(isinstance(part.content, Baskets) for part in parts):
        if not all(isinstance(part.content, Baskets) for part in parts):
            raise FormatError(
                f"Some of {listed([part.name for part in parts])} have columns, and others only "
                "baskets. Read them apart."
            )
        if needs_columns := [name for name in given if name not in FILE_OPTIONS]:
            raise InvalidValue(
                option(needs_columns[0], given[needs_columns[0]])
                + f" needs columns, but {first.name} holds baskets."
                + (
                    " Choose the right side of rules with " + option("right_from") + "."
                    if needs_columns[0] == "class_var"
                    else ""
                )
            )
        if layout in (None, "baskets") or (layout == "table" and guarded):
            return True
        raise FormatError(
            f"{first.name} holds one basket a line, and no columns. Read it with "
            + AS_BASKETS
            + "."
        )
    if not isinstance(first.content, Columns) or len(parts) > 1:
        return False
    if layout == "baskets" and first.content.baskets is None and guarded:
        raise FormatError(
            f"{first.name} declares a column for each attribute. Read it with "
            + AS_TABLE
            + " or, if each column is an item, with "
            + AS_ONEHOT
            + "."
        )
    if layout == "baskets":
        return first.content.baskets is not None
    return layout == "table" or (
        layout is None and given.keys() <= {*FILE_OPTIONS, *ROLE_OPTIONS["table"]}
    )


def _read_declared(
    parts: Parts, layout: Layout | None, given: dict[str, Any], written: str
) -> tuple[Baskets | Columns, Plan]:
    first, settled = parts[0], _agreed([part.settled() for part in parts]) | given
    if not isinstance(first.content, Columns):
        baskets = joined_baskets(
            [cast(Baskets, part.content) for part in parts], [part.name for part in parts]
        )
        return baskets, Plan(layout="baskets", source=written, **settled)
    if layout == "baskets":
        return cast(Baskets, first.content.baskets), Plan(
            layout="baskets", source=written, **settled
        )
    plan = Plan(layout="table", source=written, **settled)
    context = ContextReader(ColumnsSheet(first.content, first.name), plan)
    columns = [
        each for place, each in enumerate(first.content.columns) if place not in context.columns
    ]
    known = context.read()
    table = attrs.evolve(
        first.content, columns=columns, context=known, notes=[*first.content.notes, *context.notes]
    )
    return with_class(table, plan.class_var, first.name, or_last=first.is_arff), plan


def _as_one_sheet(
    parts: Parts, layout: Layout | None, given: dict[str, Any], written: str, guarded: bool
) -> tuple[Planner, Layout, Sheet, Callable[[], dict[str, Any]]]:
    """The parts' planner, layout and columns; and, once they are read, how they were opened."""
    contents = [
        ColumnsSheet(part.content, part.name)
        if isinstance(part.content, Columns)
        else cast(Page | Sheet, part.content)
        for part in parts
    ]
    has_pages = any(isinstance(content, Page) for content in contents)
    if not has_pages:
        given = _for_frames(given, layout, parts[0].name)

    def joined(sheets: list[Sheet]) -> Sheet:
        constants = [part.constants for part in parts]
        is_whole = len(sheets) == 1 and not constants[0]
        return (
            sheets[0]
            if is_whole
            else JoinedSheet(sheets, constants, f"{parts[0].name} and the other parts")
        )

    # One text shows the layout. Frames are joined first, as their folders may add columns.
    lead = _first_with_rows(contents) if has_pages else joined(cast(list[Sheet], contents))
    planner = Planner(lead, given, written)
    if layout is None:
        layout = planner.layout()
        check_layout_takes(layout, given)
    elif guarded:
        planner.refuse_other_layouts(layout)
    planners = [planner]
    if has_pages:
        planners = [
            planner if each is lead else Planner(each, given, written, planner) for each in contents
        ]
        have_rows = [not each.is_only_header(layout) for each in planners]
        parts, planners = parts.only(have_rows), list(compress(planners, have_rows))
    sheets, lines = zip(*(each.sheet(layout) for each in planners), strict=True)
    sheet = joined(list(sheets)) if has_pages else sheets[0]

    def settled() -> dict[str, Any]:
        all_lines = [
            own | {"drop_lines": sorted({*own["drop_lines"], *each.found_lines})}
            if isinstance(each, TextSheet)
            else own
            for each, own in zip(sheets, lines, strict=True)
        ]
        return _agreed([part.settled() for part in parts]) | _agreed(all_lines)

    return planner, layout, sheet, settled


def _first_with_rows(contents: Sequence[Page | Sheet]) -> Page | Sheet:
    """A text of a few lines may have nothing but titles and a header."""
    longer = (each for each in contents if not isinstance(each, Page) or len(each.rows) > 9)
    found = next(longer, None)
    return max(contents, key=lambda each: len(cast(Page, each).rows)) if found is None else found


def _for_frames(given: dict[str, Any], layout: Layout | None, source: str) -> dict[str, Any]:
    """A frame has no lines. For baskets, its `sep` is what joins the items of a cell."""
    for name in ("skip", "drop_lines", "header"):
        if given.get(name, True) is not True and (name == "header" or given[name]):
            raise InvalidValue(
                option(name)
                + f" is for text files and workbooks, and {source} has its columns already."
            )
    return {"joiner": given["sep"]} | given if layout == "baskets" and "sep" in given else given


def _agreed(settings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """What holds for every part. If their lines differ, each part's are guessed again."""
    agreed = {
        name: value
        for name, value in settings[0].items()
        if all(each.get(name) == value for each in settings)
    }
    lines = {"skip", "header", "drop_lines"}
    return (
        agreed if lines <= agreed.keys() else {name: agreed[name] for name in agreed.keys() - lines}
    )


def _obey(sheet: Sheet, plan: Plan, given: Mapping[str, Any]) -> tuple[Baskets | Columns, Plan]:
    """A time or money column that was only guessed, and proves unreadable, is left unread."""
    try:
        return _READERS[plan.layout](sheet, plan), plan
    except UnreadableColumn as error:
        if error.role in given or error.role not in _GIVEN_UP_IF_UNREADABLE:
            raise
        note = f"Read no {error.role}. " + error.message
        lost = [error.role]
        if error.role.startswith("discount"):  # money without its discount would be wrong
            lost += [role for role in ("price", "amount") if role not in given]
        if error.role == "time" and DAY in as_columns(plan.basket):
            raise
        parsed, plan = _obey(
            sheet, attrs.evolve(plan, **cast(Any, dict.fromkeys(lost, False))), given
        )
        return attrs.evolve(parsed, notes=[*parsed.notes, note]), plan


def _without_form(label: str) -> str:
    plain = label if label.isascii() else normalize("NFKC", label)
    return " ".join(plain.casefold().split())


def _notes_on_alike_labels(labels: Sequence[Hashable]) -> list[str]:
    first_of: dict[str, str] = {}
    alike = []
    for label in labels if labels and isinstance(labels[0], str) else ():
        if (
            isinstance(label, str)
            and (first := first_of.setdefault(_without_form(label), label)) is not label
        ):
            alike.append((first, label))
    if not alike:
        return []
    return [
        f"Kept {counted(len(alike), 'label')} apart from another that differs only in case, "
        f"width or spaces, such as {alike[0][1]!r:.60} from {alike[0][0]!r:.60}."
    ]
