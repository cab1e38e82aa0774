"""GitHub Actions' raw job logs.

    ##[group]Run make test
    make test
    shell: /usr/bin/bash -e {0}
    ##[endgroup]
    the step's output
    ##[error]Process completed with exit code 2.
    Post job cleanup.
    Cleaning up orphan processes

There are no step markers: a step begins at a `Run` group, which holds only its script.
"""

from logtui.model.failure import Failure, Role
from logtui.model.status import Kind, Status
from logtui.parsers.chunk import Line
from logtui.parsers.rules import Match, Parser, on
from logtui.parsers.scope import Scope


class GitHub(Parser):
    signs = ("##[", "Current runner version: ")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.step: int | None = None
        self.section: int | None = None
        self.failed = False

    @on("Current runner version: ", r"Current runner version: ")
    def set_up(self, line: Line, match: Match) -> None:
        self._begin_step("Set up job", line.number)

    @on("##[group]", r"##\[group\](.*)")
    def group(self, line: Line, match: Match) -> bool:
        title = match[1].strip()
        if title.startswith("Run "):
            self._begin_step(title, line.number)
            title = "script"
        elif self.section is not None:
            self.scope.close(self.section, line.number)
        self.section = self.scope.open(self, Kind.SECTION, title, line.number)
        return True

    @on("##[endgroup]", r"##\[endgroup\]")
    def end_group(self, line: Line, match: Match) -> None:
        if self.section is not None:
            self.scope.close(self.section, line.number + 1)

    @on("##[error]", r"##\[error\](.*)")
    def error(self, line: Line, match: Match) -> None:
        wrapper = match[1].startswith("Process completed with exit code")
        around = self.scope.root if self.step is None else self.step
        if wrapper:
            self.scope.close_inside(around, line.number)
        self.failed = True
        self.tree.set_status(around, Status.FAILED)
        role = Role.WRAPPER if wrapper else Role.CAUSE
        self.tree.report(Failure(line.number, line.text, "ci-error", role, 30, proof=True))

    @on("Post job cleanup.", r"Post job cleanup\.")
    def post_step(self, line: Line, match: Match) -> None:
        self._begin_step("Post job cleanup", line.number)

    @on("Cleaning up orphan processes", r"Cleaning up orphan processes")
    def complete(self, line: Line, match: Match) -> None:
        self.tree.set_status(self._begin_step("Complete job", line.number), Status.PASSED)
        self.tree.set_status(self.scope.root, Status.FAILED if self.failed else Status.PASSED)

    def _begin_step(self, name: str, at: int) -> int:
        if self.step is not None:
            failed = self.tree.status(self.step) is Status.FAILED
            self.scope.close(self.step, at, Status.FAILED if failed else Status.PASSED)
        self.scope.close_inside(self.scope.root, at)
        self.step = self.scope.open(self, Kind.STEP, name, at)
        return self.step
