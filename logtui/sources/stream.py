"""Bytes that can be read only once and in order, with a look at the first of them."""

import io
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING

from logtui.sources.saved_forms.forms import (
    HEAD_BYTES,
    MAX_AHEAD_BYTES,
    Form,
    form_of,
    too_short_to_tell,
)

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# Small enough that no step on a piece holds the GIL for more than a few milliseconds.
PIECE_BYTES = 256 * 1024


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    while piece := file.read(PIECE_BYTES):
        yield piece


class Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes], paused: Callable[[], bool] = lambda: False) -> None:
        """`paused` says that the writer has gone quiet while someone is watching."""
        self.paused = paused
        self._pieces = filter(None, pieces)
        self._ahead: deque[bytes] = deque()  # looked at, but not yet consumed
        self._failure: Exception | None = None

    def head(self) -> bytes:
        """Peek at the first bytes."""
        head = b"".join(self._ahead)
        while len(head) < HEAD_BYTES and (too_short_to_tell(head) or not self.paused()):
            if not (piece := self._look_ahead()):
                break
            head += piece
        if head:
            self._ahead = deque([head])  # gzip takes its mark in one read
        elif self._failure:
            raise self._failure
        return head[:HEAD_BYTES]

    def form(self) -> Form:
        return form_of(self.head(), self._after_head())

    def _after_head(self) -> Iterator[bytes]:
        yield b"".join(self._ahead)[HEAD_BYTES:]
        size = 0
        while size < MAX_AHEAD_BYTES and not self.paused() and (piece := self._look_ahead()):
            size += len(piece)
            yield piece

    def _look_ahead(self) -> bytes:
        """An error is put off until the bytes before it have been consumed."""
        try:
            if not self._failure and (piece := next(self._pieces, b"")):
                self._ahead.append(piece)
                return piece
        except Exception as error:
            self._failure = error
        return b""

    def piece(self) -> bytes:
        """The next bytes, or none at the end."""
        if self._ahead:
            return self._ahead.popleft()
        if self._failure:
            raise self._failure
        return next(self._pieces, b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view, piece = memoryview(buffer), self.piece()
        count = min(len(view), len(piece))
        view[:count] = piece[:count]
        if piece[count:]:
            self._ahead.appendleft(piece[count:])
        return count
