"""Turns text in any saved form back into UTF-8 with LF, piece by piece.

Line numbers stay those of the file, unless it had no LF between its lines.
"""

import codecs
import re

from logtui.sources.saved_forms.forms import Form
from logtui.sources.saved_forms.newlines import MAX_LOOK

# A line is held back until it is whole, but not beyond this: time must stay linear.
MAX_HELD_BYTES = 1024 * 1024

_QUOTE, _ROW = rb"(?m)^(?:\xef\xbb\xbf)?> ?", rb"(?m)^\| (?:(.*?) )??\|(?: \|)?\r?$"


class Restorer:
    def __init__(self, form: Form) -> None:
        notices = {
            "the log was quoted, so each line is shown without its '> '": form.quoted,
            "the log was pasted from a table, so each row is shown as a line": form.table,
            "the text had lost its newlines; line numbers count the recovered lines": (
                form.line_start
            ),
        }
        self.notices = [notice for notice, applies in notices.items() if applies]
        self._form = form
        self._decoder = codecs.getincrementaldecoder(form.encoding or "utf-8")("replace")
        self._cr_ends_lines = form.bare_cr  # until an LF shows otherwise
        self._mid_line = False
        self._line = self._unsplit = b""  # held back: a line's start, and text not yet split
        self._behind = b""  # the last bytes that were split

    def restore(self, data: bytes, flush: bool = False) -> bytes:
        """`flush` says that no more bytes are in sight, so nothing should be held back."""
        form = self._form
        if form.encoding or form.hard_spaces:
            text = self._decoder.decode(data).replace("\ufeff", "")
            data = (text.replace("\xa0", " ") if form.hard_spaces else text).encode()
        if form.hole:
            data = data.replace(b"\0", b"")
        if self._cr_ends_lines:
            before, lf, after = data.partition(b"\n")
            data, self._cr_ends_lines = before.replace(b"\r", b"\n") + lf + after, not lf
        if form.quoted or form.table:
            data = self._unframed(data, flush)
        return self._split(data, flush) if form.line_start else data

    def _unframed(self, data: bytes, flush: bool) -> bytes:
        data = self._line + data
        end = data.rfind(b"\n") + 1
        if (flush and data[end:] != b">") or len(data) - end > MAX_HELD_BYTES:
            end = len(data)
        data, self._line = data[:end], data[end:]
        if not data:
            return data
        start = (data.find(b"\n") + 1 or len(data)) if self._mid_line else 0
        self._mid_line = not data.endswith(b"\n")
        lines = re.sub(_QUOTE, b"", data[start:]) if self._form.quoted else data[start:]
        return data[:start] + (re.sub(_ROW, rb"\1", lines) if self._form.table else lines)

    def _split(self, data: bytes, flush: bool) -> bytes:
        """Turns spaces into newlines. Lengths stay the same, so overlapping pieces line up."""
        start = len(self._behind)
        data = self._behind + self._unsplit + data
        end = len(data) if flush else max(len(data) - MAX_LOOK, start)
        self._behind, self._unsplit = data[max(end - MAX_LOOK, 0) : end], data[end:]
        return re.sub(self._form.line_start, b"\n", data)[start:end]
