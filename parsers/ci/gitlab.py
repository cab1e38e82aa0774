r"""GitLab's job traces, with or without timestamps.

    Running with gitlab-runner 17.5.0 (1a2b3c4d)
    section_start:1700000000:step_script\r\e[0KExecuting "step_script" stage of the job script
    $ make test
    section_end:1700000009:step_script\r\e[0Ksection_start:1700000009:after_script\r\e[0K...
    ERROR: Job failed: exit code 2

The runner's sections are the steps, and a script may print more inside them. The verdict comes
last, after the clean-up, and does not name the step that it is about.
"""

from logtui.model.status import Kind, Status
from logtui.parsers.ci.system import CiSystem
from logtui.parsers.ci.titles import is_housekeeping
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

# The runner has about ten sections; only those can be the one that failed.
MAX_STEPS = 64

_MARKER = r"section_(start|end):(\d{1,12}):([\w.-]{1,200}+)(?:\[[^\]\r]{0,200}+\])?(?=[\r\x1b^]|$)"
_MARKERS = lazy(_MARKER)
# The sections that can fail a job. The last of them to run is the one that did.
_DECISIVE = ("step_script", "build_script", "upload_artifacts_on_success")


class GitLab(CiSystem):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.started: dict[str, int] = {}  # the time of each open section
        self.steps: list[tuple[str, int]] = []
        self.untitled: int | None = None

    @on("Running with gitlab-", r"Running with gitlab-(?:ci-multi-)?runner ")
    def runner(self, line: Line, match: Match) -> None:
        self.begin_job()

    @on(("section_start:", "section_end:"), _MARKER, anywhere=True, raw=True)
    def markers(self, line: Line, match: Match) -> None:
        markers = _MARKERS.findall(match.string)
        for index, (edge, time, name) in enumerate(markers, 1):
            last = index == len(markers)
            if edge == "start":
                self._start(name, int(time), line.text.strip() if last else "", line.number)
            elif last and not line.text.strip():  # the line holds nothing of the next section
                self._end(name, int(time), line.number + 1)
            else:
                self._end(name, int(time), line.number)

    def watch(self, line: Line) -> None:
        """With timestamps, a section's title can be in the record after its marker."""
        if self.untitled is not None and line.raw[30:32] in (b"O+", b"E+") and line.text.strip():
            self.tree.rename(self.untitled, line.text.strip())
        self.untitled = None
        self.scope.watch(self, False)

    @on("Job succeeded", r"Job succeeded\s*+$")
    def succeeded(self, line: Line, match: Match) -> None:
        self._conclude(line.number)

    @on("Job failed", r"ERROR: (Job failed\b.*)")
    def job_failed(self, line: Line, match: Match) -> None:
        decisive = [step for name, step in self.steps if name in _DECISIVE]
        others = [step for name, step in self.steps if not is_housekeeping(name)]
        self.fail((decisive or others or [self.job])[-1], line.number, match[1])
        self._conclude(line.number)

    def _start(self, name: str, time: int, title: str, at: int) -> None:
        self.begin_job()
        if self.folds:
            section = self.scope.open(self, Kind.SECTION, title or name, at)
        else:
            self.scope.close_inside(self.job, at)
            section = self.scope.open(self, Kind.STEP, title or name, at)
            self.steps = [*self.steps[-MAX_STEPS:], (name, section)]
        self.folds.append((name, section))
        self.started[name] = time
        if not title:
            self.untitled = section
            self.scope.watch(self, True)

    def _end(self, name: str, time: int, at: int) -> None:
        if section := dict(self.folds).get(name):
            self.tree.set_duration(section, max(time - self.started.pop(name, time), 0))
            self.scope.close(section, at)

    def _conclude(self, at: int) -> None:
        self.scope.close_inside(self.job, at)
        for _, step in self.steps:
            if self.tree.status(step) is not Status.FAILED:
                self.tree.set_status(step, Status.PASSED)
        self.steps = []
        self.end_job()
