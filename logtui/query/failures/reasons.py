"""Failures grouped by their reason: 45 tests that fail alike are one thing to fix."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from logtui.diagnosis.run import fails_its_job
from logtui.diagnosis.sameness import ReasonKey, Sameness
from logtui.loading.failure_index import FailureIndex
from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobStatus
from logtui.query import wording
from logtui.query.failures import lint
from logtui.query.query import Query
from logtui.query.runs.jobs import NameWords

if TYPE_CHECKING:
    from logtui.query.comparing.history import SeenBefore

_RIVALS = 2
_distinct: "WeakKeyDictionary[FailureIndex, list[DistinctReason]]" = WeakKeyDictionary()


class DistinctReason(NamedTuple):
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


def all_reasons(query: Query) -> list[DistinctReason]:
    """Causes before symptoms and wrappers; among each, that of most jobs, or else of most tests."""
    alike: dict[ReasonKey, list[FailureLine]] = {}
    keys = Sameness().keys(query.tree, query.failures)
    for key, failure in zip(keys, query.failures, strict=True):
        rule = lint.rule_of(failure) if query.test_of(failure) is None else ""
        alike.setdefault(key._replace(shape=rule) if rule else key, []).append(failure)
    found = [_gathered(query, failures) for failures in alike.values()]
    if query.is_run:  # its failures are in that order already
        return found
    return sorted(found, key=lambda r: (r.first.role.order, -max(r.tests, 1)))


def _gathered(query: Query, failures: list[FailureLine]) -> DistinctReason:
    tree, jobs = query.tree, query.jobs
    tests = [test for failure in failures if (test := query.test_of(failure)) is not None]
    if not query.is_run:
        files = {lint.file_of(query, each) for each in failures} if failures[1:] else {""}
        named_files = 0 if "" in files else len(files)
        return DistinctReason(failures, len(tests), [0] * len(jobs), False, named_files)
    failed = {f.job: None for f in failures if fails_its_job(tree, jobs[f.job], f)}
    named = {(tree.name(test), tree.inherited(tree.backends, test)) for test in tests}
    showing = failed or {failure.job: None for failure in failures}
    return DistinctReason(failures, len(named), list(showing), bool(failed))


def distinct_reasons(query: Query) -> list[DistinctReason]:
    """What there is to fix, the cause first: no symptom, exit code or rival of a guess."""
    if query.failures and query.shown_index not in _distinct:  # the viewer asks for every frame
        first, *others = main_reasons(query)
        if query.is_run:
            others = [reason for reason in others if reason.fails_jobs]
        else:
            doubted = [f for f in rivals_of(query, first.first) if query.test_of(f) is None]
            others = [r for r in others if r.first.role is Role.CAUSE and r.first not in doubted]
        _distinct[query.shown_index] = [first, *others]
    return _distinct.get(query.shown_index, [])


def rivals_of(query: Query, failure: FailureLine) -> list[FailureLine]:
    """The other candidates, where a job's first failure is only a guess."""
    of_job = [each for each in query.failures if each.job == failure.job] if failure.guess else []
    if of_job[:1] != [failure]:
        return []
    return [each for each in of_job[1 : 1 + _RIVALS] if each.role is not Role.WRAPPER]


def main_reasons(query: Query) -> list[DistinctReason]:
    """That of the first failure, and then the others that are not incidental."""
    found = sorted(all_reasons(query), key=lambda reason: reason.first is not query.failures[0])
    return found[:1] + [reason for reason in found[1:] if not _is_incidental(query, reason)]


def _is_incidental(query: Query, reason: DistinctReason) -> bool:
    """A lesser cause in jobs that each failed for another reason."""
    if not query.is_run or reason.fails_jobs or reason.first.role is not Role.CAUSE:
        return False
    return all(query.jobs[number].status is JobStatus.FAILED for number in reason.jobs)


def seen_before(query: Query, reason: DistinctReason) -> "SeenBefore | None":
    baseline = query.baseline
    return baseline.history.of_reason(query.tree, reason.failures) if baseline else None


def seen_in_words(query: Query, reason: DistinctReason) -> str:
    """ "new", "in 3 of 10 earlier runs", or "" with no `--against`."""
    return seen.in_words() if (seen := seen_before(query, reason)) else ""


def shared_words(query: Query, reason: DistinctReason) -> list[str]:
    """Those of its jobs' names that no green job's has, such as `rocm`."""
    return _name_words(query).shared_by(reason.jobs)


def shared_in_words(query: Query, reason: DistinctReason) -> str:
    words = shared_words(query, reason)
    return " ".join(["all", *words]) if words else ""


@lru_cache(1)
def _name_words(query: Query) -> NameWords:
    return NameWords(query.jobs)
