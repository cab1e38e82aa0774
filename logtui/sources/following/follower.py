"""Finds the followed paths at which something has happened, and hands them to `FollowedPaths`.

File events name the paths to look at. As some file systems raise none, the files that grew last are
looked at in every poll, and all the rest in a *sweep*, of which a poll does only a slice.
"""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress

from logtui.sources.base import Feed, Inputs
from logtui.sources.disk import READ_FLAGS
from logtui.sources.errors import InputError
from logtui.sources.folders import Listing
from logtui.sources.following.followed_paths import FollowedPaths
from logtui.sources.following.rotation import files_near

# So many files are opened at each poll. That makes NFS ask its server for their size, where `stat`
# may answer from a cache for a minute.
MAX_REOPENED_FILES = 32
SLICE_SECONDS = 0.005
# Thousands of files are swept less often, so that an idle viewer spends this share of its time.
IDLE_SHARE = 0.005
MAX_SECONDS_BETWEEN_SWEEPS = 5.0


class Follower(Feed):
    def __init__(self, inputs: Inputs) -> None:
        self.paths = FollowedPaths(inputs)
        self.listings: list[Listing] = []
        self._inputs = inputs
        self._due: dict[str, None] = {}  # paths to look at
        self._active: dict[str, None] = {}  # the paths that changed last, the latest last
        self._sweep: Iterator[None] | None = None
        self._sweep_seconds = self._next_sweep = 0.0

    def follow(self, path: str, in_folder: bool = False) -> None:
        self.paths.text_at[path] = None
        if not in_folder:  # whose events cover it
            self._inputs.waker.files.add(path)

    def poll(self) -> None:
        paths, waker = self.paths, self._inputs.waker
        changed = waker.changed_paths()
        if not waker.in_use or len(paths.text_at) <= MAX_REOPENED_FILES:
            list(self._look_at_all())
        else:
            self._look_at_changed(changed)
            self._sweep_on()
        self._due |= dict.fromkeys(paths.unfinished)
        files_near.cache_clear()
        if not (self._sweep and paths.notices.departed):
            paths.notices.send(paths.text_at)
        self.busy = next(filter(None, paths.unfinished.values()), "")
        if self.busy or self._sweep or len(self._due) > len(paths.unfinished):
            waker.wake()

    def _look_at_changed(self, changed: list[str]) -> None:
        self._due |= {path: None for path in changed if path in self.paths.text_at}
        unknown = [path for path in changed if path not in self.paths.text_at]
        for listing in list(self.listings):
            for folder in set(map(listing.folder_of, unknown)):
                self._list_in(listing, folder)
        for path in list(self._active):
            self._look(path, fresh=True)
        deadline = time.perf_counter() + SLICE_SECONDS
        while self._due and time.perf_counter() < deadline:
            self._look(next(iter(self._due)), fresh=False)

    def _sweep_on(self) -> None:
        began = time.perf_counter()
        if self._sweep is None:
            # When one file goes, its whole folder may have gone.
            if began < self._next_sweep and not self.paths.notices.departed:
                return
            self._sweep, self._sweep_seconds = self._look_at_all(), 0.0
        more = any(time.perf_counter() - began > SLICE_SECONDS for _ in self._sweep)
        self._sweep_seconds += time.perf_counter() - began
        if not more:
            rest = min(self._sweep_seconds / IDLE_SHARE, MAX_SECONDS_BETWEEN_SWEEPS)
            self._sweep, self._next_sweep = None, time.perf_counter() + rest

    def _look_at_all(self) -> Iterator[None]:
        """Yields after each folder and file, so that the caller can spread the work."""
        paths = self.paths
        for listing in list(self.listings):
            for folder in list(listing.folders):
                self._list_in(listing, folder)
                yield
        for path in list(paths.text_at):
            self._look(path, fresh=len(paths.text_at) <= MAX_REOPENED_FILES)
            yield
        for text in list(paths.moved):
            paths.catch_up(text)
            yield

    def _look(self, path: str, fresh: bool) -> None:
        self._due.pop(path, None)
        status = _status(path, fresh)
        if status and stat.S_ISDIR(status.st_mode) and path in self.paths.awaited:
            self.paths.awaited.remove(path)
            self.listings.append(Listing(path))
            self._inputs.waker.wake()
        elif self.paths.look(path, status):
            self._active.pop(path, None)
            self._active[path] = None
            if len(self._active) > MAX_REOPENED_FILES:
                del self._active[next(iter(self._active))]

    def _list_in(self, listing: Listing, folder: str) -> None:
        known = len(listing.unreadable)
        try:
            found = listing.new_files(folder) if listing in self.listings else []
        except InputError as error:
            self._inputs.lose(str(error))
            self.listings.remove(listing)
            return
        for path in listing.unreadable[known:]:
            self.paths.tell_skipped(path, "unreadable")
        for path in found:
            if path not in self.paths.text_at:
                self.paths.text_at[path] = self._due[path] = None
                self.paths.vacant.add(path)


def _status(path: str, fresh: bool) -> os.stat_result | None:
    status = None
    with suppress(OSError):
        status = os.stat(path)
        if fresh and stat.S_ISREG(status.st_mode):
            with open(os.open(path, READ_FLAGS), "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
    return status
