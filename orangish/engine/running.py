"""Kernels run on threads, so that the caller's thread is free for Ctrl-C and a progress bar."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar, cast

import attrs

from orangish.common import checks
from orangish.common.cores import usable_cores
from orangish.engine.control import Control
from orangish.engine.threads import SECONDS_BETWEEN_POLLS, Call

Result = TypeVar("Result")
Task = TypeVar("Task")

_SPARE_THREADS = 16  # beyond the cores, more would only cost memory
_POLLS_BEFORE_BAR = 10


@attrs.frozen
class Runner:
    """How a search uses the machine. None means all cores, and a bar where someone can see it."""

    threads: int | None = None
    progress: bool | None = None

    @classmethod
    def checked(cls, threads: object, progress: object = None) -> Runner:
        """From the user's own arguments."""
        return cls(
            checks.optional(checks.whole_number)("threads", threads),
            checks.optional(checks.flag)("progress", progress),
        )

    @property
    def n_threads(self) -> int:
        cores = usable_cores()
        return min(self.threads or cores, cores + _SPARE_THREADS)

    def run(
        self,
        work: Callable[[Control], Result],
        description: str,
        total: int,
        max_threads: int | None = None,
    ) -> list[Result]:
        """Call `work` once on each thread. The calls share out `total` steps among themselves.

        An exception in one call, or Ctrl-C, stops the others and is raised when all have ended.
        With `max_threads=0` the work is too brief to be worth a thread, and runs on the caller's.
        """
        if max_threads == 0:
            return [work(Control())]
        threads = self.n_threads if max_threads is None else min(self.n_threads, max_threads)
        control = Control()
        calls = [Call(partial(_stopping_on_error, work, control)) for _ in range(threads)]
        try:
            for call in calls:
                call.start()
            self._watch(calls, control, description, total)
        except BaseException:
            control.stop()
            for call in calls:
                while not (call.withdraw() or call.wait()):
                    pass
            raise
        # Any one call does all the work that is left, so the caller steps in only if none ran.
        ended = [call for call in calls if call.has_ended]
        return [call.result() for call in ended or calls[:1]]

    def map(
        self, start: Callable[[], Callable[[Task], Result]], tasks: Sequence[Task], description: str
    ) -> list[Result]:
        """The results of short tasks, in order. Each thread calls `start` for its own function."""
        waiting = iter(enumerate(tasks))
        results: dict[int, Result] = {}

        def work(control: Control) -> None:
            function = start()
            for place, task in waiting:
                if control.stopped:
                    break
                results[place] = function(task)
                control.advance(1)

        self.run(work, description, len(tasks), len(tasks) if len(tasks) > 1 else 0)
        return [results[place] for place in range(len(tasks))]

    def in_order(
        self,
        tasks: Iterator[tuple[Task, int]],
        prepare: Callable[[Task], Result],
        steps: Sequence[Callable[[Result], Result]],
        description: str,
        total: int,
    ) -> None:
        """Pass tasks along an assembly line. Each comes with its share of `total`.

        Any number are prepared at once. Then each step takes one at a time, in their order, so
        steps may keep state. A task stays on one thread, and so in that core's cache.
        """
        first = list(islice(tasks, 2))
        waiting, taking = enumerate(chain(first, tasks)), threading.Lock()
        n_passed, turn = [0] * len(steps), threading.Condition()

        def work(control: Control) -> None:
            while not control.stopped:
                with taking:
                    number, (task, share) = next(waiting, (-1, (None, 0)))
                if number < 0:
                    return
                result = prepare(cast(Task, task))
                for place, step in enumerate(steps):
                    with turn:
                        while n_passed[place] < number:
                            if control.stopped:
                                return
                            turn.wait(SECONDS_BETWEEN_POLLS)
                    result = step(result)
                    with turn:
                        n_passed[place] += 1
                        turn.notify_all()
                control.advance(share)

        self.run(work, description, total, 2 * len(steps) + _SPARE_THREADS if first[1:] else 0)

    def run_alone(self, work: Callable[[Control], Result], description: str) -> Result:
        """Call `work`, which cannot be shared out, on one thread."""
        return self.run(work, description, total=1, max_threads=1)[0]

    def _watch(
        self, calls: list[Call[Any]], control: Control, description: str, total: int
    ) -> None:
        """Wait for the calls, with a progress bar once they have taken a second."""
        polls = _polls(calls)
        for _ in islice(polls, _POLLS_BEFORE_BAR):
            pass
        shown = _has_audience() if self.progress is None else self.progress
        if shown and next(polls, False):
            with _bar(description, total, control.done) as bar:
                for _ in polls:
                    bar.n = min(control.done, total)
                    bar.refresh()
        for _ in polls:
            pass


ALL_CORES = Runner()


def _stopping_on_error(work: Callable[[Control], Result], control: Control) -> Result:
    try:
        return work(control)
    except BaseException:
        control.stop()
        raise


def _polls(calls: list[Call[Any]]) -> Iterator[bool]:
    """Yields after each brief wait, until all the calls are over."""
    for call in calls:
        while not call.wait():
            yield True


def _bar(description: str, total: int, done: int) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # or tqdm would start a `threading.Thread` of its own

    return Bar(
        desc=description,
        total=total,
        bar_format="{l_bar}{bar}| {elapsed}, {remaining} left",
        leave=False,
        initial=min(done, total),
    )


def _has_audience() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
