"""Containers that copies of the parsers share, and that journal their own changes.

Whatever grows with the log lives in one of these: it is then not copied to settle a live log, and a
plain assignment to it is withdrawn with the other provisional facts. Reading costs what it does in
a plain dict or list. Values must not be changed in place.
"""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from logtui.model.journal import Column, Journal, Shared

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def _restoring(change: Callable[..., Any]) -> Any:
    """A rare kind of change, which is undone by putting the whole content back."""

    def journalled(self: Any, *arguments: Any, **named: Any) -> Any:
        if self._journal.recording:
            self._journal.on_rollback(self._restore, self.copy())
        return change(self, *arguments, **named)

    return journalled


class JournalDict(Shared, dict[K, V]):
    __slots__ = ("_journal",)

    def __init__(self, journal: Journal, items: Mapping[K, V] | None = None) -> None:
        super().__init__(items or {})
        self._journal = journal

    def __setitem__(self, key: K, value: V) -> None:
        if self._journal.recording:
            if key in self:
                self._journal.on_rollback(dict.__setitem__, self, key, self[key])
            else:
                self._journal.on_rollback(dict.pop, self, key, None)
        dict.__setitem__(self, key, value)

    def setdefault(self, key: K, default: V, /) -> V:
        if key not in self:
            self[key] = default
        return self[key]

    __delitem__ = _restoring(dict.__delitem__)
    __ior__ = _restoring(dict.__ior__)
    clear = _restoring(dict.clear)
    pop = _restoring(dict.pop)
    popitem = _restoring(dict.popitem)
    update = _restoring(dict.update)

    def _restore(self, content: dict[K, V]) -> None:
        dict.clear(self)
        dict.update(self, content)


class JournalList(Shared, list[V]):
    __slots__ = ("_aside", "_journal")

    def __init__(self, journal: Journal, items: Iterable[V] = ()) -> None:
        super().__init__(items)
        self._journal = journal
        self._aside = sys.maxsize  # items from here on need no undoing

    @contextmanager
    def set_aside(self) -> Iterator[list[V]]:
        """What is appended meanwhile is then moved to the list that this gives.

        It is for a list that sources share, where their layers could not be undone in any order.
        """
        self._aside = len(self)
        moved: list[V] = []
        try:
            yield moved
        finally:
            moved += self[self._aside :]
            list.__delitem__(self, slice(self._aside, None))
            self._aside = sys.maxsize

    def append(self, item: V) -> None:
        if self._journal.recording and len(self) < self._aside:
            self._journal.on_rollback(list.pop, self)
        list.append(self, item)

    def extend(self, items: Iterable[V]) -> None:
        if len(self) < self._aside:
            self._journal.on_rollback(list.__delitem__, self, slice(len(self), None))
        list.extend(self, items)

    def __setitem__(self, index: SupportsIndex | slice, item: Any) -> None:
        if isinstance(index, slice):
            self._journal.on_rollback(self._restore, self.copy())
        elif (place := range(len(self))[index]) < self._aside:
            self._journal.on_rollback(list.__setitem__, self, place, self[place])
        list.__setitem__(self, index, item)

    __delitem__ = _restoring(list.__delitem__)
    __iadd__ = _restoring(list.__iadd__)
    __imul__ = _restoring(list.__imul__)
    clear = _restoring(list.clear)
    insert = _restoring(list.insert)
    pop = _restoring(list.pop)
    remove = _restoring(list.remove)
    reverse = _restoring(list.reverse)
    sort = _restoring(list.sort)

    def _restore(self, content: list[V]) -> None:
        list.__setitem__(self, slice(None), content)


class JournalNumbers(Shared):
    """A growing list of numbers, such as those of lines, that is read as an array."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._column = Column(journal, np.int32)
        self._size = 0

    def extend(self, numbers: NDArray[Any]) -> None:
        start, stop = self._size, self._size + len(numbers)
        self._column.reserve(stop)
        self._column.array[start:stop] = numbers
        self._journal.on_rollback(setattr, self, "_size", start)
        self._size = stop

    @property
    def array(self) -> NDArray[np.int32]:
        return self._column.array[: self._size]


class JournalQueues(Shared):
    """A first-in, first-out queue of groups or lines for each key."""

    def __init__(self, journal: Journal) -> None:
        # Most keys have only one, and a dict of a million stops everything while it grows.
        self._fronts = JournalDict[Hashable, int | None](journal)
        self._behind = JournalDict[tuple[Hashable, int], int](journal)
        self._bounds = JournalDict[Hashable, tuple[int, int]](journal)  # where the rest lie

    def push(self, key: Hashable, group: int) -> None:
        if self._fronts.get(key) is None:
            self._fronts[key] = group
            return
        head, tail = self._bounds.get(key, (0, 0))
        self._behind[key, tail] = group
        self._bounds[key] = head, tail + 1

    def peek(self, key: Hashable) -> int | None:
        return self._fronts.get(key)

    def pop(self, key: Hashable) -> int | None:
        group = self.peek(key)
        if group is not None:
            head, tail = self._bounds.get(key, (0, 0))
            self._fronts[key] = self._behind.get((key, head))
            if head < tail:
                self._bounds[key] = head + 1, tail
        return group


class Memo(Shared, dict[K, V]):
    """A cache whose entries stay valid after a rollback, so it is not journaled."""

    __slots__ = ()
