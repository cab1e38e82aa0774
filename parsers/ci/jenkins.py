"""Jenkins' console output, of pipelines and of freestyle jobs.

    Started by user Build Bot
    [Pipeline] stage
    [Pipeline] { (Test)
    [Pipeline] sh
    + make test
    [Pipeline] }
    [Pipeline] // stage
    [Pipeline] End of Pipeline
    ERROR: script returned exit code 2
    Finished: FAILURE

The error comes at the very end and names no stage: it belongs to the one before the first that
is "skipped due to earlier failure", or else to the last one that did real work.
Parallel branches stay in one stage, where `jenkins_branches` folds them.
"""

from logtui.model.status import Kind, Status
from logtui.parsers.ci.system import CiSystem, stated
from logtui.parsers.ci.titles import is_housekeeping
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import MAX_DEPTH, Scope
from logtui.parsers.text.clocks import DAY
from logtui.parsers.text.envelope import envelope_at

# The `[Pipeline]` lines at each end of a stage may have no timestamp.
MAX_UNSTAMPED = 12


class Jenkins(CiSystem):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.stages: list[int] = []  # the open ones
        self.stage_is_next = False  # after `[Pipeline] stage`, a brace opens it
        self.parallel = 0
        self.worked: list[int] = []  # the last two stages that ran, housekeeping aside
        self.last_ran: int | None = None  # the last stage to end that was not skipped
        self.failed_stage: int | None = None
        self.first_group = self.tree.size  # this build's stages have this number or a later one
        self.pipeline = False
        self.ended = False

    @on("Started by ", r"Started by (?:user|upstream|timer|an SCM|remote|GitHub|GitLab)")
    def started(self, line: Line, match: Match) -> None:
        self.begin_job()

    @on("[Pipeline] ", r"\[Pipeline\] (?:\{ \((.*)\)$|(.*))")
    def pipeline_step(self, line: Line, match: Match) -> bool:
        name, word = match.groups()
        if not self.pipeline:
            self.pipeline = True
            self.begin_job()
        if not self.parallel:
            self.scope.close_inside(self.stages[-1] if self.stages else self.job, line.number)
        if word == "parallel":
            self.parallel += 1
        elif word == "// parallel":
            self.parallel = max(self.parallel - 1, 0)
        elif word == "End of Pipeline":
            self.scope.close_inside(self.job, line.number)
            self.ended = True
        elif not self.parallel:
            if name is not None and self.stage_is_next:
                self._begin_stage(name, line.number)
            elif word == "// stage" and self.stages:
                self.scope.close(self.stages[-1], line.number + 1)
        self.stage_is_next = word == "stage"
        return True

    @on('" skipped due to ', r'Stage ".*" skipped due to (earlier failure)?')
    def skipped(self, line: Line, match: Match) -> None:
        if self.stages and not self.parallel:
            stage = self.stages[-1]
            self.tree.set_status(stage, Status.SKIPPED)
            if stage in self.worked:
                self.worked.remove(stage)
        if match[1] and self.failed_stage is None:
            # A stage that is skipped inside another follows a failure in that one.
            self.failed_stage = self.stages[0] if self._ran_inside() else self.last_ran

    @on("Failed in branch ", r"Failed in branch ")
    def branch_failed(self, line: Line, match: Match) -> None:
        if self.stages and self.failed_stage is None:
            self.failed_stage = self.stages[0]

    @on(("] $ ",), r"\[[^\]]{1,200}+\] \$ (?:\S*/)?(?:\w*sh|cmd) .*(?:jenkins|hudson)\d+\.\w+")
    def build_step(self, line: Line, match: Match) -> None:
        self.end_step(line.number, Status.NONE)
        self.begin_step("Execute shell", line.number)

    @on("marked build as failure", r"Build step '.*' marked build as failure")
    def build_step_failed(self, line: Line, match: Match) -> None:
        self.fail_step(line.number, line.text)
        self.end_step(line.number + 1)

    @on("ERROR: ", r"ERROR: (.*)")
    @on(("Exception: ", "Error: "), r"((?:[a-z]\w*+\.){1,12}+[\w$]*(?:Exception|Error): .*)")
    def final_error(self, line: Line, match: Match) -> None:
        """What ended the pipeline: an error that a step raised, or one in its Groovy."""
        if self.ended:
            self.fail(self._stage_to_blame(), line.number, match[1])

    @on(
        ("Timeout has been exceeded", "Build timed out", "Aborted by "),
        r"Timeout has been exceeded|Build timed out \(after|Aborted by ",
    )
    def stopped(self, line: Line, match: Match) -> None:
        self.fail(self._stage_to_blame(), line.number, line.text)

    @on(
        ("wrapper script does not seem", "process apparently never started"),
        r"wrapper script does not seem to be touching|process apparently never started",
    )
    def lost_its_script(self, line: Line, match: Match) -> None:
        self.tree.report(stated(line.number, line.text))

    @on("Finished: ", r"Finished: (SUCCESS|FAILURE|UNSTABLE|ABORTED|NOT_BUILT)\s*+$")
    def finished(self, line: Line, match: Match) -> None:
        self.end_step(line.number, Status.NONE)
        self.scope.close_inside(self.job, line.number)
        self.failed = match[1] not in ("SUCCESS", "NOT_BUILT")
        if self.failed:
            self.fail(self.job, line.number, line.text)
        if not self.failed or self.failed_stage is not None:
            tree = self.tree
            for stage in range(self.first_group, tree.size):
                if tree.parent(stage) == self.job and not tree.status(stage):
                    tree.set_status(stage, Status.PASSED)
        self.first_group, self.ended = self.tree.size, False
        self.end_job()
        if match[1] == "NOT_BUILT":
            self.tree.set_status(self.job, Status.NONE)
            self.tree.doubts[self.job] = "Jenkins says that the job was not built"

    def closed(self, group: int, at: int) -> None:
        if self.stages and self.stages[-1] == group:
            self.stages.pop()
            if not self.stages and self.tree.status(group) is not Status.SKIPPED:
                self.last_ran = group
        start = self.tree.first(group)
        began = self._time(range(start, min(start + MAX_UNSTAMPED, at)))
        ended = self._time(range(at - 1, max(at - MAX_UNSTAMPED, start) - 1, -1))
        if began is not None and ended is not None:
            seconds = ended - began
            self.tree.set_duration(group, seconds if seconds >= 0 else seconds % DAY)

    def _begin_stage(self, name: str, at: int) -> None:
        if len(self.stages) >= MAX_DEPTH // 2:
            return
        stage = self.scope.open(self, Kind.SECTION if self.stages else Kind.STEP, name, at)
        if not self.stages and not is_housekeeping(name):
            self.worked = [*self.worked[-1:], stage]
        self.stages.append(stage)

    def _ran_inside(self) -> bool:
        if len(self.stages) < 2:
            return False
        inner = self.tree.children(self.stages[0]).tolist()
        return any(
            g not in self.stages and self.tree.status(g) is not Status.SKIPPED for g in inner
        )

    def _stage_to_blame(self) -> int:
        if self.failed_stage is None and self.worked:
            self.failed_stage = self.worked[-1]
        return self.current if self.failed_stage is None else self.failed_stage

    def _time(self, lines: range) -> float | None:
        times = (envelope_at(self.tree.lines, line).time for line in lines)
        return next((time for time in times if time is not None), None)
