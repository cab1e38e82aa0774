"""unittest's text runner, and xmlrunner and nose, which print nearly the same.

    test_total (shop.tests.CartTest.test_total) ... FAIL
    test_empty (shop.tests.CartTest.test_empty)
    A new cart is empty. ... ok (0.002s)
    ======================================================================
    FAIL: test_total (shop.tests.CartTest.test_total)
    ----------------------------------------------------------------------
    Traceback (most recent call last):
    ...
    Ran 2 tests in 0.004s
    FAILED (failures=1)

Nothing marks the start, so a session begins with the first of these lines.
"""

from collections import Counter

from logtui.model import weights
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line, Match, Parser, foreseen, on
from logtui.parsers.runners.python.pytest.report import Pytest
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.session import ReportPart, Session, SessionRunner
from logtui.parsers.runners.words import status_of
from logtui.parsers.text.patterns import lazy

_PHRASES = {"expected": Status.XFAILED, "unexpected": Status.XPASSED}  # by their first word
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
_RULE = "=" * 70
# A line is searched for a result this far from its end: a skip's reason can be that long.
MAX_RESULT = 1000

_TEST = r" *+(?P<method>\w++) \((?P<owner>[A-Za-z_][\w.<>]*+)\)"
_NAMED = lazy(rf"{_TEST}(?P<subtest> [\[(].{{0,500}}?[\])])? \.\.\.(?: ++|$)")
_NAME = lazy(rf"{_TEST}(?P<subtest> [\[(].*)? *+$")
_NOSE_FUNCTION = lazy(r"(?:\w++\.){1,30}?(?:test|Test)[\w.]*+(?:\(.*\))?$")
_RESULT = lazy(
    r"(?:(?P<word>ok|FAIL|ERROR|expected failure|unexpected success)"
    r"|(?P<skip>skipped(?= u?['\"])|skip(?=:| \()|SKIP):?"
    r"(?: (?!\(\d)(?P<reason>.*(?= \(\d{1,9}\.\d{1,9}s\)$)|.*))?)"
    r"(?: \((?P<seconds>\d{1,9}\.\d{1,9})s\))? *+$"
)
_RESULT_WORD = lazy("ok|FAIL|ERROR|expected|unexpected|skip|SKIP")  # far quicker to search for
_RESULT_ENDS = ("ok", "FAIL", "ERROR", "failure", "success", "s)", "'", '"')
_DASHES = lazy(r"-{70}")
_DOTS = lazy(r"[.sxuFES]*+")
_TEST_LIKE = lazy(r"(?i)test|__main__")
_HEADING = lazy(r"(FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[(\d{1,9}\.\d{1,9})s\])?: (.+)")
_COUNT = lazy(r"((?:expected )?failures|errors|skipped|SKIP|unexpected successes)=(\d{1,9})")


class UnittestSession(Session):
    runner = "unittest"

    def __init__(self, parser: Parser, at: int, host: Run | None) -> None:
        super().__init__(parser, at, host)
        self.likely: Status | None = None  # a result that may be only the end of the test's output
        self.ran: int | None = None
        self.named: Counter[Status] = Counter()  # tests that `Ran` counts, by their first result
        self.headings: Counter[Status] = Counter()


class Unittest(SessionRunner[UnittestSession]):
    rule_line = 0

    @on((" ... ", " ...\n"), r" \.\.\.(?: |$)", anywhere=True)
    @foreseen
    def test_line(self, line: Line, match: Match) -> None:
        text, at = line.text, line.number
        named = _NAMED.match(text, 0, MAX_MATCHED)
        if named:
            if not self.session and not _TEST_LIKE.search(named[0]):
                return
            while True:  # before Python 3.11, a test with a failed subtest gets no result
                session = self._begin(
                    *identify(*named.group(1, 2)), at, subtest=bool(named["subtest"])
                )
                rest = named.end()
                if not session or not (named := _NAMED.match(text, rest, MAX_MATCHED)):
                    break
        else:
            description, _, result = text.rpartition(" ... ")
            rest = len(text) - len(result)
            session = self._begin_described(description.strip(), result, at)
        if session:
            self._read_result(session, line, rest)

    @on(
        (
            *("ok\n", "FAIL\n", "ERROR\n", "skipped", "skip: ", "SKIP"),
            *("expected failure", "unexpected success", *(f"{digit}s)\n" for digit in range(10))),
        ),
        "",
    )
    @foreseen
    def lone_result(self, line: Line, match: Match) -> None:
        session = self.session
        if session and session.running and not session.reporting and " ... " not in line.text:
            self._read_result(session, line, 0)

    @on(" - num_retries_left: ", r" (?:failed|errored) - num_retries_left: [1-9]", anywhere=True)
    def pytorch_retry(self, line: Line, match: Match) -> None:
        if (session := self.session) and session.running and session.test is not None:
            session.rerun(session.name, session.test)
            session.named[Status.FLAKY] += 1  # `Ran` counts it

    @on(f"{_RULE}\n", "={70}$")
    def rule(self, line: Line, match: Match) -> None:
        self.rule_line = line.number
        self.scope.watch(self, True)

    def watch(self, line: Line) -> bool:
        """The line after a rule may head a test's traceback."""
        at, text = self.rule_line, line.text
        if line.number == at + 1 and text.startswith("UNEXPECTED SUCCESS: <xmlrunner"):
            return True  # xmlrunner names the test on the next line
        if line.number > at + 1:
            text = f"UNEXPECTED SUCCESS: {text}"
        self.scope.watch(self, False)
        return self._read_heading(line, text, at)

    @on(("FAIL: test", "ERROR: test"), rf"(?:FAIL|ERROR): {_TEST}")
    def parted_heading(self, line: Line, match: Match) -> bool:
        """What was printed to stdout may land between a rule and its heading."""
        awaited = self.session is not None and self.rule_line > self.session.start
        return awaited and self._read_heading(line, line.text, line.number)

    def _read_heading(self, line: Line, text: str, at: int) -> bool:
        heading = _HEADING.match(text, 0, MAX_MATCHED)
        session = self._reporting(at) if heading else None
        if heading is None or session is None:
            return False
        self.rule_line = 0
        status = _status(heading[1])
        named = _NAME.match(heading[3])
        name, file = (
            identify(*named.group(1, 2)) if named else _identify_described(heading[3].rstrip())
        )
        run = session.run
        test = run.find(name, file)
        if test is None:
            test = self.tree.add_test(run.file(file, at), at, name, run.number, Status.UNFINISHED)
        if self.tree.status(run.latest(test)) is Status.UNFINISHED and not name.endswith(_FIXTURES):
            session.named[status] += 1
        session.headings[status] += 1
        session.result(name, test, status)
        run.known[name] = test
        if heading[2] and self.tree.duration(test) is None:
            run.time(test, float(heading[2]))
        self.scope.focus(run.latest(test), at)
        if status in BAD:
            kind = "collection-error" if "._FailedTest." in name else ""
            session.part = ReportPart(line.number + 1, weights.REASON, kind)
        return True

    @on(("Ran 1 test in ", " tests in "), r"Ran (\d{1,9}) tests? in (\d{1,9}\.\d{1,9})s")
    @foreseen
    def ran(self, line: Line, match: Match) -> None:
        at = line.number
        for before in (_DASHES, _DOTS):  # a rule comes first, and a blank line or dots before that
            if at > 0 and before.fullmatch(self.scope.text_before(at)):
                at -= 1
        if session := self._reporting(at):
            session.ran = int(match[1])
            if not session.run.hosted:
                self.tree.set_duration(session.group, float(match[2]))

    @on(("OK\n", "OK (", "FAILED", "NO TESTS RAN"), r"(OK|FAILED|NO TESTS RAN)(?: \((.*)\))? *+$")
    @foreseen
    def footer(self, line: Line, match: Match) -> bool:
        session = self.session
        if session is None or session.ran is None:
            return False
        if match[2] or session.ran != session.tests or session.running:
            self._count_unnamed(session, session.ran, match[2] or "")
        status = {"OK": Status.PASSED, "FAILED": Status.FAILED}.get(match[1], Status.NONE)
        if not session.run.hosted:
            self.scope.focus(session.group, line.number)
        self.stop(line.number + 1, status, killed=False)
        return True

    def _current(self, at: int) -> UnittestSession | None:
        if self.session and self.session.ran is not None:  # its footer is lost
            self.stop(at, killed=False)
        if self.session:
            return self.session
        pytest = self.scope.peer(Pytest)
        if (pytest and pytest.session) or self.in_foreign_test():
            return None
        return self.start(UnittestSession, at)

    def _reporting(self, at: int) -> UnittestSession | None:
        if session := self._current(at):
            self.end_part(at)
            self._close_test(session)
            session.section("summary", at)
        return session

    def _begin(
        self, name: str, file: str, at: int, *, subtest: bool = False
    ) -> UnittestSession | None:
        session = self._current(at)
        if session is None or session.reporting:
            return None
        if not subtest:
            self._close_test(session)
        session.begin(name, file, at)
        return session

    def _begin_described(self, description: str, result: str, at: int) -> UnittestSession | None:
        """A docstring's first line stands in for the name. nose does not print the name at all."""
        if at and (named := _NAME.match(self.scope.text_before(at), 0, MAX_MATCHED)):
            return self._begin(
                *identify(*named.group(1, 2)), at - 1, subtest=bool(named["subtest"])
            )
        session = self.session
        if len(description) > MAX_RESULT or not description:
            return session
        awaited = session and not session.running and _RESULT.match(result, 0, MAX_RESULT)
        if awaited or _NOSE_FUNCTION.match(description):
            return self._begin(*_identify_described(description), at)
        return session

    def _read_result(self, session: UnittestSession, line: Line, start: int) -> None:
        text = line.text
        result = _RESULT.match(text, start) if len(text) - start <= MAX_RESULT else None
        if result is None and (text.rstrip().endswith(_RESULT_ENDS) or "SKIP" in text):
            word = _RESULT_WORD.search(text, max(start, len(text) - MAX_RESULT))
            result = word and _RESULT.search(text, word.start())
        if result is None or session.test is None:
            return
        outcome, skip, reason, seconds = result.groups()
        status = _status(outcome or skip)
        if not seconds and result.start() > start:
            session.likely = status
            return
        self._record(session, session.test, status)
        if seconds:
            session.run.time(session.test, float(seconds))
        if reason:
            self.tree.set_note(session.test, _skip_reason(result))

    def _close_test(self, session: UnittestSession) -> None:
        """The runner has moved on. If the test did fail, its traceback will say so."""
        if session.running and session.test is not None:
            likely = session.likely
            self._record(session, session.test, likely if likely and likely not in BAD else None)

    def _record(self, session: UnittestSession, test: int, status: Status | None) -> None:
        status = status or Status.PASSED
        if session.running and not session.name.endswith(_FIXTURES):
            session.named[status] += 1
        session.likely = None
        session.result(session.name, test, status)

    def _count_unnamed(self, session: UnittestSession, ran: int, details: str) -> None:
        """Count the tests that were only dots. `failures=` counts subtests, so headings do too."""
        unnamed: Counter[Status] = Counter()
        for word, count in _COUNT.findall(details):
            status = _status(word)
            seen = session.headings if status in BAD else session.named
            unnamed[status] = max(int(count) - seen[status], 0)
        left = max(ran - session.named.total(), 0)
        for status, count in (*unnamed.items(), (Status.PASSED, left)):
            if tests := min(count, left):
                self.tree.count(session.group, status, tests)
                left -= tests


def _status(words: str) -> Status:
    return _PHRASES.get(words.partition(" ")[0].lower()) or status_of(words)


def _skip_reason(result: Match) -> str:
    reason = result["reason"]
    return reason.removeprefix("u")[1:-1] if result["skip"] == "skipped" else reason


def identify(method: str, owner: str) -> tuple[str, str]:
    """A test's id and the group it is listed in: its module or, in a script, its class."""
    owner = owner.removesuffix(f".{method}").removeprefix("__main__.")
    module = owner if method.endswith("Module") else owner.rpartition(".")[0]
    return f"{owner}.{method}", module or owner


def _identify_described(description: str) -> tuple[str, str]:
    function = _NOSE_FUNCTION.match(description, 0, MAX_RESULT)
    return description, description.partition("(")[0].rpartition(".")[0] if function else ""
