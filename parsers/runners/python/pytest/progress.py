"""The lines that pytest prints while its tests run.

tests/test_cart.py ..F.s                                   [ 40%]
tests/test_cart.py::test_empty PASSED [0.0100s]            [ 50%]
tests/test_cart.py::test_chatty whatever it prints under -s
SKIPPED (no database)
[gw1] [ 60%] RERUN tests/test_cart.py::test_network
"""

from logtui.model import weights
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line, Match, foreseen, on
from logtui.parsers.runners.python.pytest.bounds import PytestBounds
from logtui.parsers.runners.python.pytest.green import take_green_tests
from logtui.parsers.runners.python.pytest.ids import PATH_WORD, SPACED, file_of, split_id
from logtui.parsers.runners.python.pytest.session import RESULTS, WORDS, PytestSession
from logtui.parsers.text.patterns import lazy

_SUFFIXES = ("py", "pyi", "pyx", "rst", "txt", "md", "yml", "yaml", "ipynb")
# A percentage or a count, or a time with `console_output_style=times`.
_PROGRESS = r"(?:\[ *+\d++(?:%|/\d++)\]|\d++[hm] \d++[ms]|\d++(?:\.\d++)?[mu]?s)"
_RESULT = (
    r"(?P<word>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|xfail|RERUN|SUB[A-Z]{4,7}+)"
    r"(?:', \{'\w++': True\}\))?"
    r"(?:(?<=SUB[A-Z]{6})[\[(].*?|(?<=SUB[A-Z]{7})[\[(].*?)?"
    r"(?: \[(?P<seconds>\d{1,9}\.\d{1,9})s\])?"
    r"(?:(?<!ERROR)(?<!PASSED)(?<!FAILED) \((?P<reason>.*?)\)?)?"
    rf"(?P<progress> ++{_PROGRESS})? *+$"
)
# A line is searched for a result this far from its end: a skip's reason can be that long.
MAX_RESULT = 600
_RESULT_AT_END = lazy(_RESULT)
_RESULT_AT_START = lazy(rf"(?:<- \S++ ++)?(?:\(')?{_RESULT}")
_RESULT_THEN_OUTPUT = lazy(
    r"(?P<word>PASSED|FAILED|SKIPPED)(?P<reason>)(?![ :_](?! *+\[ *+\d))"
    r"(?: \[(?P<seconds>\d{1,9}\.\d{1,9})s\])?(?P<progress> ++\[ *+\d++%\])?"
)
_DOTS = {
    ".": Status.PASSED,
    "F": Status.FAILED,
    "E": Status.ERROR,
    "s": Status.SKIPPED,
    "x": Status.XFAILED,
    "X": Status.XPASSED,
}
_MORE_DOTS = lazy(rf"(?:(?!Fatal)[.FEsxXR])*+(?= *+{_PROGRESS}|$|Fatal Python)")


class PytestProgress(PytestBounds):
    handled = -1  # the last line that named a test

    @on(
        tuple(f".{suffix}::" for suffix in _SUFFIXES),
        rf"[^\s:'\"(\[]++(?:{'|'.join(rf'(?<=[.]{suffix})' for suffix in _SUFFIXES)})::\S",
    )
    @on(WORDS, rf"[\w./\\-]++::\S++ (?:{'|'.join(RESULTS)}) .*%\]$")
    @foreseen
    def test_line(self, line: Line, match: Match) -> bool:
        if self.handled == line.number:
            return False
        self.handled = line.number
        name, rest = split_id(line.text[:MAX_MATCHED])
        result = _RESULT_AT_START.match(rest, 0, MAX_RESULT) if rest else None
        session = self.current(line.number) if result else self.session
        if session is None or self.nested or (session.reporting and not result):
            return False
        if session.reporting:
            if session.banner:
                return False
            session = self.start(PytestSession, line.number)
        if session.early_rerun is not None:
            self._record(session, name, session.begin(name, file_of(name), session.early_rerun))
            session.early_rerun = None
        elif take_green_tests(session, line, name):
            return True
        test = session.begin(name, file_of(name), line.number)
        if result is None:
            if glued := _RESULT_THEN_OUTPUT.match(rest) or self._glued_result(line.text, len(name)):
                self._record(session, name, test, glued)
            return not rest
        self._record(session, name, test, result)
        return True

    @on(".py::", rf"(?!{'|'.join(WORDS)})(?={PATH_WORD} ){SPACED}({PATH_WORD})(?<=\.py)::\S")
    @foreseen
    def spaced_test_line(self, line: Line, match: Match) -> bool:
        """`my tests/a.py::t`: a path with a space, unless it is a sentence that names a test."""
        session = self.session
        if session is None or session.reporting or match[1] in session.run.files:
            return False
        name, rest = split_id(line.text[:MAX_MATCHED])
        awaits_result = not rest and line.text.endswith(" ")
        if file_of(name) == session.file_name or awaits_result or _RESULT_AT_START.match(rest):
            return self.test_line(line, match)
        return False

    @on(WORDS, "|".join(WORDS), anywhere=True)
    @foreseen
    def lone_result(self, line: Line, match: Match) -> None:
        session = self.session
        if not session or session.reporting or session.parallel or self.handled == line.number:
            return
        if self.nested or line.text.startswith("[gw"):
            return
        result = self._glued_result(line.text, 0)
        if session.test is not None and session.name in session.running:
            if result := result or _RESULT_THEN_OUTPUT.match(line.text):
                self._record(session, session.name, session.test, result)
        elif result and result["word"] == "RERUN":
            session.early_rerun = line.number

    @on(
        "[gw",
        rf"\[(?P<worker>gw\d++)\] (?P<progress> *+{_PROGRESS} )?"
        r"(?:[\[(].{0,300}?[\])] (?=SUB))?"
        r"(?P<word>[A-Z]{4,10}+|xfail)(?:[\[(].{0,300}?)? (?:\[(?P<seconds>\d{1,9}\.\d{1,9})s\] )?"
        rf"(?P<reason>)(?=(?P<id>{SPACED}[^\s:]++::\S.*))",
    )
    def worker_result(self, line: Line, match: Match) -> bool:
        session = self.current(line.number)
        if session is None or session.reporting or not match["word"].startswith(WORDS):
            return False
        session.parallel = True
        worker, name = match["worker"], split_id(match["id"])[0]
        last_name, test = session.workers.get(worker, ("", 0))
        if name != last_name or name in session.running or name in session.to_retry:
            test = session.begin(name, file_of(name), line.number)
            session.workers[worker] = name, test
        self.scope.focus(session.run.latest(test), line.number)
        self._record(session, name, test, match)
        if worker in session.crashed_workers:
            said = session.crashed_workers.pop(worker)
            self.scope.claim(said, said + 1, session.run.latest(test))
            self.worker_crashed(session, test)
        return True

    @on("] node down: ", r"\[(gw\d++)\] node down: .*", anywhere=True)
    def worker_down(self, line: Line, match: Match) -> None:
        if (session := self.session) and not self.nested:
            session.crashed_workers[match[1]] = line.number
            self.scope.focus(session.group, line.number)
            # The run may hang from here on, and never print its report.
            self.explain(line, "crash", weights.SUMMARY_ROW, message=match[0])

    @on((".py ", ".py\n"), rf"(?P<file>{PATH_WORD}(?<=\.py))(?: |$)")
    @on((".rst ", ".txt ", ".md "), r"(?P<file>[\w./\\-]+\.(?:rst|txt|md)) (?=[.FEsxX]++ *+\[)")
    @on(
        ".py ",
        rf"(?={PATH_WORD}(?<!\.py) )(?P<file>{SPACED}{PATH_WORD}(?<=\.py)) "
        rf"(?=[.FEsxXR]++ *+{_PROGRESS})",
    )
    @foreseen
    def file_line(self, line: Line, match: Match) -> None:
        dots = _MORE_DOTS.match(line.text, match.end())
        session = self.session
        if session is None and dots and line.text.endswith("%]"):
            session = self.current(line.number)
        if session and not (session.reporting or session.tests or self.nested):
            session.file_name = match["file"]
            self._count(session, line, dots[0] if dots else "")

    @on("%]\n", r"([.FEsxXRuy,-]++) *+\[ *+\d++%\] *+$")
    @foreseen
    def dots_line(self, line: Line, match: Match) -> None:
        session = self.current(line.number)
        has_ended = session and session.reporting and not session.banner.isupper()
        if session and has_ended and not session.has_header:
            session = self.start(PytestSession, line.number)  # `-qq` prints no footer
        if session and not (session.reporting or session.tests):
            self._count(session, line, match[1])

    def worker_crashed(self, session: PytestSession, test: int) -> None:
        session.run.record(test, Status.CRASHED)
        session.report_death(session.run.latest(test), session.death)

    def _count(self, session: PytestSession, line: Line, dots: str) -> None:
        if session.header_stop is None:
            session.header_stop = line.number
        session.capturing |= line.text.endswith("%]")
        file = session.run.file(session.file_name, line.number)
        self.scope.focus(file, line.number)
        flaky = 0
        if not session.parallel and dots:  # workers' dots are mixed, so an R's outcome is unknown
            *stretches, rest = (f"R{dots}" if session.after_rerun else dots).split("R.")
            for stretch in stretches:
                session.dotted_passes += stretch.count(".") + 1
                session.flaky_passes[session.dotted_passes] = True
            session.dotted_passes += rest.count(".")
            flaky = len(stretches)
            session.after_rerun = dots.endswith("R")
        counts = {status: dots.count(dot) for dot, status in _DOTS.items()}
        counts[Status.PASSED] -= flaky
        for status, tests in (*counts.items(), (Status.FLAKY, flaky)):
            if tests:
                session.tally.add(file, status, tests)

    def _glued_result(self, text: str, start: int) -> Match | None:
        """A result that follows a test's own output. A log record may end in ERROR too."""
        result = _RESULT_AT_END.search(text, max(start, len(text) - MAX_RESULT))
        if result and result.start() > start and not (result["progress"] or result["seconds"]):
            spaced = text[result.start() - 1] in " _=:"
            if spaced and (result["word"] != "PASSED" or (self.session and self.session.capturing)):
                return None
        return result

    def _record(
        self, session: PytestSession, name: str, test: int, result: Match | None = None
    ) -> None:
        word = result["word"] if result else "RERUN"
        if word == "RERUN":
            session.rerun(name, test)
            session.expect_part(name, test, Status.FLAKY)
        elif status := RESULTS.get(word):
            session.result(name, test, status)
            session.results[status] += 1
            if status in BAD:
                session.expect_part(name, test, status)
        elif word.startswith("SUBFAIL"):
            session.run.record(test, Status.FAILED)
            session.run.known[name] = test
            session.results[Status.FAILED] += 1
        if result:
            if result["progress"]:
                session.capturing = True
            if result["seconds"]:
                session.timed = True
                session.run.time(test, float(result["seconds"]))
            if result["reason"]:
                self.tree.set_note(test, result["reason"])
