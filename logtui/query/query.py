"""A log seen through a filter, and perhaps against another log. All views start here."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from logtui.diagnosis.run import commonest_first
from logtui.loading.failure_index import FailureIndex
from logtui.loading.log import Log
from logtui.model.arrays import slices
from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobResult
from logtui.model.outcome import AttemptResult, Outcome
from logtui.model.speakers import BACKENDS
from logtui.model.status import STATUSES, Kind, Status, Verdict
from logtui.model.tree import ROOT
from logtui.parsers.text.envelope import plain
from logtui.query import groups
from logtui.query.cluster.facts import FoundAnomaly, known_facts

if TYPE_CHECKING:  # most reports have no filter and no earlier run, and need not load these
    from logtui.query.comparing.baseline import Baseline
    from logtui.query.filtering.conditions import Condition
    from logtui.query.filtering.filters import Filter
    from logtui.query.filtering.line_masks import LineMask
    from logtui.query.filtering.selection import Selection


class Query:
    """Answers hold for one version of the log. Make a new query when that changes."""

    def __init__(
        self,
        log: Log,
        wanted: "Filter | None" = None,
        marks: "Mapping[Condition, LineMask] | None" = None,
        baseline: "Baseline | None" = None,
        provisional: Outcome | None = None,
    ) -> None:
        """`marks` are the scans of the filter's conditions; without them, they are made now."""
        self.log = log
        self.tree = log.tree
        self.baseline = baseline if baseline and baseline.ready else None
        self.provisional = provisional  # its failures and jobs stand in until there is an outcome
        self._wanted, self._marks = wanted, marks
        self._source_names: dict[int, str] = {}

    @property
    def verdict(self) -> Verdict:
        return self.log.outcome.verdict if self.log.outcome else Verdict.UNKNOWN

    @cached_property
    def filter(self) -> "Filter":
        from logtui.query.filtering.filters import Filter

        return self._wanted or Filter()

    @cached_property
    def selection(self) -> "Selection | None":
        """None when nothing is filtered."""
        if self._wanted is None or not self._wanted.active:
            return None
        from logtui.query.filtering.selection import Selection

        marks = self._marks
        if marks is None:
            scans = ((each, each.scan(self.log)) for each in self.filter.conditions)
            marks = {condition: scan.finish() for condition, scan in scans if scan}
        scanned = {condition: scan.mask for condition, scan in marks.items()}
        return Selection(self.log, self.filter, self.index.outside_tests, scanned)

    @property
    def notices(self) -> list[str]:
        """With those of the earlier runs: what is "new" may only be lost from one of them."""
        if self.baseline is None:
            return self.log.notices
        theirs = [f"in the earlier run: {n}" for log in self.baseline.logs for n in log.notices]
        return [*self.log.notices, *theirs, *self.baseline.compare(self.log).notices]

    @property
    def anomalies(self) -> list[FoundAnomaly]:
        """Those that are known so far, and whose lines pass the filter."""
        selection, found = self.selection, known_facts(self.log).anomalies
        return [each for each in found if selection is None or selection.has_line(each.line)]

    @property
    def attempts(self) -> tuple[AttemptResult, ...]:
        return self.log.outcome.attempts if self.log.outcome else ()

    # Jobs

    @property
    def jobs(self) -> tuple[JobResult, ...]:
        """Whatever the filter."""
        outcome = self.provisional or self.log.outcome
        return outcome.jobs if outcome else ()

    @property
    def shown_jobs(self) -> Sequence[JobResult]:
        return self.selection.jobs(self.jobs) if self.selection else self.jobs

    @property
    def is_run(self) -> bool:
        return len(self.jobs) > 1

    def job_of(self, group: int) -> JobResult | None:
        return next((self._job_at[g] for g in self.tree.path(group) if g in self._job_at), None)

    def job_name(self, group: int) -> str:
        """Only in a run: a lone job goes without saying."""
        job = self.job_of(group) if self.is_run else None
        return job.name if job else ""

    @cached_property
    def _job_at(self) -> dict[int, JobResult]:
        return {group: job for job in self.jobs for group in job.groups}

    @cached_property
    def _job_of_source(self) -> dict[int, str]:
        return {job.source: job.name for job in self.jobs}

    # Failures

    @cached_property
    def index(self) -> FailureIndex:
        """Of `all_failures`. While a round is at work, it may speak of withdrawn groups."""
        if self.provisional:
            return FailureIndex(self.tree, self.provisional.failures)
        index = self.log.failures
        was_green = self.baseline and Query(self.baseline.log).verdict is not Verdict.FAILED
        if was_green and not self.is_run and index.outside_tests:  # only those can move
            return FailureIndex(self.tree, sorted(index.failures, key=self._after_what_is_new))
        return index

    @cached_property
    def shown_index(self) -> FailureIndex:
        """Of `failures`."""
        selection, index = self.selection, self.index
        if selection is None:
            return index
        # A live log has a new query for each frame, and mostly the same failures pass.
        asked = self.filter, selection.lines[index.lines].tobytes()
        if index.last_part and index.last_part[0] == asked:
            return index.last_part[1]
        passing = [f for f in index.failures if self._passes(f, selection)]
        part = FailureIndex(
            self.tree, commonest_first(self.tree, self.jobs, passing) if self.is_run else passing
        )
        if all(marks.done for marks in (self._marks or {}).values()):
            index.last_part = asked, part
        return part

    @property
    def all_failures(self) -> list[FailureLine]:
        """Likeliest cause first, whatever the filter."""
        return self.index.failures

    @property
    def failures(self) -> list[FailureLine]:
        return self.shown_index.failures

    @property
    def failure_of_test(self) -> dict[int, FailureLine]:
        return self.index.of_test

    @property
    def failure_at(self) -> dict[int, FailureLine]:
        return self.index.at_line

    def test_of(self, failure: FailureLine) -> int | None:
        return self.tree.enclosing(failure.group or ROOT, Kind.TEST)

    # Groups and lines

    def status(self, group: int) -> Status:
        return groups.status(self.tree, group, self.index.failing)

    def ids(self, kind: Kind, status: Status | None = None) -> Iterator[NDArray[np.intp]]:
        """The groups of a kind that pass the filter, a slice at a time."""
        for part in slices(self.tree.size):
            chosen = self.tree.kinds.array[part] == int(kind)
            if status is not None:
                chosen &= self.tree.statuses.array[part] == int(status)
            if self.selection:
                chosen &= self.selection.groups[part]
                if self.selection.other_runs is not None:
                    chosen &= ~self.selection.other_runs[part]
            yield np.flatnonzero(chosen) + part.start

    def groups(self, kind: Kind, status: Status | None = None) -> Iterator[int]:
        for ids in self.ids(kind, status):
            yield from ids.tolist()

    def shown_counts(self) -> list[int]:
        """By status, the named tests that pass the filter."""
        counts = np.zeros(len(STATUSES), np.int64)
        for tests in self.ids(Kind.TEST):
            counts += np.bincount(self.tree.statuses.array[tests], minlength=len(STATUSES))
        return list(map(int, counts))

    def place(self, line: int) -> tuple[str, int]:
        """A line's source, and its number there."""
        source, number = self.log.lines.locate(line)
        if source not in self._source_names:
            self._source_names[source] = plain(self.log.lines.sources[source].name)
        return self._source_names[source], number

    def where(self, line: int) -> str:
        source, number = self.log.lines.locate(line)
        if self.is_run and self.log.lines.sources[source].job:
            return f"{self._job_of_source.get(source, self.place(line)[0])}:{number}"
        if len(self.log.lines.sources) > 1:
            return f"{groups.source_title(self.log.lines, source)}:{number}"
        return f"line {number}"

    def is_new(self, line: int) -> bool:
        return bool(self.baseline and self.baseline.new_lines(self.log.lines.raw(line) + b"\n"))

    @cached_property
    def backends(self) -> list[str]:
        libraries = self.tree.speakers.library_of_line.array[: len(self.log.lines)]
        found = set(self.tree.backends.values())
        for number in range(1, int(libraries.max(initial=0)) + 1):
            if any((libraries[part] == number).any() for part in slices(len(libraries))):
                found.add(BACKENDS[number - 1])
        return [backend for backend in BACKENDS if backend in found]

    def why_empty(self) -> str:
        """Why the filter leaves nothing, and what the log has instead."""
        return self.filter.why_empty(self.log, self.backends)

    def _passes(self, failure: FailureLine, selection: "Selection") -> bool:
        if any(map(selection.has_line, (failure.line, *failure.copies))):
            return True
        test = self.test_of(failure)
        if not self.filter.picks_lines:
            elsewhere = selection.other_runs is not None and selection.other_runs[test or ROOT]
            return test is not None and selection.has_group(test) and not elsewhere
        # The rank at fault need not be the one that printed the reason.
        picking = [each for each in self.filter.conditions if each.picks_lines]
        only_ranks = not self.filter.backends and all(each.blames(failure) for each in picking)
        status = Status.FAILED if test is None else self.tree.status(test)
        status_fits = not self.filter.statuses or status in self.filter.statuses
        at_fault = not (self.filter.ranks and self.filter.ranks.isdisjoint(failure.ranks))
        of_groups = any(not each.picks_lines for each in self.filter.stack)
        inside = not of_groups or selection.has_group(test or failure.group or ROOT)
        return only_ranks and status_fits and at_fault and inside

    def _after_what_is_new(self, failure: FailureLine) -> tuple[bool, bool]:
        """A sort key: a line that a green run printed too is less likely to be the cause."""
        is_cause = failure.role is Role.CAUSE
        outside = is_cause and self.test_of(failure) is None
        return not is_cause, outside and not self.is_new(failure.line)
