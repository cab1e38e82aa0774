"""Tables that grow with the number of tests, and so must not be copied with their parser."""

from collections.abc import Hashable
from typing import TypeVar

from logtui.model.journal import Journal, Shared

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Ledger(Shared, dict[K, V]):
    """A dict that copies of a parser share. Write it only with `journal.put`."""

    __slots__ = ()


class Queues(Shared):
    """A first-in, first-out queue of groups or lines for each key."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._groups: Ledger[tuple[Hashable, int], int] = Ledger()
        self._bounds: Ledger[Hashable, tuple[int, int]] = Ledger()

    def push(self, key: Hashable, group: int) -> None:
        head, tail = self._bounds.get(key, (0, 0))
        self._journal.put(self._groups, (key, tail), group)
        self._journal.put(self._bounds, key, (head, tail + 1))

    def peek(self, key: Hashable) -> int | None:
        return self._groups.get((key, self._bounds.get(key, (0, 0))[0]))

    def pop(self, key: Hashable) -> int | None:
        group = self.peek(key)
        if group is not None:
            head, tail = self._bounds[key]
            self._journal.put(self._bounds, key, (head + 1, tail))
        return group
