"""Baskets in a Spark DataFrame, as a source for the sparse inducer."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NoReturn, Unpack

from orangish.common import checks
from orangish.common.memory import within_memory
from orangish.engine.itemsets.query import FoundSets, Query, count_threshold
from orangish.engine.lists import Counts, ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.formats.columns import find_columns
from orangish.formats.options import LineOptions, check_layout_takes, checked_options
from orangish.items.vocabulary import Vocabulary
from orangish.items.weights import Scale
from orangish.spark import jobs
from orangish.spark.frames import Lines, baskets_of_arrays
from orangish.spark.groups import ItemCounts
from orangish.spark.sampling import Parts
from orangish.spark.tasks import check_executors, own_errors


@within_memory
class SparkTable:
    """Baskets that stay on a Spark cluster, for `AssociationRulesSparseInducer` and `discover`.

    A null basket counts as an empty one. Null, NaN and empty text are no items, and an item counts
    once in a basket. Ids are -2, -3, ... in the order of the labels.

    No job runs until the table is mined. A search reads the frame three times, so cache a frame
    that is costly to compute. The table remembers what it has counted: make a new one when the
    data changes.

    Parameters
    ----------
    df : pyspark.sql.DataFrame
        One basket a row.
    items : str, default "items"
        A column of arrays of text, numbers, dates, booleans or bytes.
    """

    scale = Scale()  # baskets have no weights

    def __init__(self, df: Any, items: str = "items") -> None:
        self._baskets = baskets_of_arrays(df, items)
        self._lines: Lines | None = None
        self._parts: Parts | None = None

    @classmethod
    def from_long(
        cls,
        df: Any,
        basket: str | Sequence[str],
        item: str,
        quantity: str | bool | None = None,
        *,
        price: Hashable = None,
        amount: Hashable = None,
        sample_lines: int = 5_000_000,
        **options: Unpack[LineOptions],
    ) -> SparkTable:
        """Group purchase lines into baskets, as `Table.from_long` does.

        Lines with any part of the key missing, with no item, or with a quantity of zero or less
        are dropped, and a basket with no line left is no row.

        Parameters
        ----------
        df : pyspark.sql.DataFrame
            One purchase a row.
        basket : str or list of str
            The column or columns that identify a basket.
        item : str
            The column of items.
        quantity : str or False, optional
            By default, a column named ``quantity`` or ``qty``. False keeps returns too.
        price, amount, customer, time, place : str or False, optional
            For `discover`, as are the other options of `Table.from_long`. A role that is not given
            is worked out as it is there.
        sample_lines : int, default 5,000,000
            About the most lines that `discover` holds in the driver, or in one task.

        Returns
        -------
        SparkTable
        """
        lines = Lines(df, basket, item, quantity)
        table = cls(lines.baskets())
        roles = {
            "basket": basket,
            "item": item,
            "quantity": quantity,
            "price": price,
            "amount": amount,
        }
        given = checked_options({**roles, **options})
        check_layout_takes("long", given)
        for role in given.keys() & {"customer", "time", "place", "price", "amount"}:
            find_columns(lines.names, given[role], role, "the Spark DataFrame")
        table._lines = lines
        table._parts = Parts(lines, given, checks.whole_number("sample_lines", sample_lines))
        return table

    def frequent_itemsets(
        self,
        support: float | None = None,
        *,
        min_count: int | None = None,
        max_size: int | None = None,
    ) -> Any:
        """The frequent itemsets as a Spark DataFrame, like MLlib's ``freqItemsets``.

        The items are counted at once. The search runs with each action on the result, which is
        never gathered in one place, so it has no limit on its size.

        Parameters
        ----------
        support : float, default 0.3
            Least share of the baskets that hold an itemset.
        min_count : int, optional
            The same as a count, in place of `support`.
        max_size : int, optional
            Most items in an itemset.

        Returns
        -------
        pyspark.sql.DataFrame
            The columns are ``items``, an array with the rarest item first, and ``freq``.
        """
        max_size = checks.optional(checks.whole_number)("max_size", max_size)
        support = checks.share_of_rows("support", 0.3 if support is None else support)
        least = count_threshold(
            support, checks.optional(checks.count)("min_count", min_count), self.total
        )
        return jobs.frequent_itemsets(self._baskets, self._size[1], least, max_size)

    @cached_property
    def notes(self) -> list[str]:
        """What `from_long` dropped, with counts. Reading this runs a job."""
        with own_errors():
            return self._lines.notes() if self._lines else []

    @property
    def total(self) -> int:
        """The number of baskets."""
        return self._size[0]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """All the items that occur."""
        return Vocabulary.of_labels(self._items.labels.to_pylist())

    @property
    def parts(self) -> Parts:
        """For `discover`: the lines in parts of whole customers."""
        if self._parts is None:
            raise InvalidValue(
                "discover needs purchase lines, with their customers and times. Make the table "
                "with SparkTable.from_long, after pyspark.sql.functions.explode if need be."
            )
        return self._parts

    def mine(self, query: Query, runner: Runner) -> FoundSets:
        """For inducers: search on the executors, and gather the itemsets."""
        if query.kind == "generators":
            raise InvalidValue(
                "kind='generators' cannot be found on Spark, where a set and its subsets are "
                "counted on different executors. Use 'frequent', 'closed' or 'maximal'."
            )
        return jobs.mine(self._baskets, self._size[1], self._items, query)

    def count(self, sets: ItemLists, runner: Runner) -> Counts:
        """For inducers: how many baskets hold each set."""
        return jobs.count(self._baskets, self._items.labels, sets)

    def examples(self) -> NoReturn:
        """For inducers: refuses `store_examples`."""
        raise InvalidValue(
            "store_examples=True cannot work on a SparkTable, whose baskets have no row numbers "
            "and never come to the driver. Leave it out, and find a rule's baskets by filtering "
            "the frame with pyspark.sql.functions.array_contains."
        )

    def __iter__(self) -> NoReturn:
        raise InvalidValue(
            "A SparkTable's baskets stay on the cluster, and only AssociationRulesSparseInducer, "
            "discover and frequent_itemsets work there. For anything else, fetch a sample: "
            "Table.from_baskets(df.sample(0.01).select('items').toArrow())."
        )

    def __repr__(self) -> str:
        return f"<SparkTable of {self._baskets.schema[0].dataType.simpleString()}>"

    @cached_property
    def _size(self) -> tuple[int, int]:
        check_executors(self._baskets.sparkSession)
        return jobs.measure(self._baskets)

    @cached_property
    def _items(self) -> ItemCounts:
        return jobs.count_items(self._baskets, 1)
