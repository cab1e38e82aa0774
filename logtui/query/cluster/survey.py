"""Finds a log's progress lines, and NCCL's account of the network.

Python cannot read millions of progress lines, so each kind of line has an allowance, which is spent
evenly along the log. A log within it is read whole. Of any other, a second pass seeks what sampling
must not lose: the first NaN, evaluations, and the extremes of the main metrics.
"""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import Self, TypeVar

from logtui.loading.folding import MAX_BLOCKS_PER_CHUNK
from logtui.model.lines import BLOCK_BYTES, Block, Lines
from logtui.model.slicing import paced, pause
from logtui.parsers.engine.matcher import CASELESS, ONCE, Matcher
from logtui.parsers.ranks.network import MARKERS, NetworkFact, read_network
from logtui.parsers.text.envelope import unwrapped
from logtui.parsers.text.progress import Progress, read_progress
from logtui.query.cluster.outliers import outside
from logtui.query.scanning import chunks, lines_at

T = TypeVar("T")

MAX_PROGRESS_LINES = 10_000
# Of a progress bar that is redrawn on one line.
MAX_DRAWS = 200
_LABEL, _MAX_BARS = 4, 4  # bars are told apart by their first few characters
# A sampled log is cut into at least this many chunks, so that its samples are spread.
_MIN_CHUNKS = 512
_MIN_PER_CHUNK = 4
_WINDOW_BYTES, _WINDOW_LINES, _FILES_PER_PLACE = 16_384, 200, 16
_MAX_READ_BACK = 1000
_MAX_OUTLIERS = 4000
_OUTLIERS_PER_CHUNK = 40
_NARROWINGS = 4
# Each metric adds about half a second a gigabyte to the search for extremes.
_MAX_SOUGHT, _SOUGHT_BYTES = 4, 1 << 30

# Running on to the newline gives one match a line.
_TO_THE_END = rb"[^\n]*\n"
PROGRESS = Matcher(
    [
        rb"(?:loss|(?:step|iter|iteration|epoch|batch)s?[\"' :=\[(#]+\d|throughput"
        rb"|(?:tok|tokens|samples|img|images|examples)(?:/|.per.)s)" + _TO_THE_END
    ],
    CASELESS,
    keep=True,
)
_NOT_FINITE = Matcher(
    [rb"loss[^\n]*[ :=\"'(\[m-](?:nan|inf|infinity)(?:\W\W|\W\d|[^\w ]| [^i])"], CASELESS, keep=True
)
_EVALUATION = Matcher([rb"(?:val|valid|validation|test)[ _/]loss"], CASELESS, keep=True)
_NETWORK = Matcher([marker.encode() for marker in MARKERS], literal=True, keep=True)
# Without its hint, a chunk has no line of that rare kind.
_NAN_HINT, _EVALUATION_HINT = "nan|NaN|NAN|Nan|inf|Inf", "val|Val|VAL|test|Test"
_NETWORK_HINT = "|".join(map(re.escape, MARKERS))
_HINTS = (_NAN_HINT, _EVALUATION_HINT, _NETWORK_HINT)

Spans = dict[str, tuple[float, float]]  # by metric, what it has been seen to range over


class _Allowance:
    """How many lines of a kind may be read: `at_once`, and `spread` more along the whole log."""

    def __init__(self, matcher: Matcher, at_once: int, spread: int) -> None:
        self._matcher, self._credit, self._spread = matcher, float(at_once), spread

    def earn(self, share: float) -> int:
        """Gives how many may be taken now."""
        self._credit += self._spread * share
        return max(int(self._credit), _MIN_PER_CHUNK)

    def take(self, data: bytes, most: int) -> list[int]:
        """Offsets in the first lines that match."""
        ends: list[int] = self._matcher.find_first(data, most).ends.tolist()
        self._credit = max(self._credit - len(ends), 0)
        return ends


class Survey:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.progress: dict[int, list[Progress]] = {}  # by line, each time that it was drawn
        self.network: dict[int, NetworkFact] = {}  # by line
        self.sampled = False
        self._next, self._revision = 0, lines.revision
        self._thinned: list[Block] = []  # sampled, and not yet searched for what is rare
        self._last_seen: dict[str, Block] = {}  # by metric, where that chunk was sampled
        self._steps = _Allowance(PROGRESS, 0, MAX_PROGRESS_LINES)
        self._nans = _Allowance(_NOT_FINITE, 5000, 1000)
        self._evaluations = _Allowance(_EVALUATION, 0, 1000)
        self._banners = _Allowance(_NETWORK, 60_000, 4000)
        self._broken: set[str] = set()  # the names on the lines that have had a NaN
        self._size = 1  # in bytes

    def catch_up(self) -> Self:
        lines, stop = self.lines, len(self.lines.blocks)
        revised = [i for i in lines.revised_since(self._revision) if i < self._next]
        self._revision = lines.revision
        self._size = sum(source.size for source in lines.sources) or 1
        for index in revised:
            self.progress.pop(lines.blocks[index].first, None)
            self._survey(lines.blocks[index])
        together = min(max(stop // _MIN_CHUNKS, 1), MAX_BLOCKS_PER_CHUNK)
        for chunk in chunks(lines, range(self._next, stop), together):
            self._survey(chunk)
        self._next = stop
        self._read_last_values()
        return self

    def seek_the_rare(self, spans: Spans) -> bool:
        """In what was only sampled. Say whether any more progress lines were found."""
        thinned, self._thinned = self._thinned, []
        known = last_known = len(self.progress)
        size = sum(chunk.length for chunk in thinned)
        spans = dict(islice(spans.items(), min(max(_SOUGHT_BYTES // (size + 1), 1), _MAX_SOUGHT)))
        sieve, left = _sieve(spans), _MAX_OUTLIERS
        for chunk in thinned:
            data = self.lines.data(chunk)
            for attempt in range(_NARROWINGS):
                pause()
                if len(self.progress) > last_known + _OUTLIERS_PER_CHUNK or attempt:
                    sieve, last_known = _sieve(spans if left > 0 else {}), len(self.progress)
                ends, kinds = sieve.find(data)
                if not attempt:
                    self._read_rare(chunk, data, [_HINTS[k] for k in kinds[kinds < len(_HINTS)]])
                beyond = ends[kinds >= len(_HINTS)].tolist()
                found = self._read(chunk, data, evenly(beyond, _OUTLIERS_PER_CHUNK))
                spans, left = _widened(spans, found), left - len(found)
                if len(beyond) <= _OUTLIERS_PER_CHUNK:
                    break
        return len(self.progress) > known

    def thin_out(self, but: Iterable[int]) -> None:
        """Forget half of very many lines: a followed log would otherwise gather them for ever."""
        if len(self.progress) > 3 * MAX_PROGRESS_LINES:
            self.sampled = True
            for line in set(sorted(self.progress)[::2]).difference(but):
                del self.progress[line]

    def _survey(self, chunk: Block) -> None:
        pause()
        if self.lines.sources[chunk.source].superseded:
            return
        most = self._steps.earn(chunk.length / self._size)
        # Where progress lines are dense, a small part of the chunk has all that can be afforded.
        part, data = self._window(chunk)
        if len(PROGRESS.find_first(data, most).ends) < most:
            part, data = chunk, self.lines.data(chunk)
        ends = self._steps.take(data, most)
        names = _finite_in(self._read(part, data, ends))
        if len(ends) >= most:
            self.sampled = True
            self._thinned.append(chunk)
            self._last_seen |= dict.fromkeys(names, chunk)
        else:
            self._read_network(chunk, data)
            self._last_seen = {n: c for n, c in self._last_seen.items() if n not in names}

    def _window(self, chunk: Block) -> tuple[Block, bytes]:
        """Many ranks' files are sampled at different places, or all would give the same steps."""
        lines = self.lines
        places = max(len(lines.sources) // _FILES_PER_PLACE, 1)
        line = chunk.first + chunk.size * (chunk.source % places) // places
        if line == chunk.first:
            size = _WINDOW_BYTES if chunk.length > BLOCK_BYTES else 0
            return chunk, lines.sources[chunk.source].read(chunk.offset, size)
        raws = lines.raws(line, min(line + _WINDOW_LINES, chunk.stop))
        return chunk._replace(first=line, size=chunk.stop - line), b"\n".join([*raws, b""])

    def _read_rare(self, chunk: Block, data: bytes, hints: list[str]) -> None:
        share = chunk.length / self._size
        nans, evaluations = self._nans.earn(share), self._evaluations.earn(share)
        if _NAN_HINT in hints and (ends := self._nans.take(data, nans)):
            broken = {name for draw in self._read(chunk, data, ends) for name in draw.values}
            if broken - self._broken:  # their last finite values are just before
                self._broken |= broken
                self._read_back(chunk, broken, data[: data.rfind(b"\n", 0, ends[0] - 1) + 1])
        if _EVALUATION_HINT in hints:
            self._read(chunk, data, self._evaluations.take(data, evaluations))
        if _NETWORK_HINT in hints:
            self._read_network(chunk, data)

    def _read_network(self, chunk: Block, data: bytes) -> None:
        most = self._banners.earn(chunk.length / self._size)
        for line, raw in paced(lines_at(chunk, data, self._banners.take(data, most))):
            if fact := read_network(unwrapped(raw)):
                self.network[line] = fact

    def _read_last_values(self) -> None:
        """A metric ends in the last chunk whose sample has it, or in the unread end of the log."""
        wanted, self._last_seen = self._last_seen, {}
        if wanted:
            self._read_back(self._thinned[-1], set(wanted))
        for chunk in sorted(set(wanted.values()), reverse=True)[:_MAX_SOUGHT]:
            self._read_back(chunk, {name for name, where in wanted.items() if where == chunk})

    def _read_back(self, chunk: Block, names: set[str], data: bytes | None = None) -> None:
        """Until each of these has a finite value. `data` is the start of the chunk."""
        data = self.lines.data(chunk) if data is None else data
        ends = PROGRESS.find(data).ends[-_MAX_READ_BACK:].tolist()
        for line, raw in paced(list(lines_at(chunk, data, ends))[::-1]):
            if not (names := names - _finite_in(self.progress.get(line) or self._keep(line, raw))):
                return

    def _read(self, chunk: Block, data: bytes, ends: Iterable[int]) -> list[Progress]:
        return [draw for each in paced(lines_at(chunk, data, ends)) for draw in self._keep(*each)]

    def _keep(self, line: int, raw: bytes) -> list[Progress]:
        share = 2 * MAX_PROGRESS_LINES * len(raw) // self._size
        if draws := read_draws(raw, min(max(share, 2), MAX_DRAWS)):
            self.progress[line] = draws
        return draws


def read_draws(raw: bytes, most: int) -> list[Progress]:
    """What a line said, at about so many of the times that it was drawn."""
    drawn = [each for each in unwrapped(raw).split("\r") if each.strip()]
    if len(drawn) > most:  # one bar may follow another, and each has a last state
        lasts = {each[:_LABEL].lstrip(" 0123456789"): at for at, each in enumerate(drawn)}
        chosen = {*evenly(list(range(len(drawn))), most), *sorted(lasts.values())[-_MAX_BARS:]}
        drawn = [drawn[at] for at in sorted(chosen)]
    return [progress for progress in map(read_progress, drawn) if progress]


def evenly(items: list[T], most: int) -> list[T]:
    """At most so many, the last among them, and the first if there is room."""
    if len(items) <= most:
        return items
    return [items[-1 - (len(items) - 1) * n // max(most - 1, 1)] for n in reversed(range(most))]


def _finite_in(draws: list[Progress]) -> set[str]:
    return {name for draw in draws for name, value in draw.values.items() if math.isfinite(value)}


def _widened(spans: Spans, found: list[Progress]) -> Spans:
    def widened(name: str) -> tuple[float, float]:
        values = [draw.values[name] for draw in found if name in draw.values]
        finite = [*spans[name], *filter(math.isfinite, values)]
        return min(finite), max(finite)

    return {name: widened(name) for name in spans}


def _sieve(spans: Spans) -> Matcher:
    """For one pass: which of the hints a chunk has, and every value outside these spans."""
    patterns = [*_HINTS, *(outside(name, *span) for name, span in spans.items())]
    return Matcher([each.encode() for each in patterns], [ONCE] * len(_HINTS) + [0] * len(spans))
