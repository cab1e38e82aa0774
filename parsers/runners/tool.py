"""The small steps that the parsers of all test runners and build tools take."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logtui.model import kinds, weights
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.status import BAD, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope


class PastLine(NamedTuple):
    """A line that is read again, after it has gone by."""

    number: int
    text: str


class ToolParser(Parser):
    def take(self, line: Line | PastLine, group: int) -> None:
        self.scope.claim(line.number, line.number + 1, group)

    def adopt(self, start: int, stop: int, owner: int, group: int) -> None:
        """Move the earlier lines that `owner` has in a range to `group`, and no others."""
        self.scope.flush(stop)
        lines = np.flatnonzero(self.tree.owners.array[start:stop] == owner) + start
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
