"""A build that goes through stages, each of which has passed once the next begins."""

from logtui.model.status import Kind, Status
from logtui.parsers.runners.tool import ToolParser


class StagedBuild(ToolParser):
    title: str  # of a build that does not name itself
    build = stage = 0  # while they are open

    def current_build(self, at: int, name: str = "") -> int:
        self.build = self.build or self._open(Kind.JOB, name or self.title, at)
        return self.build

    def begin_stage(self, name: str, at: int) -> None:
        self.end_stage(at, Status.PASSED)
        self.scope.close_inside(self.current_build(at), at)
        self.stage = self._open(Kind.STEP, name, at)

    def end_stage(self, at: int, status: Status | None) -> None:
        self.scope.close(self.stage, at, status)

    def end_build(self, at: int, status: Status | None) -> None:
        self.end_stage(at, status)
        self.scope.close(self.build, at, status)

    def closed(self, group: int, at: int) -> None:
        self.stage = 0
        if group == self.build:
            self.build = 0

    def _open(self, kind: Kind, name: str, at: int) -> int:
        """Within a CI system's job, that job and its steps are the real ones."""
        others = (group for group, opener in self.scope.opened() if opener is not self)
        hosted = any(self.tree.kind(group) < Kind.FILE for group in others)
        return self.scope.open(self, Kind.SECTION if hosted else kind, name, at)
