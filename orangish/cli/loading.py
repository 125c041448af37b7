"""The files and their options, as the library takes them; and how they were read."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from orangish.cli.messages import NEGATIONS, Mistake, refuse, say
from orangish.common.wording import counted
from orangish.data.display import summary
from orangish.data.preparation import Preparation, Prepared
from orangish.data.sequences import Sequences
from orangish.data.table import Table
from orangish.errors import FormatError, InvalidValue, option
from orangish.formats.files.basket import has_spmf_sequences
from orangish.formats.files.text import File
from orangish.formats.options import ReadOptions
from orangish.formats.plan import LAYOUTS, as_columns

_OF_DATA = ("layout", *ReadOptions.__annotations__, *attrs.fields_dict(Preparation))
_OF_TEXT = ("sep", "encoding", "skip")
_ROLES_SHOWN = ("basket", "item", "customer", "time", "place", "price", "amount")


@attrs.frozen
class Input:
    """What the command line says about the data."""

    files: tuple[str, ...]
    options: dict[str, Any]  # as `discover` takes them

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Input:
        """Take the options about the data out of those that the user gave."""
        options = {name: given.pop(name) for name in _OF_DATA if name in given}
        for name in ("basket", "item", "time", "status"):
            if name in options and len(options[name]) == 1:
                options[name] = options[name][0]
        for flag, names in NEGATIONS.items():
            for name in names if given.pop(flag, False) else ():
                if name in options:
                    raise Mistake(f"Give --{name} or --{flag}, not both.".replace("_", "-"))
                options[name] = False
        if options.get("sep") in ("\\t", "tab"):
            options["sep"] = "\t"
        return cls(given.pop("files"), options)

    @property
    def name(self) -> str:
        if len(self.files) > 1:
            return f"{self.files[0]} and {counted(len(self.files) - 1, 'other file')}"
        return "standard input" if self.files == ("-",) else self.files[0]

    @property
    def source(self) -> Any:
        if len(self.files) == 1:
            return sys.stdin.buffer if self.files == ("-",) else self.files[0]
        if "-" in self.files:
            raise Mistake("Standard input (-) cannot be read together with files.")
        return list(map(Path, self.files))

    def load_table(self, needed: Sequence[str] = ()) -> Table:
        """Read the files, and say how they were read. Columns that are `needed` are kept."""
        preparation = Preparation.of(self.options)
        table = preparation.table(self.source, needed)
        table = table.at_level(preparation.levels) if preparation.levels else table
        self.say_how(table)
        say(*table.notes)
        return table

    def load(
        self, needed: Sequence[str] = (), *, for_test: bool = False, fuzzy: bool = False
    ) -> Prepared:
        source = attrs.evolve(self, options={"layout": "table", **self.options}) if fuzzy else self
        table = source.load_table(needed)
        data = Preparation.of(self.options).ready(table, needed, for_test=for_test, fuzzy=fuzzy)
        say(*data.table.notes)
        return data

    def load_sequences(self, by_line: bool) -> Sequences:
        """Those of a file of sales, or of a file with one a line."""
        of_text = {name: self.options[name] for name in _OF_TEXT if name in self.options}
        file = File(self.files[0], **of_text)
        may_be_spmf = (
            file.suffix in ("", ".txt", ".dat", ".spmf", ".seq") and Path(file.name).is_file()
        )
        if by_line or (may_be_spmf and has_spmf_sequences(file.text())):
            if len(self.files) > 1:
                raise Mistake("Give one file of sequences at a time.")
            refuse(self.options.keys() - {*_OF_TEXT, "excluding"}, "a file with a sequence a line")
            sequences = Sequences.from_items(self.files[0], **of_text)
            say(f"Read {self.name} as a sequence a line: {sequences.sizes_text()}.")
            return sequences
        try:
            return self.load().table.sequences()
        except (FormatError, InvalidValue) as error:
            if not {"layout", "customer"} & {each.name for each in error.options}:
                raise
            remedy = " If each line is one sequence, give " + option("by_line") + "."
            raise InvalidValue(error.message + remedy) from None

    def say_how(self, table: Table) -> None:
        """The layout, the options that were guessed, and the size."""
        assert table.plan is not None
        layout = table.plan.layout
        text = f"Read {self.name} as {LAYOUTS[layout]} (" + option("layout", layout)
        for name in _ROLES_SHOWN if layout == "long" else ("customer", "time", "place"):
            if name not in self.options and as_columns(guess := getattr(table.plan, name)):
                text += " " + option(name, guess)
        say(text + f"): {summary(table.store, with_class='class_var' in self.options)}.")
