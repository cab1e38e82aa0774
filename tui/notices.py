"""The notices on screen. A key dismisses them. Unless input was lost, they also time out."""

import time
from collections import Counter

from logtui.loading.log import Log

PASSING_SECONDS = 8.0


class Notices:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._known: list[str] = []
        self._latest: list[str] = []
        self._until = 0.0

    @property
    def shown(self) -> list[str]:
        return self._latest if time.monotonic() < self._until else []

    def update(self) -> None:
        notices = self._log.notices
        if notices == self._known:
            return
        if new := list(Counter(notices) - Counter(self._known)):
            lasting = self._log.partial or self._log.broken
            self._latest = [*self.shown, *new] if lasting else new
            self._until = float("inf") if lasting else time.monotonic() + PASSING_SECONDS
        self._known = notices

    def dismiss(self) -> None:
        self._latest = []
