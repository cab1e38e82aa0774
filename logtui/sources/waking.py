"""Tells the viewer when to poll: on a file event, when a thread has read more, or after a while.

Events make following quick. Polling makes it certain, since a write from another host to NFS or
Lustre raises no event.
"""

import atexit
import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable
from functools import partial

POLL_SECONDS = 0.25
# watchfiles reports an event after one or two of these, and wakes up once in each when idle.
EVENT_STEP_MS = 15


class Waker:
    def __init__(self) -> None:
        self.files: set[str] = set()  # to be watched, from the first wait on
        self.folders: set[str] = set()
        self._changed: deque[str] = deque()
        self._due = False
        self._notify: Callable[[], object] | None = None
        self._watchers: list[threading.Thread] | None = None
        self._stop = threading.Event()

    @property
    def in_use(self) -> bool:
        """Someone waits on it, and so will poll again soon."""
        return self._watchers is not None

    def changed_paths(self) -> list[str]:
        """Those of the events since the last call, as the user would spell them."""
        return [self._changed.popleft() for _ in range(len(self._changed))]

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
        self._notify = lambda: loop.call_soon_threadsafe(event.set)
        timer = loop.call_later(0 if self._due else POLL_SECONDS, event.set)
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
        files = [path for path in self.files if os.path.isdir(os.path.dirname(path) or os.curdir)]
        for paths, are_folders in ((files, False), ([*self.folders], True)):
            if paths:
                watcher = threading.Thread(target=self._watch, args=[paths, are_folders])
                watcher.daemon = True
                watcher.start()
                self._watchers.append(watcher)
                atexit.register(self.close)

    def _watch(self, paths: list[str], are_folders: bool) -> None:
        """Files are watched through their folders, since they may be replaced or not exist yet."""
        import watchfiles

        spelt = {os.path.realpath(path): path for path in paths}
        folders = spelt if are_folders else set(map(os.path.dirname, spelt))
        spell = partial(_within, spelt) if are_folders else spelt.get
        # Polling carries on alone if, say, the system has no watches left or a name is not UTF-8.
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            for changes in watchfiles.watch(
                *filter(os.path.isdir, folders),
                watch_filter=None,
                debounce=EVENT_STEP_MS,
                step=EVENT_STEP_MS,
                stop_event=self._stop,
                recursive=are_folders,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                if paths := [path for _, real in changes if (path := spell(real))]:
                    self._changed.extend(sorted(paths))
                    self.wake()


def _within(roots: dict[str, str], path: str) -> str | None:
    """A real path, as spelt from the root that holds it."""
    for real, root in roots.items():
        if path.startswith(start := os.path.join(real, "")):
            return os.path.join(root, path.removeprefix(start)).removeprefix(os.curdir + os.sep)
    return None
