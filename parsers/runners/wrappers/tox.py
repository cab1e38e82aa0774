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
from logtui.parsers.engine.rules import Line, Match, on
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
        self.current = 0  # the open one

    @on(
        ("commands[", "commands_p", "install_"),
        rf"{_ENV}: (?:\d{{1,9}} \w )?(?:commands(?:_pre|_post)?\[\d{{1,9}}\]|install_\w++)> ",
    )
    @on(
        tuple(f" {stage}: " for stage in _STAGES),
        rf"{_ENV} (?:(?:re)?create: (?:/|\w:\\)|installdeps: |(?:develop-)?inst: |run-?tests?: )",
    )
    def stage(self, line: Line, match: Match) -> None:
        if self.environments.get(match[1]) != self.current:
            self.scope.close(self.current, line.number)
            if self.tree.parent(self.environments.get(match[1], 0)) != self.scope.top:
                self.environments.pop(match[1], None)  # it is that of an earlier step
            self.current = self._environment(match[1], line.number)
            self.scope.enter(self, self.current, line.number)

    @on((": exit ", "InvocationError"), rf"{_ENV}: exit -?[1-9]\d{{0,9}} \(|ERROR: InvocationError")
    def command_failed(self, line: Line, match: Match) -> None:
        if self.current:
            self.scope.close_inside(self.current, line.number)
            self.explain_exit(line)

    @on(" in ", rf"{_ENV}: (OK|FAIL|SKIP) \S in ")
    def environment_ends(self, line: Line, match: Match) -> None:
        """In parallel mode, this comes before the environment's output."""
        is_open = self.environments.get(match[1]) == self.current
        self.scope.close(self.current, line.number + 1 if is_open else line.number)
        status = _RESULTS.get(match[2], Status.FAILED)
        self.state(line, self._environment(match[1], line.number), status)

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
        word = "SKIP" if line.text.startswith("SKIPPED") else match[2]
        self.scope.close(self.current, line.number)
        group = self._environment(match[1], line.number)
        del self.environments[match[1]]
        self.state(line, group, _RESULTS.get(word, Status.FAILED), f"{match[3]}s")
        if match[2] == "InterpreterNotFound":
            self.explain(line, "missing-interpreter", weights.STATED, group)

    def closed(self, group: int, at: int) -> None:
        self.current = 0

    def _environment(self, name: str, at: int) -> int:
        if name not in self.environments:
            top, status = self.scope.top, Status.UNFINISHED
            self.environments[name] = self.tree.add(Kind.SECTION, top, at, f"tox {name}", status)
        return self.environments[name]
