"""The lines of a document. They stay in their sources; only blocks of them are indexed.

A block is a run of whole lines of one source, about 64 KiB long. Finding a line costs a bisection
and, unless its block is cached, one read. Lines are numbered from 0 across all sources, in the
order they arrived; `locate` gives the number that `grep -n` would.
"""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple, Protocol

from logtui.model.jobs import StatedJob
from logtui.model.journal import Shared

BLOCK_BYTES = 64 * 1024
# The gathered lines on one screen can each come from a different block.
CACHED_BLOCKS = 128


class Readable(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def job(self) -> StatedJob | None: ...

    def read(self, offset: int, length: int) -> bytes: ...


class Block(NamedTuple):
    first: int  # its first line's number in the document
    size: int  # in lines
    source: int
    local: int  # its first line's number in its source
    offset: int
    length: int

    @property
    def stop(self) -> int:
        return self.first + self.size


class Lines(Shared):
    def __init__(self, clean: Callable[[bytes], str]) -> None:
        self.clean = clean
        self.sources: list[Readable] = []
        self.blocks: list[Block] = []
        self._cache: OrderedDict[Block, list[bytes]] = OrderedDict()

    def __len__(self) -> int:
        return self.blocks[-1].stop if self.blocks else 0

    def block_index(self, line: int) -> int:
        return bisect_right(self.blocks, line, key=attrgetter("first")) - 1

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
        """Blocks `start` to `stop` as one, as far as they share a source; and where that ends."""
        first = self.blocks[start]
        stop = next((i for i in range(start, stop) if self.blocks[i].source != first.source), stop)
        last = self.blocks[stop - 1]
        length = last.offset + last.length - first.offset
        return first._replace(size=last.stop - first.first, length=length), stop

    def data(self, block: Block) -> bytes:
        """A block's bytes, ending in a newline even where the source does not."""
        data = self.sources[block.source].read(block.offset, block.length)
        return data if data.endswith(b"\n") else data + b"\n"

    def raw(self, line: int) -> bytes:
        block = self.blocks[self.block_index(line)]
        return self._split(block)[line - block.first]

    def text(self, line: int) -> str:
        """The line as displayed: no colour, overwritten progress or hidden prefix."""
        return self.clean(self.raw(line))

    def raws(self, start: int, stop: int) -> Iterator[bytes]:
        stop = min(stop, len(self))
        while start < stop:
            block = self.blocks[self.block_index(start)]
            yield from self._split(block)[start - block.first : stop - block.first]
            start = block.stop

    def texts(self, start: int, stop: int) -> Iterator[str]:
        return map(self.clean, self.raws(start, stop))

    def _split(self, block: Block) -> list[bytes]:
        lines = self._cache.get(block)
        if lines is None:
            lines = self.data(block).split(b"\n")[: block.size]
            # A file rewritten since it was indexed may now hold fewer lines there.
            lines += [b""] * (block.size - len(lines))
            self._cache[block] = lines
            if len(self._cache) > CACHED_BLOCKS:
                self._cache.popitem(last=False)
        else:
            self._cache.move_to_end(block)
        return lines
