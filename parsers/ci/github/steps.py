"""The steps of a GitHub job.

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

There are no step markers: a step begins at a `Run` group, which holds only its script. `folds`
are the open parts of composite actions.
"""

from logtui.model import kinds
from logtui.model.status import Kind, Status
from logtui.parsers.ci import markers
from logtui.parsers.ci.github.result import JobSigns
from logtui.parsers.ci.groups import Groups
from logtui.parsers.ci.scripts import SCRIPT, EchoedScripts, echoed
from logtui.parsers.ci.system import CiSystem, stated
from logtui.parsers.ci.titles import is_housekeeping, is_telling, script_title
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

SET_UP, COMPLETE = "Set up job", "Complete job"
CUT_OFF = "Step whose start is missing"
# A step's first marker comes within a few lines of its start.
MAX_LOOK_BACK = 200

FIRST_LINES = ("Current runner version: ", "Requested labels: ")
LAST_STEPS = ("Post job cleanup.", "up orphan")  # short, so that colour cannot split them
ACTION = lazy(r"[\w.-]++/[\w./-]++@\S++$|\./\S*\.github/\S++$|docker://")
# The runner's own errors fail a script's step without an exit code. Some are about the next step.
RUNNER_ERRORS = (
    r"Unable to process (?:file )?command|An error occurred trying to start process"
    r"|The template is not valid|Can't find 'action\.yml'|Unable to resolve action"
    r"|\S{1,200} \(Line: \d++, Col: \d++\)"
)

_FROM_THE_RUNNER = lazy(
    rf"{RUNNER_ERRORS}|Failed to load |System\.[\w.]{{1,80}}Exception"
    r"|\w{1,20}: command not found$"
)
# The runner's own hooks, which container runners call in the middle of every step.
_HOOK = lazy(r"'[^']{1,300}\.(?:js|sh|ps1)'$")
_END_GROUP = lazy(markers.END_GROUP)
# Some actions mark all that a program writes to its standard error.
_NOTICE = lazy(
    r"(?i)(?:npm (?:notice|warn)|\W{0,4}(?:notice|warn(?:ing)?|deprecation|info|note)[:\]])"
    r"(?!.*error)"
)
_CONCLUSIONS = {"success": Status.PASSED, "skipped": Status.SKIPPED}


class GitHub(CiSystem):
    began = False  # the job has a step
    has_markers = False
    named = False  # `gh` gives the steps' names, and so tells them apart
    script = 0  # the open step's
    in_shell = 0, False  # a script, and whether a shell runs it: many errors may ask
    untitled = False  # the open step awaits a better name from its script
    heading = 0, ""  # a `Run` group that may or may not be a step, until the line after it

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.so_far = JobSigns()

    @on(FIRST_LINES)
    def set_up(self, line: Line, match: Match) -> None:
        if self.named or self.tree.name(self.step) == SET_UP:
            return
        if self.began:  # logs were joined, and an earlier job's result stands
            status = self.tree.status(self.job)
            self.so_far = JobSigns(Status.FAILED if self.failed else status)
        self.begin_step_late(SET_UP, line.number if self.began else self.start, line.number)

    @on("Download action repository ", r"Download action repository '([^']{1,300}+)'")
    @on("Download immutable action ", r".{0,12}Download immutable action package '([^']{1,300}+)'")
    def download(self, line: Line, match: Match) -> None:
        self.so_far.posts.downloaded(match[1])

    @on(("group]Run ", "group***Run "), rf"{markers.GROUP}Run (.*)")
    def run(self, line: Line, match: Match) -> bool:
        self.has_markers = True
        command = match[1].strip()
        if ACTION.match(command) or _HOOK.match(command):
            self.begin_script(command, line.number)
            self._hide_after(line)
        else:
            self.heading = line.number, command
            self.scope.watch(self, True)
        return True

    def watch(self, line: Line) -> bool:
        """A step's script starts with its title, which a script's own `Run tests` fold does not."""
        (at, command), text = self.heading, line.text.strip()
        self.scope.watch(self, False)
        if _END_GROUP.match(text):
            self.begin_script(command, at)
        elif not text or text.startswith((command[:40], "with:", "env:", "shell: ")):
            self.begin_script(command, at)
            self._hide_after(line)
            return True
        elif groups := self.scope.peer(Groups):
            groups.begin(f"Run {command}", at)
        return False

    @on(markers.literals("endgroup"), markers.END_GROUP)
    def end_group(self, line: Line, match: Match) -> bool:
        return self.close_script(line.number + 1)

    @on(markers.literals("group"), markers.GROUP)
    def group(self, line: Line, match: Match) -> None:
        self.has_markers = True
        self.close_script(line.number)

    @on("##[start-action ", r"##\[start-action display=(.*);id=([^;\]]*+)\]")
    def start_action(self, line: Line, match: Match) -> bool:
        self._own_the_start(line.number)
        self.scope.close_inside(self.innermost, line.number)
        action = self.scope.open(self, Kind.SECTION, match[1], line.number)
        self.folds.append((match[2], action))
        return True

    @on(
        "##[end-action ",
        r"##\[end-action id=([^;]*+);outcome=\w*+;conclusion=(\w*+)(?:;duration_ms=(\d{1,12}))?",
    )
    def end_action(self, line: Line, match: Match) -> bool:
        status = _CONCLUSIONS.get(match[2], Status.FAILED)
        action = dict(self.folds).get(match[1])
        if action is None:  # an excerpt that starts inside it
            self._own_the_start(line.number)
            action = self.innermost
        self.scope.close_inside(action, line.number)
        self.tree.set_status(action, status)
        if action == self.step:
            if status is Status.FAILED:
                self._fail(self.so_far.failed)
            self.end_step(line.number + 1)
        elif action != self.job:
            if match[3]:
                self.tree.set_duration(action, int(match[3]) / 1000)
            self.scope.close(action, line.number + 1)
        return True

    @on(markers.literals("error"), rf"{markers.ERROR}(.*)")
    def error(self, line: Line, match: Match) -> None:
        if self.in_shell[0] != self.script:
            self.in_shell = self.script, echoed(self.tree, self.script)[1]
        message = match[1]
        failure = stated(line.number, message)
        if failure.kind != kinds.ANNOTATION:
            self.step_failed(line.number, message)
        elif _NOTICE.match(message) or not self.in_shell[1]:
            self.action_marked(line.number, message)
        elif _FROM_THE_RUNNER.match(message):
            self.step_failed(line.number, message)
        else:  # a script's annotations do not fail its step: only its exit code does
            self.so_far.annotated = self.current
            self.tree.report(failure)

    @on("docker run --name ", r"\S{1,80}/docker run --name \S++ --label ")
    @on("Node.js v", r"Node\.js v[\d.]++$")
    def may_die_unmarked(self, line: Line, match: Match) -> None:
        """The runner adds nothing when a container fails, or Node dies of an exception."""
        self.so_far.unmarked = self.current

    @on("background step(s)", r"(?:Cancelling|Waiting for(?: all)?) background step\(s\)")
    def background(self, line: Line, match: Match) -> None:
        if not self.named:
            self._next_step(line.text, line.number)

    @on(": Canceled", r"  .*: Canceled$")
    def background_cancelled(self, line: Line, match: Match) -> None:
        """A background step that the workflow itself cancels, such as a server, has not failed."""
        cancelled, start = self.so_far.cancelled, self.tree.first(self.current)
        above = self.tree.lines.texts(max(start, line.number - MAX_LOOK_BACK), line.number)
        if cancelled and "Finished cancelling background step(s)." in above:
            step = cancelled.pop(0)
            self.tree.set_status(step, Status.PASSED)
            self.so_far.failed.discard(step)
            self.failed = self.so_far.any_failed

    @on("Post job cleanup.")
    def post_step(self, line: Line, match: Match) -> None:
        if not self.named and not self.folds:
            self._next_step("Post job cleanup", line.number)
        self.so_far.began_post_step(self.current)

    @on("up orphan", "Cleaning up orphan processes")
    def complete(self, line: Line, match: Match) -> None:
        if not self.named:
            self._next_step(COMPLETE, line.number)
        if self.tree.status(self.current) is Status.UNFINISHED:
            self.tree.set_status(self.current, Status.PASSED)
        self.hosting = False
        self.so_far.conclude(self.tree, self.job)
        self.failed = self.tree.status(self.job) is Status.FAILED

    def closed(self, group: int, at: int) -> None:
        if group == self.script and self.untitled:
            if title := script_title(echoed(self.tree, group)[0]):
                self.tree.rename(self.step, f"Run {title}")
        elif self.folds and group == self.innermost:
            self.folds.pop()
            if self.tree.status(group) is Status.FAILED:
                self._fail(self.so_far.failed)

    def finish(self, at: int) -> None:
        if self in self.scope.watchers:
            self.begin_script(self.heading[1], self.heading[0])

    # What the readers of the web page and of `gh`'s columns ask for too

    @property
    def start(self) -> int:
        return self.tree.first(self.job)

    def step_failed(self, line: int, message: str) -> None:
        self._own_the_start(line)
        self.scope.close_inside(self.innermost, line)
        self._fail(self.so_far.failed)
        failure = stated(line, message)
        if failure.kind == kinds.CANCELLED:
            self.so_far.cancelled.append(self.current)
        self.tree.report(failure._replace(proof=True))

    def action_marked(self, line: int, message: str) -> None:
        if _NOTICE.match(message):
            self.so_far.annotated = self.current
            return
        failure = stated(line, message)
        self._fail(self.so_far.marked if failure.kind == kinds.ANNOTATION else self.so_far.failed)
        self.tree.report(failure._replace(proof=True))

    def begin_script(self, command: str, at: int) -> None:
        if not (self.named or self.folds or _HOOK.match(command)):
            self._next_step(f"Run {command}", at)
        self.scope.close_inside(self.innermost, at)
        is_vague = not self.folds and (not is_telling(command) or command.endswith("\\"))
        self.untitled = is_vague and self.tree.name(self.step) == f"Run {command}"
        if ACTION.match(command):
            self.so_far.ran_action(self.current, command)
        elif command.startswith("./") and " " not in command:  # it may be a local action
            self.so_far.posts.ran(command)
        self.script = self.scope.open(self, Kind.SECTION, SCRIPT, at)

    def close_script(self, at: int) -> bool:
        is_open = self.scope.top == self.script
        if is_open:
            self.scope.close(self.scope.top, at)
        return is_open

    def begin_step_late(self, name: str, start: int, seen: int) -> None:
        self.end_step(seen)
        self.step = self.open_late(Kind.STEP, self.job, name, start, seen)
        self.began, self.script = True, 0
        if name == SET_UP:
            self.so_far.has_set_up = True
        elif name not in (COMPLETE, CUT_OFF) and not is_housekeeping(name):
            self.so_far.last_work = self.step
        self.begin_job()

    def _fail(self, steps: set[int]) -> None:
        self.tree.set_status(self.innermost, Status.FAILED)
        if self.folds:  # a part of a composite action may yet be tolerated by its `conclusion`
            return
        steps.add(self.current)
        self.failed = True
        if self.began and not self.hosting:  # the error comes after the job's last step
            self.end_job()

    def _hide_after(self, line: Line) -> None:
        if scripts := self.scope.peer(EchoedScripts):
            scripts.hide_after(line)

    def _next_step(self, name: str, at: int) -> None:
        if self._own_the_start(at):
            self.end_step(at, Status.NONE)
        self.begin_step_late(name, at, at)

    def _own_the_start(self, at: int) -> bool:
        """Give a step to the lines before the first one, as in an excerpt."""
        if self.began or at == self.start:
            return False
        first = self.tree.lines.text(self.start)
        self.begin_step_late(first if first.startswith("Run ") else CUT_OFF, self.start, at)
        self.so_far.began_mid_step = True
        if self.failed:
            self.tree.set_status(self.step, Status.FAILED)
        return True
