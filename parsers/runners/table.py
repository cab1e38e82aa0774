"""The kinds of line that most runners print. A format lists its own, each by marker and pattern:

    rules = (
        table.header("probe: starting ", r"probe: starting \\d++ checks"),
        table.row("CHECK ", r"CHECK (?P<name>\\w++): (?P<status>ok|failed) in (?P<took>.+)"),
    )

The patterns' groups are `name`, `file`, `status`, `took` and `counts`, spelt as in `words`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Handler, Match, Rule, on
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import seconds_in, status_of, totals_in
from logtui.parsers.text.patterns import lazy

Markers = str | tuple[str, ...]


def in_session(markers: Markers, pattern: str) -> Callable[[Handler], Handler]:
    """Like `on`, for a line that means something only while the runner's session is open."""
    return lambda handler: on(markers, pattern)(_while_open(handler))


def _while_open(handler: Handler) -> Handler:
    @wraps(handler)
    def guarded(runner: Any, line: Line, match: Match) -> bool | None:
        return handler(runner, line, match) if runner.is_open else None

    return guarded


def _kind(handler: Handler) -> Callable[[Markers, str], Rule]:
    def rule(markers: Markers, pattern: str) -> Rule:
        literals = (markers,) if isinstance(markers, str) else markers
        return Rule(literals, lazy(pattern), False, False, handler)

    return rule


@_kind
def header(runner: Runner, line: Line, match: Match) -> None:
    """Begins a session."""
    runner.begin(line.number)


@_kind
@_while_open
def row(runner: Runner, line: Line, match: Match) -> None:
    """A test's result: its `name` and `status`, and perhaps its `file` and what it `took`."""
    status, at, facts = status_of(match["status"]), line.number, match.groupdict("")
    test = runner.test_again(match["name"], status, at, runner.file(facts.get("file", ""), at))
    runner.result(line, test, status, seconds_in(facts.get("took")))


@_kind
@_while_open
def heading(runner: Runner, line: Line, match: Match) -> None:
    """Begins the body of the test with this `name`. With no `status`, it has failed."""
    at, facts = line.number, match.groupdict("")
    status = status_of(match["status"]) if "status" in facts else Status.FAILED
    test = runner.test(match["name"], status, at, runner.file(facts.get("file", ""), at))
    runner.begin_body(line, runner.attempts.latest(test))


@_kind
def divider(runner: Runner, line: Line, match: Match) -> None:
    """Is no part of the body above it. It may say what the session `took`."""
    runner.end_body(line.number)
    if runner.is_open:
        runner.time(runner.session, match.groupdict().get("took"))


@_kind
def totals(runner: Runner, line: Line, match: Match) -> None:
    """Ends the session with its `counts`."""
    runner.conclude(line, totals_in(match["counts"]))


@_kind
def trailer(runner: Runner, line: Line, match: Match) -> None:
    """Follows the totals. It may say what the session `took`."""
    if runner.trail(line):
        runner.time(runner.session, match.groupdict().get("took"))
