"""pytest-sugar, which takes over pytest's output on a terminal.

    Test session starts (platform: linux, Python 3.13.0, pytest 9.0.0, pytest-sugar 1.1.1)
     tests/test_cart.py ✓s                                         67% ██████▋
    ―――――――――――――――――― TestCart.test_total ――――――――――――――――――
    E       assert 14 == 17
     tests/test_cart.py ⨯                                         100% ██████████
    Results (0.07s):
           1 passed
           1 failed
             - tests/test_cart.py:7 TestCart.test_total

A row is drawn again after each test, with one more letter; `-v` gives each test a row. A failure's
traceback comes at once, before its letter. All else is pytest's own, and so is the session.
"""

from collections import Counter

from logtui.model.status import Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line, Match, on
from logtui.parsers.runners.python.pytest.bounds import footer_in
from logtui.parsers.runners.python.pytest.ids import name_from
from logtui.parsers.runners.python.pytest.report import Pytest
from logtui.parsers.runners.python.pytest.session import PytestSession
from logtui.parsers.runners.tool import ToolParser
from logtui.parsers.runners.words import seconds_in
from logtui.parsers.text.envelope import unwrapped
from logtui.parsers.text.patterns import lazy

_LETTERS = {
    "✓": Status.PASSED,
    "⨯": Status.FAILED,
    "s": Status.SKIPPED,
    "x": Status.XFAILED,
    "X": Status.XPASSED,
}
_BAR = lazy(r"\d{1,3}% [ ▏▎▍▌▋▊▉█]++$")
_ROW = lazy(r" (?P<where>\S.*)? (?P<letters>[✓⨯sxXR]*+)")
_TOTAL = lazy(r" {3,9}+(?:\d++ [a-z]++$|- )| {11}- ")


class PytestSugar(ToolParser):
    session: PytestSession | None = None  # the latest that was seen to be sugar's
    title = ""  # of the traceback whose letter is to come
    totals: Counter[Status] | None = None  # while the results are going by
    seconds = 0.0

    @on("Test session starts (", r"Test session starts \(platform: ")
    def header(self, line: Line, match: Match) -> None:
        if (pytest := self.scope.peer(Pytest)) and not pytest.is_nested():
            pytest.header(line, match)
            self.session = session = pytest.session
            if session:
                session.calls_errors_failed = True

    @on("―\n", r"―++ (.+) ―++$")
    def part(self, line: Line, match: Match) -> bool:
        pytest, session = self._running(line.number)
        if pytest is None or session is None:
            return False
        status = Status.ERROR if match[1].startswith("ERROR ") else Status.FAILED
        self.title = match[1] if status is Status.FAILED else ""
        return pytest.begin_part(session, line, match[1], status)

    @on("% ", "% ", anywhere=True, raw=True)
    def rows(self, line: Line, match: Match) -> None:
        pytest, session = self._running(line.number)
        if pytest is None or session is None:
            return
        for drawn in unwrapped(line.raw).split("\r"):
            if bar := _BAR.search(drawn, 0, MAX_MATCHED):
                pytest.end_part(line.number)
                if row := _ROW.fullmatch(_up_to_letters(drawn[: bar.start()])):
                    self._result(session, row["where"] or "", row["letters"], line.number)

    @on("[gw", r"\[gw\d++\] [A-Za-z]{4,10}+ ")
    def worker_result(self, line: Line, match: Match) -> bool:
        """It only repeats a row."""
        return self._running(line.number)[1] is not None

    @on("Results (", r"Results \((\d[\d.hms ]{1,20})\):$")
    def results(self, line: Line, match: Match) -> None:
        pytest = self.scope.peer(Pytest)
        if pytest and (session := pytest.current(line.number)):
            pytest.end_part(line.number)
            pytest.summarise(session, line.number)
            self.totals, self.seconds = Counter(), seconds_in(match[1]) or 0
            self.scope.watch(self, True)

    def watch(self, line: Line) -> None:
        total = _TOTAL.match(line.text, 0, MAX_MATCHED)
        if total is None:
            self.finish(line.number)
        elif self.totals is not None:
            self.totals.update(footer_in(line.text.lstrip()))

    def finish(self, at: int) -> None:
        """Nothing marks the end of the results."""
        totals, self.totals = self.totals, None
        self.scope.watch(self, False)
        pytest = self.scope.peer(Pytest)
        if totals is not None and pytest and (session := pytest.session):
            counts = self.tree.counts(session.group)
            # The passes come first, and the log may have stopped after them.
            session.red |= self.has_failed_tests(session.group)
            # With no traceback to say otherwise, the summary has called an error a failure.
            totals[Status.ERROR] -= max(counts[Status.FAILED] - totals[Status.FAILED], 0)
            pytest.conclude(session, totals, self.seconds, at)

    def _running(self, at: int) -> tuple[Pytest | None, PytestSession | None]:
        pytest, session = self.scope.peer(Pytest), self.session
        if not (pytest and session) or session is not pytest.session or session.reporting:
            return None, None
        if session.header_stop is None:
            session.header_stop = at
        return pytest, session

    def _result(self, session: PytestSession, where: str, letters: str, at: int) -> None:
        status = _LETTERS.get(letters[-1:])
        if status is None:
            return
        file, _, title = where.partition("::")
        session.file_name = file = file or session.file_name
        session.capturing = True
        reruns = len(letters) - 1 - len(letters[:-1].rstrip("R"))
        if status is Status.FAILED:
            title, self.title = title or self.title, ""
            if file.startswith("..."):  # cut to fit, so the summary will have to name it
                return
        if not title:
            flaky = reruns and status is Status.PASSED
            group = session.run.file(file, at)
            session.tally.add(group, Status.FLAKY if flaky else status, 1)
            self.scope.focus(group, at)
        elif status is Status.FAILED:
            test = session.owner_of_row(name_from(file, title), status, at, subtest=False)
            self.scope.focus(test or session.group, at)
        else:
            test = session.begin(name := name_from(file, title), file, at)
            session.run.failed_unseen(test, reruns)
            session.result(name, test, status)
            session.results[status] += 1


def _up_to_letters(text: str) -> str:
    """A row that goes on from the one above has spaces in place of its file."""
    text = text.rstrip()
    return f"  {text.lstrip()}" if text.startswith("  ") else text
