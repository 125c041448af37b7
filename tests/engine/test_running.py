import _thread
import itertools
import signal
import subprocess
import sys
import threading
import time
from itertools import count

import pytest

import orangish as og
from orangish.engine import running, threads
from orangish.engine.running import Runner
from tests.oracle import random_rows


def test_one_threads_error_stops_the_others():
    first = threading.Lock()

    def work(control):
        if first.acquire(blocking=False):
            raise ZeroDivisionError
        while not control.stopped:
            time.sleep(0.001)

    with pytest.raises(ZeroDivisionError):
        Runner(threads=3).run(work, "Working", 1)


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (False, False), (None, False)])
def test_long_work_shows_a_bar(monkeypatch, capsys, progress, shown):
    monkeypatch.setattr(running, "_POLLS_BEFORE_BAR", 0)
    polled, wait = threading.Semaphore(0), threads.Call.wait
    monkeypatch.setattr(threads, "SECONDS_BETWEEN_POLLS", 0.001)
    monkeypatch.setattr(threads.Call, "wait", lambda call: polled.release() or wait(call))

    def work(control):
        control.advance(1)
        while polled.acquire(blocking=False):
            pass
        for _ in range(4):
            polled.acquire()

    Runner(1, progress).run(work, "Working", 4)
    assert ("Working:  25%" in capsys.readouterr().err) == shown


@pytest.fixture
def interruptible():
    """A shell starts background jobs with Ctrl-C ignored."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_ends_a_search_and_leaves_the_interpreter_usable():
    endless = og.AssociationRulesSparseInducer(min_count=20, min_size=45)
    baskets = og.Table.from_baskets(random_rows(1, 3000, 120, 0.5))
    timer = threading.Timer(0.3, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        endless.get_itemsets(baskets, kind="maximal")
    timer.join()
    assert len(og.AssociationRulesSparseInducer([["a", "b"]])) == 2


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_at_any_step_of_a_run_stops_every_call():
    def work(control):
        running_now.append(1)
        time.sleep(0.002)
        running_now.pop()

    def interrupting(frame, event, argument):
        if not frame.f_globals["__name__"].startswith("orangish"):
            return None
        frame.f_trace_opcodes = True
        if next(steps) == step:
            raise KeyboardInterrupt
        return interrupting

    running_now = []
    for step in itertools.count():  # noqa: B007
        steps, before = itertools.count(), sys.gettrace()
        sys.settrace(interrupting)
        try:
            Runner(2).run(work, "Working", 1)
        except KeyboardInterrupt:
            assert not running_now
        else:
            break
        finally:
            sys.settrace(before)
    assert step > 100


def refuse(*_):
    raise RuntimeError("can't start new thread")


@pytest.mark.parametrize("start", [refuse, lambda *_: None], ids=["refused", "dies on starting"])
def test_work_is_done_without_any_thread(monkeypatch, start):
    monkeypatch.setattr(threads._thread, "start_new_thread", start)
    monkeypatch.setattr(threads, "_POLLS_TO_BEGIN", 0)
    assert len(og.AssociationRulesSparseInducer([["a", "b", "c"]])) == 12


def test_a_thread_may_outlive_the_main_script():
    script = (
        "import threading, orangish as og\n"
        "def mine():\n"
        "    threading.main_thread().join()\n"
        "    print(len(og.AssociationRulesSparseInducer([['a', 'b', 'c']])))\n"
        "threading.Thread(target=mine).start()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "12\n", done.stderr


@pytest.mark.parametrize("threads", [1, 4])
def test_each_step_takes_its_tasks_in_order(threads):
    seen = [[], []]

    def prepare(task):
        time.sleep(0.001 * (task % 3))
        return task

    steps = [lambda task, own=own: own.append(task) or -task for own in seen]
    Runner(threads).in_order(((task, 1) for task in range(30)), prepare, steps, "", 30)
    assert seen == [list(range(30)), list(range(0, -30, -1))]


def test_a_task_that_fails_stops_those_behind_it():
    seen = []
    with pytest.raises(ZeroDivisionError):
        Runner(4).in_order(
            ((n, 1) for n in count()), lambda n: n + 0 // (n - 5), [seen.append], "", 1
        )
    assert seen == list(range(len(seen)))
    assert len(seen) <= 5
