"""The terminal: taking it over, and lending it to the shell or to an editor for a while."""

import codecs
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from textual.app import App, SuspendNotSupported

from logtui.sources.base import Inputs
from logtui.sources.errors import InputError


def attach() -> None:
    """Textual reads keys from descriptor 0 and draws on 2, so both must be the terminal."""
    if not os.isatty(0):
        try:
            terminal = os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR)
        except OSError:
            raise InputError("no terminal to read keys from; try --summary") from None
        os.dup2(terminal, 0)
        os.close(terminal)
    if not os.isatty(2):
        os.dup2(1, 2)
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        # Its input thread dies on a byte that is not UTF-8, such as é from a Latin-1 terminal.
        lenient = partial(codecs.getincrementaldecoder("utf-8"), errors="ignore")
        vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient


def stop_job(app: App[int], inputs: Inputs) -> None:
    """Ctrl+Z, as the terminal would do it. Returns when the job is in the foreground again.

    The shell takes over only once the whole job has stopped: `make`, or a pipe's producer, too.
    """
    if sys.platform == "win32":
        return
    import termios

    with suppress(SuspendNotSupported), app.suspend():
        inputs.send_signal(signal.SIGTSTP)
        with handled(signal.SIG_DFL, "SIGTSTP", "SIGCONT", "SIGTTOU"):
            os.killpg(0, signal.SIGTSTP)
            inputs.send_signal(signal.SIGCONT)
            with suppress(termios.error):
                termios.tcdrain(0)  # after `bg`, this stops the job again until `fg`


def run_in_foreground(app: App[int], words: list[str]) -> str:
    """Says what went wrong, if anything did."""
    # Ctrl+C is for the program. An ignored signal would stay ignored in it; a handled one does not.
    shielded = handled(lambda *_: None, "SIGINT", "SIGQUIT")
    with suppress(SuspendNotSupported), app.suspend(), shielded:
        try:
            status = subprocess.call(words)
        except OSError as error:
            return f"cannot run {words[0]}: {error.strerror}"
        return f"{words[0]} exited with {status}" if status else ""
    return "this terminal cannot be lent to an editor"


@contextmanager
def handled(handler: Callable[..., Any] | signal.Handlers, *names: str) -> Iterator[None]:
    """Of the signals that this system has."""
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
