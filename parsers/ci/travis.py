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

from logtui.model.status import Kind, Status
from logtui.parsers.ci.groups import in_a_runner
from logtui.parsers.ci.system import CiSystem
from logtui.parsers.ci.titles import MAX_TITLE
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

_MARKER = (
    r"travis_(fold|time):(start|end):([^\s\x1b:^]{1,200}+)"
    r"(?::start=\d++,finish=\d++,duration=(\d{1,18}))?"
)
_MARKERS = lazy(_MARKER)

_STOPPED = (
    "No output has been received in the last",
    "The job exceeded the maximum",
    "The log length has exceeded the limit",
)


class Travis(CiSystem):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.timer: str | None = None  # of the running command
        self.titled = False
        self.quoted: int | None = None  # the line of a `The command "` that is not yet closed
        self.stop = self.tree.first(scope.root)  # the line after the last step

    @on(("travis_fold:", "travis_time:"), _MARKER, anywhere=True, raw=True)
    def markers(self, line: Line, match: Match) -> None:
        markers = _MARKERS.findall(match.string)
        for index, (kind, edge, name, nanoseconds) in enumerate(markers, 1):
            if kind == "fold" and edge == "start":
                self._start_fold(name, line.number)
            elif kind == "fold":
                self._end_fold(name, line.number + 1 if index == len(markers) else line.number)
            elif edge == "start" and self.timer is None:
                if not self.folds:
                    self._begin("command", line.number)
                self.timer = name
            elif edge == "end" and name == self.timer:
                self._end_command(int(nanoseconds or 0) / 1e9, line.number)
        self._title(line)

    def watch(self, line: Line) -> None:
        """Where each CR has become a line break, a command is on the line after its timer."""
        self.scope.watch(self, False)
        if b"travis_" not in line.raw:
            self._title(line)

    @on('The command "', r'The command "(?!.*" (?:failed|exited))')
    def quoting(self, line: Line, match: Match) -> None:
        self.quoted = line.number

    @on(
        " exited with ",
        r'" (?:failed and )?exited with (\d{1,3})(?: during [\w ]{0,40}+)?\.\s*+$',
        anywhere=True,
    )
    def exited(self, line: Line, match: Match) -> None:
        step = self.step
        if step is None:  # the markers were stripped
            name = line.text[: match.start()].partition('The command "')[2][:MAX_TITLE] or "command"
            step = self.step = self.open_late(Kind.STEP, self.job, name, self.stop, line.number)
        self.scope.close_inside(step, line.number)
        if int(match[1]):
            at = line.number if self.quoted is None else self.quoted
            message = f"The command exited with {match[1]}." if at < line.number else line.text
            self.fail(step, at, message)
        else:
            self.tree.set_status(step, Status.PASSED)
        self.end_step(line.number + 1)

    @on(_STOPPED, "|".join(_STOPPED))
    def stopped(self, line: Line, match: Match) -> None:
        self.fail_step(line.number, line.text)
        self.end_job()

    @on(
        ("Script failed with status", "failed to deploy", "Failed to clone from"),
        r"Script failed with status \d|failed to deploy|Failed to clone from \w+\.",
    )
    def phase_failed(self, line: Line, match: Match) -> None:
        if self.hosting:
            self.fail(self.current, line.number, line.text)

    @on("Your build has been stopped.", r"Your build has been stopped\.")
    def errored(self, line: Line, match: Match) -> None:
        self.failed = True
        self.end_job()

    @on("Done. Your build exited with ", r"Done\. Your build exited with (\d{1,3})\.")
    def done(self, line: Line, match: Match) -> None:
        self.end_step(line.number)
        if not int(match[1]):
            self.failed = False
        elif not self.failed:
            self.fail(self.job, line.number, line.text)
        self.end_job()

    def finish(self, at: int) -> None:
        if self.hosting and not self.failed and not in_a_runner(self.scope):
            self.tree.unjudged[self.current] = at

    def closed(self, group: int, at: int) -> None:
        super().closed(group, at)
        if group == self.step:
            self.timer, self.quoted, self.stop = None, None, at

    def _begin(self, name: str, at: int) -> int:
        self.begin_job()
        self.titled = False
        return self.begin_step(name, at)

    def _start_fold(self, name: str, at: int) -> None:
        if self.folds or self.timer is not None:
            fold = self.scope.open(self, Kind.SECTION, name, at)
        else:
            fold = self._begin(name, at)
        self.folds.append((name, fold))

    def _end_fold(self, name: str, at: int) -> None:
        fold = dict(self.folds).get(name)
        if fold is not None and fold == self.step:
            self.end_step(at)
        elif fold is not None:
            self.scope.close(fold, at)

    def _end_command(self, seconds: float, at: int) -> None:
        """The step stays open, for the line that gives its exit code."""
        self.timer = None
        if self.step is not None:
            self.scope.close_inside(self.step, at)
            self.tree.set_duration(self.step, (self.tree.duration(self.step) or 0) + seconds)

    def _title(self, line: Line) -> None:
        if self.step is None or self.titled or self.timer is None:
            return
        _, prompt, command = line.text.partition("$ ")
        if prompt and command.strip():
            self.titled = True
            self.tree.rename(self.step, command.strip()[:MAX_TITLE])
        elif b"travis_time:start" in line.raw:
            self.scope.watch(self, True)
