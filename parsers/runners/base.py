"""What the test runners' parsers share: a session, the wait for a reason's line, footer totals."""

import re
from typing import ClassVar, NamedTuple

import numpy as np

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.attempts import Attempts
from logtui.parsers.text.layers import SPELT_ESCAPES
from logtui.parsers.text.patterns import lazy

SECONDS = r"\d{1,9}(?:\.\d{1,9})?"
# For markers: what follows a word that a runner may colour by itself.
WORD_ENDS = (" ", "\x1b", *SPELT_ESCAPES)
# For markers: the end of `12) `, in a numbered list.
LIST_NUMBERS = tuple(f"{digit}) " for digit in range(10))
# A reason follows its heading at once, but for blank lines.
REASON_LINES = 4
# go and cargo print nothing around a run. Files this close together are taken for one run.
MAX_SESSION_GAP = 200

_ANY_TEXT = lazy(r"\S")
_AMOUNT = lazy(rf"(?<![\d.])({SECONDS}) ?(us|ms|[smh])")
_UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_TALLY = lazy(r"\b(\d{1,9}) ([a-z]++)")


class _Wait(NamedTuple):
    failure: FailureLine  # all but its line and message
    pattern: re.Pattern[str]
    stop: int


class Runner(Parser):
    runner: ClassVar[str]  # for `tree.runners`
    title: ClassVar[str]  # of its session

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.session: int | None = None
        self.run = 0
        self.attempts = Attempts(scope)
        self._wait: _Wait | None = None
        self._footer: tuple[int, int] | None = None  # its group and its last line

    def begin(self, at: int) -> int:
        """Open a session. One that is still open never printed its footer."""
        self.end(at)
        self.session = session = self.scope.open(self, Kind.SECTION, self.title, at)
        self.tree.runners[session] = self.runner
        self.run = self.tree.new_run()
        return session

    def current_session(self, at: int) -> int:
        """The open session, or a new one where the log has lost the header."""
        return self.begin(at) if self.session is None else self.session

    def end(self, at: int, status: Status | None = None) -> None:
        if self.session is not None:
            self.scope.close(self.session, at, status)

    def closed(self, group: int, at: int) -> None:
        if group == self.session:
            self.stop_waiting()
            self.session_ended(group, at)
            self.session = None

    def session_ended(self, session: int, at: int) -> None:
        """Settle whatever was still running, and forget the session's state."""

    def cut_short(self, group: int) -> None:
        """A test or file whose runner stopped under it has crashed, unless the log just ends."""
        if not self.scope.at_end and self.tree.status(group) is Status.UNFINISHED:
            self.tree.set_status(group, Status.CRASHED)

    def section(self, parent: int, name: str, at: int) -> int:
        """Send the following lines to a new fold."""
        group = self.tree.add(Kind.SECTION, parent, at, name)
        self.scope.focus(group, at)
        return group

    def take(self, line: Line, group: int) -> None:
        self.scope.claim(line.number, line.number + 1, group)

    def adopt(self, start: int, stop: int, owner: int, group: int) -> None:
        """Move the earlier lines that `owner` has in a range to `group`, and no others."""
        self.scope.flush(stop)
        lines = np.flatnonzero(self.tree.owners.array[start:stop] == owner) + start
        self.tree.give_each(lines, group)

    def end_footer(self, line: Line, footer: int, status: Status | None) -> None:
        """End the session on this line. `trail` adds the lines that may or may not follow."""
        self.end(line.number + 1, status)
        self._footer = footer, line.number

    def trail(self, line: Line, gap: int = 2) -> int | None:
        """Add a line to the footer that ended just before it, if any, and return that footer."""
        if self._footer is None or line.number - self._footer[1] > gap:
            return None
        footer, last = self._footer
        self.adopt(last + 1, line.number + 1, self.scope.owner, footer)
        self._footer = footer, line.number
        return footer

    def settle_counts(self, group: int, totals: dict[Status, int]) -> None:
        """A footer's totals also cover the tests that were never named."""
        seen = list(self.tree.counts(group))
        for status, total in totals.items():
            if total > seen[status]:
                self.tree.count(group, status, total - seen[status])

    def explain(
        self, line: Line, group: int | None, kind: str, weight: int = weights.REASON
    ) -> None:
        self.found_reason(FailureLine(line.number, line.text, kind, weight=weight, group=group))

    def await_reason(
        self,
        line: Line,
        group: int | None,
        kind: str,
        weight: int = weights.REASON,
        pattern: re.Pattern[str] = _ANY_TEXT,
        within: int = REASON_LINES,
    ) -> None:
        """The reason is the first line after this one in which `pattern` is found."""
        failure = FailureLine(0, "", kind, weight=weight, group=group)
        self._wait = _Wait(failure, pattern, line.number + within)
        self.scope.watch(self, True)

    def stop_waiting(self) -> None:
        self._wait = None
        self.scope.watch(self, False)

    def watch(self, line: Line) -> bool | None:
        wait = self._wait
        if wait is None or line.number > wait.stop:
            self.stop_waiting()
        elif wait.pattern.search(line.text, 0, MAX_MATCHED):
            self.stop_waiting()
            self.found_reason(wait.failure._replace(line=line.number, message=line.text))
        return None

    def found_reason(self, failure: FailureLine) -> None:
        self.tree.report(failure)


class LooseSession:
    """A fold around files that come one after another, with nothing to mark the run's end.

    It is never open, so it cannot swallow what follows the run.
    """

    def __init__(self) -> None:
        self.group: int | None = None
        self.stop = 0  # the line after its latest file

    def continues(self, scope: Scope, at: int) -> bool:
        near = at - self.stop <= MAX_SESSION_GAP
        return near and self.group is not None and scope.tree.parent(self.group) == scope.top

    def add_file(self, parser: Runner, name: str, at: int) -> int:
        tree = parser.tree
        if self.group is None or not self.continues(parser.scope, at):
            self.group = tree.add(Kind.SECTION, parser.scope.top, at, parser.title)
            tree.runners[self.group] = parser.runner
        self.stop = at
        return tree.add(Kind.FILE, self.group, at, name, Status.UNFINISHED)


def tally(text: str) -> dict[str, int]:
    """`2 passed; 1 failed` as a dict."""
    return {word: int(number) for number, word in _TALLY.findall(text[:MAX_MATCHED])}


def seconds_in(text: str | None) -> float | None:
    """`21 ms`, `5.2m` or `1 hour 3 mins`."""
    amounts = _AMOUNT.findall((text or "")[:100])
    return sum(float(amount) * _UNITS[unit] for amount, unit in amounts) if amounts else None


def own_kind(parser: Parser, wanted: Kind) -> Kind:
    """For a build tool's job or step. Within a CI system's job, that one's are the real ones."""
    others = (group for group, opener in parser.scope.opened() if opener is not parser)
    return Kind.SECTION if any(parser.tree.kind(g) < Kind.FILE for g in others) else wanted
