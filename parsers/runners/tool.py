"""The small steps that the parsers of all test runners and build tools take."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logtui.model import kinds, weights
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import Line, Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.words import seconds_in


class PastLine(NamedTuple):
    """A line that is read again, after it has gone by."""

    number: int
    text: str


class ToolParser(Parser):
    def take(self, line: Line | PastLine, group: int) -> None:
        self.scope.claim(line.number, line.number + 1, group)

    def state(self, line: Line, group: int, status: Status, took: str | None = None) -> None:
        """This line is a group's own, and gives its result."""
        self.take(line, group)
        self.tree.set_status(group, status)
        self.time(group, took)

    def time(self, group: int, took: str | None) -> None:
        if took and (seconds := seconds_in(took)) is not None:
            self.tree.set_duration(group, seconds)

    def adopt(self, start: int, stop: int, group: int, owner: int = 0) -> None:
        """Move to `group` the earlier lines in a range that `owner`, or the current one, has."""
        self.scope.flush(stop)
        owners = self.tree.owners.array[start:stop]
        lines = np.flatnonzero(owners == (owner or self.scope.owner)) + start
        self.tree.give_each(lines, group)

    def explain(
        self,
        line: Line | PastLine,
        kind: str,
        weight: int = weights.REASON,
        group: int | None = None,
        *,
        message: str = "",
        proof: bool = False,
    ) -> None:
        """This line says why a group failed: by default, the one that owns the line."""
        text = message or line.text
        self.report(FailureLine(line.number, text, kind, weight=weight, proof=proof, group=group))

    def explain_result(
        self, line: Line, status: Status, timed_out: bool, message: str = ""
    ) -> None:
        """The row of a test that ran as a process. Only a time-out says more than its output."""
        if timed_out:
            self.explain(line, kinds.TIMEOUT, weights.STATED, message=message)
        else:
            kind = "crash" if status is Status.CRASHED else kinds.TEST_FAILURE
            self.explain(line, kind, weights.HINT, message=message)

    def explain_exit(self, line: Line, group: int | None = None, *, proof: bool = False) -> None:
        """This line only says that a command ended badly."""
        role, weight = Role.WRAPPER, weights.EXIT_CODE
        self.report(
            FailureLine(line.number, line.text, kinds.EXIT_CODE, role, weight, proof, group)
        )

    def report(self, failure: FailureLine) -> None:
        self.tree.report(failure)

    def has_failed_tests(self, group: int) -> bool:
        return any(self.tree.counts(group)[status] for status in BAD)

    def cut_short(self, *groups: int) -> None:
        """Tests or files whose runner stopped under them have crashed, unless the log just ends."""
        for group in groups:
            if not self.scope.at_end and self.tree.status(group) is Status.UNFINISHED:
                self.tree.set_status(group, Status.CRASHED)


def past_lines(scope: Scope, start: int, stop: int, width: int = MAX_MESSAGE) -> Iterator[PastLine]:
    """Without those of other sources, which lie between them when several are followed."""
    for low, high in scope.own_ranges(start, stop):
        for number, text in enumerate(scope.tree.lines.texts(low, high), low):
            yield PastLine(number, text[:width].rstrip())
