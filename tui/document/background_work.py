"""Work that follows the log in slices: a job's facts, what changed, and the clock order."""

import time
from collections.abc import Callable

from logtui.loading.log import STEP_SECONDS
from logtui.model.slicing import Sliced
from logtui.query.cluster.facts import keeper_of
from logtui.query.comparing.differences import differences_of, known_differences
from logtui.tui.document.document import Document

# Between two turns at the work it rests this many times as long as the last took.
_REST_PER_TURN, _MAX_REST_SECONDS = 5, 5.0


class BackgroundWork:
    def __init__(self, document: Document) -> None:
        log, keeper = document.log, keeper_of(document.log)
        self._log, self._lines = log, log.lines
        self._tasks = (
            _Task(
                lambda: document.order is not None and not document.order.done,
                lambda: document.order and document.order.update(),
            ),
            _Task(
                lambda: log.outcome is not keeper.outcome and not log.in_round,
                lambda: keeper.update(log),
            ),
            _Task(
                lambda: _awaits_comparison(document) and log.outcome is keeper.outcome,
                lambda: differences_of(log, document.baseline),
            ),
        )

    @property
    def rests(self) -> list[float | None]:
        return [task.rest_seconds for task in self._tasks]

    def next_step(self) -> Callable[[], None] | None:
        """While this gives a step, the log must not start another round of folding."""
        if self._log.lines is not self._lines:  # the file was replaced, and is read anew
            self._lines = self._log.lines
            for task in self._tasks:
                task.cancel()
        return next((task.step for task in self._tasks if task.has_step), None)


def _awaits_comparison(document: Document) -> bool:
    log, baseline = document.log, document.baseline
    is_stale = known_differences(baseline).outcome is not log.outcome
    return baseline is not None and baseline.ready and is_stale and not log.in_round


class _Task:
    def __init__(self, is_due: Callable[[], bool], work: Callable[[], object]) -> None:
        self._is_due, self._work = is_due, work
        self._turn: Sliced | None = None
        self._took = self._rest_until = 0.0

    @property
    def has_step(self) -> bool:
        return self._turn is not None or (self._is_due() and time.monotonic() >= self._rest_until)

    @property
    def rest_seconds(self) -> float | None:
        """How long it has still to wait, if it is waiting."""
        left = self._rest_until - time.monotonic()
        return left if left > 0 and self._is_due() else None

    def step(self) -> None:
        began = time.monotonic()
        self._turn = self._turn or Sliced(self._work)
        done = self._turn.resume(STEP_SECONDS)
        self._took += time.monotonic() - began
        if done:
            self._rest_until = began + min(self._took * _REST_PER_TURN, _MAX_REST_SECONDS)
            self._turn, self._took = None, 0.0

    def cancel(self) -> None:
        if self._turn:
            self._turn.cancel()
        self._turn = None
