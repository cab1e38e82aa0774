"""Keeps track of which text is at each followed path, while files are rotated and rewritten.

Renamed or rotated: the text goes on in its file, or in the copy, wherever that now is.
Truncated, or deleted and made again: a new text begins at the path. The old one still counts if
the log was rotated, and is *superseded* if its job has been run again.
"""

import os
import stat
import time
from collections import defaultdict
from contextlib import suppress

from logtui.sources.base import Inputs
from logtui.sources.disk import DiskFile, Identity, identity
from logtui.sources.folders import is_named_as_data, skipped
from logtui.sources.following.change_notices import KEPT, ChangeNotices
from logtui.sources.following.followed_text import FollowedText
from logtui.sources.following.rotation import begins_again, copies_of, is_rotation, unrotated

# An archive that appears while following is read once it has not changed for this long.
ARCHIVE_QUIET_SECONDS = 1.0


class FollowedPaths:
    def __init__(self, inputs: Inputs) -> None:
        self.text_at: dict[str, FollowedText | None] = {}
        self.awaited: set[str] = set()  # the user is told when these appear
        self.vacant: set[str] = set()  # a file that turns up at one of these is new
        self.unfinished: dict[str, str] = {}  # paths to look at again, and what `busy` says of each
        self.moved: dict[FollowedText, None] = {}  # off their paths, but may still be written to
        self.notices = ChangeNotices(inputs)
        self._inputs = inputs
        self._text_in: dict[Identity, FollowedText] = {}  # by file
        self._texts_of: defaultdict[str, list[FollowedText]] = defaultdict(list)  # by log's path
        self._last_at: dict[str, FollowedText] = {}  # the text that left each path
        self._undecided: dict[str, FollowedText] = {}  # see `_retire`
        self._known_copies: set[Identity] = set()

    def skip(self, file: DiskFile) -> None:
        """Never read this file, also after it has been renamed."""
        text = FollowedText(self._inputs, file)
        self.text_at[file.path] = self._text_in[file.identity] = text
        text.skip()

    def look(self, path: str, status: os.stat_result | None) -> bool:
        """Catch up with what is at a path, and say whether that has changed."""
        text = self.text_at[path]
        if text and status and identity(status) == text.file.identity:
            if not text.has_changed(status) and path not in self.unfinished:
                return False
            if not text.is_continued_by(text.file):
                self._on_truncation(path, text)
        # rsync and editors replace a file with a copy that has more in it.
        elif text and not (status and text.size and text.is_deleted and self._move(text, path)):
            self._on_departure(path, text, replaced=status is not None)
        if status is None or not stat.S_ISREG(status.st_mode):
            return False
        if text := self.text_at[path]:
            self._update(text, status, path)
        else:
            self._on_arrival(path, status)
        return self.text_at[path] is not None

    def catch_up(self, text: FollowedText) -> None:
        """With a text that is off its path."""
        status = text.file.status()
        if status and text.has_changed(status) and text.is_continued_by(text.file):
            self._update(text, status)

    def tell_skipped(self, path: str, why: str) -> None:
        notice, lost = skipped([path], why)
        if notice not in self._inputs.notices:
            self._inputs.tell(notice, lost)

    def _move(self, text: FollowedText, path: str) -> bool:
        """Go on with the text in the file at this path, if that continues it."""
        with suppress(OSError):
            file = self._inputs.descriptors.open(path)
            if self._text_in.get(file.identity, text) is text and text.is_continued_by(file):
                self._text_in.pop(text.file.identity, None)
                self._text_in[file.identity], text.file = text, file
                return True
        return False

    def _on_departure(self, path: str, text: FollowedText, replaced: bool) -> None:
        """The text's file has been renamed or deleted."""
        self.text_at[path] = None
        self.unfinished.pop(path, None)
        self.vacant.add(path)
        if not text.is_log:
            return
        self.notices.departed.append((path, text))
        if text.name == path:
            self._last_at[path] = text
        if not replaced and unrotated(path) == path:
            self.awaited.add(path)
        if text.file.path == path:
            self.moved[text] = None

    def _on_truncation(self, path: str, text: FollowedText) -> None:
        self.text_at[path] = None
        self._text_in.pop(text.file.identity, None)
        if not text.is_log:
            self.vacant.add(path)
            return
        copies, changed = copies_of(path, text.written_ns), self.notices.changed
        if any(self._move(text, copy) for copy in copies):
            self.moved[text] = None
            self.catch_up(text)
            changed[f"rotated; {KEPT}"].append(path)
            return
        # A writer that goes on at its old offset leaves NULs before it.
        if rotated := text.file.read(0, 1) == b"\0" or is_rotation(path, copies):
            text.end(superseded=False)
        else:
            self._retire(path, text)
        if text.is_copied:
            changed[f"truncated; {KEPT}"].append(path)
        else:
            text.discard()
            changed["truncated; it was too large to keep, so it is read anew"].append(path)
            self._inputs.partial |= rotated

    def _retire(self, path: str, text: FollowedText) -> None:
        """Supersede a text, of which no rotated copy was found.

        The copy may lie anywhere, though, and a failure must not be forgotten over that. So a text
        that may hold one stays until the next text's first line shows that the job began again.
        """
        if self._inputs.may_have_failed and path not in self._undecided:
            self._undecided[path] = text
        else:
            text.end(superseded=True)

    def _decide(self, path: str, new: FollowedText) -> None:
        old = self._undecided[path]
        again = begins_again(old.taken.first, new.taken.first)
        if again is None:
            return
        del self._undecided[path]
        old.end(superseded=again)
        if not again and old.is_shown:
            change = "not begun as before, so the earlier text still counts"
            self.notices.changed[change].append(path)
        elif not again:
            self._inputs.partial = True

    def _on_arrival(self, path: str, status: os.stat_result) -> None:
        """Begin to read the file that is now at `path`, unless it has been read elsewhere."""
        try:
            file = self._inputs.descriptors.open(path)
        except OSError:
            if os.path.exists(path):
                self.tell_skipped(path, "unreadable")
            return
        text, is_new_path = self._text_in.get(file.identity), path not in self._last_at
        # The content is checked too, since a new file may get a deleted one's inode.
        if text and text.is_continued_by(file):
            self.moved.pop(text, None)
            text.file = file
        elif self._is_only_a_copy(file):
            return
        else:
            text = self._begin_text(path, file)
        self.text_at[path] = text
        self._update(text, status, path)
        if path in self.awaited:
            self.awaited.remove(path)
            self._inputs.tell(f"{path} has appeared")
        elif path in self.vacant and text.name == path and text.is_shown and is_new_path:
            self.notices.new_files.append(path)
        self.vacant.discard(path)

    def _begin_text(self, path: str, file: DiskFile) -> FollowedText:
        old = self._last_at.pop(path, None)
        if old and old.is_deleted and not is_rotation(path, copies_of(path, old.written_ns)):
            self.catch_up(old)
            self._retire(path, old)
            self.moved.pop(old, None)
        text = self._text_in[file.identity] = FollowedText(self._inputs, file)
        self._texts_of[unrotated(path)].append(text)
        if path in self.vacant and is_named_as_data(path):
            text.skip()
            self.tell_skipped(path, "binary")
        return text

    def _is_only_a_copy(self, file: DiskFile) -> bool:
        """Whether it is a rotated copy, perhaps still being made, with nothing new in it."""
        log = unrotated(file.path)
        if log == file.path or log not in self.text_at or file.path not in self.vacant:
            return False
        with suppress(OSError):
            self.look(log, os.stat(log))  # the copy may be ahead of what has been read
        known = (text.taken for text in self._texts_of[log] if text.is_log and text.name == log)
        is_copy = any(taken.shared_with(file.read, file.size) == file.size for taken in known)
        if is_copy and file.size and file.identity not in self._known_copies:
            self._known_copies.add(file.identity)
            self.notices.changed["not read, being only a copy"].append(file.path)
        return is_copy

    def _update(self, text: FollowedText, status: os.stat_result, path: str = "") -> None:
        inputs, changed = self._inputs, text.has_changed(status)
        self.unfinished.pop(path, None)
        # Our own clock where the write was just seen, since a file server's may differ.
        written = time.time() if text.is_shown and not text.behind else status.st_mtime
        if changed:
            text.update(status)
        if path in self._undecided:
            self._decide(path, text)
        if text.is_skipped:
            return
        if text.form.is_text:
            inputs.last_written = max(inputs.last_written or 0, written)
            if text.behind and path:
                percent = text.taken.size * 100 // max(status.st_size, 1)
                self.unfinished[path] = f"reading {percent}%"
        elif text.form.binary:
            self.tell_skipped(text.name, "binary")
        elif path:
            self._unpack_when_quiet(path, text, changed)

    def _unpack_when_quiet(self, path: str, archive: FollowedText, changed: bool) -> None:
        from logtui.sources.unpacking.layers import unpack_file

        if changed or time.monotonic() - archive.updated_at < ARCHIVE_QUIET_SECONDS:
            self.unfinished[path] = ""
            return
        archive.skip()
        texts = self._texts_of[unrotated(path)]
        shown = [text.fingerprint_for_threads() for text in texts if text.is_shown and text.size]
        unpack_file(self._inputs, path, archive.form.packing, required=False, shown=shown)
