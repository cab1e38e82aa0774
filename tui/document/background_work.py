"""Work that follows the log in slices: a job's facts, what changed, and the clock order."""

import time
from collections.abc import Callable

from logtui.loading.log import STEP_SECONDS
from logtui.model.slicing import Sliced
from logtui.query.cluster.facts import keeper_of
from logtui.tui.document.document import Document

# Between two turns at the work it rests this many times as long as the last took.
_REST_PER_TURN, _MAX_REST_SECONDS = 5, 5.0


class BackgroundTask:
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


def background_tasks(document: Document) -> list[BackgroundTask]:
    """While one of them has a step, the log must not start another round of folding."""
    log, baseline, keeper = document.log, document.baseline, keeper_of(document.log)

    def awaits_order() -> bool:
        return document.order is not None and not document.order.done

    def awaits_facts() -> bool:
        return log.outcome is not keeper.outcome and not log.in_round

    def awaits_comparison() -> bool:
        if baseline is None or not baseline.ready or log.in_round or awaits_facts():
            return False
        return baseline.differences.outcome is not log.outcome

    return [
        BackgroundTask(awaits_order, lambda: document.order and document.order.update()),
        BackgroundTask(awaits_facts, lambda: keeper.update(log)),
        BackgroundTask(awaits_comparison, lambda: baseline and baseline.compare(log)),
    ]
