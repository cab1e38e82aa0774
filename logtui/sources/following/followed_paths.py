"""Which text is at each followed path, as files are rewritten, rotated, deleted and added.

A text that loses its path goes on wherever its file, or a rotated copy of it, is found. One that
is written over and has no such copy is *superseded*: its job has been run again.
"""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from logtui.sources.combined import CombinedInputs
from logtui.sources.disk import DiskFile, Identity, identity
from logtui.sources.folders import is_named_as_data, skipped_notice
from logtui.sources.following.followed_text import Tail
from logtui.sources.following.rotation import Fingerprint, rotated_copies, unrotated

# An archive that appears while following is read once it has not changed for this long.
ARCHIVE_QUIET_SECONDS = 1.0
# A log may be written to for this long between its being copied and its being truncated.
_COPY_LAG_NS = 2 * 10**9
_KEPT = "what was read before is kept"
_GONE = "deleted; text that was too large to copy is gone"

# Reads an archive, but for any of these texts that it begins with.
Unpack = Callable[[str, Sequence[Fingerprint]], None]


class Tails:
    def __init__(self, document: CombinedInputs, unpack: Unpack) -> None:
        self.at: dict[str, Tail | None] = {}
        self.awaited: set[str] = set()
        self.unfinished: dict[str, str] = {}  # paths to look at again, and what `busy` says of each
        self._document, self._unpack = document, unpack
        self._known: dict[Identity, Tail] = {}
        self._of_log: defaultdict[str, list[Tail]] = defaultdict(list)  # by unrotated path
        self._moved: dict[Tail, None] = {}  # no path leads to them, but their writers may go on
        self._former: dict[str, Tail] = {}  # by path, what was there until it was deleted
        self._archives: dict[Tail, float] = {}  # when each last changed
        self._passed_over: set[Tail] = set()  # not text, and dealt with
        self._vacant: set[str] = set()  # whatever is found at these came while following
        self._repeating: set[Identity] = set()
        # Until they are told, when the files that have left may have been found elsewhere:
        self._left: list[tuple[str, Tail]] = []
        self._news: defaultdict[str, list[str]] = defaultdict(list)  # paths, by what became of them
        self._new: list[str] = []
        self._copies: dict[str, dict[str, list[str]]] = {}  # by folder

    @property
    def busy(self) -> str:
        return next(filter(None, self.unfinished.values()), "")

    @property
    def have_left(self) -> bool:
        """Some files have lost their paths, and that has yet to be told."""
        return bool(self._left)

    def expect(self, path: str) -> None:
        """A folder has a new file."""
        if path not in self.at:
            self.at[path] = None
            self._vacant.add(path)

    def pass_over(self, file: DiskFile) -> None:
        tail = self.at[file.path] = self._known[file.identity] = Tail(self._document, file)
        tail.pass_over()
        self._passed_over.add(tail)

    def look(self, path: str, status: os.stat_result | None) -> bool:
        """Catch up with what is at a path, and say whether that has changed."""
        tail = self.at[path]
        if tail and status and identity(status) == tail.file.identity:
            if not tail.has_changed(status) and path not in self.unfinished:
                return False
            if tail.is_continued_by(tail.file):
                self._update(tail, status, path)
                return True
            self._cut(path, tail)
        elif tail and status and self._is_longer_copy(path, tail):
            self._update(tail, status, path)
            return True
        elif tail:
            self._leave(path, tail, replaced=status is not None)
        if status is None or not stat.S_ISREG(status.st_mode):
            return False
        return self._adopt(path, status)

    def update_moved(self) -> Iterator[None]:
        for tail in list(self._moved):
            status = tail.file.status()
            if status and tail.has_changed(status) and tail.is_continued_by(tail.file):
                self._update(tail, status)
            yield

    def tell(self) -> None:
        """Give one notice for each kind of change, however many files it befell."""
        for path, tail in self._left:
            self._news[self._fate(path, tail)].append(path)
        for what, paths in self._news.items():
            tell = self._document.lose if what == _GONE else self._document.notices.append
            tell(f"{_some(paths)} {'were' if paths[1:] else 'was'} {what}")
        if self._new:
            self._document.notices.append(f"new file: {_some(self._new)}")
        self._left, self._new = [], []
        self._news.clear()

    def forget_listings(self) -> None:
        """Call it after each poll, in which a folder is listed at most once."""
        self._copies.clear()

    def _fate(self, path: str, tail: Tail) -> str:
        status, replaced = tail.file.status(), self.at.get(path) is not None
        if status is None and not tail.is_copied:
            return _GONE
        if status and status.st_nlink:
            return f"rotated; {_KEPT}" if replaced else "renamed, and will still be read"
        return f"{'replaced' if replaced else 'deleted'}; {_KEPT}"

    def _is_longer_copy(self, path: str, tail: Tail) -> bool:
        """rsync and editors put one in a file's place."""
        return bool(tail.taken) and not _has_a_name(tail) and self._move_if_continued(tail, path)

    def _move_if_continued(self, tail: Tail, path: str) -> bool:
        with suppress(OSError):
            file = self._document.descriptors.open(path)
            if self._known.get(file.identity, tail) is tail and tail.is_continued_by(file):
                self._known.pop(tail.file.identity, None)
                self._known[file.identity] = tail
                tail.move_to(file)
                return True
        return False

    def _leave(self, path: str, tail: Tail, replaced: bool) -> None:
        self.at[path] = None
        self.unfinished.pop(path, None)
        self._vacant.add(path)
        if not tail.form.is_text:
            return
        self._left.append((path, tail))
        if tail.name == path:
            self._former[path] = tail
        if not replaced and unrotated(path) == path:
            self.awaited.add(path)
        if tail.file.path == path:
            self._moved[tail] = None

    def _cut(self, path: str, tail: Tail) -> None:
        """Its file has been truncated, and perhaps written again."""
        self.at[path] = None
        self._known.pop(tail.file.identity, None)
        if not tail.form.is_text:
            self._vacant.add(path)
            return
        # A writer that goes on at its old offset leaves a hole.
        goes_on = tail.file.read(0, 1) == b"\0" or self._was_rotated(path, tail)
        if any(self._move_if_continued(tail, copy) for copy in self._copies_of(path)):
            self._moved[tail] = None
            if status := tail.file.status():
                self._update(tail, status)
            what = f"rotated; {_KEPT}"
        elif tail.is_copied:
            tail.end(superseded=not goes_on)
            what = f"truncated; {_KEPT}"
        else:
            tail.discard()
            what = "truncated; it was too large to keep, so it is read anew"
            self._document.partial |= goes_on
        self._news[what].append(path)

    def _copies_of(self, path: str) -> list[str]:
        folder = os.path.dirname(path)
        if folder not in self._copies:
            self._copies[folder] = rotated_copies(folder)
        return self._copies[folder].get(path, [])

    def _was_rotated(self, path: str, tail: Tail) -> bool:
        """Whether a file with a rotated name has been written since the text last was."""
        for copy in self._copies_of(path):
            with suppress(OSError):
                if os.stat(copy).st_ctime_ns >= tail.written_ns - _COPY_LAG_NS:
                    return True
        return False

    def _adopt(self, path: str, status: os.stat_result) -> bool:
        """Begin to read what is now at `path`, unless it has been read elsewhere."""
        document = self._document
        try:
            file = document.descriptors.open(path)
        except OSError:
            notice = skipped_notice([path], "unreadable")
            if os.path.exists(path) and notice not in document.notices:
                document.lose(notice)
            return False
        tail, reused = self._known.get(file.identity), path in self._former
        # The number of a deleted file may be given to a new one.
        if tail and tail.is_continued_by(file):
            self._moved.pop(tail, None)
            tail.move_to(file)
        elif self._only_repeats(file):
            return False
        else:
            tail = self._begin(file)
        self.at[path] = tail
        self._update(tail, status, path)
        if path in self.awaited:
            self.awaited.remove(path)
            document.notices.append(f"{path} has appeared")
        elif path in self._vacant and tail.name == path and tail.is_shown and not reused:
            self._new.append(path)
        self._vacant.discard(path)
        return True

    def _begin(self, file: DiskFile) -> Tail:
        former = self._former.pop(file.path, None)
        if former and not _has_a_name(former) and not self._was_rotated(file.path, former):
            if status := former.file.status():
                self._update(former, status)
            former.end(superseded=True)
            self._moved.pop(former, None)
        tail = self._known[file.identity] = Tail(self._document, file)
        self._of_log[unrotated(file.path)].append(tail)
        if file.path in self._vacant and is_named_as_data(file.path):
            tail.pass_over()
        return tail

    def _only_repeats(self, file: DiskFile) -> bool:
        """Whether it is a rotated copy, perhaps still being made, with nothing new in it."""
        log, size = unrotated(file.path), file.size_when_opened
        if log == file.path or log not in self.at or file.path not in self._vacant:
            return False
        with suppress(OSError):
            self.look(log, os.stat(log))  # the copy may be ahead of what has been read
        texts = (tail.fingerprint() for tail in self._of_log[log] if tail.name == log)
        repeats = any(text.shared_with(file.read, size) == size for text in texts)
        if repeats and size and file.identity not in self._repeating:
            self._repeating.add(file.identity)
            self._news["not read, being only a copy"].append(file.path)
        return repeats

    def _update(self, tail: Tail, status: os.stat_result, path: str = "") -> None:
        document, changed = self._document, tail.has_changed(status)
        self.unfinished.pop(path, None)
        # The clock of a file server may differ from ours.
        written = time.time() if tail.is_shown and not tail.behind else status.st_mtime
        tail.update(status)
        if tail.form.is_text:
            document.last_written = max(document.last_written or 0, written)
            if tail.behind and path:
                self.unfinished[path] = f"reading {tail.taken * 100 // max(status.st_size, 1)}%"
        elif tail in self._passed_over:
            return
        elif tail.form.binary:
            self._passed_over.add(tail)
            if (notice := skipped_notice([tail.name], "binary")) not in document.notices:
                document.notices.append(notice)
        elif changed or time.monotonic() - self._archives[tail] < ARCHIVE_QUIET_SECONDS:
            if changed:
                self._archives[tail] = time.monotonic()
            self.unfinished[path] = ""
        else:
            self._passed_over.add(tail)
            others = self._of_log[unrotated(path)]
            shown = [other.fingerprint(any_thread=True) for other in others if other.taken]
            self._unpack(tail.file.path, shown)


def _has_a_name(tail: Tail) -> bool:
    status = tail.file.status()
    return status is not None and status.st_nlink > 0


def _some(paths: list[str]) -> str:
    return f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else paths[0]
