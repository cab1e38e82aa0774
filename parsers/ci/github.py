"""GitHub Actions: raw job logs, and the output of `gh run view --log`.

    Current runner version: '2.325.0'
    ##[group]Run make test
    make test
    shell: /usr/bin/bash -e {0}
    ##[endgroup]
    the step's output
    ##[error]Process completed with exit code 2.
    ##[start-action display=Save logs;id=report.save]
    ##[end-action id=report.save;outcome=success;conclusion=success;duration_ms=5]
    Post job cleanup.
    Cleaning up orphan processes

There are no step markers: a step begins at a `Run` group, which holds only its script. `gh` puts
the job and the step before each line, though it may call every step `UNKNOWN STEP`.

Nor is there a verdict. A script that fails gets an exit code, but an action gets nothing beyond
what it prints itself, and a tolerated failure looks like any other. See `github_result`.
"""

from logtui.model import kinds
from logtui.model.status import Kind, Status
from logtui.parsers.ci import markers
from logtui.parsers.ci.github_result import ResultSigns
from logtui.parsers.ci.groups import Groups
from logtui.parsers.ci.scripts import SCRIPT, EchoedScripts, commands, runs_a_shell
from logtui.parsers.ci.system import CiSystem, adopt, stated
from logtui.parsers.ci.titles import is_housekeeping, is_telling, script_title
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.envelope import envelope
from logtui.parsers.text.patterns import lazy

SET_UP, COMPLETE = "Set up job", "Complete job"
CUT_OFF = "Step whose start is missing"
# A step's first marker comes within a few lines of its start.
MAX_LOOK_BACK = 200

_FIRST_LINES = ("Current runner version: ", "Requested labels: ")
_LANDMARKS = (*markers.STARTS, *_FIRST_LINES, "Post job cleanup.", "up orphan")
_ACTION = lazy(r"[\w.-]++/[\w./-]++@\S++$|\./\S*\.github/\S++$|docker://")
# The runner's own hooks, which container runners call in the middle of every step.
_HOOK = lazy(r"'[^']{1,300}\.(?:js|sh|ps1)'$")
_END_GROUP = lazy(markers.END_GROUP)
# The runner's own errors fail a script's step without an exit code. Some are about the next step.
_FROM_THE_RUNNER = lazy(
    r"Unable to process (?:file )?command|An error occurred trying to start process"
    r"|The template is not valid|Can't find 'action\.yml'|Unable to resolve action|Failed to load "
    r"|\S{1,200} \(Line: \d++, Col: \d++\)|System\.[\w.]{1,80}Exception"
    r"|\w{1,20}: command not found$"
)
# Some actions mark all that a program writes to its standard error.
_NO_ERROR = lazy(r"(?i)\W{0,4}(?:npm )?(?:notice|warn(?:ing)?|deprecation|info|note)\b(?!.*error)")
_CONCLUSIONS = {"success": Status.PASSED, "skipped": Status.SKIPPED}


class GitHub(CiSystem):
    signs = (*_LANDMARKS, "Error: Process completed with ")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.columns = "", ""  # job and step
        self.named = False  # the columns tell the steps apart
        self.script: int | None = None  # the open step's
        self.in_shell: tuple[int | None, bool] = None, False  # a script, and if a shell runs it
        self.untitled = False
        self.heading: tuple[int, str] | None = None  # a `Run` group that may or may not be a step
        self.doubted: int | None = None  # one that did not look like a step
        self.actions: list[tuple[str, int]] = []  # the open parts of composite actions, by id
        self.began = False
        self.result = ResultSigns()

    @on(
        (*_LANDMARKS, "\t\ufeff"),
        r"[^\t]{1,300}+\t[^\t]{0,500}+\t(?:\ufeff|.{20,40}?(?:##[\[*]|Current runner version: "
        r"|Requested labels: |Post job cleanup\.|Cleaning up orphan processes))",
        raw=True,
    )
    def landmark_with_columns(self, line: Line, match: Match) -> None:
        _, job, step, _ = envelope(line.raw)
        if not job or (job, step) == self.columns:
            return
        at = self._start_of_columns(line.number, (job, step))
        named = step not in ("", "UNKNOWN STEP")
        if not self.began and line.number - at >= MAX_LOOK_BACK:
            at = self.tree.first(self.scope.root)
        self.scope.close_inside(self.current, line.number)
        if job != self.columns[0]:
            self._begin_named_job(job, at, line.number)
        self.columns, self.named = (job, step), named
        if named:
            first = not self.began
            self._begin_step(step, at, line.number if first else at)

    @on(_FIRST_LINES, r"Current runner version: |Requested labels: ")
    def set_up(self, line: Line, match: Match) -> None:
        if not self.named and (self.step is None or self.tree.name(self.step) != SET_UP):
            at = line.number if self.began else self.tree.first(self.job)
            self._begin_step(SET_UP, at, line.number)

    @on("Download action repository ", r"Download action repository '([^']{1,300}+)'")
    def download(self, line: Line, match: Match) -> None:
        self.result.posts.downloaded(match[1])

    @on(("group]Run ", "group***Run "), rf"{markers.GROUP}Run (.*)")
    def run(self, line: Line, match: Match) -> bool:
        command = match[1].strip()
        if _ACTION.match(command) or _HOOK.match(command):
            self._begin_script(command, line.number)
            self._hide_after(line)
            if not _HOOK.match(command):
                self.result.ran_action(self.step, command)
        else:
            self.heading = line.number, command
            if command.startswith("./") and " " not in command:  # it may be a local action
                self.result.posts.ran(command)
            self.scope.watch(self, True)
        return True

    def watch(self, line: Line) -> bool:
        """A step's script starts with its title, which a script's own `Run tests` fold does not."""
        assert self.heading is not None
        (at, command), text = self.heading, line.text.strip()
        self.heading = None
        self.scope.watch(self, False)
        if _END_GROUP.match(text):
            self._begin_script(command, at)
        elif not text or text.startswith((command[:40], "with:", "env:", "shell: ")):
            self._begin_script(command, at)
            self._hide_after(line)
            return True
        elif groups := self.scope.peer(Groups):
            self.doubted = groups.begin(f"Run {command}", at)
        return False

    @on(" {0}", r"shell: .* \{0\}")
    def shell(self, line: Line, match: Match) -> None:
        section = self.doubted
        if section == self.scope.top:
            self.scope.close(section, line.number)
            self._next_step(self.tree.name(section), self.tree.first(section))
            self.tree.rename(section, SCRIPT)
            self.tree.move(section, self.scope.top)
            self.scope.enter(self, section, self.tree.first(section))
            self.script = section

    @on(markers.literals("endgroup"), markers.END_GROUP)
    def end_script(self, line: Line, match: Match) -> bool:
        in_script = self.scope.top == self.script
        if in_script:
            self.scope.close(self.scope.top, line.number + 1)
        return in_script

    @on(markers.literals("group"), markers.GROUP)
    def script_left_open(self, line: Line, match: Match) -> None:
        if self.scope.top == self.script:
            self.scope.close(self.scope.top, line.number)

    @on("##[start-action ", r"##\[start-action display=(.*);id=([^;\]]*+)\]")
    def start_action(self, line: Line, match: Match) -> bool:
        self._own_the_start(line.number)
        self.scope.close_inside(self._innermost, line.number)
        action = self.scope.open(self, Kind.SECTION, match[1], line.number)
        self.actions.append((match[2], action))
        return True

    @on(
        "##[end-action ",
        r"##\[end-action id=([^;]*+);outcome=\w*+;conclusion=(\w*+)(?:;duration_ms=(\d{1,12}))?",
    )
    def end_action(self, line: Line, match: Match) -> bool:
        status = _CONCLUSIONS.get(match[2], Status.FAILED)
        action = dict(self.actions).get(match[1])
        if action is None:  # an excerpt that starts inside it
            self._own_the_start(line.number)
            action = self._innermost
        self.scope.close_inside(action, line.number)
        self.tree.set_status(action, status)
        if action == self.step:
            self.failed |= status is Status.FAILED
            self.end_step(line.number + 1)
        elif action != self.job:
            if match[3]:
                self.tree.set_duration(action, int(match[3]) / 1000)
            self.scope.close(action, line.number + 1)
        return True

    @on(markers.literals("error"), rf"{markers.ERROR}(.*)")
    def error(self, line: Line, match: Match) -> None:
        failure = stated(line.number, match[1])
        if failure.kind != kinds.ANNOTATION:
            self._own_the_start(line.number)
            self.scope.close_inside(self._innermost, line.number)
        elif _NO_ERROR.match(match[1]):
            self.result.annotated = self.step or 0
            return
        elif self._in_a_shell() and not _FROM_THE_RUNNER.match(match[1]):
            # A script's annotations do not fail its step: only its exit code does.
            self.result.annotated = self.step or 0
            self.tree.report(failure)
            return
        self._fail(self._innermost, failure.kind != kinds.ANNOTATION or self._in_a_shell())
        self.tree.report(failure._replace(proof=True))

    @on("Error: Process completed with ", r"Error: (Process completed with exit code .*)")
    def copied_from_the_page(self, line: Line, match: Match) -> None:
        """The web page shows no markers."""
        if not self.began:
            self.scope.close_inside(self.job, line.number)
            self.fail(self.job, line.number, match[1])

    @on("Post job cleanup.", r"Post job cleanup\.")
    def post_step(self, line: Line, match: Match) -> None:
        self.result.posts.seen += 1
        if not self.named and not self.actions:
            self._next_step("Post job cleanup", line.number)

    @on("up orphan", r"Cleaning up orphan processes")
    def complete(self, line: Line, match: Match) -> None:
        if not self.named:
            self._next_step(COMPLETE, line.number)
        if self.tree.status(self.current) is Status.UNFINISHED:
            self.tree.set_status(self.current, Status.PASSED)
        self._settle()
        self.end_job()

    def closed(self, group: int, at: int) -> None:
        if group == self.script and self.untitled and self.step is not None:
            self.untitled = False
            if title := script_title(commands(self.tree, group, at)):
                self.tree.rename(self.step, f"Run {title}")
        elif self.actions and group == self.actions[-1][1]:
            self.actions.pop()
            if self.tree.status(group) is Status.FAILED:
                self._fail(self._innermost)

    def finish(self, at: int) -> None:
        if self.heading is not None:
            self._begin_script(self.heading[1], self.heading[0])

    @property
    def _innermost(self) -> int:
        return self.actions[-1][1] if self.actions else self.current

    def _in_a_shell(self) -> bool:
        if self.in_shell[0] != self.script:
            shell = self.script is not None and runs_a_shell(self.tree, self.script)
            self.in_shell = self.script, shell
        return self.in_shell[1]

    def _fail(self, group: int, surely: bool = True) -> None:
        self.tree.set_status(group, Status.FAILED)
        # A part of a composite action may yet be tolerated by its `conclusion`.
        self.failed |= not self.actions
        self.result.failed(self.current, surely)

    def _settle(self) -> None:
        """Correct the job's result by its post steps, and leave a silent action to be judged."""
        result, self.result = self.result, ResultSigns()
        if self.failed:
            self.failed = not result.failures_were_tolerated
        elif step := result.unmarked_failure:
            self.tree.set_status(step, Status.FAILED)
            self.failed = True
        elif (step := result.silent_action) and step in self.tree.stops:
            self.tree.unjudged[step] = self.tree.stops[step]

    def _begin_script(self, command: str, at: int) -> None:
        if _HOOK.match(command) or self.actions:
            self.scope.close_inside(self._innermost, at)
        elif self.named:
            self.scope.close_inside(self.current, at)
            self.untitled = self.tree.name(self.current) == f"Run {command}"
        else:
            self._next_step(f"Run {command}", at)
            self.untitled = True
        self.untitled = self.untitled and not self.actions
        self.untitled &= not is_telling(command) or command.rstrip().endswith("\\")
        self.script = self.scope.open(self, Kind.SECTION, SCRIPT, at)

    def _hide_after(self, line: Line) -> None:
        if scripts := self.scope.peer(EchoedScripts):
            scripts.hide_after(line)

    def _next_step(self, name: str, at: int) -> None:
        if self._own_the_start(at) and self.tree.status(self.current) is Status.UNFINISHED:
            self.end_step(at, Status.NONE)
        self._begin_step(name, at, at)

    def _own_the_start(self, at: int) -> bool:
        """Give a step to the lines before the first one, as in an excerpt."""
        start = self.tree.first(self.job)
        if self.began or at == start:
            return False
        failed = self.failed
        step = self._begin_step(CUT_OFF, start, at)
        if failed:
            self.tree.set_status(step, Status.FAILED)
        return True

    def _begin_step(self, name: str, start: int, seen: int) -> int:
        """Begin a step at `start`, although the lines up to `seen` have been folded already."""
        self.end_step(seen)
        self.scope.close_inside(self.job, seen)
        self.step = self.tree.add(Kind.STEP, self.job, start, name, Status.UNFINISHED)
        if start < seen:
            adopt(self.scope, self.step, start, seen)
        self.scope.enter(self, self.step, seen)
        self.began, self.script, self.untitled = True, None, False
        if name not in (SET_UP, COMPLETE) and not is_housekeeping(name):
            self.result.began_work(self.step, name)
        self.begin_job()
        return self.step

    def _begin_named_job(self, name: str, start: int, seen: int) -> None:
        root, first = self.scope.root, not self.began
        at = seen if first else start
        if self.step is not None:
            self.end_step(at)
            self.end_job()
        self.scope.close_inside(root, at)
        self.failed = self.began = False
        self.result = ResultSigns()
        if first and name == self.scope.name:  # a run's ZIP has a source for each job
            return
        self.tree.set_status(root, Status.NONE)
        self.job = self.tree.add(Kind.JOB, root, start, name, Status.UNFINISHED)
        if start < at:
            adopt(self.scope, self.job, start, at)
        self.scope.enter(self, self.job, at)

    def _start_of_columns(self, line: int, columns: tuple[str, str]) -> int:
        """The first of the lines up to this one that have these columns and are not yet folded."""
        self.scope.flush(line)
        floor = max(line - MAX_LOOK_BACK, self.tree.first(self.current) + self.began)
        while (
            line > floor
            and (not self.began or self.tree.owner(line - 1) == self.current)
            and envelope(self.tree.lines.raw(line - 1))[1:3] == columns
        ):
            line -= 1
        return line
