"""The parallel branches of a Jenkins pipeline, which print in turns.

    [Pipeline] parallel
    [Pipeline] { (Branch: linux)
    [Pipeline] { (Branch: macos)
    [linux] + make test
    [macos] + make test
    [Pipeline] }
    Failed in branch macos
    [Pipeline] // parallel

Each branch is a fold. Where its lines bear its name, it is a stream and gathers them all. Current
versions of Jenkins leave the name out of the text, and then all that is known is that a failed
branch printed the last lines before its end.
"""

from logtui.model.status import Kind, Status
from logtui.parsers.ci.system import adopt
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.engine.streams import Streams
from logtui.parsers.text.patterns import lazy

MAX_BRANCHES = 1024
# If no line bears a branch's name this soon after the branches begin, none will.
MAX_LINES_UNNAMED = 200

_NAMED = lazy(r"(?:\[Pipeline\] )?(\[[^\]]{1,200}+\])(?: |$)")


class JenkinsBranches(Parser):
    depth = 0  # of `parallel` steps within the outermost
    last_branch = 0  # the line of the latest branch
    named = False  # the lines bear their branches' names
    last_step = 0  # the latest of Jenkins' own lines
    last_output = 0, 0  # the latest run of other lines before one of those

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.branches: dict[str, int] = {}  # by label

    @on("(Branch: ", r"\[Pipeline\] (?:\[[^\]]{1,200}+\] )?\{ \(Branch: ([^\]]{1,200})\)$")
    def branch(self, line: Line, match: Match) -> None:
        if len(self.branches) >= MAX_BRANCHES:
            return
        at, label = line.number, f"[{match[1]}]"
        self.branches[label] = self.tree.add(Kind.SECTION, self.scope.top, at, match[1])
        self.scope.claim(at, at + 1, self.branches[label])
        self.last_branch = self.last_step = at
        self.scope.watch(self, True)
        if streams := self.scope.peer(Streams):
            streams.expect(label)

    def watch(self, line: Line) -> None:
        named = _NAMED.match(line.text)
        if named and (branch := self.branches.get(named[1])) is not None:
            self.named = True
            self.scope.claim(line.number, line.number + 1, branch)
        elif not self.named and line.number - self.last_branch > MAX_LINES_UNNAMED:
            self.scope.watch(self, False)

    @on("[Pipeline] ", r"\[Pipeline\] (?:\[[^\]]{1,200}+\] )?(?:(parallel|// parallel)$)?")
    def step(self, line: Line, match: Match) -> None:
        if line.number > self.last_step + 1:
            self.last_output = self.last_step + 1, line.number
        self.last_step = line.number
        if match[1] == "parallel" and self.branches:
            self.depth += 1
        elif match[1] and self.depth:
            self.depth -= 1
        elif match[1]:
            self._end_branches(line.number)

    @on("Failed in branch ", r"(?:\[[^\]]{1,200}+\] )?Failed in branch (.+)")
    def failed(self, line: Line, match: Match) -> None:
        at, (start, stop) = line.number, self.last_output
        self.last_step, self.last_output = at, (at, at)
        branch = self.branches.get(f"[{match[1]}]")
        if branch is None:
            return
        self.tree.set_status(branch, Status.FAILED)
        self.scope.claim(at, at + 1, branch)
        printed_last = not self.named and start > self.last_branch
        if printed_last and self.tree.parent(branch) == self.scope.top:
            adopt(self.scope, branch, start, stop)

    def _end_branches(self, at: int) -> None:
        if streams := self.scope.peer(Streams):
            for label in self.branches:
                streams.end(label, at)
        self.branches, self.named = {}, False
        self.scope.watch(self, False)
