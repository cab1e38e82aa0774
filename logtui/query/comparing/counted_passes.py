"""Whether a test that failed before is among the passes that a log counts without naming them."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT
from logtui.parsers.text.likeness import lasting_name
from logtui.parsers.text.patterns import lazy
from logtui.query.query import Query

# pytest's `-x` and Ctrl+C. It says so just above its footer.
_STOPPED = lazy(r"!!! (?:stopping after|(?:Keyboard)?Interrupt)")
_FOOTER_LINES = 5
_NO_RESULT = [Status.SKIPPED, Status.XFAILED, Status.UNFINISHED]

_Place = tuple[str, str | None]  # a job, and a file of it or None for all of it


def shared_job(query: Query, group: int, other: Query) -> str:
    """The name of the group's job, if the other run has it too."""
    name = query.job_name(group)
    return name if other.is_run and name in other.job_names else ""


class CountedPasses:
    def __init__(self, new: Query, old: Query) -> None:
        self.new, self._old = _Counts(new, old), _Counts(old, new)
        self._only_failed = bool(new.baseline and new.baseline.only_failed)
        self._by_file = cache(lambda job: self.new.has_files(job) and self._old.has_files(job))
        self._prove = cache(self._all_ran)

    def prove_a_pass(self, test: int) -> bool:
        """The test is the old log's, and the new one does not name it."""
        job, file = self._old.place_of(test)
        return self._prove((job, file if self._by_file(job) else None))

    def _all_ran(self, place: _Place) -> bool:
        now, before = self.new.counts(place), self._old.counts(place)
        unnamed = now - self.new.named(place)
        if self._only_failed:
            before = np.where(np.isin(np.arange(len(before)), list(BAD)), before, 0)
        if not unnamed[Status.PASSED] or unnamed[list(BAD)].any():
            return False
        if (now[_NO_RESULT] > before[_NO_RESULT]).any():
            return False
        if now[list(BAD)].any():
            # The run may have stopped there, short of tests that it had before.
            return bool(now.sum() == before.sum()) and not self.new.stopped_early(place[0])
        return bool(now.sum() >= before.sum())


class _Counts:
    """One log's tests, counted by job and by file."""

    def __init__(self, query: Query, other: Query) -> None:
        self._query, self._other, self._tree = query, other, query.tree

    def place_of(self, group: int) -> _Place:
        file = self._tree.enclosing(group, Kind.FILE)
        name = None if file is None else lasting_name(self._tree.name(file))
        return shared_job(self._query, group, self._other), name

    def counts(self, place: _Place) -> np.ndarray:
        counts = (self._tree.counts(group) for group in self._groups[place])
        return sum(map(np.array, counts), np.zeros(len(Status), int))

    def named(self, place: _Place) -> np.ndarray:
        tree = self._tree
        parents = tree.parents.array[tests := tree.of_kind(Kind.TEST)]
        holders = set(self._groups[place])
        inside = [p for p in np.unique(parents).tolist() if holders & {*tree.path(p)}]
        statuses = tree.statuses.array[tests[np.isin(parents, inside)]]
        return np.bincount(statuses, minlength=len(Status))

    def has_files(self, job: str) -> bool:
        """Whether every test is counted in a file. With `pytest -q`, the dots are not."""
        files = [place for place in self._groups if place[0] == job and place[1] is not None]
        in_files = sum(self.counts(file).sum() for file in files)
        return bool(in_files == self.counts((job, None)).sum())

    def stopped_early(self, job: str | None = None) -> bool:
        tree = self._tree
        sessions = (each for each in tree.runners if job in (None, self.place_of(each)[0]))
        ends = (tree.stops.get(session, len(tree.lines)) for session in sessions)
        footers = (tree.lines.texts(max(end - _FOOTER_LINES, 0), end + 1) for end in ends)
        return any(_STOPPED.search(text) for footer in footers for text in footer)

    @cached_property
    def _groups(self) -> defaultdict[_Place, list[int]]:
        query, found = self._query, defaultdict[_Place, list[int]](list)
        tops = [group for job in query.jobs for group in job.groups] if query.is_run else []
        for top in tops or self._tree.children(ROOT).tolist():
            found[self.place_of(top)[0], None].append(top)
        for file in self._tree.of_kind(Kind.FILE).tolist():
            found[self.place_of(file)].append(file)
        return found
