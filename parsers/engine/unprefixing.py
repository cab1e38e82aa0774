"""Finds the stretches of a source whose lines share a prefix, and takes it off them in bulk.

Only a few lines, the *probes*, are looked at. Where one begins like its neighbours, the prefix is
learnt from the first lines of that stretch, and then holds until lines stop having it. Prefixes
stack: the search goes on behind those that are known.

Probes are chosen by their line numbers, and lines that may turn out to begin a stretch are held
back until that is known. So the result does not depend on how the bytes were cut into chunks.
"""

import re
import sys
from collections.abc import Iterator

import numpy as np

from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.text.learned.learning import KnownFormats, Prefix, learn, learn_indent
from logtui.parsers.text.learned.outlines import (
    INDENT,
    MAX_GAP,
    PrefixOutline,
    is_promising,
    outline_of,
    run_length,
    without_numbers,
)

WINDOW = 128  # a prefix is learnt from this many lines
MIN_STRETCH, MIN_WHOLE_LOG = 32, 3
MAX_STACKED = 4
# A stretch that begins this early is the whole log, but for a heading.
HEADING_LINES = 32
# Lines between two probes. It grows with the log, so that a huge one pays next to nothing.
MIN_STRIDE, MAX_STRIDE, LINES_PER_STRIDE = 32, 512, 256
# Unless it is the whole log's, a prefix is forgotten after this many lines in a row without it.
PATIENCE = 32
_MAX_READ = 1200  # of a line, with its envelope
_MAX_REMEMBERED = 256
_MANY_LINES = 2000


class _Stretch:
    def __init__(self, prefix: Prefix, start: int, whole_log: bool) -> None:
        self.prefix, self.start, self.whole_log = prefix, start, whole_log
        self.stop = sys.maxsize  # until it is seen to end
        self._last = start  # the latest line that had the prefix
        # A pattern that begins with a literal is searched for far faster than one with `^`.
        self._pattern = re.compile(rf"(?m)\n{prefix.source}".encode("latin-1"))

    def strip(self, chunk: Chunk) -> Chunk:
        """The same lines may be given again, with more after them."""
        low = max(self.start - chunk.first, 0)
        if self.stop >= chunk.stop:
            bare = self._stripped(chunk, low, chunk.size)
            self.stop = self._end(chunk, bare)
        if self.stop < chunk.stop:
            bare = self._stripped(chunk, low, max(self.stop - chunk.first, low))
        return bare

    def _stripped(self, chunk: Chunk, low: int, high: int) -> Chunk:
        data, start, stop = chunk.data, chunk.offsets[low], chunk.offsets[high]
        bare = self._pattern.sub(b"\n", b"\n" + data[start:stop])
        return Chunk(b"".join((data[:start], memoryview(bare)[1:], data[stop:])), chunk.first)

    def _end(self, chunk: Chunk, bare: Chunk) -> int:
        having = np.diff(chunk.starts) != np.diff(bare.starts)
        if self.prefix.is_indent:
            lacking = (np.flatnonzero(~having) + chunk.first).tolist()
            ends = (n for n in lacking if n >= self.start and not _is_blank(chunk, n))
            return next(ends, self.stop)
        if self.whole_log:
            return self.stop
        lines = np.flatnonzero(having) + chunk.first
        lines = np.concatenate(([self._last], lines[lines > self._last], [chunk.stop]))
        self._last, gaps = int(lines[-2]), np.flatnonzero(np.diff(lines) > PATIENCE)
        return int(lines[gaps[0]]) + PATIENCE if len(gaps) else self.stop


class _Undecided(Exception):
    """More lines are needed."""


class Unprefixer:
    """Within this class, lines are numbered from the start of the source."""

    def __init__(self, formats: KnownFormats) -> None:
        self._formats = formats
        self._stretches: list[_Stretch] = []  # outermost first
        self._held = b""
        self._first = 0  # of the held lines
        self._places: list[range] = []  # their numbers in the document
        self._probe = 1
        # Lines at which a prefix has begun or an indent has ended, and whether for the whole log.
        self._edges: dict[int, bool] = {0: True}
        self._floor = 0  # no stretch can begin before it any more
        # For outlines that were tried in vain: when to try again, and how long that wait was.
        self._waits: dict[PrefixOutline, tuple[int, int]] = {}
        self._at_end = False

    def feed(self, data: bytes, lines: range, is_last: bool) -> Iterator[Chunk]:
        """Take these lines of the document, and give those that are decided."""
        self._at_end = is_last
        chunk = Chunk(self._held + data, self._first)
        if chunk.size != sum(map(len, self._places)) + len(lines):  # the file was rewritten
            chunk = Chunk(self._held + b"\n" * len(lines), self._first)
        if self._places and self._places[-1].stop == lines.start:
            lines = range(self._places.pop().start, lines.stop)
        self._places.append(lines)
        versions = [chunk]  # the lines as they came, and after each stretch's prefix has gone
        for stretch in self._stretches:
            versions.append(self._strip(stretch, versions[-1]))
        return self._release(versions, self._search(versions) - self._first)

    def finish(self) -> Iterator[Chunk]:
        return self.feed(b"", range(0), is_last=True) if self._held else iter(())

    def _strip(self, stretch: _Stretch, chunk: Chunk) -> Chunk:
        stop, chunk = stretch.stop, stretch.strip(chunk)
        if stretch.stop < stop and stretch.prefix.is_indent:
            self._edges[stretch.stop] = False  # it may go on, but narrower
        return chunk

    def _search(self, versions: list[Chunk]) -> int:
        """Try the probes in order, and give the first line that must be held back."""
        stop = self._first + versions[0].size
        while (probe := min((self._probe, *self._edges))) < stop:
            try:
                stretch = self._stretch_at(versions[-1], probe)
            except _Undecided:
                break
            if probe in self._edges:
                del self._edges[probe]
            else:
                self._probe += _stride(probe)
            if stretch:
                self._stretches.append(stretch)
                self._floor = stretch.start
                self._edges[stretch.start] = stretch.whole_log
                versions.append(self._strip(stretch, versions[-1]))
        if self._at_end:
            return stop
        return self._first_undecided(versions[-1], min(probe, stop), self._earliest_start(probe))

    def _first_undecided(self, chunk: Chunk, stop: int, earliest: int) -> int:
        """A later probe may find that its stretch began among the lines just before `stop`."""
        if chunk.size > _MANY_LINES:  # holding a few too many is quicker than looking
            return min(max(earliest, chunk.first), stop)
        last = range(max(stop - MAX_GAP - 1, chunk.first), stop)
        outlines = {outline for line in last if (outline := _outline(chunk, line))}
        outlines |= {outline._replace(has_clock=False) for outline in outlines}
        return min((_run_start(chunk, stop, earliest, each) for each in outlines), default=stop)

    def _earliest_start(self, probe: int) -> int:
        """It never goes down from one probe to the next."""
        return max(self._floor, probe - 3 * max(_stride(probe), MIN_STRIDE))

    def _stretch_at(self, chunk: Chunk, probe: int) -> _Stretch | None:
        at_edge = probe in self._edges
        outline = _outline(chunk, probe)
        if not (outline or at_edge):  # most probes end here
            return None
        if len([each for each in self._stretches if each.stop > probe]) >= MAX_STACKED:
            return None
        if at_edge and (indent := self._indent_from(chunk, probe)):
            return _Stretch(indent, probe, self._edges[probe])
        if not outline:
            return None
        early = at_edge or probe <= HEADING_LINES
        if early:  # any clock may be the text's own
            outline = outline._replace(has_clock=False)
        retry_at, waited = self._waits.get(outline, (0, MIN_STRIDE))
        if probe < retry_at and not at_edge:
            self._floor = probe
            return None
        if not early and not self._is_promising(chunk, probe, outline):
            return None
        earliest = probe if at_edge else self._earliest_start(probe)
        start = _run_start(chunk, probe, earliest, outline)
        window, to_the_end = self._window(chunk, start, outline)
        whole_log = self._edges.get(probe, start < HEADING_LINES)  # but for a heading
        if len(window) < (MIN_WHOLE_LOG if whole_log and to_the_end else MIN_STRETCH):
            return None
        whole_log &= to_the_end
        if prefix := learn(b"\n".join(window), self._formats, whole_log and at_edge):
            return _Stretch(prefix, start, whole_log)
        if len(self._waits) >= _MAX_REMEMBERED:
            del self._waits[next(iter(self._waits))]
        self._waits[outline], self._floor = (probe + 2 * waited, 2 * waited), probe
        return None

    def _is_promising(self, chunk: Chunk, probe: int, outline: PrefixOutline) -> bool:
        """Most runs of like lines are short, and two of the next lines show that."""
        index = probe - chunk.first
        for ahead in (7, 15, WINDOW):
            if index + ahead >= chunk.size and not self._at_end:
                raise _Undecided
            if ahead < WINDOW and not outline.fits(_outline(chunk, min(probe + ahead, chunk.stop))):
                return False
        end = chunk.offsets[min(index + WINDOW, chunk.size)]
        return is_promising(chunk.raw(index), chunk.data[chunk.offsets[index] : end])

    def _indent_from(self, chunk: Chunk, start: int) -> Prefix | None:
        if not INDENT.match(chunk.raw(start - chunk.first)):
            return None
        window = _lines_from(chunk, start)
        if not all(map(INDENT.match, window)):
            return None
        self._need_all(window)
        return learn_indent(window) if len(window) >= MIN_WHOLE_LOG else None

    def _window(self, chunk: Chunk, start: int, outline: PrefixOutline) -> tuple[list[bytes], bool]:
        """The first lines of a stretch, and whether it goes on for all that was looked at."""
        window = _lines_from(chunk, start)
        length = run_length(without_numbers(b"\n".join(window)), outline._replace(word=b""))
        if length is None:
            self._need_all(window)
        return window[:length], length is None

    def _need_all(self, window: list[bytes]) -> None:
        if len(window) < WINDOW and not self._at_end:
            raise _Undecided

    def _release(self, versions: list[Chunk], count: int) -> Iterator[Chunk]:
        whole, bare = versions[0], versions[-1]
        labels = (n for n, stretch in enumerate(self._stretches) if stretch.prefix.is_label)
        labelled = versions[next(labels, -1)]
        self._held, self._first = whole.data[whole.offsets[count] :], self._first + count
        self._stretches = [s for s in self._stretches if s.stop > self._first]
        done = 0
        while done < count:
            lines = self._places.pop(0)
            if len(lines) > count - done:
                self._places.insert(0, lines[count - done :])
            part = slice(done, done := min(done + len(lines), count))
            chunk = bare.part(part, lines.start)
            if bare is not whole:
                chunk.cuts = (np.diff(whole.starts) - np.diff(bare.starts))[part]
            if labelled is not bare:
                chunk.with_labels = labelled.part(part, lines.start)
            if chunk.size:
                yield chunk


def _lines_from(chunk: Chunk, start: int) -> list[bytes]:
    edges = chunk.offsets[start - chunk.first :][: WINDOW + 1]
    return [raw[:_MAX_READ] for raw in chunk.data[edges[0] : edges[-1]].split(b"\n")[:-1]]


def _is_blank(chunk: Chunk, line: int) -> bool:
    found = INDENT.match(chunk.raw(line - chunk.first))
    return bool(found and not found["indent"])


def _run_start(chunk: Chunk, stop: int, earliest: int, outline: PrefixOutline) -> int:
    """The first of the lines just before `stop` that have this outline, but for short gaps."""
    start = stop
    for line in reversed(range(max(earliest, chunk.first), stop)):
        if outline.fits(_outline(chunk, line)):
            start = line
        elif start - line > MAX_GAP:
            break
    return start


def _stride(probe: int) -> int:
    if probe < MIN_STRIDE:
        return probe
    return min(max(probe // LINES_PER_STRIDE, MIN_STRIDE), MAX_STRIDE)


def _outline(chunk: Chunk, line: int) -> PrefixOutline | None:
    return outline_of(chunk.data, chunk.offsets[line - chunk.first])
