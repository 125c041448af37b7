"""How many cores this process may use."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_GROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, cpu_quota(_GROUPS, _MEMBERSHIP)))


@cache
def cpu_quota(groups: Path, membership: Path) -> float:
    """The cores' worth of time that Linux's control groups allow, as in a container.

    A container sees all of its host's cores, and more threads than its quota only make it stall.
    """
    folders = {groups, groups / "cpu"}
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(path.lstrip("/"))
                folders.update(groups / controllers / each for each in (own, *own.parents))
    quotas = [math.inf]
    for folder in folders:
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # versions 2 and 1
            with suppress(OSError, ValueError):  # no such group, or "max"
                quota, period = map(
                    int, " ".join((folder / name).read_text() for name in names).split()
                )
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)
