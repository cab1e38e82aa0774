"""One pass over a log's bytes for its progress lines and for NCCL's account of the network.

Python cannot read millions of progress lines, so each kind of line has an allowance, which is spent
evenly along the log. A log within it is read whole. Of any other, the first NaN, each metric's last
value and the extremes of the main metrics are sought apart, so sampling does not lose them.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from logtui.folding import MAX_BLOCKS_PER_CHUNK
from logtui.model.lines import Block, Lines
from logtui.model.slicing import paced, pause
from logtui.parsers.engine.matcher import CASELESS, Matcher
from logtui.parsers.ranks.network import MARKERS, NetworkFact, read_network
from logtui.parsers.text.envelope import unwrapped
from logtui.parsers.text.progress import Progress, read_progress
from logtui.query.cluster.outliers import outside

T = TypeVar("T")

MAX_PROGRESS_LINES = 12_000
# Of a progress bar that is redrawn on one line.
MAX_DRAWS = 200
# A sampled log is cut into at least this many chunks, so that its samples are spread.
_MIN_CHUNKS = 512
_MIN_PER_CHUNK = 4
_MAX_READ_BACK = 3000
_MAX_OUTLIERS = 4000
_OUTLIERS_PER_CHUNK = 40
_NARROWINGS = 4

# Running on to the newline gives one match a line.
_TO_THE_END = rb"[^\n]*\n"
PROGRESS = Matcher(
    [
        rb"(?:loss|(?:step|iter|iteration|epoch|batch)s?[\"' :=\[(#]+\d|throughput"
        rb"|(?:tok|tokens|samples|img|images|examples)(?:/|.per.)s)" + _TO_THE_END
    ],
    CASELESS,
)
_NOT_FINITE = Matcher(
    [rb"loss[^\n]*[ :=\"'(\[m-](?:nan|inf|infinity)(?:\W\W|\W\d|[^\w ]| [^i])"], CASELESS
)
_EVALUATION = Matcher([rb"(?:val|valid|validation|test)[ _/]loss"], CASELESS)
_NETWORK = Matcher([marker.encode() for marker in MARKERS], literal=True)


class _Allowance:
    def __init__(self, matcher: Matcher, at_once: int, spread: int) -> None:
        self._matcher, self._credit, self._spread = matcher, float(at_once), spread

    def take(self, data: bytes, share: float) -> tuple[list[int], bool]:
        """Offsets in the first lines that match, and whether others may have been left."""
        self._credit += self._spread * share
        most = max(int(self._credit), _MIN_PER_CHUNK)
        ends = self._matcher.find_first(data, most).ends.tolist()
        self._credit = max(self._credit - len(ends), 0)
        return ends, len(ends) >= most


class Span(NamedTuple):
    """What a metric has been seen to range over."""

    name: str
    low: float
    high: float


class Survey:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.progress: dict[int, list[Progress]] = {}  # by line, each time that it was drawn
        self.network: dict[int, NetworkFact] = {}  # by line
        self.sampled = False
        self._next, self._revision = 0, lines.revision
        self._thinned: list[Block] = []  # sampled, and not yet searched for extremes
        self._last_seen: dict[str, Block] = {}  # by metric, where that chunk was sampled
        self._steps = _Allowance(PROGRESS, 0, MAX_PROGRESS_LINES)
        self._rare = _Allowance(_NOT_FINITE, 5000, 1000), _Allowance(_EVALUATION, 0, 1000)
        self._banners = _Allowance(_NETWORK, 60_000, 4000)

    def catch_up(self) -> None:
        lines, stop = self.lines, len(self.lines.blocks)
        revised = [i for i in lines.revised_since(self._revision) if i < self._next]
        self._revision = lines.revision
        total = sum(source.size for source in lines.sources) or 1
        for index in revised:
            self.progress.pop(lines.blocks[index].first, None)
            self._survey(lines.blocks[index], total)
        together = min(max(stop // _MIN_CHUNKS, 1), MAX_BLOCKS_PER_CHUNK)
        while self._next < stop:
            chunk, self._next = lines.joined(self._next, min(self._next + together, stop))
            self._survey(chunk, total)
        self._read_last_values()

    def seek_extremes(self, spans: Sequence[Span]) -> bool:
        """Read the unread lines on which these metrics go further; say whether there were any."""
        chunks, self._thinned = self._thinned, []
        known = len(self.progress)
        for _ in range(_NARROWINGS):
            if not chunks or not spans:
                break
            matcher = Matcher([outside(*span).encode() for span in spans])
            crowded = []
            for chunk in chunks:
                pause()
                if len(self.progress) > known + _MAX_OUTLIERS:
                    break
                data = self.lines.data(chunk)
                ends = matcher.find_first(data, chunk.size).ends.tolist()
                found = self._read(chunk, data, evenly(ends, _OUTLIERS_PER_CHUNK))
                spans = [_widened(span, found) for span in spans]
                crowded += [chunk] * (len(ends) > _OUTLIERS_PER_CHUNK)
            chunks = crowded
        return len(self.progress) > known

    def forget_half(self, but: set[int]) -> None:
        """A followed log would otherwise gather readings for ever."""
        self.sampled = True
        for line in sorted(self.progress)[::2]:
            if line not in but:
                del self.progress[line]

    def _survey(self, chunk: Block, total: int) -> None:
        pause()
        if self.lines.sources[chunk.source].superseded:
            return
        data, share = self.lines.data(chunk), chunk.length / total
        for line, raw in paced(lines_at(chunk, data, self._banners.take(data, share)[0])):
            if fact := read_network(unwrapped(raw)):
                self.network[line] = fact
        ends, more = self._steps.take(data, share)
        for allowance in self._rare if more else ():
            ends += allowance.take(data, share)[0]
        names = {name for draw in self._read(chunk, data, sorted(ends)) for name in draw.values}
        if more:
            self.sampled = True
            self._thinned.append(chunk)
            self._last_seen |= dict.fromkeys(names, chunk)
        elif self._last_seen:
            self._last_seen = {n: c for n, c in self._last_seen.items() if n not in names}

    def _read_last_values(self) -> None:
        wanted, self._last_seen = self._last_seen, {}
        left = _MAX_READ_BACK
        for chunk in sorted(set(wanted.values()), reverse=True):
            names = {name for name, where in wanted.items() if where == chunk}
            data = self.lines.data(chunk) if left > 0 else b""
            found = list(lines_at(chunk, data, PROGRESS.find(data).ends.tolist()))
            while names and found and (left := left - 1) > 0:
                pause()
                for draw in self._keep(*found.pop()):
                    names -= {name for name, value in draw.values.items() if math.isfinite(value)}

    def _read(self, chunk: Block, data: bytes, ends: Iterable[int]) -> list[Progress]:
        return [draw for each in paced(lines_at(chunk, data, ends)) for draw in self._keep(*each)]

    def _keep(self, line: int, raw: bytes) -> list[Progress]:
        if draws := read_draws(raw):
            self.progress[line] = draws
        return draws


def read_draws(raw: bytes, most: int = MAX_DRAWS) -> list[Progress]:
    """What a line said each time that it was drawn. A bar repeats a value until it has the next."""
    text = unwrapped(raw)
    drawn = evenly([each for each in text.split("\r") if each.strip()], most)
    return [progress for progress in map(read_progress, drawn) if progress]


def lines_at(chunk: Block, data: bytes, ends: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The number and the bytes of each line in which one of these matches, in order, ends."""
    view = np.frombuffer(data, np.uint8)
    line, counted, stop = chunk.first, 0, -1
    for end in ends:
        if end - 1 > stop:
            start = data.rfind(b"\n", 0, end - 1) + 1
            far = start - counted > 4096  # numpy counts faster, and is slower to start
            line += (
                int(np.count_nonzero(view[counted:start] == ord("\n")))
                if far
                else data.count(b"\n", counted, start)
            )
            counted, stop = start, data.find(b"\n", end - 1)
            if line < chunk.stop:
                yield line, data[start:stop]


def evenly(items: list[T], most: int) -> list[T]:
    """At most so many, the last among them, and the first if there is room."""
    if len(items) <= most:
        return items
    return [items[-1 - (len(items) - 1) * n // max(most - 1, 1)] for n in reversed(range(most))]


def _widened(span: Span, found: list[Progress]) -> Span:
    values = [v for draw in found if math.isfinite(v := draw.values.get(span.name, math.nan))]
    return Span(span.name, min([span.low, *values]), max([span.high, *values]))
