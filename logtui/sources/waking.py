"""Tells the viewer when to poll: on a file event, when a thread has read more, or after a while.

Events make following quick. Polling makes it certain, since a write from another host to NFS or
Lustre raises no event.
"""

import atexit
import contextlib
import os
import threading
from collections.abc import Callable

POLL_SECONDS = 0.25
# Thousands of files are polled less often, so that an idle viewer spends this share of its time.
IDLE_SHARE = 0.005
MAX_POLL_SECONDS = 5.0
# watchfiles reports an event after one or two of these, and wakes up once in each when idle.
EVENT_STEP_MS = 15


class Waker:
    def __init__(self) -> None:
        self.files: set[str] = set()  # to be watched, from the first wait on
        self.folders: set[str] = set()
        self.poll_cost = 0.0  # in seconds
        self._due = False
        self._notify: Callable[[], object] | None = None
        self._watchers: list[threading.Thread] | None = None
        self._stop = threading.Event()

    def reset(self) -> None:
        self._due = False

    def wake(self) -> None:
        """May be called from any thread."""
        if not self._due:
            self._due = True
            if notify := self._notify:
                with contextlib.suppress(RuntimeError):  # the loop has just closed
                    notify()

    async def woken(self) -> None:
        import asyncio

        if self._watchers is None:
            self._start_watching()
        loop, event = asyncio.get_running_loop(), asyncio.Event()
        seconds = min(max(self.poll_cost / IDLE_SHARE, POLL_SECONDS), MAX_POLL_SECONDS)
        self._notify = lambda: loop.call_soon_threadsafe(event.set)
        timer = loop.call_later(0 if self._due else seconds, event.set)
        try:
            await event.wait()
        finally:
            timer.cancel()
            self._notify = None
            self._due = False

    def close(self) -> None:
        self._stop.set()
        atexit.unregister(self.close)
        # A thread that is still in watchfiles' native code when Python exits aborts the process.
        for watcher in self._watchers or ():
            watcher.join(timeout=0.5)

    def _start_watching(self) -> None:
        self._watchers = []
        if os.environ.get("WATCHFILES_FORCE_POLLING"):
            return
        # A file is watched through its folder, since it may be replaced or not exist yet.
        files = {os.path.realpath(path) for path in self.files}
        parents = {parent for parent in map(os.path.dirname, files) if os.path.isdir(parent)}
        for folders, only in ((parents, files), (self.folders, None)):
            if folders:
                watcher = threading.Thread(target=self._watch, args=[folders, only], daemon=True)
                self._watchers.append(watcher)
                watcher.start()
        atexit.register(self.close)

    def _watch(self, folders: set[str], only: set[str] | None) -> None:
        import watchfiles

        # Polling carries on alone if, say, the system has no watches left or a name is not UTF-8.
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            for _ in watchfiles.watch(
                *folders,
                watch_filter=lambda change, path: only is None or path in only,
                debounce=EVENT_STEP_MS,
                step=EVENT_STEP_MS,
                stop_event=self._stop,
                recursive=only is None,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                self.wake()
