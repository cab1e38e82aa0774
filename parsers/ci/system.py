"""What all CI systems share: steps, the job's ending, and the reasons they give for failing.

A format lists the lines that begin, fail or end a job in its `rules`, with the handlers at the end
of `CiSystem`. The reason for a failure is its pattern's group `why`, or else the whole line.
"""

from collections import deque

import numpy as np

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind, Status
from logtui.parsers.ci.titles import is_housekeeping
from logtui.parsers.engine.rules import Line, Match, Parser, guarded
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

# That await the job's ending for their results. Real jobs have a few dozen.
MAX_STEPS = 1000

# Why CI systems end a job: pattern, kind, role, weight and evidence. The first match counts.
# A time-out outweighs the test that it interrupts.
_REASONS = (
    (
        lazy(
            r"has timed out|exceeded the maximum (?:execution time|time limit)|ran longer than"
            r"|execution took longer than|No output has been received|Timeout has been exceeded"
            r"|Build timed out|Task timeout after|max run time exceeded"
        ),
        *("timeout", Role.CAUSE, 75, "The CI system stopped the job at its time limit."),
    ),
    (
        lazy(
            r"received a shutdown signal|lost communication|stopped hearing from|system failure"
            r"|^wrapper script does not seem to be touching|^process apparently never started"
        ),
        *("lost-runner", Role.CAUSE, 75, "The machine that ran the job failed or went away."),
    ),
    (
        lazy(r"log length has exceeded|exceeded the maximum log length"),
        *("log-limit", Role.CAUSE, 58, "The CI system stopped the job for printing too much."),
    ),
    (
        lazy(
            r"[Oo]peration (?:was|will be) cancell?ed|Job failed: (?:cancell?ed|aborted)"
            r"|^Aborted by |^Received cancellation signal"
        ),
        *(kinds.CANCELLED, Role.CAUSE, 58, "The job was cancelled; the log may not say why."),
    ),
    (
        lazy(
            r"(?i)\bexit(?:ed)? (?:with )?(?:error |exit )?(?:code|status|-?\d)|return code"
            r"|custom container implementation failed|wrote one or more lines to the standard"
            r"|marked build as failure|^Finished: |^The command was interrupted|^Build failed\.$"
            r"|^Script failed|^failed to deploy|^Failed to clone"
        ),
        *("exit-code", Role.WRAPPER, 30, ""),
    ),
)
# GitHub's problem matchers mark a tool's own message, such as `a.py:3: request has timed out`.
# Its words say nothing of how the job ended.
_FROM_A_TOOL = lazy(r"\s*+(?:[A-Z]\w{1,60}Error: |\S{1,300}\.\w{1,6}[:(]\d)")
_CODE = lazy(r"(?:code|status|exited with):? '?(\d{3})\b")
_CODE_MEANINGS = {
    "124": "is that of `timeout` when the time runs out",
    "126": "means that a command could not be executed",
    "127": "means that a command was not found",
    "134": "means SIGABRT: the program aborted",
    "137": "means SIGKILL, most often for lack of memory",
    "139": "means SIGSEGV: the program crashed",
    "143": "means SIGTERM: something asked the program to stop",
}


def stated(line: int, message: str) -> FailureLine:
    """The failure that a CI system's own error message stands for."""
    reasons = () if _FROM_A_TOOL.match(message) else _REASONS
    for pattern, kind, role, weight, evidence in reasons:
        if pattern.search(message, 0, 2000):
            code = None if evidence else _CODE.search(message, 0, 2000)
            if code and code[1] in _CODE_MEANINGS:
                evidence = f"Exit code {code[1]} {_CODE_MEANINGS[code[1]]}."
            return FailureLine(line, message, kind, role, weight, evidence=evidence)
    why = "The CI system marks this error."
    return FailureLine(line, message, kinds.ANNOTATION, weight=weights.MARKED, evidence=why)


def adopt(scope: Scope, group: int, start: int, stop: int) -> None:
    """Put into a group what its parent has gained in a range of lines: the lines, and the groups.

    This is for a fold that is only recognised at its end.
    """
    tree = scope.tree
    parent = tree.parent(group)
    scope.flush(stop)
    owners = tree.owners.array[start:stop]
    tree.give_each(np.flatnonzero(owners == parent) + start, group)
    oldest = tree.size
    while oldest > 1 and (oldest - 1 == group or tree.first(oldest - 1) >= start):
        oldest -= 1
    for sibling in (np.flatnonzero(tree.parents.array[oldest : tree.size] == parent)).tolist():
        if oldest + sibling != group:
            tree.move(oldest + sibling, group)


class CiSystem(Parser):
    """While one system runs a job, the markers of the others are only text that the job prints."""

    step = 0  # the open one
    failed = False
    hosting = False  # this system has begun a job, and not ended it

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.rules = tuple(r._replace(handler=guarded(r.handler, cls.is_heard)) for r in cls.rules)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.job = scope.root
        self.folds: list[tuple[str, int]] = []  # open groups that a marker will end, by its name
        self.unsettled: deque[tuple[str, int]] = deque(maxlen=MAX_STEPS)  # see `begin_fold`

    @property
    def current(self) -> int:
        return self.step or self.job

    @property
    def innermost(self) -> int:
        return self.folds[-1][1] if self.folds else self.current

    def is_heard(self) -> bool:
        """Whether no other system is running the job."""
        return self.hosting or not any(other.hosting for other in self.scope.peers(CiSystem))

    def closed(self, group: int, at: int) -> None:
        if self.folds and self.innermost == group:
            self.folds.pop()

    def open_late(self, kind: Kind, parent: int, name: str, start: int, seen: int) -> int:
        """Open a group at `start`, although the lines up to `seen` have been folded already."""
        self.scope.close_inside(parent, seen)
        group = self.tree.add(kind, parent, start, name, Status.UNFINISHED)
        if start < seen:
            adopt(self.scope, group, start, seen)
        self.scope.enter(self, group, seen)
        return group

    def begin_job(self) -> None:
        """From here, the log is incomplete until `end_job`."""
        self.hosting = True
        if not self.failed:
            self.tree.set_status(self.job, Status.UNFINISHED)

    def end_job(self) -> None:
        self.hosting = False
        self.tree.set_status(self.job, Status.FAILED if self.failed else Status.PASSED)
        while self.unsettled:
            _, step = self.unsettled.pop()
            self.tree.set_status(step, self.tree.status(step) or Status.PASSED)

    def begin_step(self, name: str, at: int, previous: Status = Status.PASSED) -> None:
        self.hosting = True
        self.end_step(at, previous)
        self.step = self.open_late(Kind.STEP, self.job, name, at, at)

    def end_step(self, at: int, otherwise: Status = Status.PASSED) -> None:
        """Close the open step. Unless its status is known by now, it gets `otherwise`."""
        status = self.tree.status(self.step)
        self.scope.close(self.step, at, otherwise if status is Status.UNFINISHED else status)
        self.step = 0

    def begin_fold(self, name: str, title: str, at: int) -> None:
        """The outermost of such folds are steps, and only the job's ending gives their results."""
        if self.folds:
            fold = self.scope.open(self, Kind.SECTION, title, at)
        else:
            fold = self.open_late(Kind.STEP, self.job, title, at, at)
            self.unsettled.append((name, fold))
        self.folds.append((name, fold))

    def last_work(self) -> int:
        """The latest of those steps that ran, housekeeping aside."""
        steps = (step for name, step in reversed(self.unsettled) if not is_housekeeping(name))
        return next((step for step in steps if self.tree.status(step) is not Status.SKIPPED), 0)

    def to_blame(self) -> int:
        """The step that is meant when a line says only that something has failed."""
        return self.current

    def fail(self, group: int, line: int, message: str) -> None:
        """The line says that a step, or the job, has failed."""
        self.failed = True
        self.tree.set_status(group, Status.FAILED)
        self.tree.report(stated(line, message)._replace(group=group, proof=True))

    def job_begins(self, line: Line, match: Match) -> None:
        self.begin_job()

    def step_fails(self, line: Line, match: Match) -> None:
        self.fail(self.to_blame(), line.number, match.groupdict().get("why", line.text))

    def job_fails(self, line: Line, match: Match) -> None:
        self.scope.close_inside(self.current, line.number)
        self.step_fails(line, match)
        self.end_job()

    def job_ends(self, line: Line, match: Match) -> None:
        self.scope.close_inside(self.job, line.number)
        self.end_job()
