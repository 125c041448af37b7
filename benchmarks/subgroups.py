"""Subgroups of a numeric outcome: false findings, and time beside pysubgroup.

pysubgroup needs an older NumPy, so --peer names the Python of an environment that has it.
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import orangish as og
from benchmarks.common import arguments, seconds
from benchmarks.outcomes import KINDS, no_subgroups
from benchmarks.scorecards import NUMBERS, table

TABLES = NUMBERS | {"ames": ("modeldata", "Sale_Price"), "stackoverflow": ("modeldata", "Salary")}

# Both cut numbers in five, and look for the best 20 of up to three conditions. The peer's time is
# that of its quickest exhaustive search, once for high means and once for low. It makes no test.
PEER = """
import sys, time, pandas as pd, pysubgroup as ps
data, start = pd.read_csv(sys.argv[1]), time.perf_counter()
conditions = ps.create_selectors(data, nbins=5, intervals_only=False, ignore=["outcome"])
for own in (data, data.assign(outcome=-data.outcome)):
    target, quality = ps.NumericTarget("outcome"), ps.StandardQFNumeric(0.5)
    task = ps.SubgroupDiscoveryTask(own, target, conditions, quality, 20, depth=3)
    getattr(ps, sys.argv[2])().execute(task)
print(time.perf_counter() - start)
"""
PATIENCE = 20


def luck(args):
    n_runs = 2 if args.quick else 200
    for kind in KINDS:
        runs = (og.discover(no_subgroups(kind, seed), class_var="cost") for seed in range(n_runs))
        print(f"{kind}: {sum(bool(each.together) for each in runs)} of {n_runs} runs", flush=True)


def speed(args):
    for name in list(TABLES)[: args.quick or None]:
        X, y = table(name, TABLES)
        frame = X.assign(outcome=y)
        ours = seconds(lambda frame=frame: og.discover(frame, class_var="outcome").together)
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder) / "table.csv", index=False)
            peer = peer_seconds(args.peer, path)
        print(
            f"{name}, {len(y):,} rows: {ours:.2f} s against {peer:.2f} s, {peer / ours:.1f} times",
            flush=True,
        )


def peer_seconds(python, path):
    """A search that is stopped counts as having taken PATIENCE."""
    times = [PATIENCE]
    for search in ("Apriori", "DFSNumeric"):
        command = [python, "-W", "ignore", "-c", PEER, path, search]
        with suppress(subprocess.TimeoutExpired):
            times.append(float(subprocess.check_output(command, timeout=PATIENCE).split()[-1]))
    return min(times)


PARTS = {"luck": luck, "speed": speed}


def main():
    parser = arguments(__doc__, PARTS)
    parser.add_argument("--peer", default=sys.executable, help="a Python that has pysubgroup")
    args = parser.parse_args()
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
