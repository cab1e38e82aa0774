"""Going through a log's bytes a chunk at a time, to the lines that Hyperscan marks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from logtui.model.lines import Block, Lines
from logtui.model.slicing import paced
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.matcher import Matcher


def chunks(lines: Lines, indexes: Sequence[int], most: int) -> Iterator[Block]:
    """These blocks in order, with up to `most` neighbours from one source joined as one."""
    done = 0
    for index in indexes:
        if index >= done:
            chunk, done = lines.joined(index, min(index + most, indexes[-1] + 1))
            yield chunk


def lines_at(chunk: Block, data: bytes, ends: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The number and the bytes of each line in which one of these matches, in order, ends."""
    view = np.frombuffer(data, np.uint8)
    line, counted, stop = chunk.first, 0, -1
    for end in ends:
        if end - 1 > stop:
            start = data.rfind(b"\n", 0, end - 1) + 1
            line += int(np.count_nonzero(view[counted:start] == ord("\n")))
            counted, stop = start, data.find(b"\n", end - 1)
            if line < chunk.stop:
                yield line, data[start:stop]


def marked_lines(lines: Lines, markers: Matcher, span: range) -> Iterator[tuple[int, int]]:
    """Each line of the span in which a marker is found, with that marker's number."""
    for block in paced(lines.blocks[lines.block_index(span.start) :] if span else ()):
        if block.first >= span.stop:
            return
        ends, ids = markers.find(data := lines.data(block))
        if len(ends):
            numbers = block.first + np.searchsorted(Chunk(data, 0).starts, ends) - 1
            hits = dict.fromkeys(zip(numbers.tolist(), ids.tolist(), strict=True))
            yield from (hit for hit in hits if hit[0] in span)


def first_blocks(lines: Lines, span: range, most: int) -> range:
    """The part of a span that lies in its first blocks, which are of 64 KB each."""
    beyond = lines.block_index(span.start) + most
    return span[: lines.blocks[beyond].first - span.start] if beyond < len(lines.blocks) else span
