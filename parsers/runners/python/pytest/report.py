"""The report that pytest prints once its tests have run. Each test gets its pieces of it.

========================= FAILURES =========================
___________________ TestCart.test_total ____________________
E       assert 14 == 17
------------------- Captured stdout call -------------------
================= short test summary info ==================
FAILED tests/test_cart.py::TestCart::test_total - assert 14 == 17
"""

from logtui.model import weights
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import Line, Match, foreseen, on
from logtui.parsers.runners.python import reasons
from logtui.parsers.runners.python.pytest.ids import PATH_WORD, SPACED, file_of, split_id
from logtui.parsers.runners.python.pytest.progress import PytestProgress
from logtui.parsers.runners.python.pytest.session import PARTS, RESULTS, PytestSession
from logtui.parsers.runners.python.session import ReportPart
from logtui.parsers.text.patterns import lazy

_SUMMARIES = ("short test summary info", "rerun test summary info")
_OTHER_BANNERS = (
    r"(?:pytest-)?warnings? summary(?: \(final\))?|slowest .{0,20}durations|tests coverage"
)
_ROWS = {**RESULTS, "FAIL": Status.FAILED, "RERUN": Status.FLAKY}
_PHASE = lazy(r"ERROR (?:at (setup|teardown|call) of|(collecting)) (.+)")


class Pytest(PytestProgress):
    @on("=\n", rf"=++ ({'|'.join((*PARTS, *_SUMMARIES))}|{_OTHER_BANNERS}) =++$")
    def banner(self, line: Line, match: Match) -> bool:
        title = match[1]
        ours = title in PARTS or title in _SUMMARIES
        session = self.current(line.number) if ours else self.session
        if session is None or self.nested:
            return False
        self.end_part(line.number)
        if session.banner == "FAILURES" and not session.parts[Status.FAILED]:
            session.expect_one_liners(session.heading + 1, line.number)
        self.summarise(session, line.number, "summary" if ours else title)
        session.banner, session.heading = title, line.number
        return True

    @on(("- generated xml file: ", "- coverage: "), r"-++ (?:generated xml file|(coverage)): ")
    @on(("! stopping after ", "! Interrupted: "), r"!++ (?:stopping after|Interrupted:) ()")
    def notice(self, line: Line, match: Match) -> None:
        if (session := self.session) and not self.nested:
            self.end_part(line.number)
            self.summarise(session, line.number, match[1] or "summary")
            session.banner = ""

    @on("_\n", r"_++ (?!_ )(.+) _++$")
    def part(self, line: Line, match: Match) -> bool:
        session = self.session
        if session is None or session.banner not in PARTS:
            return False
        return self.begin_part(session, line, match[1], PARTS[session.banner])

    def begin_part(self, session: PytestSession, line: Line, heading: str, status: Status) -> bool:
        phase = _PHASE.match(heading)
        title = (phase[3] if phase else heading).removeprefix("[doctest] ")
        if self.nested and not session.expects_part(title):
            return False
        self.nested = 0  # if it was, the nested session died before its footer
        self.end_part(line.number)
        session.heading = line.number
        teardown = bool(phase and phase[1] == "teardown")
        weight = weights.TEARDOWN_REASON if teardown else weights.REASON
        part = ReportPart(
            line.number + 1, weights.EARLIER_REASON if status is Status.FLAKY else weight
        )
        if phase and phase[2]:
            owner: int | None = self._uncollected(session, title, line.number)
            part = part._replace(kind="collection-error")
        elif title.endswith(".py") and not phase:  # a worker crashed; the test is named below
            owner = None
        else:
            owner = session.owner_of_part(title, status, line.number, teardown=teardown)
        if owner is None:
            session.section("summary", line.number)
        else:
            self.scope.focus(owner, line.number)
            if status in BAD or status is Status.FLAKY:
                session.part = part
        return True

    @on("- Captured ", r"-++ Captured [\w ]{1,40} -++$")
    def captured(self, line: Line, match: Match) -> None:
        if not self.nested:
            self.end_part(line.number)

    @on(" crashed while running ", r"[wW]orker '?gw\d++'? crashed while running ['\"](.+)['\"]$")
    def crash_part(self, line: Line, match: Match) -> None:
        session = self.session
        if session and session.banner in PARTS and not self.nested:
            test = session.run.known.get(match[1])
            if test is None:
                test = session.add_late(match[1], Status.FAILED, session.heading)
            self.worker_crashed(session, test)
            self.scope.focus(session.run.latest(test), session.heading)
            self.explain(line, "crash", weights.STATED)

    @on(
        (*_ROWS, "SUBFAIL"),
        rf"(?:(?P<word>{'|'.join(_ROWS)})"
        r"|(?:[\[(].{0,300}? )?SUBFAIL(?:ED)?(?:[\[(].{0,300}?)?)"
        r" (?:\[\d{1,9}\.\d++s\] )?"
        rf"(?P<rest>(?P<spaced>{SPACED}){PATH_WORD}(?:::\S|(?<=\.py)(?: - |$)).*)",
    )
    @foreseen
    def row(self, line: Line, match: Match) -> bool:
        name, message = split_id(match["rest"], " - ")
        message = message.removeprefix("- ")
        status = _ROWS[match["word"] or "FAILED"]
        session = self.session
        if match["spaced"] and not (session and session.banner in _SUMMARIES):
            return False
        if self.last_run is None and "::" in name and (session := self.current(line.number)):
            session.section("summary", line.number)  # the log starts within the summary
            session.banner = _SUMMARIES[0]
        if session and self.nested and session.reporting and name in session.run.known:
            self.nested, session.banner = 0, _SUMMARIES[0]
        if session and not self.nested:
            if session.banner not in _SUMMARIES:
                return False
            test = session.owner_of_row(name, status, line.number, subtest=not match["word"])
            if test is None:
                session.section("summary", line.number)
                return True
            self.scope.focus(session.run.latest(test), line.number)
            if status is Status.FAILED:
                session.claim_one_liner(test, message)
            if message and status not in BAD:
                self.tree.set_note(test, message)
        elif not self.in_foreign_test():
            return False
        if message and status in BAD:
            self.explain(line, reasons.kind_of(message), weights.SUMMARY_ROW, message=message)
        return True

    @on(("SKIPPED", "SKIP ["), r"SKIP(?:PED)? \[\d++\] ")
    @foreseen
    def skips_row(self, line: Line, match: Match) -> bool:
        session = self.session
        if session is None or session.banner not in _SUMMARIES or self.nested:
            return False
        session.section("summary", line.number)
        return True

    @on(
        ("s call ", "s setup ", "s teardown "),
        r"(\d{1,9}\.\d{1,9})s (?:call|setup|teardown) ++(.+)",
    )
    def duration_row(self, line: Line, match: Match) -> None:
        session = self.session
        if session and session.banner.startswith("slowest") and not self.nested:
            name = match[2].rstrip()
            test = session.run.find(name, file_of(name))
            if test is not None and not session.timed:
                self.tree.set_duration(test, (self.tree.duration(test) or 0) + float(match[1]))

    def _uncollected(self, session: PytestSession, file: str, at: int) -> int:
        """A file that could not be imported is one error, though each xdist worker reports it."""
        session.parts[Status.ERROR] += 1
        test = session.run.known.get(file)
        if test is None:
            return session.add_late(file, Status.ERROR, at)
        if session.run.retrying and self.tree.first(session.run.latest(test)) < session.start:
            session.run.retry(test, at, new_process=True)
            session.run.record(test, Status.ERROR)
        return session.run.latest(test)
