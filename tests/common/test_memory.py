import inspect
import subprocess
import sys

import numpy as np
import pytest

import orangish as og
from orangish.common.memory import within_memory

# These hold one rule, row or step, or only figures.
SMALL = {"AssociationRule", "Domain", "Finding", "HitRate", "Instance", "Plan", "Recommendation"}
SMALL |= {
    "Section",
    "SignificanceTest",
    "Value",
    "new_meta_id",
    "explain",
    "local_session",
    "rule_key",
}

CAPPED = """
import resource, numpy as np, scipy.sparse, scipy.special, orangish as og

rng, n = np.random.default_rng(0), 400_000
flags = rng.random((n, 30)) < 0.3
table = og.Table.from_onehot(flags)
table.customers = rng.integers(9000, size=n)
table.times = np.datetime64("2024") + np.arange(n).astype("m8[m]")
rules = og.AssociationRulesSparseInducer(table, support=0.02, confidence=0.1, max_right=1)
jobs = [
    lambda: og.read(flags),
    lambda: og.SignificantRulesInducer(table),
    lambda: str(og.discover(table)),
    lambda: og.Recommender(table),
    table.sequences,
    lambda: rules.p_values(table),
    lambda: rules.intervals(table),
    lambda: rules.compare(table, "month"),
    lambda: og.AssociationRulesSparseInducer(table, min_count=3),
]
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (4 << 20), -1))
hog = []
try:  # what earlier steps have freed would otherwise be enough
    while True:
        hog.append(np.empty(1 << 21, np.uint8))
except MemoryError:
    hog.pop()
for job in jobs:
    try:
        job()
    except og.OrangishError as error:
        print("memory" in str(error))
"""


@pytest.mark.parametrize(
    "package", ["classification", "frequent_patterns", "plot", "spark", "teach", ""]
)
def test_everything_public_that_can_be_large_is_wrapped(package):
    module = getattr(og, package) if package else og
    for name in set(module.__all__) - SMALL:
        public = getattr(module, name)
        if inspect.isfunction(public):
            assert public.is_within_memory, name
        elif inspect.isclass(public) and package != "teach" and not issubclass(public, Exception):
            methods = [each for own, each in vars(public).items() if own[0] != "_"]
            assert all(each.is_within_memory for each in filter(inspect.isfunction, methods)), name


def test_the_error_is_a_memory_error_too_and_holds_no_arrays():
    with pytest.raises(MemoryError, match="Use fewer rows") as caught:
        within_memory(lambda: np.empty(1 << 60, np.uint8))()
    assert isinstance(caught.value, og.OrangishError)
    assert caught.value.__context__ is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_under_a_cap_on_memory_features_give_our_own_error():
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert done.stdout == "True\n" * 9, done.stderr[-2000:]
