"""The lines of a document. They stay in their sources; only blocks of them are indexed.

A block is a run of whole lines of one source, about 64 KiB long. Finding a line costs a bisection
and, unless its block is cached, one read. Lines are numbered from 0 across all sources, in the
order they arrived; `locate` gives the number that `grep -n` would.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import chain, repeat, takewhile
from operator import attrgetter
from typing import NamedTuple

from logtui.model.jobs import StatedJob
from logtui.model.journal import Column, Journal, Shared
from logtui.model.slicing import pause

BLOCK_BYTES = 64 * 1024
# The gathered lines on one screen can each come from a different block.
CACHED_BLOCKS = 128

# Of an open line that is longer than both, as a progress bar is, only the two ends are read.
OPEN_HEAD_BYTES, OPEN_END_BYTES = 1024, 8 * 1024
_REDRAWS_KEPT = 2  # at each end; the last may be only half written
GONE = b"[logtui: the text of this line is gone; its file was deleted or rewritten]"


class Source(ABC):
    """One log's bytes. They only ever grow, and only during `Inputs.poll`."""

    name: str
    size: int = 0  # bytes that can be read now
    ended: bool = False  # no more will come, so an unterminated last line is final
    superseded: bool = False  # its job has been run again into the same file; it has ended
    job: StatedJob | None = None  # where it is known to be the log of one job of a run

    @abstractmethod
    def read(self, offset: int, length: int) -> bytes:
        """Never raises: bytes that have been lost come back short."""


class Block(NamedTuple):
    first: int  # its first line's number in the document
    size: int  # in lines
    source: int
    local: int  # its first line's number in its source
    offset: int
    length: int
    open: bool = False  # it is one line, which has no newline yet

    @property
    def stop(self) -> int:
        return self.first + self.size


class Lines(Shared):
    def __init__(self, clean: Callable[[bytes], str]) -> None:
        self.clean = clean
        self.sources: list[Source] = []
        self.blocks: list[Block] = []
        self.cuts = Column(Journal(), "uint16")  # until a tree puts its own here
        self.revision = 0  # goes up whenever an open block is replaced
        self.gone: dict[int, None] = {}  # the sources that could no longer be read
        self._revised: dict[int, int] = {}  # each such block's last revision, the latest last
        self._cache: OrderedDict[Block, list[bytes]] = OrderedDict()

    def __len__(self) -> int:
        return self.blocks[-1].stop if self.blocks else 0

    def revise(self, index: int, block: Block) -> None:
        """Put a block in the place of an open one."""
        self._cache.pop(self.blocks[index], None)
        self.blocks[index] = block
        self.revision += 1
        self._revised.pop(index, None)
        self._revised[index] = self.revision

    def revised_since(self, revision: int) -> list[int]:
        """The indexes of the blocks."""
        return list(takewhile(lambda i: self._revised[i] > revision, reversed(self._revised)))

    def block_index(self, line: int) -> int:
        return bisect_right(self.blocks, line, key=attrgetter("first")) - 1

    def blocks_by_source(self) -> dict[int, list[Block]]:
        """The blocks of sources that grow together lie between each other."""
        found: dict[int, list[Block]] = {}
        for block in self.blocks:
            found.setdefault(block.source, []).append(block)
        return found

    def locate(self, line: int) -> tuple[int, int]:
        """The line's source, and its number there counted from 1."""
        block = self.blocks[self.block_index(line)]
        return block.source, block.local + line - block.first + 1

    def find(self, source: int, number: int) -> int | None:
        """The inverse of `locate`. A number past the end gives the source's last line."""
        for block in reversed(self.blocks):
            if block.source == source and block.local < max(number, 1):
                return min(block.first + max(number, 1) - 1 - block.local, block.stop - 1)
        return None

    def joined(self, start: int, stop: int) -> tuple[Block, int]:
        """Blocks `start` to `stop` as one, as far as they are whole lines of one source.

        Also gives the index at which that ends.
        """
        first = self.blocks[start]
        others = enumerate(self.blocks[start + 1 : stop], start + 1)
        stop = next((i for i, block in others if block.source != first.source or block.open), stop)
        last = self.blocks[stop - 1]
        length = last.offset + last.length - first.offset
        return first._replace(size=last.stop - first.first, length=length), stop

    def data(self, block: Block) -> bytes:
        """A block's bytes, ending in a newline even where the source does not."""
        if block.open and (redrawn := self._last_redraws(block)):
            return redrawn + b"\n"
        data = self.sources[block.source].read(block.offset, block.length)
        if len(data) < block.length:
            self.gone.setdefault(block.source)
            data = data[: data.rfind(b"\n") + 1]
            data += (GONE + b"\n") * (block.size - data.count(b"\n"))
        return data if data.endswith(b"\n") else data + b"\n"

    def raw(self, line: int) -> bytes:
        block = self.blocks[self.block_index(line)]
        return self._split(block)[line - block.first]

    def text(self, line: int) -> str:
        """What the line says: no envelope, learned prefix, colour or overwritten progress."""
        return self.clean(self.unprefixed(line))

    def unprefixed(self, line: int) -> bytes:
        """The raw line as parsers see it, without any learned prefix."""
        cuts = self.cuts.cells
        return self.raw(line)[cuts[line] :] if line < len(cuts) else self.raw(line)

    def all_unprefixed(self, start: int, stop: int) -> Iterator[bytes]:
        cuts = chain(self.cuts.cells[start:stop], repeat(0))
        return (raw[cut:] for raw, cut in zip(self.raws(start, stop), cuts, strict=False))

    def raws(self, start: int, stop: int) -> Iterator[bytes]:
        stop = min(stop, len(self))
        while start < stop:
            block = self.blocks[self.block_index(start)]
            yield from self._split(block)[start - block.first : stop - block.first]
            start = block.stop

    def texts(self, start: int, stop: int) -> Iterator[str]:
        return map(self.clean, self.all_unprefixed(start, stop))

    def _last_redraws(self, block: Block) -> bytes:
        """A long open line without the redraws in its middle; nothing if it is not of that kind."""
        if block.length <= OPEN_HEAD_BYTES + OPEN_END_BYTES:
            return b""
        read, stop = self.sources[block.source].read, block.offset + block.length
        redraws = read(stop - OPEN_END_BYTES, OPEN_END_BYTES).rstrip(b"\r").split(b"\r")[1:]
        end = b"\r".join(redraws[-_REDRAWS_KEPT:])
        if not self.clean(b"\r" + end).strip():  # a bar that has been wiped
            end = b"\r".join(redraws)
        if not self.clean(b"\r" + end).strip():
            return b""
        head = read(block.offset, OPEN_HEAD_BYTES).split(b"\r", _REDRAWS_KEPT)
        return b"\r".join([*(head[:-1] or head), end])

    def _split(self, block: Block) -> list[bytes]:
        pause()
        lines = self._cache.get(block)
        if lines is None:
            lines = self.data(block).split(b"\n")[: block.size]
            # A file rewritten since it was indexed may now hold fewer lines there.
            lines += [GONE] * (block.size - len(lines))
            self._cache[block] = lines
            if len(self._cache) > CACHED_BLOCKS:
                self._cache.popitem(last=False)
        else:
            self._cache.move_to_end(block)
        return lines
