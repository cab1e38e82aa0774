"""Is it new? How often the earlier runs of `--against` had a reason, or a test in trouble."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from logtui.diagnosis.sameness import Sameness
from logtui.loading.log import Log
from logtui.model.arrays import among
from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.text.likeness import lasting_name
from logtui.query.runs.setups import JobSetup, setup_of

_FAILED_OR_FLAKY = BAD | {Status.FLAKY}


@dataclass(frozen=True, slots=True)
class SeenBefore:
    """In how many of the earlier runs."""

    runs: int
    of: int

    def in_words(self) -> str:
        if not self.runs:
            return "new"
        return "in the earlier run" if self.of == 1 else f"in {self.runs} of {self.of} earlier runs"


class History:
    def __init__(self, logs: Sequence[Log]) -> None:
        """They have been read to their ends."""
        self._of = len(logs)
        self._sameness = Sameness()
        self._reasons: Counter[str] = Counter()
        self._tests: Counter[str] = Counter()
        self._jobs: dict[str, tuple[Tree, JobResult]] = {}  # by name, from the last run that has it
        self._only_job: tuple[Tree, JobResult] | None = None
        for log in logs:
            assert log.outcome
            tree, jobs = log.tree, log.outcome.jobs
            self._reasons.update(self._shapes(tree, log.outcome.failures))
            self._tests.update({lasting_name(tree.name(test)) for test in _in_trouble(tree)})
            self._jobs |= {job.name: (tree, job) for job in jobs}
            self._only_job = (tree, jobs[0]) if len(jobs) == 1 else None

    def of_reason(self, tree: Tree, failures: Sequence[FailureLine]) -> SeenBefore:
        runs = max(self._reasons[shape] for shape in self._shapes(tree, failures))
        return SeenBefore(runs, self._of)

    def of_test(self, tree: Tree, test: int) -> SeenBefore | None:
        if tree.status(test) not in _FAILED_OR_FLAKY:
            return None
        return SeenBefore(self._tests[lasting_name(tree.name(test))], self._of)

    def setup_before(self, job: JobResult, alone: bool) -> JobSetup | None:
        """One log against another is the same job, whatever their files are called."""
        found = (alone and self._only_job) or self._jobs.get(job.name)
        return setup_of(*found) if found else None

    def _shapes(self, tree: Tree, failures: Sequence[FailureLine]) -> set[str]:
        return {key.shape for key in self._sameness.keys(tree, failures)}


def _in_trouble(tree: Tree) -> list[int]:
    tests = tree.of_kind(Kind.TEST)
    return list(map(int, tests[among(tree.statuses.array[tests], _FAILED_OR_FLAKY)]))
