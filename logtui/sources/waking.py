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

    def changed_paths(self) -> dict[str, None]:
        """Those of the events since the last call, as the user would spell them."""
        return {self._changed.popleft(): None for _ in range(len(self._changed))}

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
        for paths, watch in ((self.files, self._watch_files), (self.folders, self._watch_folders)):
            if paths:
                self._watchers.append(threading.Thread(target=watch, args=[[*paths]], daemon=True))
                self._watchers[-1].start()
        atexit.register(self.close)

    def _watch_files(self, paths: list[str]) -> None:
        """Through their folders, since they may be replaced or not exist yet."""
        spelt = {os.path.realpath(path): path for path in paths}
        parents = list(filter(os.path.isdir, set(map(os.path.dirname, spelt))))
        if parents:
            self._watch(parents, spelt.get, recursive=False)

    def _watch_folders(self, roots: list[str]) -> None:
        starts = {os.path.join(os.path.realpath(root), ""): root for root in roots}

        def spell(path: str) -> str | None:
            for start, root in starts.items():
                if path.startswith(start):
                    path = os.path.join(root, path.removeprefix(start))
                    return path.removeprefix(os.curdir + os.sep)
            return None

        self._watch(list(starts), spell, recursive=True)

    def _watch(
        self, folders: list[str], spell: Callable[[str], str | None], recursive: bool
    ) -> None:
        import watchfiles

        # Polling carries on alone if, say, the system has no watches left or a name is not UTF-8.
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                debounce=EVENT_STEP_MS,
                step=EVENT_STEP_MS,
                stop_event=self._stop,
                recursive=recursive,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                if paths := [path for _, real in changes if (path := spell(real))]:
                    self._changed.extend(sorted(paths))
                    self.wake()
