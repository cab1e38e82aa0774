"""rpmbuild, whose stages are steps.

    Executing(%build): /bin/sh -e /var/tmp/rpm-tmp.qXF07L
    Executing(%check): /bin/sh -e /var/tmp/rpm-tmp.Qc93G4
    error: Bad exit status from /var/tmp/rpm-tmp.Qc93G4 (%check)
    RPM build errors:

A good build goes on to `Processing files:` and `Wrote: pear-1-1.x86_64.rpm`. One that writes only a
list of what it needs is started again by mock, once that has been installed.
"""

from logtui.model import weights
from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.wrappers.stages import StagedBuild

_FILES = "%files"


class RpmBuild(StagedBuild):
    title = "rpmbuild"

    def is_packaging(self) -> bool:
        return self.tree.name(self.stage) == _FILES

    @on("Executing(%", r"Executing\((%(?!clean|doc|license)\w++)\): ")
    def stage_begins(self, line: Line, match: Match) -> None:
        self.begin_stage(match[1], line.number)

    @on("Processing files: ", r"Processing files: \S++$")
    def packaging(self, line: Line, match: Match) -> None:
        if self.build and not self.is_packaging():
            self.begin_stage(_FILES, line.number)

    @on("Wrote: ", r"Wrote: .+\.rpm$")
    def wrote(self, line: Line, match: Match) -> None:
        end = self.end_build if self.is_packaging() else self.end_stage
        end(line.number + 1, Status.PASSED)

    @on("error: ", r"error: (?!Bad exit status)\S", when=is_packaging)
    def packaging_error(self, line: Line, match: Match) -> None:
        self.explain(line, "packaging", weights.STATED)

    @on("Bad exit status from ", r"error: Bad exit status from \S++ \(%\w++\)")
    @on("RPM build errors:")
    def failed(self, line: Line, match: Match) -> None:
        if self.stage:
            self.scope.close_inside(self.stage, line.number)
            self.explain_exit(line, self.stage, proof=True)
            self.end_build(line.number + 1, Status.FAILED)
