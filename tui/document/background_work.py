"""Work that follows the log in slices: a job's facts, what changed, and the clock order."""

import time
from collections.abc import Callable, Iterator

from logtui.loading.log import STEP_SECONDS
from logtui.model.slicing import Sliced
from logtui.query.cluster.facts import keeper_of
from logtui.tui.document.document import Document

# Between two turns at a task it rests this many times as long as the last took.
_REST_PER_TURN, _MAX_REST_SECONDS = 5, 5.0


class BackgroundWork:
    """While it has a step, the log must not start another round of folding."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._turn: tuple[str, Sliced] | None = None
        self._took = 0.0
        self._rest_until: dict[str, float] = {}

    @property
    def waits(self) -> list[float]:
        """For each task that is due, the seconds until it may go on."""
        return [0.0] if self._turn else [self._wait(name) for name, _ in self._due()]

    def step(self) -> None:
        began = time.monotonic()
        ready = ((name, Sliced(work)) for name, work in self._due() if not self._wait(name))
        name, turn = self._turn = self._turn or next(ready)
        done = turn.resume(STEP_SECONDS)
        self._took += time.monotonic() - began
        if done:
            self._rest_until[name] = began + min(self._took * _REST_PER_TURN, _MAX_REST_SECONDS)
            self._turn, self._took = None, 0.0

    def cancel(self) -> None:
        if self._turn:
            self._turn[1].cancel()
        self._turn = None

    def _wait(self, name: str) -> float:
        return max(self._rest_until.get(name, 0) - time.monotonic(), 0)

    def _due(self) -> Iterator[tuple[str, Callable[[], object]]]:
        log, baseline, order = self._document.log, self._document.baseline, self._document.order
        if order and not order.done:
            yield "order", order.update
        if log.in_round:
            return
        if log.outcome is not keeper_of(log).outcome:
            yield "facts", lambda: keeper_of(log).update(log)
        elif baseline and baseline.ready and baseline.differences.outcome is not log.outcome:
            yield "comparison", lambda: baseline.compare(log)
