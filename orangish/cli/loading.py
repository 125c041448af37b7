"""From the FILE argument and its options to a table that is ready to mine."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Hashable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs

from orangish import formats
from orangish.cli.messages import Mistake, say
from orangish.common.wording import listed
from orangish.data import Binned, Continuous, Discrete, Table
from orangish.data.display import summary
from orangish.data.table import bundled_file, store_of

LAYOUTS = {
    "baskets": "one basket a line",
    "long": "one purchase a line",
    "onehot": "a column for each item",
    "table": "attribute values",
}
_COLUMNS_SHOWN = 20
_CLASS_BINS = 3


@attrs.frozen
class Data:
    """A table, and the options that it gives an inducer."""

    table: Table
    excluding: list[Hashable]
    has_class: bool

    @property
    def has_columns(self) -> bool:
        return bool(self.table.domain.variables)

    @property
    def row_noun(self) -> str:
        return "row" if self.has_columns else "basket"

    @property
    def options(self) -> dict[str, Any]:
        return {"excluding": self.excluding} | (
            {"classification_rules": True} if self.has_class else {}
        )


@attrs.frozen
class Input:
    """What the command line says about the data."""

    file: str
    layout: str | None
    basket: tuple[str, ...]
    item: str | None
    quantity: str | None
    no_quantity: bool
    excluding: tuple[str, ...]
    bins: int | None
    encoding: str | None
    sep: str | None
    class_var: str | None = None

    def load(self) -> Data:
        """Read the file, and say how it was read."""
        asked = self._layout_asked_for()
        layout = asked or self._evident_layout()
        chosen = ""
        if layout == "table" or bundled_file(self.file):
            table = Table(self.file, self.class_var, **self._text_options)
            layout = "table" if table.domain.variables else "baskets"
            if asked not in (None, layout):
                raise Mistake(f"{self.file} holds {LAYOUTS[layout]}. Give --layout {layout}.")
        elif layout == "long":
            table, chosen = self._read_long()
        else:
            read = Table.from_baskets if layout == "baskets" else Table.from_onehot
            table = read(self.file, **self._text_options)

        has_class = self.class_var is not None
        size = summary(store_of(table), with_class=has_class)
        say(f"Read {self.file} as {LAYOUTS[layout]} (--layout {layout}{chosen}): {size}.")
        say(*table.notes)
        excluding = labels_meant(self.excluding, table.domain.item_labels)
        table = self._binned(table, excluding)
        uncut = [each.name for each in table.domain if isinstance(each, Binned) and not each.cuts]
        if uncut:
            say(f"Left out {listed(uncut)}, in which no cut was found.")
        return Data(table, [*excluding, *uncut], has_class)

    @property
    def _text_options(self) -> dict[str, Any]:
        return {"encoding": self.encoding, "sep": "\t" if self.sep in ("\\t", "tab") else self.sep}

    def _layout_asked_for(self) -> str | None:
        """The layout that --layout names, or that another option implies."""
        asked = [
            (option, layout)
            for option, layout, given in (
                (f"--layout {self.layout}", self.layout, self.layout is not None),
                ("--basket", "long", self.basket),
                ("--item", "long", self.item is not None),
                ("--quantity", "long", self.quantity is not None),
                ("--no-quantity", "long", self.no_quantity),
                ("--class", "table", self.class_var is not None),
                ("--bins", "table", self.bins is not None),
            )
            if given
        ]
        for (first, layout), (second, other) in pairwise(asked):
            if other != layout:
                raise Mistake(f"{second} is for --layout {other}, so it cannot go with {first}.")
        return asked[0][1] if asked else None

    def _evident_layout(self) -> str:
        if os.path.exists(self.file) and Path(self.file).is_fifo():
            raise Mistake(f"{self.file} is a pipe, which can be read only once. Give --layout.")
        name = bundled_file(self.file) or self.file
        if evident := formats.evident_layout(name, **self._text_options):
            return evident
        choices = ", ".join(f"{layout} ({meaning})" for layout, meaning in LAYOUTS.items())
        raise Mistake(f"The layout of {self.file} is not evident. Give --layout: {choices}.")

    def _read_long(self) -> tuple[Table, str]:
        if self.no_quantity and self.quantity is not None:
            raise Mistake("Give --quantity or --no-quantity, not both.")
        basket: Any = list(self.basket)
        item: Any = self.item
        chosen = ""
        if not basket or item is None:
            columns = formats.long_columns(self.file, **self._text_options)
            if not basket:
                basket, chosen = columns.basket, f" --basket {columns.basket!r}"
            if item is None:
                item, chosen = columns.item, f"{chosen} --item {columns.item!r}"
            if basket is None or item is None:
                raise Mistake(
                    f"To read {self.file} as one purchase a line (--layout long), name its columns "
                    "with --basket and --item. Repeat --basket if several columns make the key. "
                    f"The columns are {listed(columns.names, _COLUMNS_SHOWN) or 'not named'}."
                )
        quantity = False if self.no_quantity else self.quantity
        return Table.from_long(self.file, basket, item, quantity, **self._text_options), chosen

    def _binned(self, table: Table, excluding: list[Hashable]) -> Table:
        domain = table.domain
        excluded = {domain[name] for name in map(str, excluding) if name in domain}
        numeric = [each for each in domain if isinstance(each, Continuous)]
        names = [each.name for each in numeric if each not in excluded]
        if not names:
            return table.discretize() if numeric else table
        if self.bins is None and self.class_var is None:
            raise Mistake(
                f"The numbers in {listed(names)} must be cut into bins. Give --bins 3 for "
                "bins of equal counts. For rules that predict one column, --class COLUMN chooses "
                "the bins itself."
            )
        if self.bins is None and isinstance(domain.class_var, Discrete):
            say(f"Cut {listed(names)} into the bins that best tell the classes apart (entropy).")
            return table.discretize("entropy")
        bins = self.bins or _CLASS_BINS
        say(f"Cut {listed(names)} into up to {bins} bins of about equal counts.")
        return table.discretize("frequency", bins)


def labels_meant(texts: Iterable[str], labels: Iterable[Hashable]) -> list[Hashable]:
    """The labels that print as these texts, such as 7 for "7". Other texts are passed through."""
    texts = list(texts)
    if not texts:
        return []
    by_text: dict[str, list[Hashable]] = {}
    for label in labels:
        by_text.setdefault(_plain(str(label)), []).append(label)
    return [label for text in texts for label in by_text.get(_plain(text), [_plain(text)])]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
