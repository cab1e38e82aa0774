"""One text that may still grow, wherever its file goes."""

import os
import time

from logtui.sources.base import Inputs
from logtui.sources.disk import FINGERPRINT_BYTES, DiskFile, Fingerprint
from logtui.sources.errors import NoRoom
from logtui.sources.saved_forms.forms import HEAD_BYTES, PLAIN, Form
from logtui.sources.saved_forms.restoring import Restorer
from logtui.sources.spool import Spooled

# Text in another form is restored this much at a time, so that keys are answered in between.
RESTORED_PER_POLL = 2 * 1024 * 1024


class FollowedText(Spooled):
    """Read from its copy as far as there is one, and from the file after that."""

    def __init__(self, inputs: Inputs, file: DiskFile) -> None:
        super().__init__(inputs.spool, file.path)
        self.file = file
        self.behind = False  # there is more than one poll could take
        self.is_shown = False  # it is among the sources
        self.is_skipped = False  # it is data, or an archive that has been read
        self.written_ns = -1  # when its file was last written, as far as has been seen
        self.updated_at = 0.0  # when that was seen, by `time.monotonic`
        self._inputs, self._file_size = inputs, -1
        self._start(PLAIN)

    def read(self, offset: int, length: int) -> bytes:
        length = max(min(length, self.size - offset), 0)
        data = super().read(offset, length)
        if len(data) < length:
            data += self.file.read(offset + len(data), length - len(data))
        return data

    @property
    def is_log(self) -> bool:
        """Any file is shown while it is empty, though it may then turn out to be no text."""
        return self.is_shown and self.form.is_text

    @property
    def is_copied(self) -> bool:
        """Whether its text would outlast the file."""
        return self.written == self.size

    @property
    def is_deleted(self) -> bool:
        status = self.file.status()
        return status is None or status.st_nlink == 0

    def fingerprint_for_threads(self) -> Fingerprint:
        return self.taken._replace(read=super().read)

    def is_continued_by(self, file: DiskFile) -> bool:
        """Whether `file` begins with all that has been read."""
        return self.taken.shared_with(file.read, self.taken.size) == self.taken.size

    def has_changed(self, status: os.stat_result) -> bool:
        stamp = status.st_size, status.st_mtime_ns
        return self.behind or stamp != (self._file_size, self.written_ns)

    def update(self, status: os.stat_result) -> None:
        """Take what is new in a file that continues it."""
        self._file_size, self.written_ns = status.st_size, status.st_mtime_ns
        self.updated_at = time.monotonic()
        if self.is_skipped:
            return
        # The file's own size: `status` may be from before it was truncated.
        size = (self.file.status() or status).st_size
        if self.taken.size < HEAD_BYTES or (self.form.bare_cr and not self.behind):
            self._detect_form()
        self.behind = False
        if not self.form.is_text:
            self._take_head()
        elif size > self.taken.size and not self.ended:
            self._take_plain(size) if self.form == PLAIN else self._take_restored(size)

    def skip(self) -> None:
        self.is_skipped = True
        self._take_head()

    def end(self, superseded: bool) -> None:
        self.ended, self.superseded = True, superseded

    def discard(self) -> None:
        self._inputs.sources.remove(self)
        self._inputs.generation += 1
        self.is_shown = False

    def _start(self, form: Form) -> None:
        self.clear()
        self.form, self._restorer = form, Restorer(form)
        self.taken = Fingerprint(self.read)  # of the file's own bytes

    def _detect_form(self) -> None:
        """The first few bytes may mislead, so this is repeated until the head is whole."""
        inputs, form = self._inputs, self.file.form()
        if form != self.form:
            if self.size:
                inputs.generation += 1
            self._start(form)
            inputs.notices += [f"{self.name}: {notice}" for notice in self._restorer.notices]
        if form.is_text and not self.is_shown:
            self.is_shown = True
            inputs.sources.append(self)

    def _take_head(self) -> None:
        """Of a file that is no text, only so much as to know it again."""
        self.taken = Fingerprint(self.read).extended(self.file.read(0, FINGERPRINT_BYTES))

    def _take_plain(self, size: int) -> None:
        inputs, count = self._inputs, size - self.size
        if self.is_copied and count <= inputs.room_for_copies:
            data = self.file.read(self.size, count)
            inputs.room_for_copies -= len(data)
            self.taken = self.taken.extended(data)
            try:
                self.append(data)
            except NoRoom:
                inputs.room_for_copies = 0  # the file itself still has every byte
        else:
            length = min(size, FINGERPRINT_BYTES)
            if len(last := self.file.read(size - length, length)) == length:
                self.taken = Fingerprint(self.read, size, self.file.read(0, length), last)
        self.size = self.taken.size

    def _take_restored(self, size: int) -> None:
        data = self.file.read(self.taken.size, min(size - self.taken.size, RESTORED_PER_POLL))
        self.taken = self.taken.extended(data)
        self.behind = bool(data) and self.taken.size < size
        try:
            self.append(self._restorer.restore(data, flush=not self.behind))
        except NoRoom as error:
            self._inputs.lose(f"{self.name}: {error}; the rest is not shown")
            self.ended, self.behind = True, False
        self.size = self.written
