"""The two runs that are compared, and what their counts prove of tests that they do not name."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from logtui.model.arrays import among, distinct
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


class Side:
    """One of them, with its tests counted by job and by file."""

    def __init__(self, query: Query, other: Query) -> None:
        self._query, self._tree = query, query.tree
        self._other_jobs = {job.name for job in other.jobs if other.is_run}
        self._has_files, self._all_ran = cache(self._is_all_in_files), cache(self._ran_all_of)

    def job(self, group: int) -> str:
        """The name of the group's job, if the other run has it too."""
        name = self._query.job_name(group)
        return name if name in self._other_jobs else ""

    def has_unnamed_passes(self) -> bool:
        statuses = self._tree.statuses.array[self._tree.of_kind(Kind.TEST)]
        return bool(self._tree.counts(ROOT)[Status.PASSED] > np.sum(statuses == Status.PASSED))

    def stopped_early(self, job: str | None = None) -> bool:
        tree = self._tree
        sessions = (each for each in tree.runners if job in (None, self.job(each)))
        ends = (tree.stops.get(session, len(tree.lines)) for session in sessions)
        footers = (tree.lines.texts(max(end - _FOOTER_LINES, 0), end + 1) for end in ends)
        return any(_STOPPED.search(text) for footer in footers for text in footer)

    def counts_as_passed(self, old: "Side", test: int) -> bool:
        """Whether a failed test of the old run is among the passes that this one does not name."""
        job, file = old._place_of(test)
        by_file = self._has_files(job) and old._has_files(job)
        return self._all_ran(old, (job, file if by_file else None))

    def _ran_all_of(self, old: "Side", place: _Place) -> bool:
        now, before = self._counts(place), old._counts(place)
        unnamed = now - self._named(place)
        if self._query.baseline and self._query.baseline.only_failed:
            before = np.where([status in BAD for status in Status], before, 0)
        if not unnamed[Status.PASSED] or unnamed[list(BAD)].any():
            return False
        if (now[_NO_RESULT] > before[_NO_RESULT]).any():
            return False
        if now[list(BAD)].any():
            # The run may have stopped there, short of tests that it had before.
            return bool(now.sum() == before.sum()) and not self.stopped_early(place[0])
        return bool(now.sum() >= before.sum())

    def _is_all_in_files(self, job: str) -> bool:
        """With `pytest -q`, the dots are counted in no file."""
        files = [place for place in self._groups if place[0] == job and place[1] is not None]
        in_files = sum(self._counts(file).sum() for file in files)
        return bool(in_files == self._counts((job, None)).sum())

    def _counts(self, place: _Place) -> np.ndarray:
        counts = (self._tree.counts(group) for group in self._groups[place])
        return sum(map(np.array, counts), np.zeros(len(Status), int))

    def _named(self, place: _Place) -> np.ndarray:
        tree, holders = self._tree, set(self._groups[place])
        parents = tree.parents.array[tests := tree.of_kind(Kind.TEST)]
        inside = [parent for parent in distinct(parents) if holders & {*tree.path(parent)}]
        statuses = tree.statuses.array[tests[among(parents, inside)]]
        return np.bincount(statuses, minlength=len(Status))

    def _place_of(self, group: int) -> _Place:
        file = self._tree.enclosing(group, Kind.FILE)
        return self.job(group), None if file is None else lasting_name(self._tree.name(file))

    @cached_property
    def _groups(self) -> defaultdict[_Place, list[int]]:
        query, found = self._query, defaultdict[_Place, list[int]](list)
        tops = [group for job in query.jobs for group in job.groups] if query.is_run else []
        for top in tops or self._tree.children(ROOT).tolist():
            found[self.job(top), None].append(top)
        for file in self._tree.of_kind(Kind.FILE).tolist():
            found[self._place_of(file)].append(file)
        return found
