"""What `recommend` prints and saves."""

from __future__ import annotations

import csv
import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from orangish.cli import results
from orangish.cli.loading import Input
from orangish.cli.messages import Mistake, refuse, say
from orangish.common.wording import counted, items_text, listed, suggestion
from orangish.data.arguments import Rows
from orangish.data.matching import items_in_row
from orangish.data.preparation import labels_meant
from orangish.errors import OrangishError
from orangish.formats.files.text import File
from orangish.items.vocabulary import Vocabulary, cell_text, loose_text
from orangish.recommend.as_rules import WEIGHT
from orangish.recommend.discontinued import notes_on_discontinued
from orangish.recommend.recommender import Recommender
from orangish.recommend.tables import Columns, offer_columns
from orangish.rules.kinds import kind_of
from orangish.rules.ranking import quantity_named
from orangish.rules.recommendation import BEST_SELLER, blocked_items
from orangish.rules.rules import AssociationRules
from orangish.rules.storage.export import export
from orangish.rules.storage.parquet import saved_columns

_ROWS_OF_DATA = ("where", "since", "before", "excluding")  # these choose what is learnt from
_OF_FILES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".json", ".gz")


@attrs.frozen
class Request:
    source: Input
    items: Sequence[str] = ()
    n: int = 5
    customer_id: str | None = None
    baskets: str | None = None
    table: bool = False
    across: str | None = None
    only: str | None = None
    by: str | None = None
    output: str | None = None
    with_customers: bool = False

    @property
    def _is_batch(self) -> bool:
        return self.table or self.baskets is not None

    def answer(self) -> None:
        self._check()
        file = Path(self.source.name).expanduser()
        saved = [] if file.suffix.lower() == ".pmml" else saved_columns(file)
        if saved is not None:
            # The options of reading then describe the file of baskets.
            taken = self.source.options.keys() - {"excluding"}
            refuse(taken & set(_ROWS_OF_DATA) if self.baskets else taken, "what was saved")
            self._refuse(["across"] + ["output"] * (not self._is_batch), "what was saved")
        if saved is not None and WEIGHT not in saved:
            self._refuse(["customer_id", "table"], "saved rules")
            self._by_rules(AssociationRules.load(file))
            return
        if self.by is not None:
            raise Mistake("--by is for saved rules. A recommender ranks items by its own weights.")
        recommender = self._learnt() if saved is None else Recommender.load(file)
        excluding = () if saved is None else self.source.options.get("excluding", ())
        self._by_weights(recommender, self._choice(recommender.vocabulary, excluding))

    def _refuse(self, names: list[str], situation: str) -> None:
        refuse([name for name in names if getattr(self, name) not in (None, False)], situation)

    def _check(self) -> None:
        """Before anything is read."""
        asked = [bool(self.items) or self.customer_id is not None, self.table, bool(self.baskets)]
        if sum(asked) > 1 or not (any(asked) or self.output):
            raise Mistake("Give one of: items or --customer-id, --baskets FILE, and --table.")
        self._refuse([] if any(asked) else ["only"], "a recommender that is only saved")
        self._refuse([] if self.table else ["across"], "anything but --table")
        if self._is_batch or not self.output:
            self._refuse(["with_customers"], "anything but a recommender that -o saves")
        inputs = filter(None, (*self.source.files, self.baskets, self.only))
        kinds = results.EXPORTS if self._is_batch else {".parquet": "pyarrow"}
        results.check_target(self.output, attrs.evolve(self.source, files=tuple(inputs)), kinds)

    def _learnt(self) -> Recommender:
        data = self.source.load()
        recommender = Recommender(data.table, excluding=data.excluding)
        if self.output is not None and not self._is_batch:
            with results.destination(self.output, "the recommender"):
                recommender.save(self.output, self.with_customers)
        return recommender

    def _choice(self, vocabulary: Vocabulary, excluding: Sequence[str]) -> dict[str, Any]:
        only = None if self.only is None else _in_stock(self.only, vocabulary)
        return {"n": self.n, "excluding": _unwanted(excluding, vocabulary), "only": only}

    def _by_rules(self, rules: AssociationRules) -> None:
        vocabulary, by = rules.arrays.vocabulary, quantity_named(self.by or "confidence")
        kind_of(vocabulary).check_has_rows("Recommending for a basket")
        choice = self._choice(vocabulary, self.source.options.get("excluding", ()))
        if self.baskets is not None:
            keys, baskets, _ = self._read_baskets(self.baskets, vocabulary)
            self._put(
                offer_columns(
                    vocabulary, "basket", keys, rules.recommend_many(baskets, by=by, **choice)
                )
            )
            return
        found = rules.recommend(_basket(self.items, vocabulary), by=by, **choice)
        if not found:
            say(
                f"No recommendation: none of the {len(rules):,} saved rules leads from these items "
                "to one more with a lift above 1. Give more items, or save more rules."
            )
            return
        reasons = AssociationRules(each.rule for each in found if each.rule)
        columns: dict[str, list[Any]] = {
            "item": [items_text([each.item]) for each in found],
            **results.rule_columns(reasons, [by, "confidence", "lift"]),
            "because of": [items_text(rule.left_items) for rule in reasons],
        }
        results.show(columns)

    def _by_weights(self, recommender: Recommender, choice: dict[str, Any]) -> None:
        vocabulary = recommender.vocabulary
        say(*notes_on_discontinued([] if self.only else recommender.discontinued))
        if self.table:
            self._put(recommender.table_columns(across=self.across, **choice))
        elif self.baskets is not None:
            keys, baskets, customers = self._read_baskets(self.baskets, vocabulary)
            if customers and not recommender.knows_customers:
                say("The recommender knows no customers, so those of the baskets play no part.")
                customers = None
            new = [
                x
                for x in dict.fromkeys(customers or ())
                if x is not None and not recommender.knows(x)
            ]
            if new:
                say(
                    f"These customers are new, and get the ordinary offers: {listed(new)}. A "
                    "customer's label must be the same to the letter, leading zeros too."
                )
            found = recommender.recommend_many(baskets, customers=customers, **choice)
            self._put(offer_columns(vocabulary, "basket", keys, found))
        elif self.items or self.customer_id is not None:
            basket = _basket(self.items, vocabulary)
            known = [label for label in basket if items_in_row(vocabulary, [label])]
            if self.customer_id is not None and not recommender.knows_customers:
                raise Mistake(
                    "--customer-id needs a recommender that knows customers. Let it learn from "
                    "sales that have them, and save it --with-customers."
                )
            offers = recommender.recommend(known, customer=self.customer_id, **choice)
            if self.customer_id is not None and not recommender.knows(self.customer_id):
                say(f"The customer {self.customer_id!r} is new, so these are the ordinary offers.")
            columns: dict[str, list[Any]] = {
                "item": [items_text([each.item]) for each in offers],
                "score": [each.score for each in offers],
                "because": [each.reason for each in offers],
            }
            results.show(columns)

    def _read_baskets(
        self, name: str, vocabulary: Vocabulary
    ) -> tuple[Sequence[Hashable], Rows, list[Hashable] | None]:
        """Their keys, items and customers. The file is read as the file of sales is."""
        options = self.source.options
        source = Input((name,), {key: options[key] for key in options if key not in _ROWS_OF_DATA})
        try:
            table = source.load_table()
        except OrangishError:
            if not os.path.isfile(name) or len(Path(name).read_bytes().strip().splitlines()) > 1:
                raise
            say(f"{name} has no baskets.")  # only a header, as when no cart is open
            return [], [], None
        keys, labels = table.keys or range(1, len(table) + 1), table.domain.item_labels
        if vocabulary.columns:
            return keys, table, table.customers
        # A few baskets may have only numbers where the sales had text, so labels match as text.
        found = vocabulary.items_for(table.store.baskets.vocabulary.in_orange_order).tolist()
        meant = (vocabulary.item_by_text.get(str(x), y) for x, y in zip(labels, found, strict=True))
        known = {x: vocabulary.labels[y] for x, y in zip(labels, meant, strict=True) if y >= 0}
        known |= _respelt([label for label in labels if label not in known], vocabulary, name)
        if not known:
            raise Mistake(
                f"--baskets: {name} has no baskets with known items, such as "
                f"{vocabulary.labels[-1]!r}."
            )
        if unknown := [label for label in labels if label not in known]:
            say(f"These items of {name} are new, and play no part: {listed(unknown)}.")
        baskets = [[known[label] for label in row.basket() if label in known] for row in table]
        return keys, baskets, table.customers

    def _put(self, columns: Columns) -> None:
        """Labels are written as text, and CSV goes to standard output by default."""
        name, n_offers = next(iter(columns)), len(columns["offer"])
        arrays = {
            key: np.array(list(map(cell_text, cells)), object)
            if key in (name, "offer", "reason") or key.endswith("_code")
            else np.array(cells)
            for key, cells in columns.items()
        }
        with results.destination(self.output or "-", counted(n_offers, "offer")) as file:
            export(arrays, file, "offers")
        if 2 * (n_filling := columns["reason"].count(BEST_SELLER)) > n_offers:
            say(f"Only best sellers were found for {n_filling:,} of the offers.")


def _basket(items: Sequence[str], vocabulary: Vocabulary) -> list[Hashable]:
    basket = labels_meant(items, vocabulary.labels)
    for label in basket:
        if items_in_row(vocabulary, [label]):
            continue
        if os.path.isfile(str(label)) or os.path.splitext(str(label))[1].lower() in _OF_FILES:
            raise Mistake(
                f"{label!r} is a file's name, and no item. For the baskets in it, give --baskets."
            )
        say(f"The rules do not know {label!r}.{suggestion(label, vocabulary.labels)}")
    return basket


def _respelt(labels: list[Hashable], vocabulary: Vocabulary, name: str) -> dict[Hashable, Hashable]:
    """A till may write capitals, and a spreadsheet drops leading zeros."""
    meant = {}
    for label in labels:
        items = sorted(vocabulary.items_by_loose_text.get(loose_text(label), ()))
        if len(alike := [vocabulary.labels[item] for item in items]) > 1:
            raise Mistake(f"{name} has {label!r}, which could be any of {listed(alike)}.")
        if alike:
            meant[label] = alike[0]
    if meant:
        say(f"In {name}, read {listed(list(meant))} as {listed(list(meant.values()))}.")
    return meant


def _in_stock(name: str, vocabulary: Vocabulary) -> list[Hashable]:
    """A line is one label, commas and all. Failing that it is a cell, as a spreadsheet saves it."""
    if Path(name).suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise Mistake(f"--only takes a text file with one item a line. Save {name} as one.")
    lines = [line for line in File(name).text().splitlines() if line.strip()]
    cells = [
        next(csv.reader([line]))[0] if line.startswith('"') else line.rstrip(",;") for line in lines
    ]
    known = _names(vocabulary)
    unknown = [each for each in labels_meant(cells, known) if each not in known]
    meant = _respelt(unknown, vocabulary, name)
    unknown = [each for each in unknown if each not in meant]
    if 0 < len(unknown) < len(lines):
        say(f"These lines of {name} are no known items: {listed(unknown)}.")
    return [*labels_meant([*lines, *cells], known), *meant.values()]


def _unwanted(texts: Sequence[str], vocabulary: Vocabulary) -> list[Hashable]:
    """Saved rules name only their own items, so a list of what is out of stock may have others."""
    known = _names(vocabulary) if texts else {}
    unwanted = labels_meant(texts, known)
    blocked_items(vocabulary, unwanted, None)  # which refuses a near miss
    for label in unwanted:
        if label not in known:
            say(f"--exclude: the rules have no item {label!r}.{suggestion(label, known)}")
    return unwanted


def _names(vocabulary: Vocabulary) -> dict[Hashable, None]:
    """All that can stand for items."""
    groups = (each for level in vocabulary.groups.values() for each in level.values)
    columns = (column.name for column in vocabulary.columns)
    return dict.fromkeys([*vocabulary.labels, *vocabulary.label_of_code, *groups, *columns])
