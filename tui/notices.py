"""What the viewer tells the user: why a key did nothing, and the log's notices."""

import time
from collections import Counter
from typing import TypeVar

from logtui.loading.log import Log

T = TypeVar("T")

PASSING_SECONDS = 8.0


class Refusal(ValueError):
    """A command or a prompt cannot do what was asked. The bottom bar says why."""


def need(value: T | None, otherwise: str) -> T:
    if not value:
        raise Refusal(otherwise)
    return value


class Notices:
    """A key dismisses them. Unless input was lost, they also time out."""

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
