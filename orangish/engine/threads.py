"""A function call on a thread of its own, which Ctrl-C cannot leave in a broken state.

Python raises KeyboardInterrupt between any two steps of the main thread. `threading.Thread` and
`concurrent.futures` take and release locks in several steps, so an interrupt there can leave a
lock held for good, or be swallowed by a clean-up callback. Executors also refuse work once the
main script has ended. Here every step that the caller takes is one operation in C, and can be
repeated without harm.
"""

from __future__ import annotations

import _thread
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")

SECONDS_BETWEEN_POLLS = 0.1  # waits are short because on Windows Ctrl-C does not end one
_POLLS_TO_BEGIN = 30  # a thread that has not begun by then is taken to have died on starting


class Call(Generic[Result]):
    """Calls `function` at most once: on a new thread or, failing that, in `result`."""

    def __init__(self, function: Callable[[], Result]) -> None:
        self._function = function
        self._claim: dict[str, str] = {}
        self._n_polls = 0
        self._ended = _thread.allocate_lock()
        self._ended.acquire()
        self.has_ended = False
        self.error: BaseException | None = None

    def start(self) -> None:
        try:
            _thread.start_new_thread(self._run_on_thread, ())
        except (RuntimeError, MemoryError):  # the system has no thread to give
            self.withdraw()

    def withdraw(self) -> bool:
        """Keep the thread from beginning the call. Returns False if it has begun already."""
        return self._claim.setdefault("by", "caller") == "caller"

    def wait(self) -> bool:
        """Wait briefly. Returns whether the call has ended, or its thread will never begin it."""
        self._n_polls += 1
        is_overdue = self._n_polls > _POLLS_TO_BEGIN or bool(self._claim)
        if self.has_ended or (is_overdue and self.withdraw()):
            return True
        return self._ended.acquire(timeout=SECONDS_BETWEEN_POLLS)

    def result(self) -> Result:
        """Wait for the function's result or exception. If no thread ran it, run it here."""
        while not self.wait():
            pass
        if not self.has_ended:
            return self._function()
        if self.error is not None:
            raise self.error
        return self._result

    def _run_on_thread(self) -> None:
        if self._claim.setdefault("by", "thread") != "thread":
            return
        try:
            self._result = self._function()
        except BaseException as error:
            self.error = error
        finally:
            self.has_ended = True
            self._ended.release()
