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

from logtui.model import kinds, weights
from logtui.model.status import Kind, Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import status_of, totals_in
from logtui.parsers.text.patterns import lazy

_LEVEL = r"(?:[\d:.,]{8,12} )?+(?:\[(?:INFO|WARN(?:ING)?|ERROR)\])?+ *+"
_ELAPSED = r"Time elapsed: (?P<took>\d[\d,]{0,12}(?:\.\d{1,9})?) s(?:ec)?"
_METHOD_FIRST = lazy(r"([^.(\[]++(?:\[.*\])?)\(((?:\w++\.)*+[A-Z][\w$]*+)\)")
_COUNTS = (
    r"(?P<counts>Tests run: \d++, Failures: \d++, Errors: \d++, Skipped: \d++(?:, Flakes: \d++)?+)"
)
_LISTS = {
    **dict.fromkeys(("Failures", "Failed tests"), Status.FAILED),
    **dict.fromkeys(("Errors", "Tests in error"), Status.ERROR),
    **dict.fromkeys(("Flakes", "Flaked tests"), Status.FLAKY),
}
_TITLE = lazy(rf"{_LEVEL}({'|'.join(_LISTS)}): *+")
_ROW = lazy(rf"{_LEVEL}(?:(Run \d{{1,9}}: )|([\w$.]++(?:\[[^]]*+\])?(?:\([\w$.]*+\))?))")


class Surefire(Runner):
    runner, title = "maven", "Surefire"
    after_reason = lazy(r"at |Caused by: |\[(?:INFO|WARN|ERROR)|\.\.\. \d")

    def forget(self) -> None:
        super().forget()
        self.running: dict[str, int] = {}  # classes, which parallel forks interleave
        self.latest = 0  # the class whose results are being read
        self.listed = 0  # the test that the summary has named last
        self.modules = 0  # yet to print their totals: `mvn -T` interleaves several
        self.said_died = False  # Maven says it several times

    @on("T E S T S", rf"{_LEVEL}T E S T S")
    def header(self, line: Line, match: Match) -> None:
        if not self.is_open or self.summary:
            self.begin(line.number)
        self.modules += 1

    @table.in_session("Running ", rf"{_LEVEL}Running ((?:[\w$]++\.)*+[A-Z][\w$]*+)\s*$")
    def class_begins(self, line: Line, match: Match) -> None:
        if not self.summary:
            self.report_reason(line.number)
            self.scope.focus(self._running_class(match[1], line.number), line.number)

    @on("Tests run: ", rf"{_LEVEL}{_COUNTS}, {_ELAPSED}(?:.*? in (?P<name>.+))?")
    def class_ends(self, line: Line, match: Match) -> None:
        at, totals = line.number, totals_in(match["counts"])
        if self.summary or not self.is_open:
            self.begin(at)
        self.end_body(at)
        name = match["name"] or next(reversed(self.running), "tests")
        self.latest = group = self._running_class(name, at)
        del self.running[name]
        red = totals[Status.FAILED] or totals[Status.ERROR]
        status = Status.NONE if red else Status.PASSED  # a rerun may yet pass
        self.state(line, group, status, _took(match))
        for status in (Status.PASSED, Status.SKIPPED):
            self.tree.count(group, status, totals[status])
        self.scope.focus(group if red else self.session, at + 1)

    @on("Tests run: ", rf"{_LEVEL}{_COUNTS}(?!, {_ELAPSED})")
    def module_ends(self, line: Line, match: Match) -> None:
        self.carry_on(line.number)
        self.totals.update(totals_in(match["counts"]))
        if self.modules > 1:
            self.modules, self.summary, self.listing = self.modules - 1, 0, None
            self.scope.focus(self.session, line.number + 1)
            return
        self.settle_totals(self.totals)
        self.take(line, self.summary or self.session)
        # A fork that dies leaves a green total, and Maven says why only later.
        for group in self.running.values():
            self.tree.set_status(group, Status.NONE)
        green = Status.NONE if self.running else Status.PASSED
        red = self.totals[Status.FAILED] or self.totals[Status.ERROR]
        self.end(line.number + 1, Status.FAILED if red else green)

    @on(
        "<<< ",
        rf"{_LEVEL}(?!Tests run: )(.{{0,999}}?\S)(?: --)? ++{_ELAPSED} ++<<< (FAILURE|ERROR)!",
        when=lambda self: self.is_open and self.latest,
    )
    def test_failed(self, line: Line, match: Match) -> None:
        name, status = _test_id(match[1], self.tree.name(self.latest)), status_of(match[3])
        if name in self.tests:
            self.attempts.add_attempt(self.tests[name], line.number)
        test = self.test(name, status, line.number, self.latest)
        self.tests.setdefault(_short(name), test)  # the summary leaves out the package
        attempt = self.result(line, test, status, _took(match))
        self.begin_body(line, attempt, kind="exception" if match[3] == "ERROR" else "assertion")

    @table.in_session("Results", rf"{_LEVEL}Results ?:\s*$")
    def results(self, line: Line, match: Match) -> None:
        self.begin_summary(line.number, "results")
        self.scope.watch(self, True)

    def watch(self, line: Line) -> None:
        if not (self.is_open and self.summary):
            self.scope.watch(self, False)
            return
        text = line.text[:MAX_MATCHED]
        if title := _TITLE.match(text):
            self.listing, text, self.listed = _LISTS[title[1]], text[title.end() :], 0
        if self.listing and (row := _ROW.match(text)):
            if row[2]:
                self.listed = self._listed_test(row[2], line.number, self.listing)
            if self.listed:
                self.take(line, self.listed)
                message = text[row.end(1) if row[1] else row.start(2) :]
                self.explain(line, kinds.TEST_FAILURE, weights.SUMMARY_ROW, message=message)

    @on(
        ("The forked VM terminated without", "There was a timeout"),
        r"The forked VM terminated without.*|(There was a timeout).{0,20} in the fork.*",
        anywhere=True,
    )
    def fork_died(self, line: Line, match: Match) -> None:
        unended = [] if self.is_open else list(self.running.values())
        self.end(line.number)
        for group in unended:
            self.tree.set_status(group, Status.CRASHED)
            self.fail_run()
        if unended or not self.said_died:
            kind, blamed = "timeout" if match[1] else "crash", unended[-1] if unended else None
            self.explain(line, kind, weights.STATED, blamed, message=match[0], proof=True)
        self.running, self.said_died = {}, True

    def session_ended(self, at: int) -> None:
        self.cut_short(*self.running.values())

    def _running_class(self, name: str, at: int) -> int:
        if name not in self.running:
            self.running[name] = self.tree.add(Kind.FILE, self.session, at, name, Status.UNFINISHED)
        return self.running[name]

    def _listed_test(self, written: str, at: int, status: Status) -> int:
        name = _test_id(written, "")
        test = self.tests.get(name) or self.tests.get(_short(name), 0)
        if test and status is Status.FLAKY:
            self.attempts.passed_unseen(test)
        elif not test and _METHOD_FIRST.fullmatch(written):
            test = self.add_test(name, status, at)  # the details went to a file
        return test


def _test_id(written: str, owner: str) -> str:
    """`package.Class.method`, from that, from `method(package.Class)` or from `method`."""
    if (old := _METHOD_FIRST.match(written)) and ("." in old[2] or old[2] == owner):
        return f"{old[2]}.{old[1]}"
    return written if "." in written.partition("(")[0] or not owner else f"{owner}.{written}"


def _short(name: str) -> str:
    return ".".join(name.partition("(")[0].split(".")[-2:])


def _took(match: Match) -> str:
    """Java writes the number in the machine's locale: `1,200.5` or `0,25`."""
    took = match["took"]
    return took.replace(",", "" if "." in took or took.count(",") > 1 else ".") + "s"
