"""Finds the markers in a big log: here, or ahead of time in another process."""

import sys
from typing import BinaryIO

import numpy as np

from logtui.first_look.markers import worth_of_markers
from logtui.model.lines import BLOCK_BYTES, Block, Lines
from logtui.parsers.engine.matcher import ONCE, Found, Matcher
from logtui.workers.head_start import HeadStart, head_start

# An ordinary log of this size takes about a second to fold, so a first look is worth it.
MIN_BYTES = 40 << 20
# Each marker is reported once for this many blocks, so a log full of one costs no more to scan.
BLOCKS_PER_SCAN = 4

# It gives the size of the file, and what it found there.
ScanAhead = HeadStart[tuple[int, Found]]


class MarkerScan:
    def __init__(self, lines: Lines, ahead: ScanAhead | None) -> None:
        self._lines, self._ahead, self._matcher = lines, ahead, _matcher()
        self._found: Found | None = None  # in all of the only source

    def find(self, piece: Block) -> Found:
        """With offsets in the piece's source. The other process is never waited for."""
        source = self._lines.sources[piece.source]
        if self._ahead and self._ahead.is_done():
            size, found = self._ahead.take() or (None, None)
            is_that_file = (source.name, source.size) == (self._ahead.path, size)
            self._ahead, self._found = None, found if is_that_file else None
        if self._found is None:
            ends, markers = self._matcher.find(source.read(piece.offset, piece.length))
            return Found(ends + piece.offset, markers)
        ends, markers = self._found
        part = slice(*ends.searchsorted((piece.offset, piece.offset + piece.length), "right"))
        return Found(ends[part], markers[part])


def begin_scanning(path: str) -> ScanAhead | None:
    """For `Log.scan_ahead`. Call it before any thread is started."""
    return head_start(path, _scan, range(MIN_BYTES, sys.maxsize))


def _scan(file: BinaryIO) -> tuple[int, Found]:
    matcher, parts, size = _matcher(), [], 0
    while data := file.read(BLOCKS_PER_SCAN * BLOCK_BYTES):
        data += file.readline(BLOCK_BYTES)  # so that no marker is cut in two
        ends, markers = matcher.find(data)
        parts.append((ends + size, markers))
        size += len(data)
    return size, Found(*map(np.concatenate, zip(*parts, strict=True)))


def _matcher() -> Matcher:
    markers = [marker.encode() for marker in worth_of_markers()]
    return Matcher(markers, ONCE, literal=True, keep=True)
