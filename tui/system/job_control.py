"""Giving the terminal to the shell or to an editor for a while. The screen is put away first."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from logtui.sources.base import Inputs


def stop_job(inputs: Inputs) -> None:
    """Ctrl+Z, as the terminal would do it. Returns when the job is in the foreground again.

    The shell takes over only once the whole job has stopped: `make`, or a pipe's producer, too.
    """
    if sys.platform == "win32":
        return
    import termios

    inputs.send_signal(signal.SIGTSTP)
    with _handled(signal.SIG_DFL, "SIGTSTP", "SIGCONT", "SIGTTOU"):
        os.killpg(0, signal.SIGTSTP)
        inputs.send_signal(signal.SIGCONT)
        with suppress(termios.error):
            termios.tcdrain(0)  # after `bg`, this stops the job again until `fg`


def run_in_foreground(words: list[str]) -> str:
    """Says what went wrong, if anything did."""
    # Ctrl+C is for the program. An ignored signal would stay ignored in it; a handled one does not.
    with _handled(lambda *_: None, "SIGINT", "SIGQUIT"):
        try:
            status = subprocess.call(words)
        except OSError as error:
            return f"cannot run {words[0]}: {error.strerror}"
    return f"{words[0]} exited with {status}" if status else ""


@contextmanager
def _handled(handler: Callable[..., Any] | signal.Handlers, *names: str) -> Iterator[None]:
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
