"""A build that goes through stages, each of which has passed once the next begins."""

from logtui.model.status import Kind, Status
from logtui.parsers.runners.tool import ToolParser


class StagedBuild(ToolParser):
    title: str  # of a build that does not name itself
    build: int | None = None
    stage: int | None = None

    def current_build(self, at: int, name: str = "") -> int:
        if self.build is None:
            self.build = self.scope.open(self, self._kind(Kind.JOB), name or self.title, at)
        return self.build

    def begin_stage(self, name: str, at: int) -> None:
        self.end_stage(at, Status.PASSED)
        self.scope.close_inside(self.current_build(at), at)
        self.stage = self.scope.open(self, self._kind(Kind.STEP), name, at)

    def end_command(self, at: int) -> None:
        """End whatever the stage's command has left open."""
        if self.stage is not None:
            self.scope.close_inside(self.stage, at)

    def end_stage(self, at: int, status: Status | None) -> None:
        if self.stage is not None:
            self.scope.close(self.stage, at, status)

    def end_build(self, at: int, status: Status | None) -> None:
        self.end_stage(at, status)
        if self.build is not None:
            self.scope.close(self.build, at, status)

    def closed(self, group: int, at: int) -> None:
        if group == self.stage:
            self.stage = None
        elif group == self.build:
            self.build = None

    def _kind(self, wanted: Kind) -> Kind:
        """Within a CI system's job, that job and its steps are the real ones."""
        others = (group for group, opener in self.scope.opened() if opener is not self)
        return Kind.SECTION if any(self.tree.kind(g) < Kind.FILE for g in others) else wanted
