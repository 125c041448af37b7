"""Ctrl-C at random moments of several jobs. Each must give KeyboardInterrupt, and soon."""

import faulthandler
import random
import signal
import time
from collections import Counter

import orangish as og
from benchmarks.common import arguments, fimi_baskets

SECONDS_TO_HANG = 30


def jobs(data):
    chess, few = og.Table.from_baskets(fimi_baskets(data, "chess")), [["a", "b", "c"]] * 3
    rules = og.AssociationRulesSparseInducer(chess, min_count=2500, max_right=1)
    return [
        lambda: og.AssociationRulesSparseInducer(few),
        lambda: og.AssociationRulesSparseInducer(chess, min_count=2500, confidence=0.9),
        lambda: og.AssociationRulesSparseInducer(min_count=1500).get_itemsets(chess, kind="closed"),
        lambda: og.SignificantRulesInducer(chess, max_left=2),
        lambda: og.sort(rules.copy(), ["lift", "support", "confidence"]),
        rules.non_redundant,
    ]


def interrupted(job, delay):
    """Repeat the job until an interrupt comes out of it, and say what happened."""
    deadline = time.perf_counter() + delay
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        while time.perf_counter() < deadline + 2:
            job()
    except BaseException as error:
        return type(error).__name__, time.perf_counter() - deadline
    return "lost", 0


def main():
    options = arguments(__doc__).parse_args()
    signal.signal(signal.SIGALRM, signal.default_int_handler)  # a timer in place of the key
    rng, outcomes, longest, choices = random.Random(0), Counter(), 0, jobs(options.data)
    for job in choices:
        job()  # so that imports are over
    for _ in range(20 if options.quick else 2000):
        faulthandler.dump_traceback_later(SECONDS_TO_HANG, exit=True)
        outcome, wait = interrupted(rng.choice(choices), rng.uniform(0.0001, 0.03))
        outcomes[outcome] += 1
        longest = max(longest, wait)
    print(f"{dict(outcomes)}; the longest wait was {longest:.2f} s.")


if __name__ == "__main__":
    main()
