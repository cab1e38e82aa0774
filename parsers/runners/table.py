"""The kinds of line that most runners print. A format lists its own, each by marker and pattern:

    rules = (
        table.header("probe: starting ", r"probe: starting \\d++ checks"),
        table.row("CHECK ", r"CHECK (?P<name>\\w++): (?P<status>ok|failed) in (?P<took>.+)"),
    )

The patterns' groups are spelt as in `words`. A line about a test has its `name`, and may have its
`file`, its `status` and what it `took`. Any other line may say what the session `took`, and fails
the session if its group `red` matches. Each kind takes the options of a `rule`.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

from logtui.model.status import Status
from logtui.parsers.engine.hooks import Handler
from logtui.parsers.engine.rules import Line, Match, Rule, on, rule
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import status_of, totals_in

is_open = attrgetter("is_open")
# For a handler whose line means something only while the runner's session is open.
in_session = partial(on, when=is_open)


def in_summary(runner: Runner) -> bool:
    return runner.is_open and bool(runner.summary)


def _kind(handler: Handler, **how: Any) -> Callable[..., Rule]:
    return partial(rule, handler, **how)


@_kind
def header(runner: Runner, line: Line, match: Match) -> None:
    """Begins a session."""
    runner.begin(line.number)


@partial(_kind, when=is_open)
def row(runner: Runner, line: Line, match: Match) -> None:
    """A test's result."""
    at, status, facts = line.number, status_of(match["status"]), match.groupdict()
    runner.carry_on(at)
    file = runner.file(facts.get("file") or runner.file_name, at)
    runner.result(
        line, runner.test_again(facts["name"], status, at, file), status, facts.get("took")
    )


@partial(_kind, when=is_open)
def heading(runner: Runner, line: Line, match: Match) -> None:
    """Begins a test's body. With no `status`, it has that of its list, or else has failed."""
    at, facts = line.number, match.groupdict("")
    status = status_of(facts["status"]) if "status" in facts else runner.listing or Status.FAILED
    test = runner.test(facts["name"], status, at, runner.file(facts.get("file", ""), at))
    runner.begin_body(line, runner.attempts.latest(test))


@_kind
def title(runner: Runner, line: Line, match: Match) -> None:
    """Begins a list: of the tests with this `status`, or with none, of something else."""
    runner.end_body(line.number)
    status = match.groupdict().get("status")
    runner.listing, runner.title_line = status_of(status) if status else None, line.number


@_kind
def divider(runner: Runner, line: Line, match: Match) -> None:
    """Is no part of the body above it."""
    runner.end_body(line.number)
    if runner.is_open:
        _about_session(runner, match)


@_kind
def summary(runner: Runner, line: Line, match: Match) -> None:
    """Begins the part that names no new test, and leads to the totals."""
    runner.begin_summary(line.number)
    _about_session(runner, match)


@_kind
def subtotal(runner: Runner, line: Line, match: Match) -> bool:
    """Comes just before the totals, and shows them to be this runner's and no other's."""
    runner.carry_on(line.number)
    _about_session(runner, match)
    return True


@_kind
def totals(runner: Runner, line: Line, match: Match) -> None:
    """Ends the session with its `counts`."""
    runner.carry_on(line.number)
    _about_session(runner, match)
    counts = match.groupdict().get("counts")
    runner.conclude(line, totals_in(counts) if counts else {})


@_kind
def trailer(runner: Runner, line: Line, match: Match) -> None:
    """Follows the totals."""
    if runner.trail(line):
        _about_session(runner, match)


def _about_session(runner: Runner, match: Match) -> None:
    facts = match.groupdict()
    runner.time(runner.session, facts.get("took"))
    if facts.get("red"):
        runner.fail_run()
