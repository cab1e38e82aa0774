"""Starts the viewer on the terminal, and leaves the terminal as it was found."""

import asyncio
import gc
import os
import signal
import sys

from logtui.log import Log
from logtui.sources.base import InputError
from logtui.tui.app import LogApp
from logtui.tui.viewer import Start, Viewer
from logtui.tui.workarounds import tolerate_invalid_keys


def view(log: Log, start: Start) -> int:
    """Returns the exit status."""
    start = start._replace(files=(*start.files, os.fstat(0)))
    _attach_terminal()
    tolerate_invalid_keys()
    app = LogApp(Viewer(log, start))
    gc.freeze()  # or each full collection would walk all the imported modules, and drop a frame
    stopped_by = asyncio.run(_run(app))
    if stopped_by:
        return 128 + stopped_by
    if log.inputs.error and not log.inputs.sources:
        raise InputError(log.inputs.error)
    log.inputs.close()
    log.inputs.poll()
    return app.return_code or log.inputs.exit_status or 0


async def _run(app: LogApp) -> int | None:
    loop = asyncio.get_running_loop()

    def stop(number: int, _: object) -> None:
        if not os.isatty(2):
            # The terminal has gone, and Textual's shutdown would wait for ever to write to it.
            # Temporary files have no name, and a command's supervisor always stops it.
            os._exit(128 + number)
        if not loop.is_closed():
            loop.call_soon_threadsafe(app.exit, number)

    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        if hasattr(signal, name):  # Windows has no SIGHUP
            signal.signal(getattr(signal, name), stop)
    return await app.run_async()


def _attach_terminal() -> None:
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
