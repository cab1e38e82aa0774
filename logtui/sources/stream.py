"""Bytes that can be read only once and in order, with a look at the first of them."""

import io
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING

from logtui.sources.saved_forms.forms import HEAD_BYTES, Form, form_of, too_short_to_tell

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# Small enough that no step on a piece holds the GIL for more than a few milliseconds.
PIECE_BYTES = 256 * 1024
# How far a stream is read ahead, into memory, for an LF that shows its CRs to be a progress bar's.
MAX_AHEAD_BYTES = 64 * 1024**2


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    while piece := file.read(PIECE_BYTES):
        yield piece


class Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes], paused: Callable[[], bool] = lambda: False) -> None:
        """`paused` says that the writer has gone quiet while someone is watching."""
        self.paused = paused
        self._pieces = filter(None, pieces)
        self._held = b""
        self._ahead: deque[bytes] = deque()
        self._failure: Exception | None = None

    def head(self) -> bytes:
        """Peek at the first bytes. An error in reading them is put off until they are consumed."""
        try:
            while len(self._held) < HEAD_BYTES:
                if not too_short_to_tell(self._held) and self.paused():
                    break
                self._held += next(self._pieces)
        except StopIteration:
            pass
        except Exception as error:
            if not self._held:
                raise
            self._failure = error
        return self._held[:HEAD_BYTES]

    def form(self) -> Form:
        return form_of(self.head(), self._after_head())

    def _after_head(self) -> Iterator[bytes]:
        yield self._held[HEAD_BYTES:]
        size = 0
        try:
            while size < MAX_AHEAD_BYTES and not self._failure and not self.paused():
                self._ahead.append(next(self._pieces))
                size += len(self._ahead[-1])
                yield self._ahead[-1]
        except StopIteration:
            pass
        except Exception as error:
            self._failure = error

    def piece(self) -> bytes:
        """The next bytes, or none at the end."""
        if self._held:
            piece, self._held = self._held, b""
            return piece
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
        view[:count], self._held = piece[:count], piece[count:]
        return count
