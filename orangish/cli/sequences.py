"""The command `sequences`: its input and its table."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs
import click

from orangish.cli import results
from orangish.cli.loading import Input
from orangish.cli.messages import say
from orangish.common.wording import counted, number_text
from orangish.data.sequences import Sequences
from orangish.errors import FormatError, InvalidValue, option
from orangish.formats.files.sequences import has_spmf_sequences, read_sequences
from orangish.formats.files.text import File
from orangish.rules.rules import AssociationRules

_TEXT_OPTIONS = ("sep", "encoding", "skip")


def load_sequences(source: Input, by_line: bool) -> Sequences:
    """The sequences of a file of sales, or of a file with one a line."""
    options = {name: source.reading[name] for name in _TEXT_OPTIONS if name in source.reading}
    file = File(source.files[0], **options)
    if by_line or _is_spmf(file):
        if len(source.files) > 1:
            raise click.UsageError("Give one file of sequences at a time.")
        sequences = Sequences._of(read_sequences(file), None)
        say(
            f"Read {source.name} as a sequence a line: {sequences._sizes_text()}.", *sequences.notes
        )
        return sequences
    try:
        table = attrs.evolve(source, excluding=()).load().table
        sequences = table.sequences()
    except (FormatError, InvalidValue) as error:
        if not {"layout", "customer"} & {each.name for each in error.options}:
            raise
        remedy = " If each line is one sequence, give " + option("by_line") + "."
        raise InvalidValue(error.message + remedy) from None
    say(*sequences.notes[len(table.notes) :])
    return sequences


def _is_spmf(file: File) -> bool:
    is_text = file.suffix in ("", ".txt", ".dat", ".spmf", ".seq")
    return is_text and Path(file.name).is_file() and has_spmf_sequences(file.text())


def show_order(found: AssociationRules, most: int, sequences: Sequences) -> None:
    """Each family's first rule beside the count of its reverse, and the first in words."""
    families = found.families()
    best = AssociationRules(family[0] for family in families[:most])
    texts = [
        f"{text}  (and {len(family) - 1:,} more)" if len(family) > 1 else text
        for text, family in zip(best._texts(), families, strict=False)
    ]
    counts = best.measure("n_applies_both")
    reverse = (counts - 2 * best.measure("excess")).astype(int)
    waits = [_wait_text(wait, sequences) for wait in best.measure("wait").tolist()]
    columns: dict[str, list[Any]] = {
        "count": counts.tolist(),
        "reverse": reverse.tolist(),
        "confidence": best.measure("confidence").tolist(),
        "p_value": best.measure("p_value").tolist(),
        "wait": waits,
        "rule": texts,
    }
    noun = "sequence" if sequences.keys is None else "customer"
    results.show(
        columns,
        results.tally(len(best), len(families), "finding", "count less reverse"),
        *(
            ["The rules in brackets share an item with their finding. -o saves them too."]
            if len(found) > len(families)
            else []
        ),
        "",
        f"The first rule's steps come in that order for {counted(int(counts[0]), noun)}, and the "
        f"other way round for {reverse[0]:,}.",
        f"The median wait before its last step is {waits[0]}.",
    )


def _wait_text(wait: float, sequences: Sequences) -> str:
    if sequences._times is None:
        return counted(round(wait), "event")
    if not sequences._has_dates:
        return number_text(wait)
    for unit, per_day in (("day", 1), ("hour", 24), ("minute", 24 * 60)):
        if wait * per_day >= 1:
            return counted(round(wait * per_day), unit)
    return counted(round(wait * 24 * 3600), "second")
