"""What the benchmarks share: arguments, data, timing and memory."""

import argparse
import gzip
import multiprocessing
import re
import time
from pathlib import Path


def arguments(description, parts=()):
    """A parser with --data, --quick and, if there are any, the parts to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="holds fimi/, real/ and uci/")
    parser.add_argument("--quick", action="store_true", help="only check that it works")
    if parts:
        parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    return parser


def fimi_baskets(data, name):
    with gzip.open(data / "fimi" / f"{name}.dat.gz", "rt") as file:
        return [line.split() for line in file]


def seconds(job, repeats=3):
    """The best time. The collector stays on, and freeing the result is not timed."""

    def once():
        start = time.perf_counter()
        _result = job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def pyfim_unit(data):
    """PyFIM's seconds for chess at count 1598, which scales times to the machine."""
    import fim

    chess = fimi_baskets(data, "chess")
    return min(seconds(lambda m=miner: m(chess, supp=-1598)) for miner in (fim.eclat, fim.fpgrowth))


def peak_rise(job):
    """By how many MB the resident memory peaks above its present size during a job. Linux only."""

    def megabytes(field):
        return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    job()
    return megabytes("VmHWM") - before


def in_fresh_process(function, *args, timeout=None):
    """The function's result, or None if it runs out of time or its process dies."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_result, args=(sender, function, args))
    process.start()
    sender.close()
    try:
        if not receiver.poll(timeout):
            process.kill()
        return receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()


def _send_result(sender, function, args):
    sender.send(function(*args))


def run_parts(description, *parts):
    """Run the parts that the command line names. Each takes the data's folder and `quick`."""
    by_name = {part.__name__: part for part in parts}
    options = arguments(description, list(by_name)).parse_args()
    for name in options.parts:
        print(by_name[name].__doc__, flush=True)
        by_name[name](options.data, options.quick)
