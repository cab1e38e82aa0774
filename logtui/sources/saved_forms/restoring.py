"""Turns text in any saved form back into UTF-8 with LF, piece by piece.

Line numbers stay those of the file, unless it had no LF between its lines.
"""

import codecs
import re
from collections.abc import Callable

from logtui.sources.saved_forms.forms import HARD_SPACE, Form
from logtui.sources.saved_forms.newlines import MAX_LOOK

# A line is held back until it is whole, but not beyond this: time must stay linear.
MAX_HELD_BYTES = 1024 * 1024

# Takes the next bytes, and whether no more are in sight, so that nothing should be held back.
Stage = Callable[[bytes, bool], bytes]


class Restorer:
    def __init__(self, form: Form) -> None:
        self.notices: list[str] = []
        self._stages: list[Stage] = []
        if form.encoding:
            self._stages.append(_Decode(form.encoding))
        if form.hole:
            self._stages.append(lambda data, flush: data.replace(b"\0", b""))
        if form.hard_spaces:
            self._stages.append(_SoftSpaces())
        if form.bare_cr:
            self._stages.append(_BareCr())
        if form.quoted:
            self._stages.append(_EachLine(rb"(?m)^(?:\xef\xbb\xbf)?> ?", b""))
            self.notices.append("the log was quoted, so each line is shown without its '> '")
        if form.table:
            self._stages.append(_EachLine(rb"(?m)^\| (?:(.*?) )??\|(?: \|)?\r?$", rb"\1"))
            self.notices.append("the log was pasted from a table, so each row is shown as a line")
        if form.line_start:
            self._stages.append(_Split(form.line_start))
            self.notices.append(
                "the text had lost its newlines; line numbers count the recovered lines"
            )

    def restore(self, data: bytes, flush: bool = False) -> bytes:
        for stage in self._stages:
            data = stage(data, flush)
        return data


class _Decode:
    def __init__(self, encoding: str) -> None:
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")

    def __call__(self, data: bytes, flush: bool) -> bytes:
        return self._decoder.decode(data).replace("\ufeff", "").encode()


class _SoftSpaces:
    def __init__(self) -> None:
        self._held = b""  # a byte that may be the first of a no-break space's two

    def __call__(self, data: bytes, flush: bool) -> bytes:
        data = self._held + data
        self._held = HARD_SPACE[:1] if data.endswith(HARD_SPACE[:1]) else b""
        return data.removesuffix(self._held).replace(HARD_SPACE, b" ")


class _BareCr:
    """An LF shows that CR is not the line ending after all, and from there on CRs are left."""

    def __init__(self) -> None:
        self._seen_lf = False

    def __call__(self, data: bytes, flush: bool) -> bytes:
        if self._seen_lf:
            return data
        before, lf, after = data.partition(b"\n")
        self._seen_lf = bool(lf)
        return before.replace(b"\r", b"\n") + lf + after


class _EachLine:
    def __init__(self, pattern: bytes, replacement: bytes) -> None:
        self._pattern, self._replacement = re.compile(pattern), replacement
        self._held = b""
        self._mid_line = False

    def __call__(self, data: bytes, flush: bool) -> bytes:
        data = self._held + data
        end = data.rfind(b"\n") + 1
        if (flush and data[end:] != b">") or len(data) - end > MAX_HELD_BYTES:
            end = len(data)
        data, self._held = data[:end], data[end:]
        if not data:
            return data
        start = (data.find(b"\n") + 1 or len(data)) if self._mid_line else 0
        self._mid_line = not data.endswith(b"\n")
        return data[:start] + self._pattern.sub(self._replacement, data[start:])


class _Split:
    """Turns spaces into newlines. Lengths stay the same, so overlapping pieces line up."""

    def __init__(self, pattern: bytes) -> None:
        self._pattern = re.compile(pattern)
        self._behind = b""
        self._held = b""

    def __call__(self, data: bytes, flush: bool) -> bytes:
        start = len(self._behind)
        data = self._behind + self._held + data
        end = len(data) if flush else max(len(data) - MAX_LOOK, start)
        self._behind, self._held = data[max(end - MAX_LOOK, 0) : end], data[end:]
        return self._pattern.sub(b"\n", data)[start:end]
