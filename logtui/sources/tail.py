"""One file that may still be written to, or be truncated and written anew."""

import os

from logtui.sources.base import Source
from logtui.sources.combined import CombinedInputs
from logtui.sources.disk import DiskFile
from logtui.sources.forms import HEAD_BYTES, PLAIN, form_of
from logtui.sources.restoring import Restorer
from logtui.sources.spool import NoRoom, Spooled

# A file that has the same bytes as before at its start and at its old end has only grown.
FINGERPRINT_BYTES = 1024
# Text in another form is restored this much at a time, so that keys are answered in between.
RESTORED_PER_POLL = 2 * 1024 * 1024


class _Followed(Source):
    """Read from its copy as far as there is one, and from the file after that."""

    def __init__(self, file: DiskFile, copy: Spooled) -> None:
        self.name, self.file, self.copy = copy.name, file, copy

    def read(self, offset: int, length: int) -> bytes:
        length = max(min(length, self.size - offset), 0)
        data = self.copy.read(offset, length)
        if len(data) < length:
            data += self.file.read(offset + len(data), length - len(data))
        return data


class Tail:
    def __init__(self, document: CombinedInputs, file: DiskFile) -> None:
        self.file = file
        self.name = file.path
        self.behind = False  # there is more than one poll could take
        self._document = document
        self._stamp = (-1, -1)
        self._start()
        document.sources.append(self._source)

    def is_continued_by(self, file: DiskFile) -> bool:
        """Whether `file` begins with all that has been read."""
        return (
            file.read(0, len(self._first)) == self._first
            and file.read(self.taken - len(self._last), len(self._last)) == self._last
        )

    def move_to(self, file: DiskFile) -> None:
        self.file = self._source.file = file

    def update(self, status: os.stat_result) -> None:
        stamp = status.st_size, status.st_mtime_ns
        if stamp == self._stamp and not self.behind:
            return
        self._stamp = stamp
        # The file's own size: `status` may be from before it was truncated.
        size = (self.file.status() or status).st_size
        if not self.is_continued_by(self.file):
            self._start_after_truncation()
        if self.taken < HEAD_BYTES:
            self._tell_form()
        self.behind = False
        if size > self.taken and self.form.is_text and not self._source.ended:
            self._take_plain(size) if self.form == PLAIN else self._take_restored(size)

    def _start(self) -> None:
        self.form = PLAIN
        self.taken = 0  # bytes of the file
        self._first = self._last = b""
        self._restorer = Restorer(PLAIN)
        self._source = _Followed(self.file, Spooled(self._document.spool, self.name))

    def _start_after_truncation(self) -> None:
        document, old = self._document, self._source
        self._start()
        if old.copy.written == old.size:
            old.ended = True
            document.sources.append(self._source)
            document.notices.append(f"{self.name} was truncated; what was read before is kept")
        else:
            document.replace(old, self._source)
            document.notices.append(
                f"{self.name} was truncated; it was too large to keep, so it is read anew"
            )

    def _tell_form(self) -> None:
        """The first few bytes may mislead, so the form is told again until the head is whole."""
        form = form_of(self.file.read(0, HEAD_BYTES))
        if form == self.form:
            return
        if self.taken:
            old = self._source
            self._start()
            self._document.replace(old, self._source)
        self.form, self._restorer = form, Restorer(form)
        self._document.notices += [f"{self.name}: {notice}" for notice in self._restorer.notices]

    def _take_plain(self, size: int) -> None:
        document, copy, count = self._document, self._source.copy, size - self.taken
        if copy.written == self.taken and count <= document.room_for_copies:
            data = self.file.read(self.taken, count)
            document.room_for_copies -= len(data)
            try:
                copy.append(data)
            except NoRoom:
                document.room_for_copies = 0  # the file itself still has every byte
            self._advance(data)
        else:
            start = max(size - FINGERPRINT_BYTES, 0)
            last = self.file.read(start, size - start)
            if len(last) == size - start:
                self._first = self.file.read(0, min(size, FINGERPRINT_BYTES))
                self.taken, self._last = size, last
        self._source.size = self.taken

    def _take_restored(self, size: int) -> None:
        data = self.file.read(self.taken, min(size - self.taken, RESTORED_PER_POLL))
        self._advance(data)
        self.behind = bool(data) and self.taken < size
        try:
            self._source.copy.append(self._restorer.restore(data, flush=not self.behind))
        except NoRoom as error:
            self._document.lose(f"{self.name}: {error}; the rest is not shown")
            self._source.ended, self.behind = True, False
        self._source.size = self._source.copy.written

    def _advance(self, data: bytes) -> None:
        self.taken += len(data)
        self._first += data[: FINGERPRINT_BYTES - len(self._first)]
        self._last = (self._last + data[-FINGERPRINT_BYTES:])[-FINGERPRINT_BYTES:]
