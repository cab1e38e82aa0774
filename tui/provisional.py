"""The provisional cause: when a first look is worth taking, and what the screen says of it."""

import time

from logtui.first_look.look import FirstLook
from logtui.model.failure import FailureLine
from logtui.tui.document import Document

# An ordinary log of this size takes about a second to fold.
MIN_BYTES = 40 << 20
# A smaller one that is not half folded by this time will take over a second too.
PATIENCE_SECONDS = 0.5


class Provisional:
    def __init__(self, document: Document) -> None:
        self.look: FirstLook | None = None  # until the whole log has been folded
        self._document = document
        self._tree = document.log.tree
        self._began = time.monotonic()

    @property
    def has_work(self) -> bool:
        log = self._document.log
        if log.outcome or log.folded or log.inputs.busy or log.inputs.running:
            return False
        if self.look and self._tree is log.tree:
            return not self.look.done
        slow = time.monotonic() - self._began > PATIENCE_SECONDS and log.progress < 0.5
        return slow or log.size * (1 - log.progress) >= MIN_BYTES

    def step(self) -> None:
        log = self._document.log
        if self.look is None or self._tree is not log.tree:
            self.look, self._tree = FirstLook(log), log.tree
        self.look.step()

    def update(self) -> None:
        """Call it before each frame."""
        log = self._document.log
        if log.outcome or self._tree is not log.tree:
            self.look = None
        cause = self.look.cause if self.look else None
        self._document.provisional = _labelled(cause) if cause else None


def _labelled(cause: FailureLine) -> FailureLine:
    return cause._replace(evidence=f"Provisional, until the whole log is read. {cause.evidence}")
