"""Ctrl-C during long work, which stays on the caller's thread.

Python runs its handlers only between bytecodes, but writes each signal at once to a wakeup file. A thread
reads that, and stops the work. The KeyboardInterrupt is then raised as usual.
"""

import contextlib
import functools
import os
import signal
import threading
from collections.abc import Callable
from typing import TypeVar

from . import _core

Result = TypeVar("Result")

# Work on fewer elements ends before anyone could press a key, and watching costs microseconds.
_FEWEST_WATCHED = 1 << 18
_NEVER = _core.Stop()


class _Watcher:
    def __init__(self) -> None:
        self._reader, self.writer = os.pipe()
        os.set_blocking(self.writer, False)
        self.stop: _core.Stop | None = None
        self.replaced = -1  # the wakeup file of an event loop, which must still hear of every signal
        threading.Thread(target=self._watch, name="polykern-interrupts", daemon=True).start()

    def _watch(self) -> None:
        while signals := os.read(self._reader, 64):
            if (stop := self.stop) is not None and signal.SIGINT in signals:
                stop.request()
            if self.replaced != -1:
                with contextlib.suppress(OSError):
                    os.write(self.replaced, signals)


_watcher = functools.cache(_Watcher)
os.register_at_fork(after_in_child=_watcher.cache_clear)


def interruptibly(work: Callable[[_core.Stop], Result], elements: int = _FEWEST_WATCHED) -> Result:
    """Calls `work` with a Stop that Ctrl-C requests, unless the program handles that signal itself."""
    if (
        elements < _FEWEST_WATCHED
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        return work(_NEVER)
    watcher = _watcher()
    watcher.stop = stop = _core.Stop()
    watcher.replaced = replaced = signal.set_wakeup_fd(watcher.writer)
    try:
        return work(stop)
    finally:
        watcher.stop = None
        signal.set_wakeup_fd(replaced)
