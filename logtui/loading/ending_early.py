"""Input that is cut short, by a signal or by quitting, is still reported on."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from logtui.loading.log import Log
from logtui.sources.base import Inputs

# After a signal, the job has this long to print its last words, such as pytest's tracebacks.
LAST_WORDS_SECONDS = 3.0
# Quitting waits no longer than this for the rest of a big log to be read.
QUITTING_SECONDS = 3.0
_POLL_SECONDS = 0.01


@contextmanager
def signals_end_input(inputs: Inputs, following: bool = False) -> Iterator[list[int]]:
    """Meanwhile a signal ends a command, a pipe or the `following`, and not logtui. Lists them."""
    caught: list[int] = []
    timer = threading.Timer(LAST_WORDS_SECONDS, inputs.stop)

    def end_input(number: int, _: object) -> None:
        caught.append(number)
        if len(caught) == 1 and (inputs.running or following):  # `timeout` sends its signal twice
            inputs.lose(f"stopped by {signal.Signals(number).name}; this is what came until then")
            inputs.send_signal(number)
            timer.start()

    # Elsewhere than on POSIX, a read cannot be broken off.
    possible = (inputs.running or following) and os.name == "posix"
    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP] if possible else []
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, end_input) for number in heeded}
    try:
        yield caught
    finally:
        timer.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def stop_and_read(log: Log) -> bool:
    """End a viewer's input, and fold what is left of it; say whether there was time to."""
    inputs = log.inputs
    inputs.poll()
    if inputs.running:
        inputs.lose("logtui was quit before the output ended")
    inputs.stop()
    deadline = time.monotonic() + QUITTING_SECONDS
    while time.monotonic() < deadline:
        if not log.settled:
            log.step()
        elif not log.poll():
            if not (inputs.running or inputs.busy):
                return True
            time.sleep(_POLL_SECONDS)
    return False
