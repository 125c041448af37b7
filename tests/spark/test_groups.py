"""The executors' side of a search, with the shuffle done by hand. These tests need no Spark."""

import random
import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pytest

from orangish.engine.itemsets.query import Query, Quota
from orangish.engine.lists import ItemLists
from orangish.engine.running import Runner
from orangish.errors import InvalidValue
from orangish.spark import executor, groups, rows
from orangish.spark.groups import Groups, ItemCounts, partition_keys
from orangish.spark.rows import CountedLists
from tests import oracle

N_ITEMS = 9


@pytest.fixture(autouse=True)
def _tiny_chunks(monkeypatch):
    monkeypatch.setattr(executor, "task_runner", lambda: Runner(1, False))
    monkeypatch.setattr(executor, "ITEMS_PER_PACKET", 40)
    monkeypatch.setattr(rows, "ITEMS_PER_PACKET", 20)
    monkeypatch.setattr(rows, "ITEMS_PER_CHUNK", 50)


def batches_of(baskets):
    column = pa.array(baskets, pa.list_(pa.int64()))
    return (pa.record_batch({"items": column[i : i + 4]}) for i in range(0, len(column), 4))


def planned(baskets, min_count, n_groups, **options):
    counts = Counter(item for basket in baskets for item in basket)
    ranked = sorted((item for item in counts if counts[item] >= min_count), key=counts.get)
    volumes = [sum(len(basket) for basket in baskets if item in basket) for item in ranked]
    items = ItemCounts(pa.array(ranked), np.array([counts[i] for i in ranked]), np.array(volumes))
    return Groups.plan(items, n_groups, **options), np.array(ranked, np.int32)


def shuffled(plan, baskets):
    received = defaultdict(list)
    for partition in (baskets[:1], [], baskets[1:]):
        for packet in plan.send(batches_of(partition)):
            received[packet["key"][0].as_py()].append(packet)
    return [iter(received[key]) for key in partition_keys(len(plan)).tolist()]


def pairs(part):
    return zip(part.lists.tuples(range(N_ITEMS)), part.counts.tolist(), strict=True)


@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("seed", range(25))
def test_each_itemset_comes_from_one_group(seed, kind):
    rng, baskets = random.Random(seed), oracle.random_rows(seed, 40, N_ITEMS)
    min_count, sizes = rng.randint(1, 8), range(rng.randint(1, 2), rng.choice([4, 10]))
    wanted = set(rng.sample(range(N_ITEMS), rng.choice([3, N_ITEMS])))
    plan, ranked = planned(baskets, min_count, rng.randint(1, 12), whole_baskets=kind != "frequent")
    quota = Quota(np.isin(ranked, list(wanted)), least=1)
    query = Query(min_count, ranked >= 0, 1000, kind, sizes[0], sizes[-1], (quota,))
    found = [
        pair
        for batches in shuffled(plan, baskets)
        for packet in executor.mine_group(plan, query, ranked, batches)
        for pair in pairs(CountedLists.of_packet(*packet.to_pylist()))
    ]
    every = oracle.of_kind(kind, oracle.frequent_by_levels(baskets, min_count), len(baskets))
    assert sorted(found) == [(s, n) for s, n in every.items() if len(s) in sizes and wanted & {*s}]


@pytest.mark.parametrize("seed", range(25))
def test_a_stream_splits_searches_that_find_too_many(seed, monkeypatch):
    rng, baskets = random.Random(seed), oracle.random_rows(seed, 30, N_ITEMS)
    monkeypatch.setattr(executor, "SETS_PER_SEARCH", rng.choice([1, 7, 1000]))
    min_count, max_size = rng.randint(1, 8), rng.choice([None, None, 1, 2, 4])
    plan, _ = planned(baskets, min_count, rng.randint(1, 4))
    batches = [
        batch
        for received in shuffled(plan, baskets)
        for batch in executor.stream_group(plan, min_count, max_size, received)
    ]
    found = [(tuple(sorted(r["items"])), r["freq"]) for batch in batches for r in batch.to_pylist()]
    every = oracle.frequent_by_levels(baskets, min_count)
    assert sorted(found) == [(s, n) for s, n in every.items() if len(s) <= (max_size or N_ITEMS)]
    assert max(len(batch["items"].values) for batch in batches) <= 40 + N_ITEMS


def test_a_stream_starts_before_the_end_is_in_sight(monkeypatch):
    monkeypatch.setattr(executor, "SETS_PER_SEARCH", 100)
    baskets = [list(range(40))] * 2  # a trillion itemsets
    plan, _ = planned(baskets, 1, 1)
    assert (
        next(executor.stream_group(plan, 1, None, *shuffled(plan, baskets)))["freq"][0].as_py() == 2
    )


def test_too_many_is_an_answer():
    baskets = [list(range(40))] * 2
    plan, ranked = planned(baskets, 1, 1)
    query = Query(1, ranked >= 0, 1000)
    [packet] = executor.mine_group(plan, query, ranked, *shuffled(plan, baskets))
    assert packet["key"][0].as_py() == executor.TOO_MANY


@pytest.mark.parametrize("later", [[[1, 2], [1]], [[1, 2]] * 3, []])
def test_changed_baskets_are_noticed(later):
    plan, _ = planned([[1, 2], [1, 2]], 1, 1)
    with pytest.raises(InvalidValue, match="have changed"):
        plan.receive(*shuffled(plan, later))


def test_groups_multiply_with_the_data():
    counts = np.full(10_000, 10**6, np.int64)
    plan = Groups.plan(ItemCounts(pa.array(range(len(counts))), counts, 10 * counts), 2)
    loads = np.add.reduceat(10 * counts * np.linspace(1, 0, len(counts)), plan.bounds[:-1])
    assert loads.max() < 2 * groups.ITEMS_PER_GROUP


def test_partition_counts():
    baskets = oracle.random_rows(0, 60, N_ITEMS)
    expected = oracle.count_all(baskets)
    sets = ItemLists.of(expected)
    [batch] = executor.count_partition(pa.array(range(N_ITEMS)), sets, batches_of(baskets))
    assert batch["count"].to_pylist() == list(expected.values())


@pytest.mark.parametrize("greatest", [255, 256, 65_536, 2**31 - 1])
def test_packets_hold_any_numbers(greatest):
    sent = CountedLists(ItemLists.of([[0, greatest], []]), np.array([greatest**2, 1]))
    back = CountedLists.of_packet(*sent.packet(0).to_pylist())
    assert [back.lists[i].tolist() for i in range(2)] == [[0, greatest], []]
    assert back.counts.tolist() == [greatest**2, 1]


def test_without_pyspark_the_error_names_the_extra():
    script = (
        "import sys; sys.modules['pyspark'] = None; import orangish.spark as s; s.SparkTable([])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MissingDependency: Mining on Spark needs pyspark" in run.stderr
