r"""GitLab's job traces, with or without timestamps.

    Running with gitlab-runner 17.5.0 (1a2b3c4d)
    section_start:1700000000:step_script\r\e[0KExecuting "step_script" stage of the job script
    $ make test
    section_end:1700000009:step_script\r\e[0Ksection_start:1700000009:after_script\r\e[0K...
    ERROR: Job failed: exit code 2

The runner's sections are the steps, and a script may print more inside them. The verdict comes
last, after the clean-up, and does not name the step that it is about.
"""

from logtui.parsers.ci.system import CiSystem
from logtui.parsers.engine.rules import Line, Match, rule
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

_MARKER = r"section_(start|end):(\d{1,12}):([\w.-]{1,200}+)(?:\[[^\]\r]{0,200}+\])?(?=[\r\x1b^]|$)"
_MARKERS = lazy(_MARKER)
# The sections that can fail a job. The last of them to run is the one that did.
_DECISIVE = ("step_script", "build_script", "upload_artifacts_on_success")


class GitLab(CiSystem):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.started: dict[str, int] = {}  # the time of each open section

    def markers(self, line: Line, match: Match) -> None:
        markers = _MARKERS.findall(match.string)
        for index, (edge, time, name) in enumerate(markers, 1):
            is_last, text = index == len(markers), line.text.strip()
            if edge == "start":
                self.begin_job()
                self.begin_fold(name, text if is_last and text else name, line.number)
                self.started[name] = int(time)
                self.scope.watch(self, not text)
            elif section := dict(self.folds).get(name):
                self.tree.set_duration(section, max(int(time) - self.started.get(name, 0), 0))
                # The line is this section's unless it holds something of the next.
                self.scope.close(section, line.number + 1 if is_last and not text else line.number)

    def watch(self, line: Line) -> None:
        """With timestamps, a section's title can be in the record after its marker."""
        if self.folds and line.raw[30:32] in (b"O+", b"E+") and line.text.strip():
            self.tree.rename(self.innermost, line.text.strip())
        self.scope.watch(self, False)

    def to_blame(self) -> int:
        decisive = [step for name, step in self.unsettled if name in _DECISIVE]
        return decisive[-1] if decisive else self.last_work() or self.job

    rules = (
        # It is first, since the last marker shares its line with the verdict.
        rule(markers, ("section_start:", "section_end:"), _MARKER, anywhere=True, raw=True),
        rule(CiSystem.job_begins, "Running with gitlab-", r"Running with gitlab-[\w-]*runner "),
        rule(CiSystem.job_ends, "Job succeeded", r"Job succeeded\s*+$"),
        rule(CiSystem.job_fails, "Job failed", r"ERROR: (?P<why>Job failed\b.*)"),
    )
