r"""Travis CI.

    travis_fold:start:install\r\e[0Ktravis_time:start:0a1b\r\e[0K$ npm ci
    travis_time:end:0a1b:start=1,finish=3,duration=2\r\e[0Ktravis_fold:end:install\r\e[0K
    travis_time:start:2c3d\r\e[0K$ npm test
    travis_time:end:2c3d:start=3,finish=9,duration=6\r\e[0K
    The command "npm test" exited with 1.
    Done. Your build exited with 1.

A step is a fold, or a timed command outside any fold. The commands of the `script` phase all run,
even after one has failed. A script may print folds and timers of its own. When a command ends the
shell itself, through `set -e` or `exit`, the log just stops.
"""

from functools import partial

from logtui.model.status import Kind, Status
from logtui.parsers.ci.groups import in_a_runner
from logtui.parsers.ci.system import CiSystem
from logtui.parsers.ci.titles import MAX_TITLE
from logtui.parsers.engine.rules import Line, Match, on, rule
from logtui.parsers.text.patterns import lazy

_MARKER = (
    r"travis_(fold|time):(start|end):([^\s\x1b:^]{1,200}+)"
    r"(?::start=\d++,finish=\d++,duration=(\d{1,18}))?"
)
_MARKERS = lazy(_MARKER)
_EXITED = r'" (?:failed and )?exited with (\d{1,3})(?: during [\w ]{0,40}+)?\.\s*+$'
_PHASE_FAILED = ("Script failed with status ", "failed to deploy", "Failed to clone from ")


class Travis(CiSystem):
    rules = (
        rule(CiSystem.job_fails, "No output has been received in the last"),
        rule(CiSystem.job_fails, ("The job exceeded the maximum", "The log length has exceeded")),
        rule(CiSystem.step_fails, _PHASE_FAILED, when=lambda self: self.hosting),
    )
    timer = ""  # of the running command
    titled = False
    quoted: int | None = None  # the line of a `The command "` that is not yet closed
    stop = 0  # the line after the last step

    @on(("travis_fold:", "travis_time:"), _MARKER, anywhere=True, raw=True)
    def markers(self, line: Line, match: Match) -> None:
        markers, at = _MARKERS.findall(match.string), line.number
        for index, (kind, edge, name, nanoseconds) in enumerate(markers, 1):
            if edge == "start":
                self._start(kind, name, at)
            elif kind == "fold" and (fold := dict(self.folds).get(name)):
                end = self.end_step if fold == self.step else partial(self.scope.close, fold)
                end(at + 1 if index == len(markers) else at)
            elif kind == "time" and name == self.timer:
                self._end_command(int(nanoseconds or 0) / 1e9, at)
        self._title(line)

    def watch(self, line: Line) -> None:
        """Where each CR has become a line break, a command is on the line after its timer."""
        self.scope.watch(self, False)
        if b"travis_" not in line.raw:
            self._title(line)

    @on('The command "', r'The command "(?!.*" (?:failed|exited))')
    def quoting(self, line: Line, match: Match) -> None:
        self.quoted = line.number

    @on(" exited with ", _EXITED, anywhere=True)
    def exited(self, line: Line, match: Match) -> None:
        if not self.step:  # the markers were stripped
            name = line.text[: match.start()].partition('The command "')[2][:MAX_TITLE] or "command"
            start = max(self.stop, self.tree.first(self.job))
            self.step = self.open_late(Kind.STEP, self.job, name, start, line.number)
        self.scope.close_inside(self.step, line.number)
        if not int(match[1]):
            self.tree.set_status(self.step, Status.PASSED)
        elif self.quoted is None:
            self.step_fails(line, match)
        else:
            self.fail(self.step, self.quoted, f"The command exited with {match[1]}.")
        self.end_step(line.number + 1)

    @on("Your build has been stopped.")
    def errored(self, line: Line, match: Match) -> None:
        self.failed = True
        self.end_job()

    @on("Done. Your build exited with ", r"Done\. Your build exited with (\d{1,3})\.")
    def done(self, line: Line, match: Match) -> None:
        self.end_step(line.number)
        if not int(match[1]):
            self.failed = False
        elif not self.failed:
            self.step_fails(line, match)
        self.end_job()

    def finish(self, at: int) -> None:
        if self.hosting and not self.failed and not in_a_runner(self.scope):
            self.tree.unjudged[self.current] = at

    def closed(self, group: int, at: int) -> None:
        super().closed(group, at)
        if group == self.step:
            self.timer, self.quoted, self.stop = "", None, at

    def _start(self, kind: str, name: str, at: int) -> None:
        if not (self.folds or self.timer):
            self.begin_job()
            self.begin_step(name if kind == "fold" else "command", at)
            self.titled = False
        elif kind == "fold":
            self.scope.open(self, Kind.SECTION, name, at)
        if kind == "fold":
            self.folds.append((name, self.scope.top))
        else:
            self.timer = self.timer or name

    def _end_command(self, seconds: float, at: int) -> None:
        """The step stays open, for the line that gives its exit code."""
        self.timer = ""
        if self.step:
            self.scope.close_inside(self.step, at)
            self.tree.set_duration(self.step, (self.tree.duration(self.step) or 0) + seconds)

    def _title(self, line: Line) -> None:
        if not (self.step and self.timer) or self.titled:
            return
        if command := line.text.partition("$ ")[2].strip():
            self.titled = True
            self.tree.rename(self.step, command[:MAX_TITLE])
        elif b"travis_time:start" in line.raw:
            self.scope.watch(self, True)
