"""What a running job is doing, by the viewer's own clock: the log's stamps may be absent."""

import time

from logtui.loading.log import Log
from logtui.model.arrays import distinct
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree

# A rank is quiet once others have gone on printing for this long without it.
QUIET_SECONDS = 30.0
# Of the lines that arrive at once, the last so many tell which ranks are still talking.
RECENT_LINES = 100_000


class Activity:
    def __init__(self, now: float) -> None:
        self.grew = False  # since the log was first seen whole
        self.last_growth = now
        self.running_test: int | None = None
        self.test_began = now
        self._bytes: int | None = None
        self._lines = 0
        self._outcome: object = None
        self._heard: dict[int, float] = {}

    def observe(self, log: Log, now: float) -> None:
        """Call it before each frame, once the log has been read."""
        if log.size != self._bytes:
            self.grew = self._bytes is not None
            self._bytes, self.last_growth = log.size, now
            if not self.grew and log.inputs.last_written:
                self.last_growth -= max(time.time() - log.inputs.last_written, 0)
        if log.outcome is not self._outcome and not log.in_round:
            self._outcome = log.outcome
            self._listen(log.tree, log.concluded_lines, now)

    def _listen(self, tree: Tree, count: int, now: float) -> None:
        recent = tree.speakers.of_line.array[max(self._lines, count - RECENT_LINES) : count]
        ranks = tree.speakers.rank_by_speaker()[distinct(recent)]
        self._heard |= dict.fromkeys(ranks[ranks != NO_RANK].tolist(), now)
        self._lines = max(count - 1, 0)  # the last line may be unfinished

        test = tree.enclosing(tree.owner(count - 1), Kind.TEST) if count else None
        if test is not None and tree.status(test) is not Status.UNFINISHED:
            test = None
        if test != self.running_test:
            self.running_test, self.test_began = test, now

    def quiet_ranks(self) -> list[int]:
        """None where most are quiet: in many jobs only one rank reports progress."""
        latest = max(self._heard.values(), default=0.0)
        quiet = [rank for rank, when in self._heard.items() if latest - when >= QUIET_SECONDS]
        return sorted(quiet) if 2 * len(quiet) <= len(self._heard) else []
