"""rpmbuild, whose stages are steps.

    Executing(%build): /bin/sh -e /var/tmp/rpm-tmp.qXF07L
    Executing(%check): /bin/sh -e /var/tmp/rpm-tmp.Qc93G4
    error: Bad exit status from /var/tmp/rpm-tmp.Qc93G4 (%check)
    RPM build errors:

A good build goes on to `Processing files:` and `Wrote: pear-1-1.x86_64.rpm`. One that writes only a
list of what it needs is started again by mock, once that has been installed.
"""

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.runners.base import own_kind

_FILES = "%files"


class RpmBuild(Parser):
    signs = ("Executing(%",)

    build: int | None = None
    stage: int | None = None
    name = ""  # of the stage

    @on("Executing(%", r"Executing\((%(?!clean|doc|license)\w++)\): ")
    def stage_begins(self, line: Line, match: Match) -> None:
        if self.build is None:
            self.build = self.scope.open(self, own_kind(self, Kind.JOB), "rpmbuild", line.number)
        self._begin_stage(match[1], line.number)

    @on("Processing files: ", r"Processing files: \S++$")
    def packaging(self, line: Line, match: Match) -> None:
        if self.build is not None and self.name != _FILES:
            self._begin_stage(_FILES, line.number)

    @on("Wrote: ", r"Wrote: .+\.rpm$")
    def wrote(self, line: Line, match: Match) -> None:
        packaged = self.name == _FILES
        self._end_stage(line.number + 1, Status.PASSED)
        if packaged:
            self._end_build(line.number + 1, Status.PASSED)

    @on("error: ", r"error: (?!Bad exit status)\S")
    def packaging_error(self, line: Line, match: Match) -> None:
        if self.name == _FILES:
            failure = FailureLine(line.number, line.text, "packaging", weight=weights.STATED)
            self.tree.report(failure)

    @on("Bad exit status from ", r"error: Bad exit status from \S++ \(%\w++\)")
    @on("RPM build errors:", r"RPM build errors:")
    def failed(self, line: Line, match: Match) -> None:
        if self.stage is None:
            return
        at = line.number
        self.scope.close_inside(self.stage, at)
        self.tree.report(
            FailureLine(
                at, line.text, kinds.EXIT_CODE, Role.WRAPPER, weights.EXIT_CODE, True, self.stage
            )
        )
        self._end_stage(at + 1, Status.FAILED)
        self._end_build(at + 1, Status.FAILED)

    def closed(self, group: int, at: int) -> None:
        if group == self.stage:
            self.stage, self.name = None, ""
        elif group == self.build:
            self.build = None

    def _begin_stage(self, name: str, at: int) -> None:
        self._end_stage(at, Status.PASSED)
        self.stage, self.name = self.scope.open(self, own_kind(self, Kind.STEP), name, at), name

    def _end_stage(self, at: int, status: Status) -> None:
        if self.stage is not None:
            self.scope.close(self.stage, at, status)

    def _end_build(self, at: int, status: Status) -> None:
        if self.build is not None:
            self.scope.close(self.build, at, status)
