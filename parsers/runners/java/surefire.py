"""Maven Surefire and Failsafe.

    [INFO]  T E S T S
    [INFO] Running shop.CartTest
    [ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s - in shop.CartTest
    [ERROR] shop.CartTest.tax  Time elapsed: 0.004 s  <<< FAILURE!
    java.lang.AssertionError: expected:<12> but was:<11>
    [INFO] Results:
    [ERROR]   CartTest.tax:3 expected:<12> but was:<11>
    [ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0

Older versions have no `[INFO]`, no `in shop.CartTest`, and write `tax(shop.CartTest)`. Only failed
tests are named. A class's line counts each rerun as a test, and the total does not.
"""

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.base import Runner
from logtui.parsers.text.patterns import lazy

_LEVEL = r"(?:[\d:.,]{8,12} )?+(?:\[(?:INFO|WARN(?:ING)?|ERROR)\])?+ *+"
_ELAPSED = r"Time elapsed: (?P<took>\d[\d,]{0,12}(?:\.\d{1,9})?) s(?:ec)?"
_METHOD_FIRST = lazy(r"([^.(\[]++(?:\[.*\])?)\(((?:\w++\.)*+[A-Z][\w$]*+)\)")
_HEADING = lazy(rf"{_LEVEL}(Failures|Failed tests|Errors|Tests in error|Flakes|Flaked tests): *+")
_ROW = lazy(rf"{_LEVEL}(?:(Run \d{{1,9}}: )|([\w$.]++(?:\[[^]]*+\])?(?:\([\w$.]*+\))?))")
_RESULTS = {"FAILURE": Status.FAILED, "ERROR": Status.ERROR, "SKIPPED": Status.SKIPPED}


class Surefire(Runner):
    runner, title = "maven", "Surefire"
    signs = ("T E S T S", "Tests run: ")

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.running: dict[str, int] = {}  # classes, which parallel forks interleave
        self.unended: list[int] = []  # those that were still running when the session ended
        self.latest: tuple[str, int] | None = None  # the class whose results are being read
        self.tests: dict[str, int] = {}  # failed ones, by id and by `Class.method`
        self.summary: int | None = None
        self.listing: Status | None = None  # of the tests under the summary's current heading
        self.listed: int | None = None
        self.modules = 0  # yet to print their totals: `mvn -T` interleaves several
        self.sums = [0] * 5  # of the totals so far
        self.said_died = False  # Maven says it several times

    @on("T E S T S", rf"{_LEVEL}T E S T S")
    def header(self, line: Line, match: Match) -> None:
        if self.session is None or self.summary is not None:
            self.begin(line.number)
        self.modules += 1

    @on("Running ", rf"{_LEVEL}Running ((?:[\w$]++\.)*+[A-Z][\w$]*+)\s*$")
    def class_begins(self, line: Line, match: Match) -> None:
        if self.session is not None and self.summary is None:
            group = self.running.get(match[1]) or self._class(match[1], line.number)
            self.running[match[1]] = group
            self.scope.focus(group, line.number)

    @on(
        "Tests run: ",
        rf"{_LEVEL}Tests run: (\d{{1,9}}), Failures: (\d{{1,9}}), Errors: (\d{{1,9}}), "
        rf"Skipped: (\d{{1,9}})(?:, Flakes: (\d{{1,9}}))?(?:, {_ELAPSED}(?:.*? in (?P<name>.+))?)?",
    )
    def totals(self, line: Line, match: Match) -> None:
        numbers = [int(number or 0) for number in match.groups()[:5]]
        if not match["took"]:
            numbers = self.sums = [a + b for a, b in zip(self.sums, numbers, strict=True)]
        run, failed, errors, skipped, flaky = numbers
        passed = max(run - failed - errors - skipped - flaky, 0)
        if match["took"]:
            self._class_ends(line, match, passed, skipped, bool(failed or errors))
            return
        session = self.current_session(line.number)
        if self.modules > 1:
            self.modules -= 1
            self.summary = self.listing = None
            self.scope.focus(session, line.number + 1)
            return
        seen = list(self.tree.counts(session))
        for status, total in ((Status.PASSED, passed), (Status.SKIPPED, skipped)):
            self.tree.count(session, status, total - seen[status])
        self.settle_counts(
            session, {Status.FAILED: failed, Status.ERROR: errors, Status.FLAKY: flaky}
        )
        self.scope.focus(self.summary or session, line.number)
        # A fork that dies leaves a green total, and Maven says why only later.
        self.unended, self.running = list(self.running.values()), {}
        for group in self.unended:
            self.tree.set_status(group, Status.NONE)
        green = Status.NONE if self.unended else Status.PASSED
        self.end(line.number + 1, Status.FAILED if failed or errors else green)

    @on("<<< ", rf"{_LEVEL}(?!Tests run: )(.{{0,999}}?\S)(?: --)? ++{_ELAPSED} ++<<< ([A-Z]++)!")
    def test_failed(self, line: Line, match: Match) -> None:
        status, at = _RESULTS.get(match[3]), line.number
        if self.latest is None or status not in BAD or status is None:
            return
        name = _test_id(match[1], self.latest[0])
        test = self.tests.get(name)
        if test is None:
            group = test = self._add_test(self.latest[1], name, at, status)
        else:
            group = self.attempts.add_attempt(test, at)
            self.attempts.settle(test, status)
        self.attempts.time(test, _seconds(match["took"]))
        self.scope.focus(group, at)
        self.await_reason(line, None, "assertion" if status is Status.FAILED else "exception")

    @on("Results", rf"{_LEVEL}Results ?:\s*$")
    def results(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.stop_waiting()
            self.summary = self.section(self.session, "results", line.number)
            self.scope.watch(self, True)

    def watch(self, line: Line) -> bool | None:
        if self.summary is None:
            return super().watch(line)
        text = line.text[:MAX_MATCHED]
        if heading := _HEADING.match(text):
            word, text, self.listed = heading[1], text[heading.end() :], None
            failed = Status.FAILED if word.startswith("Fail") else Status.ERROR
            self.listing = Status.FLAKY if word.startswith("Flak") else failed
        if self.listing and (row := _ROW.match(text)):
            if row[2]:
                self.listed = self._listed_test(row[2], line.number, self.listing)
            if self.listed is not None:
                self.take(line, self.listed)
                self.tree.report(
                    FailureLine(
                        line.number,
                        text[row.end(1) if row[1] else row.start(2) :],
                        "test-failure",
                        weight=weights.SUMMARY_ROW,
                    )
                )
        return None

    @on(
        ("The forked VM terminated without", "There was a timeout"),
        r"The forked VM terminated without|(There was a timeout)(?: or other error)? in the fork",
        anywhere=True,
    )
    def fork_died(self, line: Line, match: Match) -> None:
        self.end(line.number)
        kind = "timeout" if match[1] else "crash"
        for group in self.unended:
            self.tree.set_status(group, Status.CRASHED)
            self.tree.set_status(self.tree.parent(group), Status.FAILED)
        blamed = self.unended[-1] if self.unended else None
        if self.unended or not self.said_died:
            self.tree.report(
                FailureLine(
                    line.number,
                    line.text[match.start() :],
                    kind,
                    weight=weights.STATED,
                    proof=True,
                    group=blamed,
                )
            )
        self.unended, self.said_died = [], True

    def session_ended(self, session: int, at: int) -> None:
        for group in self.running.values():
            self.cut_short(group)
        self.running, self.tests, self.said_died = {}, {}, False
        self.modules, self.sums = 0, [0] * 5
        self.latest = self.summary = self.listing = self.listed = None

    def _class(self, name: str, at: int) -> int:
        return self.tree.add(Kind.FILE, self.current_session(at), at, name, Status.UNFINISHED)

    def _class_ends(self, line: Line, match: Match, passed: int, skipped: int, red: bool) -> None:
        tree, at = self.tree, line.number
        if self.summary is not None:
            self.end(at)
        name = (match["name"] or "").rstrip() or next(reversed(self.running), "tests")
        group = self.running.pop(name, None) or self._class(name, at)
        tree.set_status(group, Status.NONE if red else Status.PASSED)  # a rerun may yet pass
        tree.set_duration(group, _seconds(match["took"]))
        tree.count(group, Status.PASSED, passed)
        tree.count(group, Status.SKIPPED, skipped)
        self.latest = name, group
        self.take(line, group)
        self.scope.focus(group if red else tree.parent(group), at + 1)

    def _add_test(self, parent: int, name: str, at: int, status: Status) -> int:
        test = self.tests[name] = self.tree.add_test(parent, at, name, self.run, status)
        self.tests.setdefault(_short(name), test)
        return test

    def _listed_test(self, written: str, at: int, status: Status) -> int | None:
        name = _test_id(written, "")
        test = self.tests.get(name) or self.tests.get(_short(name))
        if test is not None and status is Status.FLAKY:
            self.attempts.passed_unseen(test)
        elif test is None and self.session is not None and _METHOD_FIRST.fullmatch(written):
            test = self._add_test(self.session, name, at, status)  # the details went to a file
        return test


def _test_id(written: str, owner: str) -> str:
    """`package.Class.method`, from that, from `method(package.Class)` or from `method`."""
    if (old := _METHOD_FIRST.match(written)) and ("." in old[2] or old[2] == owner):
        return f"{old[2]}.{old[1]}"
    return written if "." in written.partition("(")[0] or not owner else f"{owner}.{written}"


def _short(name: str) -> str:
    return ".".join(name.partition("(")[0].split(".")[-2:])


def _seconds(took: str) -> float:
    """Java writes the number in the machine's locale: `1,200.5` or `0,25`."""
    return float(took.replace(",", "" if "." in took or took.count(",") > 1 else "."))
