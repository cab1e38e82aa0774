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
from logtui.model.lines import Block
from logtui.sources.base import InMemory, Inputs

MAX_EARLY_LOOKS = 3
SCANS_PER_STEP = 32  # 8 MB, or a few milliseconds


class Glimpse:
    """A log's windows, folded by an ordinary `Log`."""

    def __init__(self, whole: Log, windows: list[list[Block]]) -> None:
        self.windows = windows
        self._starts = {
            block.source: block.first for block in whole.lines.blocks if not block.local
        }
        self._firsts = [list(accumulate((b.size for b in own), initial=0)) for own in windows]
        excerpts = [
            InMemory(source.name, source.job, b"".join(map(whole.lines.data, blocks)))
            for source, blocks in zip(whole.lines.sources, windows, strict=True)
        ]
        # Telling each test's processes apart would be half of the work.
        setup = whole.setup._replace(max_started=0)
        self.log = Log(Inputs(whole.inputs.title, [*excerpts]), setup)
        self.log.poll()

    def original(self, line: int) -> int:
        """The number in the whole log of a line of this one."""
        source, number = self.log.lines.locate(line)
        index = bisect_right(self._firsts[source], number - 1) - 1
        return self.windows[source][index].first + number - 1 - self._firsts[source][index]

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
    """Folds the end, then again as the scan finds new kinds of failure, and once it is done."""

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
        ahead, self._log.scan_ahead = self._log.scan_ahead, None
        sightings = Sightings(self._log.lines, ahead)
        # With several sources, folding their ends takes as long as the scan, so it is not done.
        early_looks, known = (MAX_EARLY_LOOKS if len(self._log.lines.sources) > 1 else 0), -1
        while not sightings.complete:
            if sightings.new_failures > known and early_looks < MAX_EARLY_LOOKS:
                early_looks, known = early_looks + 1, sightings.new_failures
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
