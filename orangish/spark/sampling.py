"""Purchase lines on a cluster, cut into parts of whole customers, each of which fits one machine.

`discover` searches one part, its sample. Customers fall into parts by a hash of their label, so the
sample is as independent as they are, and a test's guarantee holds on it. What was found is then
counted on every part. No customer is in two, so the parts' counts add up.
"""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any, TypeVar

import attrs

from orangish.common.wording import counted
from orangish.data.loading import load
from orangish.data.table import Table
from orangish.engine.running import Runner
from orangish.errors import InvalidValue, option
from orangish.formats.columns import MISSING_WORDS, find_columns
from orangish.formats.layouts.context import NOBODY
from orangish.spark import jobs, modules
from orangish.spark.frames import Lines, is_missing
from orangish.spark.groups import partition_keys
from orangish.spark.tasks import Batches, check_executors, map_batches, own_errors, task_runner

Result = TypeVar("Result")

_LINES_TO_GUESS = 10_000
_LINES_A_PACKET = 1 << 14
_SEED = 0


@attrs.frozen(eq=False, slots=False)
class Parts:
    lines: Lines
    options: Mapping[str, Any]  # for `read`
    most_lines: int

    @cached_property
    def _n_lines(self) -> int:
        check_executors(self.lines.df.sparkSession)
        return int(self.lines.df.count())

    @property
    def _n_parts(self) -> int:
        return math.ceil(self._n_lines / self.most_lines)

    @cached_property
    def _customer(self) -> Hashable:
        """The sample needs whole customers, so this one role is guessed from the first lines."""
        if self.options.get("customer") is not None:
            return self.options["customer"]  # type: ignore[no-any-return]
        roles = {name: self.options[name] for name in ("basket", "item")}
        top = self._fetched(self.lines.df.limit(_LINES_TO_GUESS))
        return load(top, "long", roles | {"time": False})[2].customer

    @cached_property
    def _parted(self) -> Any:
        """The lines, with the key of their part. A basket with no customer stands alone."""
        sql, df = modules.functions(), self.lines.df
        unit = sql.xxhash64(sql.lit(_SEED), *self.lines.keys)
        for position in find_columns(self.lines.names, self._customer, "customer", "the frame"):
            own, text = df[position], sql.trim(df[position].cast("string"))
            is_nobody = is_missing(own, df.schema[position].dataType) | text.isin(*MISSING_WORDS)
            known = sql.when(~(is_nobody | sql.lower(text).isin(*NOBODY)), own)
            first = sql.min(known).over(modules.sql().Window.partitionBy(*self.lines.keys))
            unit = sql.when(first.isNull(), unit).otherwise(sql.xxhash64(sql.lit(_SEED), first))
        keys = sql.array(*map(sql.lit, partition_keys(self._n_parts).tolist()))
        return df.withColumn("key", keys[sql.pmod(unit, sql.lit(self._n_parts)).cast("int")])

    @own_errors()
    def sample(self, needed: Iterable[Hashable], runner: Runner) -> tuple[Table, bool]:
        """A table of one part, and whether that is all. Columns that are `needed` are kept."""
        if self._n_parts <= 1:
            lines = self._fetched(self.lines.df)
            return _table_of(lines, self.options, needed, runner), True
        sizes = sorted(self._parted.groupBy("key").count().select("count", "key").collect())
        n_lines, key = sizes[(len(sizes) - 1) // 2]  # the middle one holds no giant customer
        if n_lines > 3 * self.most_lines:
            raise InvalidValue(
                f"The customers in {self._customer!r} have too many lines each for a sample of "
                f"{self.most_lines:,}. Raise " + option("sample_lines") + ", or name another "
                "column as " + option("customer") + "."
            )
        lines = self._fetched(self._parted.where(f"key = {key}").drop("key"))
        # A code's commonest name could differ between the parts.
        options = {**self.options, "customer": self._customer, "item_code": False}
        table = _table_of(_in_order(lines, self._sort_keys), options, needed, runner)
        units = "customers" if self._customer is not False else "baskets"
        note = (
            f"Searched a sample of whole {units}: {n_lines:,} of {counted(self._n_lines, 'line')}. "
            "All figures of changes and differences are the sample's, as are the other notes, the "
            "p-values, odds ratios and waits. Elsewhere, counts, confidence, lift, customers and "
            "revenue are of all the data. What chance would give, and so excess and adjusted lift, "
            "and the number of visits are scaled up from the sample."
        )
        return table.with_store(table.store, [note]), False

    @own_errors()
    def map(self, work: Callable[[Table], Result], sample: Table) -> list[Result]:
        """What `work` gives for each part, read as the sample was."""
        assert sample.plan is not None
        task = partial(_on_part, work, self.lines.names, sample.plan.options, self._sort_keys)
        parts = self._parted.repartition(self._n_parts, "key").drop("key")
        results = map_batches(parts, task, "result binary").collect()
        return [pickle.loads(each.result) for each in results]

    @cached_property
    def _sort_keys(self) -> list[int]:
        """Lines come from a shuffle in any order. Sorted by these, they always read alike."""
        names, find = self.lines.names, partial(find_columns, source="the frame")
        first = [
            *find(names, self.options["basket"], "basket"),
            *find(names, self._customer, "customer"),
        ]
        return list(dict.fromkeys([*first, *range(len(names))]))

    def _fetched(self, frame: Any) -> Any:
        """A frame's lines on the driver, in their order, as an Arrow table."""
        arrow = modules.arrow()
        with jobs.numbered(map_batches(frame, _as_packets, "lines binary")) as packets:
            listed = packets.select("id", modules.functions().length("lines")).collect()
            if not listed:
                raise InvalidValue("The frame has no lines.")
            fetched = jobs.transfers(packets, *zip(*sorted(listed), strict=True))
            parts = [arrow.ipc.open_stream(bytes(each.lines)).read_all() for each in fetched]
        return arrow.concat_tables(parts).rename_columns(self.lines.names)


def _table_of(
    lines: Any, options: Mapping[str, Any], needed: Iterable[Hashable], runner: Runner
) -> Table:
    return Table.from_store(*load(lines, "long", options, needed=list(needed), runner=runner))


def _in_order(lines: Any, keys: list[int]) -> Any:
    plain = lines.rename_columns(list(map(str, range(lines.num_columns))))
    return plain.sort_by([(str(key), "ascending") for key in keys]).rename_columns(
        lines.column_names
    )


def _as_packets(batches: Batches) -> Batches:
    arrow = modules.arrow()
    for batch in batches:
        for start in range(0, len(batch), _LINES_A_PACKET):
            packet, options = (
                arrow.BufferOutputStream(),
                arrow.ipc.IpcWriteOptions(compression="zstd"),
            )
            with arrow.ipc.new_stream(packet, batch.schema, options=options) as stream:
                stream.write(batch.slice(start, _LINES_A_PACKET))
            yield arrow.RecordBatch.from_pydict({"lines": [packet.getvalue().to_pybytes()]})


def _on_part(
    work: Callable[[Table], Any],
    names: list[str],
    options: dict[str, Any],
    sort_keys: list[int],
    batches: Batches,
) -> Batches:
    arrow = modules.arrow()
    if held := list(batches):
        lines = _in_order(arrow.Table.from_batches(held).rename_columns(names), sort_keys)
        del held
        roles = {name: value for name, value in options.items() if name != "layout"}
        result = work(_table_of(lines, roles, (), task_runner()))
        yield arrow.RecordBatch.from_pydict({"result": [pickle.dumps(result)]})
