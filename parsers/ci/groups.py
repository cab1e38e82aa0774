"""The folds that a script may print on GitHub and Azure.

    ##[group]Install
    ##[group]Download
    ##[endgroup]
    ##[endgroup]

They need not balance. A new group ends the one before it; should a spare `##[endgroup]` follow,
they were nested after all, and the earlier one takes in what came between.
"""

from collections import deque

from logtui.model.status import Kind
from logtui.parsers.ci import markers
from logtui.parsers.ci.system import CiSystem, adopt
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.engine.scope import Scope

# Nesting shows only at a spare `##[endgroup]`, and each level then costs a pass over its lines.
MAX_NESTING = 8


class Groups(Parser):
    section = 0  # the open one
    inside_run = 0  # one that is printed in the middle of a test run

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.unended: deque[int] = deque(maxlen=MAX_NESTING)

    @on(markers.literals("group"), rf"{markers.GROUP}(.*)")
    def group(self, line: Line, match: Match) -> bool:
        self.begin(match[1], line.number)
        return True

    def begin(self, title: str, at: int) -> None:
        scope, title = self.scope, title.strip() or "group"
        self._end_inside_run(at)
        if in_a_runner(scope):
            # It stays off the stack, so that its end cannot end the runner's files and tests.
            self.inside_run = self.tree.add(Kind.SECTION, scope.owner, at, title)
            scope.focus(self.inside_run, at)
            return
        if self.section:
            self.unended.append(self.section)
            scope.close(self.section, at)
        self.section = scope.open(self, Kind.SECTION, title, at)

    @on(markers.literals("endgroup"), markers.END_GROUP)
    def end_group(self, line: Line, match: Match) -> bool:
        stop = line.number + 1
        if self.inside_run:
            self._end_inside_run(stop)
        elif self.section:
            self.scope.close_inside(self.section, line.number)
            self.scope.close(self.section, stop)
        elif self.unended and self.tree.parent(outer := self.unended.pop()) == self.scope.top:
            adopt(self.scope, outer, self.tree.stops[outer], stop)
            self.tree.stops[outer] = stop
        return True

    def closed(self, group: int, at: int) -> None:
        self.section = 0

    def _end_inside_run(self, at: int) -> None:
        section, self.inside_run = self.inside_run, 0
        if self.scope.owner == section:
            self.scope.focus(self.tree.parent(section), at)
            self.tree.stops[section] = at


def in_a_runner(scope: Scope) -> bool:
    """Whether the innermost open group belongs to something other than the CI system."""
    opened = scope.opened()
    return bool(opened) and not isinstance(opened[0][1], CiSystem | Groups)
