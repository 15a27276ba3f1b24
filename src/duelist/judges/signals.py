"""Let a run finish its calls in flight before a signal ends it."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

log = logging.getLogger("duelist.study")

_HANG_UP = getattr(signal, "SIGHUP", None)  # Windows has none.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, *([_HANG_UP] if _HANG_UP else []))


@contextmanager
def deferring(signals: Iterable[signal.Signals], on_first: Callable[[], None]) -> Iterator[None]:
    """Call `on_first` at the first signal, and raise KeyboardInterrupt at the next.

    A signal that the program ignores, as under nohup, or handles itself is left alone.
    """
    in_main = threading.current_thread() is threading.main_thread()
    defaults = (signal.default_int_handler, signal.SIG_DFL)
    usual = {each: handler for each in signals if in_main and (handler := signal.getsignal(each)) in defaults}
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    signalled = False

    def handle(number: int, _: object) -> None:
        nonlocal signalled
        _silence_closed(terminals)
        if not signalled:
            signalled = True
            on_first()
            log.warning("Waiting for the calls in flight; interrupt again to abandon them")
        elif number != _HANG_UP:  # Closing a terminal can send two: the shell's and the kernel's.
            raise KeyboardInterrupt

    for each in usual:
        signal.signal(each, handle)
    try:
        yield
    finally:
        for each, handler in usual.items():
            signal.signal(each, handler)


def _silence_closed(terminals: list[int]) -> None:
    """Discard output to a terminal that has been closed, since writing to it would raise."""
    for descriptor in terminals:
        if not os.isatty(descriptor):
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, descriptor)
            os.close(nowhere)
