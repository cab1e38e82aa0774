"""Buildkite.

    ~~~ Preparing working directory
    --- :python: Install
    +++ :pytest: Test
    ^^^ +++
    🚨 Error: The command exited with status 1
    ~~~ Running global pre-exit hook

A group lasts until the next one, and says nothing of how it went. Only a failure is stated: a job
has passed if its last hooks begin without one.
"""

from logtui.model.status import Status
from logtui.parsers.ci.groups import in_a_runner
from logtui.parsers.ci.system import CiSystem
from logtui.parsers.engine.rules import Line, Match, on, rule
from logtui.parsers.text.patterns import lazy

_EMOJI = lazy(r"(?<!\S)(?::[a-z0-9_+-]{1,40}+:)++ ?")
# Go's results, the two files of a diff, and rules such as `--- Logging error ---`.
_LOOKALIKE = lazy(
    r"(?:FAIL|PASS|SKIP|BENCH):|[ab]/|/dev/null|[^\t]*+\t|(?i:expected|actual)\b|.* (?:---|\+\+\+)$"
)
_LAST_HOOKS = lazy(r"Running .{0,200}(?:post-command|pre-exit) hook")
_OWN_ERROR = r"The command (?:exited|was interrupted)|The .{1,200} hook exited"


class Buildkite(CiSystem):
    rules = (
        rule(CiSystem.job_fails, "Error: ", rf"(?:🚨 ?Error: |Error: (?={_OWN_ERROR}))(?P<why>.*)"),
        # A job that reaches its time limit is cancelled in the same words.
        rule(CiSystem.step_fails, "cancellation sig", r"# (?P<why>Received cancellation signal.*)"),
    )

    @on(("--- ", "+++ ", "~~~ "), r"(---|\+\+\+|~~~) ++([^\s~^+-].*)")
    def header(self, line: Line, match: Match) -> bool:
        title = _EMOJI.sub("", match[2]).strip()
        certain = match[1] == "~~~" or title != match[2].strip()
        in_a_test = in_a_runner(self.scope) and self.scope.owner != self.scope.top
        if not certain and (in_a_test or _LOOKALIKE.match(title)):
            return False
        self.begin_step(title or match[2].strip(": "), line.number, previous=Status.NONE)
        if _LAST_HOOKS.match(title):
            self.end_job()
        return True

    def finish(self, at: int) -> None:
        # A passing log may just stop, so only a runner that is still at work leaves it incomplete.
        if not in_a_runner(self.scope):
            self.end_step(at, Status.NONE)
