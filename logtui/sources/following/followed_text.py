"""One text that may still grow, wherever its file goes."""

import os
from functools import partial

from logtui.sources.base import Inputs
from logtui.sources.disk import DiskFile
from logtui.sources.errors import NoRoom
from logtui.sources.following.rotation import FINGERPRINT_BYTES, Fingerprint
from logtui.sources.saved_forms.forms import HEAD_BYTES, PLAIN, Form
from logtui.sources.saved_forms.restoring import Restorer
from logtui.sources.spool import Spooled

# Text in another form is restored this much at a time, so that keys are answered in between.
RESTORED_PER_POLL = 2 * 1024 * 1024


class _FollowedSource(Spooled):
    """Read from its copy as far as there is one, and from the file after that."""

    file: DiskFile

    def read(self, offset: int, length: int) -> bytes:
        length = max(min(length, self.size - offset), 0)
        data = super().read(offset, length)
        if len(data) < length:
            data += self.file.read(offset + len(data), length - len(data))
        return data


class FollowedText:
    def __init__(self, inputs: Inputs, file: DiskFile) -> None:
        self.file, self.name = file, file.path
        self.behind = False  # there is more than one poll could take
        self.is_shown = False  # it is among the sources
        self._inputs = inputs
        self._stamp = (-1, -1)
        self._is_data = False
        self._start(PLAIN)

    @property
    def is_copied(self) -> bool:
        """Whether its text would outlast the file."""
        return self._source.written == self._source.size

    @property
    def is_deleted(self) -> bool:
        status = self.file.status()
        return status is None or status.st_nlink == 0

    @property
    def has_first_line(self) -> bool:
        return b"\n" in self.head.lstrip() or len(self.head) == FINGERPRINT_BYTES

    @property
    def written_ns(self) -> int:
        """When its file was last written, as far as has been seen."""
        return self._stamp[1]

    def fingerprint(self, any_thread: bool = False) -> Fingerprint:
        read = partial(Spooled.read, self._source) if any_thread else self._source.read
        return Fingerprint(self.taken, self.head, self._last, read)

    def is_continued_by(self, file: DiskFile) -> bool:
        """Whether `file` begins with all that has been read."""
        return (
            file.read(0, len(self.head)) == self.head
            and file.read(self.taken - len(self._last), len(self._last)) == self._last
        )

    def move_to(self, file: DiskFile) -> None:
        self.file = self._source.file = file

    def has_changed(self, status: os.stat_result) -> bool:
        return self.behind or (status.st_size, status.st_mtime_ns) != self._stamp

    def update(self, status: os.stat_result) -> None:
        """Take what is new in a file that continues it."""
        self._stamp = status.st_size, status.st_mtime_ns
        if self._is_data:
            return
        # The file's own size: `status` may be from before it was truncated.
        size = (self.file.status() or status).st_size
        if self.taken < HEAD_BYTES or (self.form.bare_cr and not self.behind):
            self._detect_form()
        self.behind = False
        if not self.form.is_text:
            self.head = self.file.read(0, FINGERPRINT_BYTES)
        elif size > self.taken and not self._source.ended:
            self._take_plain(size) if self.form == PLAIN else self._take_restored(size)

    def skip(self) -> None:
        """Read nothing of the file but its first bytes, by which it is recognised."""
        self.form, self._is_data = Form(binary=True), True
        self.head = self.file.read(0, FINGERPRINT_BYTES)

    def end(self, superseded: bool) -> None:
        self._source.ended, self._source.superseded = True, superseded

    def discard(self) -> None:
        if self.is_shown:
            self._inputs.replace(self._source, None)
        self.is_shown = False
        self._start(self.form)

    def _start(self, form: Form) -> None:
        self.form = form
        self.taken = 0  # bytes of the file
        self.head = self._last = b""  # the first and the last of those
        self._restorer = Restorer(form)
        self._source = _FollowedSource(self._inputs.spool, self.name)
        self._source.file = self.file

    def _detect_form(self) -> None:
        """The first few bytes may mislead, so this is repeated until the head is whole."""
        inputs, old, form = self._inputs, self._source, self.file.form()
        if form != self.form:
            taken = self.taken
            self._start(form)
            if taken:
                inputs.replace(old, self._source)
            else:
                self._source = old
            inputs.notices += [f"{self.name}: {notice}" for notice in self._restorer.notices]
        if form.is_text and not self.is_shown:
            self.is_shown = True
            inputs.sources.append(self._source)

    def _take_plain(self, size: int) -> None:
        inputs, copy, count = self._inputs, self._source, size - self.taken
        if copy.written == self.taken and count <= inputs.room_for_copies:
            data = self.file.read(self.taken, count)
            inputs.room_for_copies -= len(data)
            try:
                copy.append(data)
            except NoRoom:
                inputs.room_for_copies = 0  # the file itself still has every byte
            self._advance(data)
        else:
            start = max(size - FINGERPRINT_BYTES, 0)
            last = self.file.read(start, size - start)
            if len(last) == size - start:
                self.head = self.file.read(0, min(size, FINGERPRINT_BYTES))
                self.taken, self._last = size, last
        self._source.size = self.taken

    def _take_restored(self, size: int) -> None:
        data = self.file.read(self.taken, min(size - self.taken, RESTORED_PER_POLL))
        self._advance(data)
        self.behind = bool(data) and self.taken < size
        try:
            self._source.append(self._restorer.restore(data, flush=not self.behind))
        except NoRoom as error:
            self._inputs.lose(f"{self.name}: {error}; the rest is not shown")
            self._source.ended, self.behind = True, False
        self._source.size = self._source.written

    def _advance(self, data: bytes) -> None:
        self.taken += len(data)
        self.head += data[: FINGERPRINT_BYTES - len(self.head)]
        self._last = (self._last + data[-FINGERPRINT_BYTES:])[-FINGERPRINT_BYTES:]
