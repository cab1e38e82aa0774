"""The provisional cause: when a first look is worth taking, and what the screen says of it."""

import time
from typing import TYPE_CHECKING

from logtui.first_look.scanning import MIN_BYTES
from logtui.model.outcome import Outcome
from logtui.model.status import Verdict
from logtui.tui.document.document import Document

if TYPE_CHECKING:
    from logtui.first_look.look import FirstLook

# A log below `MIN_BYTES` that is not half folded by this time will take over a second too.
PATIENCE_SECONDS = 0.5
# With this much unfolded, input is coming faster than it can be folded.
MAX_BACKLOG_BYTES = 16 << 20


class Provisional:
    def __init__(self, document: Document) -> None:
        self.look: FirstLook | None = None  # until the whole log has been folded
        self._document = document
        document.provisional = None
        self._began = time.monotonic()
        self._made_from: object = None

    @property
    def has_work(self) -> bool:
        log = self._document.log
        if log.outcome or log.folded or log.inputs.busy or log.inputs.running:
            return False
        if self.look:
            return not self.look.done
        slow = time.monotonic() - self._began > PATIENCE_SECONDS and log.progress < 0.5
        return slow or self._backlog >= MIN_BYTES

    @property
    def awaits_input(self) -> bool:
        """An archive unpacks far faster than it folds, so the first look waits for all of it."""
        log = self._document.log
        return bool(log.inputs.busy) and not log.outcome and self._backlog > MAX_BACKLOG_BYTES

    @property
    def _backlog(self) -> int:
        log = self._document.log
        return log.size - log.folding.folded_bytes

    def step(self) -> None:
        from logtui.first_look.jobs import red_sources
        from logtui.first_look.look import FirstLook

        log = self._document.log
        self.look = self.look or FirstLook(log)
        self.look.step()
        if run := self.look.run:
            log.folding.urgent = red_sources(run)

    def update(self) -> None:
        """Call it before each frame."""
        log = self._document.log
        if log.outcome:
            self.look = None
        look, folding = self.look, log.folding
        state = look and (look.cause, look.run and (len(folding.landed), len(folding.unfolded)))
        if state != self._made_from:
            self._made_from, outcome = state, self._outcome()
            self._document.provisional = outcome if outcome and outcome.failures else None

    def _outcome(self) -> Outcome | None:
        look = self.look
        if look and look.run:
            from logtui.first_look.jobs import jobs_so_far

            return jobs_so_far(self._document.log, look.run)
        return Outcome(Verdict.UNKNOWN, (look.cause,)) if look and look.cause else None
