"""Many failures and skips made few: those with the same reason are one entry."""

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from logtui.diagnosis.run import fails_its_job
from logtui.diagnosis.sameness import ReasonKey, Sameness
from logtui.model.failure import FailureLine, Role
from logtui.model.failure_index import FailureIndex
from logtui.model.jobs import JobResult, JobStatus
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT
from logtui.query import groups, wording
from logtui.query.comparing import history
from logtui.query.failures import lint
from logtui.query.query import Query
from logtui.query.runs.jobs import NameWords, OfJobs
from logtui.query.runs.setups import JobSetup

if TYPE_CHECKING:
    from logtui.query.entries import SeenBefore

_ROLES = list(Role)
_RIVALS = 2
_distinct: "WeakKeyDictionary[FailureIndex, list[AlikeFailures]]" = WeakKeyDictionary()


class AlikeFailures(NamedTuple):
    """The failures that have one reason."""

    failures: list[FailureLine]  # likeliest first
    tests: int  # in a run, one test that fails in many jobs counts once
    jobs: list[int]  # those that failed for it; if none did, those that show it
    fails_jobs: bool
    files: int = 0  # that a linter or a compiler names

    @property
    def first(self) -> FailureLine:
        return self.failures[0]

    @property
    def varies(self) -> bool:
        """Whether the first one's numbers, paths or ids are not those of all."""
        return any(each.message != self.first.message for each in self.failures)

    @property
    def like(self) -> str:
        """The word before the first one's message, where that is only an example."""
        return "like" if self.varies else ""

    @property
    def size(self) -> str:
        """ "45 tests", "8 jobs, 1 test", or "" for a single failure."""
        count = len(self.failures)
        if len(self.jobs) > 1:
            tests = f", {wording.plural(self.tests, 'test')}" if self.tests else ""
            return wording.plural(len(self.jobs), "job") + tests
        if self.files and count > 1:
            return f"{count:,} errors in {wording.plural(self.files, 'file')}"
        return wording.plural(count, "test" if self.tests == count else "time") if count > 1 else ""


def reasons(query: Query) -> list[AlikeFailures]:
    """Causes before symptoms and wrappers; among each, that of most jobs, or else of most tests."""
    alike: dict[ReasonKey, list[FailureLine]] = {}
    keys = Sameness().keys(query.tree, query.failures)
    for key, failure in zip(keys, query.failures, strict=True):
        rule = lint.rule_of(failure) if query.test_of(failure) is None else ""
        alike.setdefault(key._replace(shape=rule) if rule else key, []).append(failure)
    found = [_gathered(query, failures) for failures in alike.values()]
    if query.is_run:  # its failures are in that order already
        return found
    return sorted(found, key=lambda r: (_ROLES.index(r.first.role), -max(r.tests, 1)))


def _gathered(query: Query, failures: list[FailureLine]) -> AlikeFailures:
    tree, jobs = query.tree, query.jobs
    tests = [test for failure in failures if (test := query.test_of(failure)) is not None]
    if not query.is_run:
        files = {lint.file_of(query, each) for each in failures} if failures[1:] else {""}
        named_files = 0 if "" in files else len(files)
        return AlikeFailures(failures, len(tests), [0] * len(jobs), False, named_files)
    failed = {f.job: None for f in failures if fails_its_job(tree, jobs[f.job], f)}
    named = {(tree.name(test), tree.inherited(tree.backends, test)) for test in tests}
    showing = failed or {failure.job: None for failure in failures}
    return AlikeFailures(failures, len(named), list(showing), bool(failed))


def distinct_reasons(query: Query) -> list[AlikeFailures]:
    """What there is to fix, the cause first: no symptom, exit code or rival of a guess."""
    if query.shown_index not in _distinct:  # the viewer asks for every frame
        _distinct[query.shown_index] = _distinct_reasons(query) if query.failures else []
    return _distinct[query.shown_index]


def _distinct_reasons(query: Query) -> list[AlikeFailures]:
    first, *others = main_reasons(query)
    if query.is_run:
        return [first, *(reason for reason in others if reason.fails_jobs)]
    doubted = [each for each in rivals(query, first.first) if query.test_of(each) is None]
    return [first, *(r for r in others if r.first.role is Role.CAUSE and r.first not in doubted)]


def rivals(query: Query, failure: FailureLine) -> list[FailureLine]:
    """The other candidates, where a job's first failure is only a guess."""
    of_job = [each for each in query.failures if each.job == failure.job] if failure.guess else []
    if of_job[:1] != [failure]:
        return []
    return [each for each in of_job[1 : 1 + _RIVALS] if each.role is not Role.WRAPPER]


def main_reasons(query: Query) -> list[AlikeFailures]:
    """That of the first failure, and then the others that are not incidental."""
    found = sorted(reasons(query), key=lambda reason: reason.first is not query.failures[0])
    return found[:1] + [reason for reason in found[1:] if not _is_incidental(query, reason)]


def _is_incidental(query: Query, reason: AlikeFailures) -> bool:
    """A lesser cause in jobs that each failed for another reason."""
    if not query.is_run or reason.fails_jobs or reason.first.role is not Role.CAUSE:
        return False
    return all(query.jobs[number].status is JobStatus.FAILED for number in reason.jobs)


def seen_before(query: Query, reason: AlikeFailures) -> "SeenBefore | None":
    baseline = query.baseline
    return baseline.history.of_reason(query.tree, reason.failures) if baseline else None


def seen(query: Query, reason: AlikeFailures) -> str:
    """ "new", "in 3 of 10 earlier runs", or "" with no `--against`."""
    return history.in_words(seen_before(query, reason))


def shared_words(query: Query, reason: AlikeFailures) -> list[str]:
    """Those of its jobs' names that no green job's has, such as `rocm`."""
    return _name_words(query).shared_by(reason.jobs)


def shared(query: Query, reason: AlikeFailures) -> str:
    words = shared_words(query, reason)
    return " ".join(["all", *words]) if words else ""


@lru_cache(1)
def _name_words(query: Query) -> NameWords:
    return NameWords(query.jobs)


def setup_before(query: Query, job: JobResult) -> JobSetup | None:
    baseline = query.baseline
    return baseline.history.setup_before(job, alone=not query.is_run) if baseline else None


def shown_jobs(query: Query) -> list[JobResult]:
    """Those that pass the filter. `--job` alone also keeps one that has no lines."""
    selection, wanted = query.selection, query.filter.narrowing
    names = [each for each in wanted.stack if isinstance(each, OfJobs)]
    jobs = [job for job in query.jobs if all(each.matches(job) for each in names)]
    if selection is None or not wanted.without(*names).active:
        return jobs
    return [job for job in jobs if any(map(selection.has_group, job.groups))]


def hidden_cause(query: Query) -> str:
    """A filter must not lose the cause without a word."""
    if not query.all_failures or query.failures[:1] == query.all_failures[:1]:
        return ""
    cause = query.all_failures[0]
    return f"it hides the cause, {headline(cause)} at {query.where(cause.line)}"


def totals(query: Query) -> list[tuple[Status, str]]:
    """The tests by status, and after the failed ones, the files that failed without any."""
    counted = wording.tally(query.tree.counts(ROOT))
    if files := query.index.failed_files:
        bad = len([status for status, _ in counted if status in BAD])
        text = f"{wording.plural(files, 'more file' if bad else 'file')} failed"
        counted.insert(bad, (Status.FAILED, text))
    return counted


def skip_reasons(query: Query) -> list[tuple[str, int]]:
    notes = query.tree.notes
    found = Counter(map(notes.get, query.groups(Kind.TEST, Status.SKIPPED)))
    return [(reason, count) for reason, count in found.most_common() if reason]


def subject(query: Query, failure: FailureLine) -> str:
    """What failed: the test, else the innermost file, step or job."""
    tree = query.tree
    for kind in (Kind.TEST, Kind.FILE, Kind.STEP, Kind.JOB):
        if (group := tree.enclosing(failure.group or ROOT, kind)) is not None:
            return tree.name(group)
    return ""


def headline(failure: FailureLine) -> str:
    """ "out of memory on rank 1"."""
    words = "no cause stated" if failure.kind == "unstated" else failure.kind.replace("-", " ")
    # A symptom's ranks are those suspected of causing it, and not those that show it.
    link = ", suspect" if failure.role is Role.SYMPTOM else " on"
    words += f"{link} {wording.ranks(failure.ranks)}" if failure.ranks else ""
    if failure.role is Role.CAUSE and len(failure.copies) >= max(len(failure.ranks), 1):
        words += f", {len(failure.copies) + 1:,} times"
    return words if failure.role is Role.CAUSE else f"{words} ({failure.role})"


def trail(query: Query, group: int) -> list[str]:
    """The titles down to the test that a group is in. In a run, the first is the job's name."""
    tree = query.tree
    # An attempt or a block is named by its header, close by; the test's name is what gets lost.
    group = next((g for g in tree.path(group) if tree.kind(g) <= Kind.TEST), ROOT)
    job = query.job_of(group) if query.is_run else None
    if job is None:
        return groups.trail(tree, group)
    path = list(tree.path(group))
    if len(job.groups) == 1:
        path = path[: path.index(job.groups[0])]
    inside = (groups.title(tree, each) for each in reversed(path))
    return [job.name, *(title for title in inside if title != job.name)]


def table_lines(failure: FailureLine) -> list[tuple[str, bool]]:
    """A failure's table as aligned text, with whether each row is one that differs."""
    if failure.table is None:
        return []
    rows = [failure.table.header, *failure.table.rows]
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(max(map(len, rows)))]
    lines = []
    for index, row in enumerate(rows, -1):
        differs = index in failure.table.marked
        cells = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False))
        lines.append((f"{cells}  ← differs" if differs else cells.rstrip(), differs))
    return lines
