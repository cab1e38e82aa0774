"""Follows paths: the files behind them grow, are rotated or deleted, and new ones appear."""

import os
import stat
import time
from collections import deque
from collections.abc import Callable

from logtui.sources.base import InputError
from logtui.sources.combined import CombinedInputs, Feed
from logtui.sources.disk import READ_FLAGS, Identity, identity
from logtui.sources.folders import Listing, skipped_notice
from logtui.sources.tail import Tail

# An archive that appears while following is read once it has not changed for this long.
ARCHIVE_QUIET_SECONDS = 1.0
# Up to this many files are opened at each poll. That makes NFS ask its server for their size,
# where `stat` may answer from a cache for a minute.
MAX_REOPENED_FILES = 32


class Follower(Feed):
    def __init__(self, document: CombinedInputs, unpack: Callable[[str], None]) -> None:
        """`unpack` reads an archive that turns up."""
        self._document, self._unpack = document, unpack
        self._paths: dict[str, Tail | None] = {}
        self._awaited: set[str] = set()
        self._listings: list[Listing] = []
        self._known: dict[Identity, Tail] = {}
        self._moved: set[Tail] = set()  # no path leads to them, but their writers may go on
        self._archives: dict[Tail, tuple[int, float]] = {}  # the size of each, and since when
        self._passed_over: set[Tail] = set()  # not text, and dealt with
        self._costs: deque[float] = deque(maxlen=3)

    def follow(self, path: str) -> None:
        self._paths[path] = None
        self._document.waker.files.add(path)

    def await_path(self, path: str) -> None:
        self.follow(path)
        self._awaited.add(path)
        self._document.notices.append(f"waiting for {path} to appear")

    def follow_folder(self, listing: Listing, files: list[str]) -> None:
        self._listings.append(listing)
        self._paths |= dict.fromkeys(files)
        self._document.waker.folders.add(listing.root)

    def poll(self) -> None:
        started = time.perf_counter()
        new = self._list_folders()
        self._paths |= {path: None for path in new if path not in self._paths}
        self.busy = ""
        look = _fresh_status if len(self._paths) <= MAX_REOPENED_FILES else _status
        arrived = []
        for path, tail in self._paths.items():
            status = look(path)
            if tail and status and identity(status) == tail.file.identity:
                self._update(tail, status)
                continue
            if tail and self._has_left(path, tail, replaced=status is not None):
                self._paths[path] = None
                self._moved.add(tail)
                if status is None:
                    self._awaited.add(path)
            if status and not self._paths[path]:
                arrived.append((path, status))
        for tail in list(self._moved):
            if status := tail.file.status():
                self._update(tail, status)
        adopted = {path for path, status in arrived if self._adopt(path, status)}
        if new := [path for path in new if path in adopted]:
            more = f" and {len(new) - 1:,} more" if len(new) > 1 else ""
            self._document.notices.append(f"new file: {new[0]}{more}")
        self._costs.append(time.perf_counter() - started)
        # The least of the last few is the cost of a poll that finds nothing.
        self._document.waker.poll_cost = min(self._costs) if len(self._costs) > 1 else 0.0

    def _list_folders(self) -> list[str]:
        found = []
        for listing in list(self._listings):
            try:
                found += listing.new_files()
            except InputError as error:
                self._document.lose(str(error))
                self._listings.remove(listing)
        return found

    def _has_left(self, path: str, tail: Tail, replaced: bool) -> bool:
        old = tail.file.status()
        renamed = old is not None and old.st_nlink > 0
        if replaced and not renamed and tail.taken:
            # rsync and editors put a longer copy in a file's place.
            try:
                file = self._document.descriptors.open(path)
            except OSError:
                file = None
            if file and tail.is_continued_by(file):
                self._known.pop(tail.file.identity, None)
                self._known[file.identity] = tail
                tail.move_to(file)
                if status := file.status():
                    self._update(tail, status)
                return False
        what = "rotated" if renamed else "replaced" if replaced else "deleted"
        if tail.form.is_text:
            self._document.notices.append(f"{path} was {what}; what was read before is kept")
        return True

    def _adopt(self, path: str, status: os.stat_result) -> bool:
        """Begin to read what is now at `path`, and say whether it is a file not seen before."""
        document = self._document
        try:
            if stat.S_ISDIR(status.st_mode) and path in self._awaited:
                self._listings.append(Listing(path))
                self._awaited.remove(path)
                del self._paths[path]
                document.waker.wake()
            if not stat.S_ISREG(status.st_mode):
                return False
            file = document.descriptors.open(path)
        except (OSError, InputError):
            notice = skipped_notice([path], "unreadable")
            if os.path.exists(path) and notice not in document.notices:
                document.lose(notice)
            return False
        if path in self._awaited:
            self._awaited.remove(path)
            document.notices.append(f"{path} has appeared")
        tail = self._known.get(file.identity)
        # The number of a deleted file may be given to a new one.
        is_new = tail is None or not tail.is_continued_by(file)
        if tail:
            self._moved.discard(tail)
        if tail is None or is_new:
            tail = self._known[file.identity] = Tail(document, file)
        tail.move_to(file)
        self._paths[path] = tail
        self._update(tail, status)
        return is_new and not tail.form.binary

    def _update(self, tail: Tail, status: os.stat_result) -> None:
        tail.update(status)
        if tail.behind:
            self.busy = f"reading {tail.taken * 100 // max(status.st_size, 1)}%"
            self._document.waker.wake()
        if tail.form.is_text or tail in self._passed_over:
            return
        if tail.form.binary:
            self._passed_over.add(tail)
            self._document.notices.append(skipped_notice([tail.name], "binary"))
            return
        size, since = self._archives.get(tail, (-1, 0.0))
        if size != status.st_size:
            self._archives[tail] = status.st_size, time.monotonic()
        elif time.monotonic() - since >= ARCHIVE_QUIET_SECONDS:
            self._passed_over.add(tail)
            self._unpack(tail.file.path)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _fresh_status(path: str) -> os.stat_result | None:
    status = _status(path)
    if status is None or not stat.S_ISREG(status.st_mode):
        return status
    try:
        descriptor = os.open(path, READ_FLAGS)
    except OSError:
        return status
    try:
        return os.fstat(descriptor)
    except OSError:
        return status
    finally:
        os.close(descriptor)
