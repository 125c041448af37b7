"""Itemsets and rules from Python lists of strings, against PyFIM, mlxtend and rusket."""

import importlib
import resource
import warnings
from collections import Counter
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import fim

import orangish as og
from benchmarks.common import arguments, fimi_baskets, in_fresh_process, peak_rise, seconds

PEER_SECONDS = 60
PEER_BYTES = 12 << 30


class Job(NamedTuple):
    data: str
    count: int
    kind: str = "frequent"
    confidence: float = 0

    def __str__(self):
        return f"{self.data} {self.count}, {self.kind}"

    def ours(self, baskets, threads=None):
        inducer = og.AssociationRulesSparseInducer(min_count=self.count, threads=threads)
        if self.kind != "rules":
            return inducer.get_itemsets(baskets, kind=self.kind)
        inducer.confidence, inducer.max_right = self.confidence, 1
        return inducer(baskets)

    def tuples(self, baskets):
        """Our result as the Python objects that PyFIM makes."""
        found = self.ours(baskets)
        if self.kind != "rules":
            return list(zip(found.labels(), found.counts.tolist(), strict=True))
        arrays = found.arrays
        sides = (arrays.map_sides(side, tuple).tolist() for side in (arrays.right, arrays.left))
        return list(zip(*sides, arrays.n_applies_both.tolist(), strict=True))

    def pyfim(self, miner, baskets):
        options = {"target": {"frequent": "s"}.get(self.kind, self.kind[0]), "report": "a"}
        if self.kind == "rules":
            options |= {"conf": 100 * self.confidence, "mode": "o", "zmin": 2}
        return getattr(fim, miner)(baskets, supp=-self.count, **options)


JOBS = [
    Job("chess", 1598),
    Job("connect", 54046),
    Job("mushroom", 650),
    Job("retail", 9),
    Job("T10I4D100K", 20),
    Job("BMS-WebView-2", 24),
    Job("retail", 18, "rules", 0.5),
    Job("chess", 2238, "rules", 0.9),
    Job("connect", 30000, "closed"),
    Job("chess", 1100, "maximal"),
]
OTHER_JOBS = [
    Job("BMS-WebView-1", 36),
    Job("mushroom", 1200, "rules", 0.9),
    Job("retail", 9, "closed"),
    Job("BMS-WebView-2", 24, "closed"),
    Job("T10I4D100K", 50, "maximal"),
]
MINERS = ("eclat", "fpgrowth")


def check_same(job, baskets):
    """Returns the number of results. PyFIM leaves out the sets that are in every basket."""
    ours, theirs = job.tuples(baskets), job.pyfim("fpgrowth", baskets)
    if job.kind == "rules":
        theirs = [((right,), left, count) for right, left, count in theirs]
    found = Counter((*map(frozenset, sets), count) for *sets, count in ours)
    found.subtract((*map(frozenset, sets), count) for *sets, count in theirs)
    assert all(n == 0 or (n == 1 and key[-1] == len(baskets)) for key, n in found.items()), job
    return len(ours)


def speed(data, jobs):
    print("| Job | Results | orangish, s | PyFIM, s | Ratio | One thread | As tuples |")
    ratios = []
    for job in jobs:
        baskets = fimi_baskets(data, job.data)
        peer = min(seconds(partial(job.pyfim, miner, baskets)) for miner in MINERS)
        own = [seconds(partial(run, baskets)) for run in (job.ours, partial(job.ours, threads=1))]
        own.append(seconds(partial(job.tuples, baskets)))
        ratios.append([peer / each for each in own])
        row = " | ".join(f"{ratio:.1f}" for ratio in ratios[-1])
        print(f"| {job} | {check_same(job, baskets):,} | {own[0]:.3f} | {peer:.3f} | {row} |")
    means = " | ".join(f"{geometric_mean(column):.1f}" for column in zip(*ratios, strict=True))
    print(f"| Geometric mean | | | | {means} |")


def other_jobs(data, jobs):
    speed(data, OTHER_JOBS[: len(jobs)])


def rise(data, job, miner):
    baskets = fimi_baskets(data, job.data)
    return peak_rise(lambda: job.pyfim(miner, baskets) if miner else job.ours(baskets))


def memory(data, jobs):
    print("| Job | orangish, MB | PyFIM, MB |")
    for job in jobs:
        own, *peer = (in_fresh_process(rise, data, job, miner) for miner in (None, *MINERS))
        print(f"| {job} | {own:.0f} | {min(peer):.0f} |")


def threads(data, jobs):
    job = Job("chess", 170 if len(jobs) > 1 else 1100, "maximal")
    baskets = fimi_baskets(data, job.data)
    one, two = (seconds(partial(job.ours, baskets, n)) for n in (1, 2))
    print(f"{job}: one thread {one:.2f} s, two {two:.2f} s, ratio {one / two:.2f}")


def cost_of_copies(data, job, copies):
    baskets = [basket for _ in range(copies) for basket in fimi_baskets(data, job.data)]
    run = partial(job._replace(count=job.count * copies).ours, baskets)
    return peak_rise(run), seconds(run)


def scaling(data, jobs):
    print("| Job, on ten copies at the same support | Memory grows | Time grows |")
    for job in jobs:
        one, ten = (in_fresh_process(cost_of_copies, data, job, copies) for copies in (1, 10))
        print(f"| {job} | {ten[0] / one[0]:.1f} | {ten[1] / one[1]:.1f} |")


def one_hot_peer(data, job, package):
    """Seconds and results of a miner that needs a one-hot frame, made in its own way."""
    resource.setrlimit(resource.RLIMIT_DATA, (PEER_BYTES, PEER_BYTES))
    warnings.simplefilter("ignore")
    baskets, pd = fimi_baskets(data, job.data), importlib.import_module("pandas")
    support, sizes = (job.count - 0.5) / len(baskets), []
    if package == "rusket":
        import rusket

        encode = partial(rusket.from_transactions, baskets, min_item_count=job.count)
        miners = [rusket.fpgrowth, rusket.eclat]
    else:
        from mlxtend.frequent_patterns import fpgrowth
        from mlxtend.preprocessing import TransactionEncoder

        def encode():
            encoder = TransactionEncoder().fit(baskets)
            matrix = encoder.transform(baskets, sparse=True)
            return pd.DataFrame.sparse.from_spmatrix(matrix, columns=encoder.columns_)

        miners = [fpgrowth]
    best = min(
        seconds(lambda m=miner: sizes.append(len(m(encode(), support, use_colnames=True))), 1)
        for miner in miners
    )
    return best, sizes[0]


def others(data, jobs):
    print("| Job | orangish, s | mlxtend, s | rusket, s |")
    for job in (job for job in jobs if job.kind == "frequent"):
        baskets = fimi_baskets(data, job.data)
        cells, size = [f"{seconds(partial(job.ours, baskets)):.3f}"], len(job.ours(baskets))
        for package in ("mlxtend", "rusket"):
            run = in_fresh_process(one_hot_peer, data, job, package, timeout=PEER_SECONDS)
            differs = f" ({run[1]:,} itemsets)" if run and run[1] != size else ""
            cells.append(f"{run[0]:.2f}{differs}" if run else "did not finish")
        print(f"| {job} | {' | '.join(cells)} |")


def main():
    parts = {part.__name__: part for part in (speed, other_jobs, memory, threads, scaling, others)}
    options = arguments(__doc__, parts).parse_args()
    for name in options.parts:
        parts[name](options.data, [Job("mushroom", 2000)] if options.quick else JOBS)
        print(flush=True)


if __name__ == "__main__":
    main()
