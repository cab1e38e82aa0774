"""Where a pytest session begins and ends.

    ==================== test session starts ====================
    rootdir: /src/shop
    collected 3 items
    ...
    =============== 1 failed, 2 passed in 0.12s =================

`-q` prints no header, and a footer with no rule. A test may run a session of its own and show it;
such a nested session is only that test's output.
"""

from collections import Counter

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.python.pytest.session import PARTS, PytestSession
from logtui.parsers.runners.python.reasons import kind_of
from logtui.parsers.runners.python.session import SessionRunner, runners
from logtui.parsers.runners.words import status_of
from logtui.parsers.text.patterns import lazy

_WORDS = ("passed", "failed", "error", "skipped", "xfailed", "xpassed", "deselected")
FOOTER_MARKERS = tuple(f"{digit} {word}" for digit in range(10) for word in _WORDS)
_TOOK = r" in (?P<seconds>\d{1,9}(?:\.\d{1,9})?)(?:s| seconds)(?: \([^()]{1,30}\))?"
_COUNT = lazy(rf"(?:^|, )(\d{{1,9}}) ({'|'.join(_WORDS[:-1])})s?(?=,|$)")
_SELECTED = lazy(r" (\d{1,9}) (?:items?|selected) *+$")
# Any plugin may stop a session, and pytest then prints its words just above the footer.
_STOPPED = lazy(r"!++ (?!stopping after )(\S.{0,500}) !++$")
_KILLED = lazy(r"\b(?:Killed|Terminated|Aborted|Segmentation fault)\b|^[+$] ")


class PytestBounds(SessionRunner[PytestSession]):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.nested = 0  # how many sessions deep inside a test's output
        self.nested_in = 0  # the open group in which that began
        self.footer_at: tuple[int, int] | None = None  # the last footer's line, and its session
        self.unsure_header: int | None = None  # the line of a header that may or may not be nested

    def current(self, at: int) -> PytestSession | None:
        """The session that a line belongs to: a new one if its start is not in the log."""
        if self.is_nested() or self.in_foreign_test():
            return None
        return self.session or self.start(PytestSession, at)

    def is_nested(self) -> bool:
        if self.nested and not self.scope.is_open(self.nested_in):
            self.nested = 0
        return self.nested > 0

    def stop(self, at: int, status: Status | None = None, *, killed: bool = True) -> None:
        self.nested, self.unsure_header = 0, None
        super().stop(at, status, killed=killed)

    @on("= test session starts =", r"= test session starts =++\s*+$", anywhere=True)
    def header(self, line: Line, match: Match) -> None:
        session = self.session
        if self.is_nested() or (session and session.reporting and session.banner in PARTS):
            self._nest()
        elif session and not (session.reporting or session.capturing or session.death):
            self.unsure_header = line.number
        elif self.in_foreign_test() and not any(runner.session for runner in runners(self.scope)):
            self._nest()
        else:
            self.start(PytestSession, line.number).has_header = True

    @on("rootdir: ", r"rootdir: ([^,]*+)")
    def root_directory(self, line: Line, match: Match) -> None:
        if self.unsure_header is not None and self.session:
            # A test's own session runs in a scratch folder; one that follows a kill does not.
            self._place_header(
                self.unsure_header, elsewhere=match[1] != self.session.root_directory
            )
        if self.session and not self.nested and not self.session.root_directory:
            self.session.root_directory = match[1]

    @on("collected ", r"(?:collecting \.\.\. ?)?collected \d")
    def collected(self, line: Line, match: Match) -> None:
        if self.unsure_header is not None:
            self._place_header(self.unsure_header, elsewhere=False)
        if self.session and not self.nested and (total := _SELECTED.search(line.text[:200])):
            self.session.selected = int(total[1])

    @on(
        (" workers [", " worker [", "scheduling tests via ", "bringing up nodes"),
        r"\d++ workers? \[\d|scheduling tests via |bringing up nodes",
    )
    def workers(self, line: Line, match: Match) -> None:
        if session := self.current(line.number):
            session.parallel = True

    @on(
        (*FOOTER_MARKERS, "=\n", "no tests ran"),
        rf"(?P<rule>=++ )(?P<counts>\d++ [a-z][\w ,/()-]{{1,300}}?|no tests \w++){_TOOK} =++\s*+$",
    )
    @on(
        (*FOOTER_MARKERS, "no tests ran"),
        rf"(?P<rule>)(?P<counts>\d++ (?:{'|'.join(_WORDS)})s?(?:, \d++ [a-z ]{{1,30}}){{0,12}}?"
        rf"|no tests ran){_TOOK}\s*+$",
    )
    def footer(self, line: Line, match: Match) -> bool:
        if self.is_nested():
            if match["rule"]:
                self.nested -= 1
            return False
        session = self.current(line.number)
        if session is None or (session.has_header and not match["rule"]):
            return False
        footer = footer_in(match["counts"])
        self.end_part(line.number)
        green = not (footer[Status.FAILED] or footer[Status.ERROR] or session.interrupted)
        if green and line.number:
            self._fail_if_stopped(session, line.number - 1)
        self.footer_at = line.number, session.group
        if session.run.hosted or session.reporting or session.tests:
            self.summarise(session, line.number)
        if not session.run.hosted:
            self.scope.focus(session.group, line.number)
        session.had_reruns = " rerun" in match["counts"]
        self.conclude(session, footer, float(match["seconds"]), line.number + 1)
        return True

    def conclude(
        self, session: PytestSession, footer: Counter[Status], seconds: float, at: int
    ) -> None:
        if not session.run.hosted:
            self.tree.set_duration(session.group, seconds)
        session.settle(footer)
        status = Status.PASSED if footer else Status.NONE
        if session.red or footer[Status.FAILED] or footer[Status.ERROR]:
            status = Status.FAILED
        elif session.interrupted:
            status = Status.NONE if session.running else Status.UNFINISHED
        self.stop(at, status, killed=session.interrupted and bool(session.running))

    @on("! KeyboardInterrupt !", r"!++ (KeyboardInterrupt) !++\s*+$")
    def interruption(self, line: Line, match: Match) -> None:
        if (session := self.session) and not self.is_nested():
            self.end_part(line.number)
            self.summarise(session, line.number)
            session.interrupted = True
            session.death = FailureLine(line.number, match[1], "interrupted", weight=weights.MARKED)

    @on("Exit: ", r"!++ (?:_pytest\.outcomes\.)?(Exit: .{0,500}) !++\s*+$")
    def exit_called(self, line: Line, match: Match) -> None:
        """Above the footer, pytest exits with 2. Below it, with a status that it does not show."""
        if self.footer_at and self.footer_at[0] == line.number - 1:
            if self.tree.status(group := self.footer_at[1]) is Status.PASSED:
                self.tree.set_status(group, Status.NONE)
                self.tree.doubts[group] = "the log does not show the status of pytest.exit"
        elif session := self.current(line.number):
            self.interruption(line, match)
            if not (session.running or session.abandoned):
                session.death = None
                self._fail(session, line.number, match[1])

    @on(": KeyboardInterrupt", r"\S.{0,500}:\d++: KeyboardInterrupt\s*+$")
    def interrupted_at(self, line: Line, match: Match) -> None:
        """Dots do not name the test that hung, so the failure is shown at this file and line."""
        session = self.session
        if not session or not session.interrupted or session.tests or self.is_nested():
            return
        if session.death and session.file_name and not (session.parallel or session.run.hosted):
            file = session.run.file(session.file_name, line.number)
            self.tree.set_status(file, Status.UNFINISHED)
            self.take(line, file)
            session.report_death(file, session.death._replace(line=line.number))

    @on("Required test coverage", r"(?:FAIL|ERROR:) (Required test coverage .*not reached.*)")
    @on("Tests pass, but ", r"(Tests pass, but maximum allowed warnings exceeded.*)")
    @on("INTERNALERROR> ", r"INTERNALERROR> ((?:\w++\.)*+\w*(?:Error|Exception)\b.*)")
    def fails_despite_footer(self, line: Line, match: Match) -> None:
        if (session := self.session) and not self.is_nested():
            self.scope.focus(session.group, line.number)
            self._fail(session, line.number, match[1])

    @on("Exit: ", r"Exit: \S")
    def exit_after_footer(self, line: Line, match: Match) -> None:
        """A plugin has called `pytest.exit` while the session was ending."""
        if self.footer_at and self.footer_at[0] == line.number - 1:
            group = self.footer_at[1]
            self.tree.set_status(group, Status.FAILED)
            self.take(line, group)
            self.explain(line, "stopped", weights.STATED)

    def _fail_if_stopped(self, session: PytestSession, above: int) -> None:
        stopped = _STOPPED.match(self.scope.text_before(above + 1))
        if stopped and not session.abandoned:
            self.summarise(session, above)
            self._fail(session, above, stopped[1])

    def _fail(self, session: PytestSession, line: int, message: str) -> None:
        """The session fails, whatever its footer counts."""
        session.red = True
        kind = "coverage" if message.startswith("Required") else kind_of(message)
        self.tree.report(FailureLine(line, message, kind, weight=weights.STATED, proof=True))

    def summarise(self, session: PytestSession, at: int, name: str = "summary") -> None:
        """Send lines to a section of the report, from the blank line that may come before it."""
        blank = not session.reporting and at > session.start and not self.scope.text_before(at)
        session.section(name, at - 1 if blank else at)

    def _nest(self) -> None:
        self.nested += 1
        self.nested_in = self.scope.top

    def _place_header(self, header: int, *, elsewhere: bool) -> None:
        self.unsure_header = None
        before = self.tree.lines.texts(max(header - 2, 0), header)
        if elsewhere and not any(_KILLED.search(text[-200:]) for text in before):
            self._nest()
        else:
            self.start(PytestSession, header).has_header = True


def footer_in(text: str) -> Counter[Status]:
    """Unlike `totals_in`, it leaves out counts such as `2 subtests passed` and `1 rerun`."""
    return Counter({status_of(word): int(count) for count, word in _COUNT.findall(text)})
