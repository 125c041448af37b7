"""How memory and shuffle volume grow with the baskets, on one machine and on Spark. Linux only."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import orangish as og
from benchmarks.common import arguments, fimi_baskets, in_fresh_process, peak_rise
from benchmarks.spark import cluster
from orangish.engine.lists import ItemLists
from orangish.spark import SparkTable, jobs
from orangish.spark.groups import Groups

SUPPORT = 0.001


def write_baskets(retail, n_baskets, path, seed):
    """Each is a random half of the items of two retail baskets, so that few are repeats."""
    rng = np.random.default_rng(seed)
    pairs = retail.take(rng.integers(len(retail), size=2 * n_baskets))
    items = np.where(rng.random(len(pairs.items)) < 0.5, pairs.items, -1)
    baskets = ItemLists(pairs.offsets[::2], items).normalized()
    column = pa.ListArray.from_arrays(baskets.offsets.astype(np.int32), baskets.items)
    pq.write_table(pa.table({"items": column}), path)


def on_one_machine(files):
    found = []

    def job():
        table = og.Table.from_baskets(pq.read_table(files))
        found.extend(og.AssociationRulesSparseInducer(support=SUPPORT).get_itemsets(table).counts)

    return peak_rise(job), len(found)


def shuffled_bytes(spark):
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(True)
    return sum(executors.apply(i).totalShuffleWrite() for i in range(executors.size()))


def worker_peak(spark):
    """The most MB that any of the executors' Python workers, which are reused, has held."""

    def report(batches):
        kilobytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
        return (pa.record_batch({"peak": [kilobytes / 1e3]}) for _ in batches)

    return max(spark.range(8, numPartitions=8).mapInArrow(report, "peak double").collect()).peak


def project(spark, file, n_projected):
    """Send one file's baskets to the groups that many more such baskets would have."""
    frame = spark.read.parquet(file)
    n_baskets = frame.count()
    items = jobs.count_items(frame, SUPPORT * n_baskets)
    items = items.take(np.argsort(items.counts, kind="stable"))
    scale = n_projected // n_baskets
    groups = Groups.plan(attrs.evolve(items, volumes=items.volumes * scale), 1)
    n_bytes, n_items = 0, Counter()
    for packet in groups.send(pq.ParquetFile(file).iter_batches(10_000)):
        n_bytes += packet.nbytes
        n_items[packet["key"][0].as_py()] += packet["n_items"][0].as_py() * scale
    print(
        f"{n_projected:,} baskets would send {len(groups):,} groups {n_bytes / n_baskets:.0f} "
        f"bytes a basket, uncompressed. Before it merges equal rows, the median group has "
        f"{np.median([*n_items.values()]):,.0f} items and the largest {max(n_items.values()):,}."
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[1, 4, 16], help="of a million")
    options = parser.parse_args()
    per_file = 10_000 if options.quick else 1_000_000
    retail = ItemLists.of([list(map(int, row)) for row in fimi_baskets(options.data, "retail")])
    with tempfile.TemporaryDirectory() as folder, cluster() as spark:
        files = [f"{folder}/{seed}.parquet" for seed in range(max(options.files))]
        for seed, file in enumerate(files):
            write_baskets(retail, per_file, file, seed)
        print(f"An idle worker holds {worker_peak(spark):.0f} MB.")
        for n_files in sorted(options.files):
            n_baskets, before = n_files * per_file, shuffled_bytes(spark)
            megabytes, n_itemsets = in_fresh_process(on_one_machine, files[:n_files])
            table = SparkTable(spark.read.parquet(*files[:n_files]))
            assert table.frequent_itemsets(SUPPORT).count() == n_itemsets
            print(
                f"{n_baskets:,} baskets, {n_itemsets:,} itemsets: {megabytes:.0f} MB on one "
                f"machine. Spark shuffles {(shuffled_bytes(spark) - before) / n_baskets:.1f} "
                f"bytes a basket, and a worker peaks at {worker_peak(spark):.0f} MB.",
                flush=True,
            )
        for n_projected in (16 * 10**6, 10**9):
            project(spark, files[0], n_projected)


if __name__ == "__main__":
    main()
