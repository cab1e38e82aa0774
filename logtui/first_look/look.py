"""Folds a few windows of a big log as if they were all of it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from logtui.first_look.windows import Sightings
from logtui.loading.log import Log
from logtui.model import weights
from logtui.model.failure import FailureLine, Role
from logtui.model.grafting import moved
from logtui.model.jobs import JobResult
from logtui.model.lines import Block, Readable
from logtui.sources.base import Inputs, Source

MAX_EARLY_LOOKS = 3
SCANS_PER_STEP = 32  # 8 MB, or a few milliseconds


class Excerpt(Source):
    """Some blocks of a source, end to end."""

    def __init__(self, source: Readable, blocks: list[Block]) -> None:
        self._source, self._blocks = source, blocks
        self._offsets = list(accumulate((block.length for block in blocks), initial=0))
        self._firsts = list(accumulate((block.size for block in blocks), initial=0))
        self.name, self.size, self.ended = source.name, self._offsets[-1], True
        self.job = source.job

    def read(self, offset: int, length: int) -> bytes:
        stop, pieces = min(offset + length, self.size), []
        while offset < stop:
            index = bisect_right(self._offsets, offset) - 1
            end = min(self._offsets[index + 1], stop)
            start = self._blocks[index].offset + offset - self._offsets[index]
            pieces.append(self._source.read(start, end - offset))
            offset = end
        return b"".join(pieces)

    def original(self, line: int) -> int:
        """The number in the whole document of a line of the excerpt, both counted from 0."""
        index = bisect_right(self._firsts, line) - 1
        return self._blocks[index].first + line - self._firsts[index]


class Glimpse:
    """A log's windows, folded by an ordinary `Log`."""

    def __init__(self, whole: Log, windows: list[list[Block]]) -> None:
        self.windows = windows
        self._starts = {
            block.source: block.first for block in whole.lines.blocks if not block.local
        }
        self._excerpts = list(map(Excerpt, whole.lines.sources, windows))
        # Telling each test's processes apart would be half of the work.
        setup = whole.setup._replace(max_started=0)
        self.log = Log(Inputs(whole.inputs.title, [*self._excerpts]), setup)
        self.log.poll()

    def original(self, line: int) -> int:
        """The number in the whole log of a line of this one."""
        source, number = self.log.lines.locate(line)
        return self._excerpts[source].original(number - 1)

    def first_line(self, source: int) -> int:
        return self._starts[source]

    @property
    def jobs(self) -> tuple[JobResult, ...]:
        return self.log.outcome.jobs if self.log.outcome else ()

    def cause(self) -> FailureLine | None:
        """In the whole log's lines, and in no group, since its groups are still to come."""
        if not self.log.outcome or not self.log.outcome.failures:
            return None
        return labelled(moved(self.log.outcome.failures[0], self.original, group=None))


def labelled(failure: FailureLine) -> FailureLine:
    label = "Provisional, until the whole log is read."
    return failure._replace(evidence=f"{label} {failure.evidence}".rstrip())


class FirstLook:
    """Looks at the end, then wherever the scan meets news, and last at all it found."""

    def __init__(self, log: Log) -> None:
        self.done = False
        self.glimpse: Glimpse | None = None  # the latest
        self.cause: FailureLine | None = None
        self._log = log
        self._steps = self._work()

    @property
    def run(self) -> Glimpse | None:
        """The last glimpse, if it shows several jobs."""
        return self.glimpse if self.done and self.glimpse and len(self.glimpse.jobs) > 1 else None

    def step(self) -> None:
        """Do the next short piece of work, on a log that is indexed. Call it until `done`."""
        self.done = not next(self._steps, False)

    def _work(self) -> Iterator[bool]:
        sightings = Sightings(self._log.lines, len(self._log.lines.blocks))
        # Of many sources, the ends alone cost as much as the scan, and tell less.
        early_looks, news = MAX_EARLY_LOOKS * (len(self._log.lines.sources) > 1), -1
        while not sightings.complete:
            if sightings.news > news and early_looks < MAX_EARLY_LOOKS:
                early_looks, news = early_looks + 1, sightings.news
                yield from self._look(sightings)
            for _ in range(SCANS_PER_STEP):
                sightings.scan()
            yield True
        yield from self._look(sightings)

    def _look(self, sightings: Sightings) -> Iterator[bool]:
        windows = sightings.windows()
        if self.glimpse is None or windows != self.glimpse.windows:
            glimpse = Glimpse(self._log, windows)
            while not glimpse.log.settled:
                yield True
                glimpse.log.step()
            self.glimpse = glimpse
        cause = self.glimpse.cause()
        # A guess or an exit code is not worth a jump while something better may yet be found.
        explains = cause and cause.role is Role.CAUSE and cause.weight >= weights.EXPLAINS
        if explains or sightings.complete:
            self.cause = cause
