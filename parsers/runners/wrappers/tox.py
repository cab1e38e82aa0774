"""tox: a fold for each environment, with whichever runner it starts inside.

    py311: commands[0]> pytest                    py39 run-test: commands[0] | pytest
    py311: exit 1 (0.09 seconds) /app> pytest     ERROR: InvocationError for command pytest
      lint: OK (1.59 seconds)                       lint: commands succeeded
      py311: FAIL code 1 (0.46 seconds)           ERROR:   py39: commands failed
      evaluation failed :( (6.35 seconds)

Version 4 is on the left, and older ones on the right. Only the summary says whether a failure was
tolerated. Environments are not tests, so tox adds nothing to the counts.
"""

from logtui.model import weights
from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.tool import ToolParser
from logtui.parsers.runners.words import SECONDS

_ENV = r"([\w.,-]{1,100}+)"
_STAGES = ("create", "recreate", "installdeps", "inst", "develop-inst", "run-test", "runtests")
_RESULTS = {
    **dict.fromkeys(("OK", "commands succeeded"), Status.PASSED),
    **dict.fromkeys(("IGNORED FAIL", "ignored failed command"), Status.XFAILED),
    **dict.fromkeys(("SKIP", "skipped tests"), Status.SKIPPED),
}  # anything else failed


class Tox(ToolParser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.environments: dict[str, int] = {}
        self.current: int | None = None

    @on(
        ("commands[", "commands_p", "install_"),
        rf"{_ENV}: (?:\d{{1,9}} \w )?(?:commands(?:_pre|_post)?\[\d{{1,9}}\]|install_\w++)> ",
    )
    @on(
        tuple(f" {stage}: " for stage in _STAGES),
        rf"{_ENV} (?:(?:re)?create: (?:/|\w:\\)|installdeps: |(?:develop-)?inst: |run-?tests?: )",
    )
    def stage(self, line: Line, match: Match) -> None:
        group = self.environments.get(match[1])
        if group is not None and group == self.current:
            return
        self._leave(line.number)
        if group is None or self.tree.parent(group) != self.scope.top:
            group = self._add(match[1], line.number)
        self.current = group
        self.scope.enter(self, group, line.number)

    @on((": exit ", "InvocationError"), rf"{_ENV}: exit -?[1-9]\d{{0,9}} \(|ERROR: InvocationError")
    def command_failed(self, line: Line, match: Match) -> None:
        if self.current is not None:
            self.scope.close_inside(self.current, line.number)
            self.explain_exit(line)

    @on(" in ", rf"{_ENV}: (OK|FAIL|SKIP) \S in ")
    def environment_ends(self, line: Line, match: Match) -> None:
        """In parallel mode, this comes before the environment's output."""
        group = self.environments.get(match[1])
        self._leave(line.number if group != self.current else line.number + 1)
        group = group or self._add(match[1], line.number)
        self.tree.set_status(group, _RESULTS.get(match[2], Status.FAILED))
        self.take(line, group)

    @on(
        (": OK (", ": FAIL code ", ": SKIP (", ": IGNORED FAIL "),
        rf" *+{_ENV}: (OK|FAIL|SKIP|IGNORED FAIL)(?: code -?\d{{1,9}})? "
        rf"\(({SECONDS})(?:=| seconds)",
    )
    @on(
        (": commands ", ": ignored failed", ": skipped tests", "InterpreterNotFound"),
        rf"(?:ERROR:|SKIPPED:|WARNING:)? ++{_ENV}: (commands succeeded|commands failed"
        r"|ignored failed command|skipped tests|InterpreterNotFound)()",
    )
    def summary_row(self, line: Line, match: Match) -> None:
        tree, status = self.tree, _RESULTS.get(match[2], Status.FAILED)
        if line.text.startswith("SKIPPED"):
            status = Status.SKIPPED
        self._leave(line.number)
        group = self.environments.get(match[1]) or self._add(match[1], line.number)
        del self.environments[match[1]]
        tree.set_status(group, status)
        self.take(line, group)
        if match[3]:
            tree.set_duration(group, float(match[3]))
        if match[2] == "InterpreterNotFound":
            self.explain(line, "missing-interpreter", weights.STATED, group)

    def closed(self, group: int, at: int) -> None:
        if group == self.current:
            self.current = None

    def _add(self, name: str, at: int) -> int:
        group = self.tree.add(Kind.SECTION, self.scope.top, at, f"tox {name}", Status.UNFINISHED)
        self.environments[name] = group
        return group

    def _leave(self, at: int) -> None:
        if self.current is not None:
            self.scope.close(self.current, at)
