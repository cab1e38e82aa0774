"""Bytes that can be read only once and in order, with a look at the first of them."""

import io
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from logtui.sources.saved_forms.forms import HEAD_BYTES, MAX_AHEAD_BYTES, too_short_to_tell

# Small enough that no step on a piece holds the GIL for more than a few milliseconds.
PIECE_BYTES = 256 * 1024


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, PIECE_BYTES), b"")


class Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes], paused: Callable[[], bool] = lambda: False) -> None:
        """`paused` says that the writer has gone quiet while someone is watching."""
        self.paused = paused
        self._pieces = filter(None, pieces)
        self._ahead: deque[bytes] = deque()  # looked at, but not yet consumed
        self._failure: Exception | None = None

    def head(self) -> bytes:
        """Peek at the first bytes."""
        head = self.piece()
        while len(head) < HEAD_BYTES and (too_short_to_tell(head) or not self.paused()):
            if not (piece := self._next()):
                break
            head += piece
        self._ahead.appendleft(head)  # as one piece: gzip takes its mark in one read
        return head

    def after_head(self) -> Iterator[bytes]:
        """Peek further."""
        size = 0
        while size < MAX_AHEAD_BYTES and not self.paused() and (piece := self._next()):
            self._ahead.append(piece)
            size += len(piece)
            yield piece

    def piece(self) -> bytes:
        """The next bytes, or none at the end."""
        piece = self._ahead.popleft() if self._ahead else self._next()
        if self._failure and not piece:
            raise self._failure
        return piece

    def _next(self) -> bytes:
        """An error is put off until the bytes before it have been consumed."""
        try:
            return b"" if self._failure else next(self._pieces, b"")
        except Exception as error:
            self._failure = error
            return b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self.piece()
        count = min(len(buffer), len(piece))
        buffer[:count] = piece[:count]
        if piece[count:]:
            self._ahead.appendleft(piece[count:])
        return count
