"""The groups of a document, and which of them owns each line.

A group is a number, and its facts are cells in columns, because `pytest -v` has a test on every
line. Every line has exactly one owner. All writes go through the journal.

A container's own status is only what the log states outright, such as a step's exit code.
PASSED is therefore strong: it excuses whatever failed inside. With NONE, its tests decide.
"""

import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.containers import JournalDict, JournalList
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.journal import Column, Journal, Layer, Shared
from logtui.model.lines import Lines
from logtui.model.slicing import pause
from logtui.model.speakers import Speakers
from logtui.model.status import KINDS, STATUSES, TROUBLE, Kind, Status

ROOT = 0
# Real ids with their parameters stay far below this.
MAX_NAME = 4096
# A duration column's zero means "not stated", so a stated zero is stored as this.
_INSTANT = 1e-9

_MAX_CUT = np.iinfo(np.uint16).max
# Looking up an enum member costs more than the rest of a hot line.
_TEST = Kind.TEST


class TestLines(NamedTuple):
    """Green tests that follow one another. The dicts go by their place among these."""

    edges: NDArray[np.intp]  # each one's first line, then the line after the last
    skipped: dict[int, str]  # why, or ""
    seconds: dict[int, float]


class _Counters(NamedTuple):
    groups: int
    names: int
    runs: int


class Tree(Shared):
    def __init__(self, lines: Lines, journal: Journal | None = None) -> None:
        self.lines = lines
        self.journal = journal = journal or Journal()
        self.speakers = Speakers(journal)
        self.owners = Column(journal, np.int32)  # by line
        # By line, the length of its learned prefix. `Lines.text` leaves that out.
        self.cuts = lines.cuts = Column(journal, np.uint16)

        self.size = 1  # ROOT
        self.parents = Column(journal, np.int32)
        self.kinds = Column(journal, np.uint8)
        self.statuses = Column(journal, np.uint8)
        self.firsts = Column(journal, np.int32)  # the line at which the group is listed
        self.durations = Column(journal, np.float32)  # as printed by the runner
        self._extents = Column(journal, np.int32)  # it owns no line past first + extent
        self._names = Column(journal, np.int32)  # 0: the first word of its first line
        self._name_bytes = bytearray()
        self._name_ends = Column(journal, np.int64)
        self._named = 0
        self._provisional = Column(journal, np.bool_)

        self.notes = JournalDict[int, str](journal)  # why a test was skipped or expected to fail
        self.backends = JournalDict[int, str](journal)  # of a run; groups below inherit it
        # "pytest", "go" and so on. Groups below inherit it.
        self.runners = JournalDict[int, str](journal)
        # The command that the log gives to rerun a test.
        self.reruns = JournalDict[int, str](journal)
        self.attempts = JournalDict[int, int](journal)  # only where there was more than one
        self.stops = JournalDict[int, int](journal)  # the line after a closed container
        # Groups whose result the CI system leaves unsaid, and the line after each.
        self.unjudged = JournalDict[int, int](journal)
        # Groups whose result the log cannot tell, each with why. A status that is set overrides it.
        self.doubts = JournalDict[int, str](journal)
        self.candidates = JournalList[FailureLine](journal)
        self.superseded: set[int] = set()  # see `supersede`
        self.ignores: Callable[[str], bool] | None = None  # see `is_ignored`

        # Children lie within this range of ids.
        self._child_ids = JournalDict[int, tuple[int, int]](journal)
        # The first group and the run, wherever the run changes.
        self._runs = JournalList[tuple[int, int]](journal)
        self._run_count = 0
        self._counts: defaultdict[int, list[int]] = defaultdict(lambda: [0] * len(STATUSES))
        self._uncounted: defaultdict[int, int] = defaultdict(int)  # not yet rolled up
        self._troubled: set[int] = set()

    @contextmanager
    def provisional(self) -> Iterator[Layer]:
        """All that is written meanwhile is withdrawn by a rollback of the layer that this gives."""
        before = self._counters()
        with self.journal.layer() as layer:
            yield layer
        self._provisional.array[before.groups : self.size] = True
        layer.insert(0, partial(self._withdraw, before, self._counters()))

    def guard_groups(self) -> None:
        """For a tree that one source has to itself: its new groups go with the current layer."""
        before = self._counters()
        self.journal.on_rollback(lambda: self._withdraw(before, self._counters()))

    def is_provisional(self, group: int) -> bool:
        return bool(self._provisional.cells[group])

    def exists(self, group: int) -> bool:
        """False for the number of a withdrawn group, which stays unused if later ones exist."""
        return group < self.size and bool(self.kinds.cells[group])

    def reserve_lines(self, count: int) -> None:
        self.owners.reserve(count)
        self.cuts.reserve(count)
        self.speakers.reserve(count)

    # Adding groups

    def add(
        self, kind: Kind, parent: int, line: int, name: str, status: Status = Status.NONE
    ) -> int:
        """A new group, listed at `line`. It owns no line until it is given some."""
        pause()
        group = self._allocate(parent, 1)
        self.parents.cells[group] = parent
        self.kinds.cells[group] = kind
        self.statuses.cells[group] = status
        self.firsts.cells[group] = line
        self._names.cells[group] = self._store(name)
        if kind == _TEST:
            self.count(parent, status)
        return group

    def new_run(self) -> int:
        """A number for a run: the scope within which a test's id is unique."""
        self._run_count += 1
        return self._run_count

    def add_test(self, parent: int, line: int, name: str, run: int, status: Status) -> int:
        self._enter_run(run)
        return self.add(_TEST, parent, line, name, status)

    def add_test_lines(self, parent: int, found: TestLines, run: int) -> range:
        """Each is named by the first word of its lines, which is read when someone asks."""
        edges, skipped, seconds = found
        self._enter_run(run)
        sizes = edges[1:] - edges[:-1]
        first = self._allocate(parent, len(sizes))
        tests = slice(first, self.size)
        self.parents.array[tests] = parent
        self.kinds.array[tests] = _TEST
        self.statuses.array[tests] = Status.PASSED
        for place, reason in skipped.items():
            self.statuses.cells[first + place] = Status.SKIPPED
            if reason:
                self.set_note(first + place, reason)
        if seconds:
            self.durations.array[tests][list(seconds)] = np.maximum([*seconds.values()], _INSTANT)
        self.firsts.array[tests] = edges[:-1]
        owners = np.arange(first, self.size, dtype=np.int32)
        if edges[-1] - edges[0] > len(sizes):  # pages that are never written take no memory
            self._extents.array[tests] = sizes - 1
            owners = owners.repeat(sizes)
        self.owners.fill(slice(edges[0], edges[-1]), owners)
        self.count(parent, Status.PASSED, len(sizes) - len(skipped))
        self.count(parent, Status.SKIPPED, len(skipped))
        return range(first, self.size)

    def add_attempt(self, test: int, line: int) -> int:
        """Begin a test's next attempt, which is unfinished.

        A test tried once has no attempt groups. On its first retry, the lines, groups, status and
        duration that it has so far become its attempt 1.
        """
        tried = self.attempts.get(test, 1)
        if tried == 1:
            inner, lines = self.children(test), self.own_lines(test)
            first = self.add(Kind.ATTEMPT, test, self.first(test), "attempt 1", self.status(test))
            self.durations.put(first, self.durations.cells[test])
            self.give_each(lines, first)
            for group in inner.tolist():
                self.move(group, first)
        self.attempts[test] = tried + 1
        return self.add(Kind.ATTEMPT, test, line, f"attempt {tried + 1}", Status.UNFINISHED)

    # Changing them

    def set_status(self, group: int, status: Status) -> None:
        if self.kinds.cells[group] == _TEST:
            parent = self.parents.cells[group]
            self.count(parent, self.statuses.cells[group], -1)
            self.count(parent, status)
        self.statuses.put(group, status)

    def set_duration(self, group: int, seconds: float) -> None:
        self.durations.put(group, min(seconds, 1e12) or _INSTANT)

    def set_note(self, group: int, note: str) -> None:
        self.notes[group] = sys.intern(note[:MAX_MESSAGE])

    def rename(self, group: int, name: str) -> None:
        self._names.put(group, self._store(name))

    def move(self, group: int, parent: int) -> None:
        self.journal.on_rollback(self._reparent, group, self.parent(group))
        self._reparent(group, parent)
        low, high = self._child_ids.get(parent, (group, group + 1))
        self._child_ids[parent] = (min(low, group), max(high, group + 1))

    def supersede(self, source: int) -> None:
        """Mark a source as an earlier run, whose tests no longer count. This cannot be undone."""
        self.superseded.add(source)
        for status, tests in enumerate(list(self.counts(source))):
            self.count(ROOT, status, -tests)

    def count(self, container: int, status: int, tests: int = 1) -> None:
        """Count tests under a container. Parsers call it for those with no name, such as dots."""
        self._uncounted[container << 4 | status] += tests
        if self.journal.recording:
            self.journal.on_rollback(self.count, container, status, -tests)

    def cut_prefixes(self, first: int, cuts: NDArray[np.integer]) -> None:
        self.cuts.fill(slice(first, first + len(cuts)), np.minimum(cuts, _MAX_CUT))

    def give(self, start: int, stop: int, group: int) -> None:
        """Make a group the owner of a range of lines. Parsers use `Scope.claim` instead."""
        if self.journal.recording:
            self.owners.fill(slice(start, stop), group)
        elif stop - start == 1:
            self.owners.cells[start] = group
        else:
            self.owners.array[start:stop] = group
        first = self.firsts.cells[group]
        if start < first or self.journal.recording:
            self._cover(group, start, stop - 1)
        elif stop - 1 - first > self._extents.cells[group]:  # the usual case, without a call
            self._extents.cells[group] = stop - 1 - first

    def give_each(self, lines: NDArray[np.intp], group: int) -> None:
        if len(lines):
            self.owners.fill(lines, group)
            self._cover(group, int(lines.min()), int(lines.max()))

    def report(self, failure: FailureLine, stated: bool = False) -> None:
        """A proof, or what a launcher or a scheduler `stated`, counts even on an ignored line."""
        pause()
        if self.is_ignored(failure.line):
            if not (stated or failure.proof):
                return
            failure = failure._replace(role=Role.WRAPPER)
        self.candidates.append(failure._replace(message=failure.message.strip()[:MAX_MESSAGE]))

    # Reading

    def is_ignored(self, line: int) -> bool:
        """Whether the user's configuration says that this line is no reason for a failure."""
        ignores = self.ignores
        return ignores is not None and line < len(self.lines) and ignores(self.lines.text(line))

    def in_doubt(self, group: int) -> bool:
        """What failed inside it may have been tolerated, so it has neither passed nor failed."""
        return group in self.doubts and self.status(group) is Status.NONE

    def parent(self, group: int) -> int:
        return self.parents.cells[group]  # type: ignore[no-any-return]

    def kind(self, group: int) -> Kind:
        return KINDS[self.kinds.cells[group]]  # type: ignore[no-any-return]

    def status(self, group: int) -> Status:
        return STATUSES[self.statuses.cells[group]]  # type: ignore[no-any-return]

    def first(self, group: int) -> int:
        return self.firsts.cells[group]  # type: ignore[no-any-return]

    def owner(self, line: int) -> int:
        return self.owners.cells[line]  # type: ignore[no-any-return]

    def name(self, group: int) -> str:
        if index := self._names.cells[group]:
            ends = self._name_ends.cells
            return self._name_bytes[ends[index - 1] : ends[index]].decode(errors="replace")
        return self.lines.text(self.first(group)).partition(" ")[0] if group != ROOT else ""

    def named_by_line(self, groups: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Which of them have the first word of their first line for a name."""
        unnamed: NDArray[np.bool_] = self._names.array[groups] == 0
        return unnamed

    def bytes_holding_names(self, groups: NDArray[np.intp]) -> bytes:
        """The names of all these groups are in it, among other text."""
        indexes, ends, lines = self._names.array[groups], self._name_ends.cells, self.lines
        stored, unnamed = indexes[indexes > 0], self.firsts.array[groups[indexes == 0]]
        parts = (
            [self._name_bytes[ends[stored.min() - 1] : ends[stored.max()]]] if len(stored) else []
        )
        while len(unnamed):
            block = lines.blocks[lines.block_index(int(unnamed.min()))]
            parts.append(bytearray(lines.data(block)))
            unnamed = unnamed[unnamed >= block.stop]
        return b"".join(parts)

    def duration(self, group: int) -> float | None:
        seconds = self.durations.cells[group]
        return round(float(f"{seconds:.7g}"), 4) if seconds else None

    def run(self, test: int) -> int:
        return self._runs[bisect_right(self._runs, test, key=itemgetter(0)) - 1][1]

    def span(self, group: int) -> tuple[int, int]:
        """A range of lines that holds all that the group owns, and perhaps others."""
        if group == ROOT:
            return 0, len(self.lines)
        first = self.firsts.cells[group]
        return first, min(first + self._extents.cells[group] + 1, len(self.lines))

    def own_lines(self, group: int) -> NDArray[np.intp]:
        start, stop = self.span(group)
        return np.flatnonzero(self.owners.array[start:stop] == group) + start

    def has_children(self, group: int) -> bool:
        return group in self._child_ids

    def children(self, group: int) -> NDArray[np.intp]:
        """In the order in which they were added."""
        low, high = self._child_ids.get(group, (0, 0))
        found = np.flatnonzero(self.parents.array[low:high] == group) + low
        return found if group != ROOT else found[self.kinds.array[found] > 0]  # see `exists`

    def path(self, group: int) -> Iterator[int]:
        """The group, then each group around it, short of ROOT."""
        while group != ROOT:
            yield group
            group = self.parents.cells[group]

    def enclosing(self, group: int, kind: Kind) -> int | None:
        return next((g for g in self.path(group) if self.kinds.cells[g] == kind), None)

    def inherited(self, facts: dict[int, str], group: int) -> str | None:
        """The nearest entry of `backends`, `runners` or `reruns` at or above a group."""
        return next((facts[g] for g in self.path(group) if g in facts), None) if facts else None

    def of_kind(self, kind: Kind) -> NDArray[np.intp]:
        return np.flatnonzero(self.kinds.array[: self.size] == int(kind))

    def counts(self, group: int) -> list[int]:
        """How many tests lie below a group, indexed by status."""
        self._roll_up()
        return self._counts.get(group) or [0] * len(STATUSES)

    def troubled(self) -> set[int]:
        """The containers with a test below them that failed, was flaky or has not finished."""
        self._roll_up()
        return self._troubled

    def _roll_up(self) -> None:
        for key, tests in self._uncounted.items():
            if tests:
                for group in (*self.path(key >> 4), ROOT):
                    counts = self._counts[group]
                    counts[key & 15] += tests
                    if key & 15 in TROUBLE:
                        troubled = any(counts[status] for status in TROUBLE)
                        (self._troubled.add if troubled else self._troubled.discard)(group)
        self._uncounted.clear()

    def _reparent(self, group: int, parent: int) -> None:
        tests = list(self.counts(group))
        if self.kind(group) == _TEST:
            tests[self.status(group)] += 1
        for status, count in enumerate(tests):
            if count:
                self._uncounted[self.parent(group) << 4 | status] -= count
                self._uncounted[parent << 4 | status] += count
        self.parents.cells[group] = parent

    def _allocate(self, parent: int, count: int) -> int:
        first = self.size
        self.size = size = first + count
        if size > len(self.kinds.cells):
            for column in self._group_columns():
                column.reserve(size)
        known = self._child_ids.get(parent)
        self._child_ids[parent] = (known[0] if known else first, size)
        return first

    def _group_columns(self) -> tuple[Column, ...]:
        facts = self.parents, self.kinds, self.statuses, self.firsts, self.durations
        return *facts, self._extents, self._names, self._provisional

    def _store(self, name: str) -> int:
        self._name_bytes += name[:MAX_NAME].encode(errors="replace")
        self._named = index = self._named + 1
        if index >= len(self._name_ends.cells):
            self._name_ends.reserve(index + 1)
        self._name_ends.cells[index] = len(self._name_bytes)
        return index

    def _enter_run(self, run: int) -> None:
        if not self._runs or self._runs[-1][1] != run:
            list.append(self._runs, (self.size, run))  # `_withdraw` takes it out

    def _cover(self, group: int, low: int, high: int) -> None:
        first, extent = self.firsts.cells[group], self._extents.cells[group]
        if low < first:
            if not self._names.cells[group]:
                self.rename(group, self.name(group))
            self.firsts.put(group, low)
            self._extents.put(group, max(first + extent, high) - low)
        elif high > first + extent:
            self._extents.put(group, high - first)

    def _counters(self) -> _Counters:
        return _Counters(self.size, self._named, self._run_count)

    def _withdraw(self, before: _Counters, after: _Counters) -> None:
        """Numbers are used again only where no later ones have been given out."""
        self._roll_up()  # while the withdrawn groups still know their parents
        if after.groups > before.groups:
            for column in self._group_columns():
                column.array[before.groups : after.groups] = 0
            low, high = (bisect_left(self._runs, (at.groups,)) for at in (before, after))
            list.__delitem__(self._runs, slice(low, high))
            if self.size == after.groups:
                self.size = before.groups
            while self.size > 1 and not self.exists(self.size - 1):
                self.size -= 1
        if self._named == after.names:
            del self._name_bytes[self._name_ends.cells[before.names] :]
            self._named = before.names
        if self._run_count == after.runs:
            self._run_count = before.runs
