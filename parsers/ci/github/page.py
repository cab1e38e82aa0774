"""A GitHub job as copied from its web page, which shows no markers.

    3s
    Run make test
      make test
      shell: /usr/bin/bash -e {0}
    the step's output
    Error: Process completed with exit code 2.
    0s
    Post job cleanup.

A step's script is in the copy only if it was unfolded, and its duration only if the selection began
above it. `Error:` is how the page shows `##[error]`, but any program may print that word too.
"""

from itertools import takewhile

from logtui.parsers.ci.github.result import MAX_LINES_AFTER_ERROR
from logtui.parsers.ci.github.steps import (
    ACTION,
    LAST_STEPS,
    MAX_LOOK_BACK,
    RUNNER_ERRORS,
    GitHub,
)
from logtui.parsers.ci.scripts import MAX_READ_BACK
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

# Steps that were skipped, or are folded shut, leave a run of durations. This many are read.
MAX_SHUT_STEPS = 50

_STEP_ENDED = lazy(
    r"Process completed with exit code |The operation was canceled\.$|The runner has received a"
    r"|The (?:action|background step) .{0,300}has timed out|The job running on runner "
    rf"|{RUNNER_ERRORS}"
)
_DURATION = lazy(r"(?:\d{1,3}h )?(?:\d\d?m )?\d\d?s$")
_SETTINGS = ("with:", "env:")
_SETTING = lazy(r"\s*+(?:with:$|env:$)|\s{2,}+[\w.-]{1,200}+:(?: |$)")


class GitHubPage(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.heading: tuple[int, str] | None = None  # a `Run` line, until the line after it
        self.in_commands = False  # else in the settings that follow them
        self.script_line = 0  # where the script that is being read began
        self.in_action = False
        self.error: tuple[int, str] | None = None  # an action's, which its step may end with

    @property
    def github(self) -> GitHub | None:
        """The parser that keeps the steps, unless the log has markers or is another system's."""
        github = self.scope.peer(GitHub)
        return github if github and not github.has_markers and not github.is_guest else None

    @on("Run ", r"Run (\S.*)")
    def run(self, line: Line, match: Match) -> None:
        if self.github:
            self.heading = line.number, match[1]
            self.scope.watch(self, True)

    @on(" {0}", r"\s*+shell: .* \{0\}|\s*+shell: .*'\{0\}'")
    def first_shell(self, line: Line, match: Match) -> None:
        """The first step's heading may come before anything shows the log to be GitHub's."""
        github = self.github
        if github and not github.began:
            start = max(line.number - MAX_LOOK_BACK, self.tree.first(github.job))
            for at, text in reversed(
                list(enumerate(self.tree.lines.texts(start, line.number), start))
            ):
                if text.startswith("Run "):
                    github.begin_step_late(text.rstrip(), at, line.number)
                    return

    @on("Process completed with exit code ", r"(?:\[error\])?(Process completed with exit code .*)")
    @on("Error: ", r"Error: (.*)")
    def error_line(self, line: Line, match: Match) -> None:
        github, message = self.github, match[1]
        if github is None:
            return
        if _STEP_ENDED.match(message):
            self._end_action(line.number)
            github.step_failed(line.number, message)
        elif github.began and self.in_action:
            self.error = line.number, message
            github.so_far.annotated = github.current

    @on(LAST_STEPS, r"Post job cleanup\.|Cleaning up orphan processes")
    def closing_step(self, line: Line, match: Match) -> None:
        self._end_step(line.number)
        self.in_action = True

    def watch(self, line: Line) -> bool:
        """Sees the lines from a `Run` line to the end of its script, which no parser may read."""
        github, text = self.github, line.text
        if github is None:
            self.heading = None
        elif not text.strip() or text.isdigit():  # some browsers copy the lines' numbers
            return False
        elif self.heading is not None:
            if self._begin_step(github, text.strip()):
                return True
        elif self._continues_script(line):
            return True
        else:
            github.close_script(line.number)
        self.scope.watch(self, False)
        return False

    def finish(self, at: int) -> None:
        if self.heading is not None and (github := self.github):
            self._begin_step(github, "")
        self._end_action(at)

    def _begin_step(self, github: GitHub, following: str) -> bool:
        """Begin a step if the heading is one, and return whether its script follows."""
        assert self.heading is not None
        (at, command), self.heading = self.heading, None
        self.in_commands, self.script_line = following == command, at
        unfolded = self.in_commands or following in _SETTINGS
        if unfolded or ACTION.match(command) or self._follows_a_step(at):
            self._end_step(at)
            github.begin_script(command, at)
            self.in_action = following == "with:" or bool(ACTION.match(command))
            if not unfolded:
                github.close_script(at + 1)
        return unfolded

    def _continues_script(self, line: Line) -> bool:
        if not self.in_commands:
            return bool(_SETTING.match(line.text))
        self.in_commands = not line.text.lstrip().startswith("shell: ")
        too_long = line.number - self.script_line > MAX_READ_BACK
        return not too_long and not _STEP_ENDED.match(line.text.removeprefix("Error: "))

    def _follows_a_step(self, at: int) -> bool:
        if at == self.tree.first(self.scope.root):
            return True
        before = self.scope.text_before(at).strip()
        return bool(_DURATION.match(before) or _STEP_ENDED.match(before.removeprefix("Error: ")))

    def _end_step(self, at: int) -> None:
        """A step that took time, and has no line before the next duration, is folded shut."""
        self._end_action(at)
        if github := self.github:
            above = self.tree.lines.texts(max(at - MAX_SHUT_STEPS, github.start), at)
            durations = list(takewhile(_DURATION.match, reversed(list(above))))
            if any(duration != "0s" for duration in durations[1:]):
                github.so_far.hides_steps = True

    def _end_action(self, at: int) -> None:
        error, self.error = self.error, None
        if error and at - error[0] <= MAX_LINES_AFTER_ERROR and (github := self.github):
            github.action_marked(*error)
