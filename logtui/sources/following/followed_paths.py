"""Keeps track of which text is at each followed path, while files are rotated and rewritten.

Renamed or rotated: the text goes on in its file, or in the copy, wherever that now is.
Truncated, or deleted and made again: a new text begins at the path. The old one still counts if
the log was rotated, and is *superseded* if its job has been run again.
"""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from logtui.sources.base import Inputs
from logtui.sources.disk import DiskFile, Identity, identity
from logtui.sources.folders import is_named_as_data
from logtui.sources.following.change_notices import KEPT, ChangeNotices
from logtui.sources.following.followed_text import FollowedText
from logtui.sources.following.rotation import Copies, Fingerprint, begins_again, unrotated

# An archive that appears while following is read once it has not changed for this long.
ARCHIVE_QUIET_SECONDS = 1.0

# Reads the archive at a path. If that begins with one of these texts, the text is left out.
Unpack = Callable[[str, Sequence[Fingerprint]], None]


class FollowedPaths:
    def __init__(self, inputs: Inputs, unpack: Unpack) -> None:
        self.text_at: dict[str, FollowedText | None] = {}
        self.awaited: set[str] = set()  # the user is told when these appear
        self.unfinished: dict[str, str] = {}  # paths to look at again, and what `busy` says of each
        self.notices = ChangeNotices(inputs, self.text_at)
        self.copies = Copies()
        self._inputs, self._unpack = inputs, unpack
        self._text_in: dict[Identity, FollowedText] = {}  # by file
        self._texts_of: defaultdict[str, list[FollowedText]] = defaultdict(list)  # by log's path
        self._moved: dict[FollowedText, None] = {}  # off their paths, but may still be written to
        self._last_at: dict[str, FollowedText] = {}  # the text that left each path
        # Replaced texts that may hold a failure, each with its first bytes. See `_retire`.
        self._undecided: dict[str, tuple[FollowedText, bytes]] = {}
        self._archive_changed_at: dict[FollowedText, float] = {}
        self._skipped: set[FollowedText] = set()  # binary files, and archives that have been read
        self._vacant: set[str] = set()  # a file that turns up at one of these is new
        self._known_copies: set[Identity] = set()

    def expect(self, path: str) -> None:
        """A followed folder has a new file."""
        if path not in self.text_at:
            self.text_at[path] = None
            self._vacant.add(path)

    def skip(self, file: DiskFile) -> None:
        """Never read this file, also after it has been renamed."""
        text = FollowedText(self._inputs, file)
        self.text_at[file.path] = self._text_in[file.identity] = text
        text.skip()
        self._skipped.add(text)

    def look(self, path: str, status: os.stat_result | None) -> bool:
        """Catch up with what is at a path, and say whether that has changed."""
        text = self.text_at[path]
        if text and status and identity(status) == text.file.identity:
            if not text.has_changed(status) and path not in self.unfinished:
                return False
            if text.is_continued_by(text.file):
                self._update(text, status, path)
                return True
            self._on_truncation(path, text)
        elif text and status and text.taken and text.is_deleted and self._move(text, path):
            # rsync and editors replace a file with a copy that has more in it.
            self._update(text, status, path)
            return True
        elif text:
            self._on_departure(path, text, replaced=status is not None)
        if status is None or not stat.S_ISREG(status.st_mode):
            return False
        return self._on_arrival(path, status)

    def update_moved(self) -> Iterator[None]:
        """Yields after each file, so that the caller can spread the work."""
        for text in list(self._moved):
            status = text.file.status()
            if status and text.has_changed(status) and text.is_continued_by(text.file):
                self._update(text, status)
            yield

    def _move(self, text: FollowedText, path: str) -> bool:
        """Go on with the text in the file at this path, if that continues it."""
        with suppress(OSError):
            file = self._inputs.descriptors.open(path)
            if self._text_in.get(file.identity, text) is text and text.is_continued_by(file):
                self._text_in.pop(text.file.identity, None)
                self._text_in[file.identity] = text
                text.move_to(file)
                return True
        return False

    def _on_departure(self, path: str, text: FollowedText, replaced: bool) -> None:
        """The text's file has been renamed or deleted."""
        self.text_at[path] = None
        self.unfinished.pop(path, None)
        self._vacant.add(path)
        if not text.form.is_text:
            return
        self.notices.departed.append((path, text))
        if text.name == path:
            self._last_at[path] = text
        if not replaced and unrotated(path) == path:
            self.awaited.add(path)
        if text.file.path == path:
            self._moved[text] = None

    def _on_truncation(self, path: str, text: FollowedText) -> None:
        self.text_at[path] = None
        self._text_in.pop(text.file.identity, None)
        if not text.form.is_text:
            self._vacant.add(path)
            return
        # A writer that goes on at its old offset leaves NULs before it.
        rotated = text.file.read(0, 1) == b"\0" or self.copies.show_rotation(path, text.written_ns)
        copies = self.copies.of(path, text.written_ns)
        if any(self._move(text, copy) for copy in copies):
            self._moved[text] = None
            if status := text.file.status():
                self._update(text, status)
            self.notices.add(path, f"rotated; {KEPT}")
            return
        if rotated:
            text.end(superseded=False)
        else:
            self._retire(path, text)
        if text.is_copied:
            self.notices.add(path, f"truncated; {KEPT}")
        else:
            text.discard()
            self.notices.add(path, "truncated; it was too large to keep, so it is read anew")
            self._inputs.partial |= rotated

    def _retire(self, path: str, text: FollowedText) -> None:
        """Supersede a text, of which no rotated copy was found.

        The copy may lie anywhere, though, and a failure must not be forgotten over that. So a text
        that may hold one stays until the next text's first line shows that the job began again.
        """
        if self._inputs.may_have_failed and path not in self._undecided:
            self._undecided[path] = text, text.head
        else:
            text.end(superseded=True)

    def _decide(self, path: str, new: FollowedText) -> None:
        old, old_head = self._undecided.pop(path)
        if begins_again(old_head, new.head):
            old.end(superseded=True)
        elif old.is_shown:
            old.end(superseded=False)
            self.notices.add(path, "not begun as before, so the earlier text still counts")
        else:
            self._inputs.partial = True

    def _on_arrival(self, path: str, status: os.stat_result) -> bool:
        """Begin to read the file that is now at `path`, unless it has been read elsewhere."""
        try:
            file = self._inputs.descriptors.open(path)
        except OSError:
            if os.path.exists(path):
                self.notices.skipped(path, "unreadable")
            return False
        text, is_new_path = self._text_in.get(file.identity), path not in self._last_at
        # The content is checked too, since a new file may get a deleted one's inode.
        if text and text.is_continued_by(file):
            self._moved.pop(text, None)
            text.move_to(file)
        elif self._is_only_a_copy(file):
            return False
        else:
            text = self._begin_text(file)
        self.text_at[path] = text
        self._update(text, status, path)
        if path in self.awaited:
            self.awaited.remove(path)
            self._inputs.tell(f"{path} has appeared")
        elif path in self._vacant and text.name == path and text.is_shown and is_new_path:
            self.notices.new_files.append(path)
        self._vacant.discard(path)
        return True

    def _begin_text(self, file: DiskFile) -> FollowedText:
        old = self._last_at.pop(file.path, None)
        if old and old.is_deleted and not self.copies.show_rotation(file.path, old.written_ns):
            if status := old.file.status():
                self._update(old, status)
            self._retire(file.path, old)
            self._moved.pop(old, None)
        text = self._text_in[file.identity] = FollowedText(self._inputs, file)
        self._texts_of[unrotated(file.path)].append(text)
        if file.path in self._vacant and is_named_as_data(file.path):
            text.skip()
        return text

    def _is_only_a_copy(self, file: DiskFile) -> bool:
        """Whether it is a rotated copy, perhaps still being made, with nothing new in it."""
        log, size = unrotated(file.path), file.size_when_opened
        if log == file.path or log not in self.text_at or file.path not in self._vacant:
            return False
        with suppress(OSError):
            self.look(log, os.stat(log))  # the copy may be ahead of what has been read
        known = (text.fingerprint() for text in self._texts_of[log] if text.name == log)
        is_copy = any(fingerprint.shared_with(file.read, size) == size for fingerprint in known)
        if is_copy and size and file.identity not in self._known_copies:
            self._known_copies.add(file.identity)
            self.notices.add(file.path, "not read, being only a copy")
        return is_copy

    def _update(self, text: FollowedText, status: os.stat_result, path: str = "") -> None:
        inputs, changed = self._inputs, text.has_changed(status)
        self.unfinished.pop(path, None)
        # Our own clock where the write was just seen, since a file server's may differ.
        written = time.time() if text.is_shown and not text.behind else status.st_mtime
        text.update(status)
        if path in self._undecided and text.has_first_line:
            self._decide(path, text)
        if text.form.is_text:
            inputs.last_written = max(inputs.last_written or 0, written)
            if text.behind and path:
                self.unfinished[path] = f"reading {text.taken * 100 // max(status.st_size, 1)}%"
        elif text in self._skipped:
            return
        elif text.form.binary:
            self._skipped.add(text)
            self.notices.skipped(text.name, "binary")
        else:
            self._read_archive_when_quiet(path, text, changed)

    def _read_archive_when_quiet(self, path: str, archive: FollowedText, changed: bool) -> None:
        if changed:
            self._archive_changed_at[archive] = time.monotonic()
        if changed or time.monotonic() - self._archive_changed_at[archive] < ARCHIVE_QUIET_SECONDS:
            self.unfinished[path] = ""
            return
        self._skipped.add(archive)
        texts = self._texts_of[unrotated(path)]
        shown = [text.fingerprint(any_thread=True) for text in texts if text.taken]
        self._unpack(archive.file.path, shown)
