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

from collections.abc import Iterator
from itertools import islice, takewhile

from logtui.parsers.ci.github.result import MAX_LINES_AFTER_ERROR
from logtui.parsers.ci.github.steps import ACTION, LAST_STEPS, MAX_LOOK_BACK, RUNNER_ERRORS, GitHub
from logtui.parsers.ci.scripts import MAX_READ_BACK
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.text.patterns import lazy

# Steps that were skipped, or are folded shut, leave a run of durations. This many are read.
MAX_SHUT_STEPS = 50

_STEP_ENDED = lazy(
    r"(?:Error: )?(?:Process completed with exit code |The operation was canceled\.$"
    r"|The runner has received a|The (?:action|background step) .{0,300}has timed out"
    rf"|The job running on runner |{RUNNER_ERRORS})"
)
_DURATION = lazy(r"(?:\d{1,3}h )?(?:\d\d?m )?\d\d?s$")
_SETTING = lazy(r"\s*+(?:with:$|env:$)|\s{2,}+[\w.-]{1,200}+:(?: |$)")


class GitHubPage(Parser):
    heading: tuple[int, str] | None = None  # a `Run` line, until the line after it
    in_commands = False  # else in the settings that follow them
    in_action = False
    error: tuple[int, str] | None = None  # an action's, which its step may end with

    @property
    def github(self) -> GitHub:
        """The parser that keeps the steps."""
        return self.scope.peers(GitHub)[0]

    def is_page(self) -> bool:
        """Not if the log has markers, or is another system's."""
        return any(each.is_heard() and not each.has_markers for each in self.scope.peers(GitHub))

    @on("Run ", r"Run (\S.*)", when=is_page)
    def run(self, line: Line, match: Match) -> None:
        self.heading = line.number, match[1]
        self.scope.watch(self, True)

    @on(" {0}", r"\s*+shell: .* \{0\}|\s*+shell: .*'\{0\}'", when=is_page)
    def first_shell(self, line: Line, match: Match) -> None:
        """The first step's heading may come before anything shows the log to be GitHub's."""
        if not self.github.began:
            for at, text in self._above(line.number, MAX_LOOK_BACK):
                if text.startswith("Run "):
                    self.github.begin_step_late(text.rstrip(), at, line.number)
                    return

    @on("completed with exit", r"(?:\[error\])?(Process completed with exit code .*)", when=is_page)
    @on("Error: ", r"Error: (.*)", when=is_page)
    def error_line(self, line: Line, match: Match) -> None:
        if _STEP_ENDED.match(match[1]):
            self._end_action(line.number)
            self.github.step_failed(line.number, match[1])
        elif self.github.began and self.in_action:
            self.error = line.number, match[1]
            self.github.so_far.annotated = self.github.current

    @on(LAST_STEPS, r"Post job cleanup\.|Cleaning up orphan processes", when=is_page)
    def closing_step(self, line: Line, match: Match) -> None:
        self._end_step(line.number)
        self.in_action = True

    def watch(self, line: Line) -> bool:
        """Sees the lines from a `Run` line to the end of its script, which no parser may read."""
        if not line.text.strip() or line.text.isdigit():  # some browsers copy the lines' numbers
            return False
        if self.heading:
            in_script = self._begin_step(*self.heading, line.text.strip())
        elif not (in_script := self._continues_script(line)):
            self.github.close_script(line.number)
        self.scope.watch(self, in_script)
        return in_script

    def finish(self, at: int) -> None:
        if self.heading:
            self._begin_step(*self.heading, "")
        self._end_action(at)

    def _begin_step(self, at: int, command: str, following: str) -> bool:
        """Begin a step if the heading is one, and return whether its script follows."""
        self.heading, self.in_commands = None, following == command
        unfolded = following in (command, "with:", "env:")
        if unfolded or ACTION.match(command) or self._follows_a_step(at):
            self._end_step(at)
            self.github.begin_script(command, at)
            self.in_action = following == "with:" or bool(ACTION.match(command))
            if not unfolded:
                self.github.close_script(at + 1)
        return unfolded

    def _continues_script(self, line: Line) -> bool:
        if not self.in_commands:
            return bool(_SETTING.match(line.text))
        self.in_commands = not line.text.lstrip().startswith("shell: ")
        too_long = line.number - self.tree.first(self.github.script) > MAX_READ_BACK
        return not too_long and not _STEP_ENDED.match(line.text)

    def _follows_a_step(self, at: int) -> bool:
        before = (text.strip() for _, text in self._above(at, 1))
        return all(_DURATION.match(text) or _STEP_ENDED.match(text) for text in before)

    def _end_step(self, at: int) -> None:
        """A step that took time, and has no line before the next duration, is folded shut."""
        self._end_action(at)
        durations = takewhile(_DURATION.match, (t for _, t in self._above(at, MAX_SHUT_STEPS)))
        if any(duration != "0s" for duration in islice(durations, 1, None)):
            self.github.so_far.hides_steps = True

    def _end_action(self, at: int) -> None:
        error, self.error = self.error, None
        if error and at - error[0] <= MAX_LINES_AFTER_ERROR and self.is_page():
            self.github.action_marked(*error)

    def _above(self, at: int, most: int) -> Iterator[tuple[int, str]]:
        """The job's lines before this one, the nearest first."""
        start = max(at - most, self.github.start)
        return reversed(list(enumerate(self.tree.lines.texts(start, at), start)))
