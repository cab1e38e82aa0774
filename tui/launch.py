"""Starts the viewer on the terminal, and leaves the terminal as it was found."""

import asyncio
import gc
import os
import threading
from collections.abc import Callable
from contextlib import closing

from logtui.loading.ending_early import stop_and_read
from logtui.loading.log import Log
from logtui.query.query import Query
from logtui.sources.errors import InputError
from logtui.tui.alerts import RESTORE_TITLE
from logtui.tui.app import LogApp
from logtui.tui.system import gc_tuning, terminal
from logtui.tui.viewer import Start, Viewer

_HUNG_UP = 1  # SIGHUP's number
_HANG_UP_CHECK_SECONDS = 0.5


def view(log: Log, start: Start, sum_up: Callable[[Query], None]) -> int:
    """Returns the exit status. A command or a pipe leaves no file behind, so it is summed up."""
    was_running = log.inputs.running
    start = start._replace(files=(*start.files, os.fstat(0)))
    terminal.attach()
    app = LogApp(Viewer(log, start))
    gc.freeze()  # or each full collection would walk all the imported modules, and drop a frame
    with gc_tuning.short_searches():
        stopped_by = asyncio.run(_run(app))
    if app.has_set_title:
        os.write(2, RESTORE_TITLE.encode())
    log = app.viewer.log  # of the command's last run
    with closing(log.inputs):
        if log.inputs.error and not log.inputs.sources:
            raise InputError(log.inputs.error)
        if was_running and stop_and_read(log):
            sum_up(Query(log, baseline=app.viewer.document.baseline))
    if stopped_by:
        return 128 + stopped_by
    return app.return_code or log.inputs.exit_status or 0


async def _run(app: LogApp) -> int | None:
    loop = asyncio.get_running_loop()

    def stop(number: int, _: object) -> None:
        _exit_if_terminal_closed(number)
        loop.call_soon_threadsafe(app.exit, number)

    def watch_terminal() -> None:
        """No SIGHUP comes if the shell ignores it, and Textual would spin on the dead terminal."""
        while not ended.wait(_HANG_UP_CHECK_SECONDS):
            _exit_if_terminal_closed(_HUNG_UP)

    ended = threading.Event()
    threading.Thread(target=watch_terminal, daemon=True).start()
    try:
        with terminal.handled(stop, "SIGTERM", "SIGHUP", "SIGINT"):
            return await app.run_async()
    finally:
        ended.set()


def _exit_if_terminal_closed(signal_number: int) -> None:
    """Textual's shutdown would wait for ever to write to it.

    Nothing is left behind: temporary files have no name, and a command's supervisor stops it.
    """
    if not os.isatty(2):
        os._exit(128 + signal_number)
