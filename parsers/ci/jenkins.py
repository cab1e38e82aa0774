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

from operator import attrgetter

from logtui.model.status import Status
from logtui.parsers.ci.system import CiSystem, stated
from logtui.parsers.engine.rules import Line, Match, on, rule
from logtui.parsers.text.clocks import DAY
from logtui.parsers.text.envelope import envelope_at

# The `[Pipeline]` lines at each end of a stage may have no timestamp.
MAX_UNSTAMPED = 12

_STARTED = r"Started by (?:user|upstream|timer|an SCM|remote|GitHub|GitLab)"
_STOPPED = ("Timeout has been exceeded", "Build timed out (after", "Aborted by ")
_THROWN = r"(?:[a-z]\w*+\.){1,12}+[\w$]*(?:Exception|Error): "
_has_ended = attrgetter("ended")


class Jenkins(CiSystem):
    """`folds` are the open stages."""

    rules = (
        rule(CiSystem.job_begins, "Started by ", _STARTED),
        rule(CiSystem.step_fails, _STOPPED),
        # What ended the pipeline: an error that a step raised, or one in its Groovy.
        rule(CiSystem.step_fails, "ERROR: ", r"ERROR: (?P<why>.*)", when=_has_ended),
        rule(CiSystem.step_fails, ("Exception: ", "Error: "), _THROWN, when=_has_ended),
    )
    stage_is_next = False  # after `[Pipeline] stage`, a brace opens it
    parallel = 0  # steps that are open
    failed_stage = 0
    ended = False
    first_group = 0  # this build's groups have this number or a later one

    @on("[Pipeline] ", r"\[Pipeline\] (?:\{ \((.*)\)$|(.*))")
    def pipeline_step(self, line: Line, match: Match) -> bool:
        name, word = match.groups()
        self.begin_job()
        if not self.parallel:
            self.scope.close_inside(self.innermost, line.number)
        if word == "parallel":
            self.parallel += 1
        elif word == "// parallel":
            self.parallel = max(self.parallel - 1, 0)
        elif word == "End of Pipeline":
            self.scope.close_inside(self.job, line.number)
            self.ended = True
        elif not self.parallel:
            if name is not None and self.stage_is_next:
                self.begin_fold(name, name, line.number)
            elif word == "// stage" and self.folds:
                self.scope.close(self.innermost, line.number + 1)
        self.stage_is_next = word == "stage"
        return True

    @on('" skipped due to ', r'Stage ".*" skipped due to (earlier failure)?')
    def skipped(self, line: Line, match: Match) -> None:
        if self.folds and not self.parallel:
            self.tree.set_status(self.innermost, Status.SKIPPED)
        if match[1] and not self.failed_stage:
            stages = (stage for _, stage in reversed(self.unsettled))
            self.failed_stage = next(filter(self._has_run, stages), 0)

    @on("Failed in branch ")
    def branch_failed(self, line: Line, match: Match) -> None:
        if self.folds and not self.failed_stage:
            self.failed_stage = self.folds[0][1]

    @on("] $ ", r"\[[^\]]{1,200}+\] \$ (?:\S*/)?(?:\w*sh|cmd) .*(?:jenkins|hudson)\d+\.\w+")
    def build_step(self, line: Line, match: Match) -> None:
        self.begin_step("Execute shell", line.number, previous=Status.NONE)

    @on("marked build as failure", r"Build step '.*' marked build as failure")
    def build_step_failed(self, line: Line, match: Match) -> None:
        self.scope.close_inside(self.current, line.number)
        self.fail(self.current, line.number, line.text)
        self.end_step(line.number + 1)

    @on(("wrapper script does not seem to be touching", "process apparently never started"))
    def lost_its_script(self, line: Line, match: Match) -> None:
        self.tree.report(stated(line.number, line.text))

    @on("Finished: ", r"Finished: (SUCCESS|FAILURE|UNSTABLE|ABORTED|NOT_BUILT)\s*+$")
    def finished(self, line: Line, match: Match) -> None:
        self.end_step(line.number, Status.NONE)
        self.failed, self.ended = match[1] not in ("SUCCESS", "NOT_BUILT"), False
        if self.failed:
            self.fail(self.job, line.number, line.text)
        self.unsettled.clear()
        if self.failed_stage or not self.failed:  # then the other steps and branches have passed
            groups = range(self.first_group, self.tree.size)
            self.unsettled.extend(("", g) for g in groups if self.tree.parent(g) == self.job)
        self.first_group = self.tree.size
        self.job_ends(line, match)
        if match[1] == "NOT_BUILT":
            self.tree.set_status(self.job, Status.NONE)
            self.tree.doubts[self.job] = "Jenkins says that the job was not built"

    def to_blame(self) -> int:
        self.failed_stage = self.failed_stage or self.last_work()
        return self.failed_stage or self.current

    def closed(self, group: int, at: int) -> None:
        super().closed(group, at)
        start = self.tree.first(group)
        began = self._time(range(start, min(start + MAX_UNSTAMPED, at)))
        ended = self._time(range(at - 1, max(at - MAX_UNSTAMPED, start) - 1, -1))
        if began is not None and ended is not None:
            seconds = ended - began
            self.tree.set_duration(group, seconds if seconds >= 0 else seconds % DAY)

    def _has_run(self, stage: int) -> bool:
        """An open stage has if one inside it has: the skipped stage follows a failure in that."""
        if self.scope.is_open(stage):
            return len(self.folds) > 1 and any(map(self._has_run, self.tree.children(stage)))
        return self.tree.status(stage) is not Status.SKIPPED

    def _time(self, lines: range) -> float | None:
        times = (envelope_at(self.tree.lines, line).time for line in lines)
        return next((time for time in times if time is not None), None)
