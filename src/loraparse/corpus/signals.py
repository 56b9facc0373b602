"""Turning the signals that would end the process at once into an ordinary exit, so that clean-up code runs."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def exit_on_signals() -> list[signal.Signals]:
    """Handle SIGTERM and SIGHUP, unless the program has its own handlers. Returns the signals that are now handled."""
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    unhandled = [number for number in fatal if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    return unhandled


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """`exit_on_signals`, for the length of a block."""
    handled = exit_on_signals()
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
