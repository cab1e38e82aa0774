"""Ginkgo.

    Running Suite: Cart Suite - /src/cart
    • [FAILED] [0.001 seconds]                • Failure [0.001 seconds]
    Cart [It] adds tax                        Cart
    /src/cart/cart_test.go:6                  /src/cart/cart_test.go:4
                                                adds tax [It]
      [FAILED] Expected                         /src/cart/cart_test.go:6
          <int>: 11
      to equal                                  Expected
    ------------------------------
    FAIL! -- 1 Passed | 1 Failed | 0 Pending | 0 Skipped
    --- FAIL: TestCart (0.00s)

Version 2 is on the left, and version 1 on the right. A suite is also one test of `go test`.
"""

from logtui.model import weights
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import SECONDS, tally
from logtui.parsers.runners.go.plain import Go
from logtui.parsers.runners.listing import BodyLine, ListingRunner
from logtui.parsers.text.patterns import lazy

_RULE = "-" * 30
_STATES = ("FAILED", "PANICKED", "TIMEDOUT", "INTERRUPTED", "ABORTED")
_STATE = rf"\[(?:{'|'.join(_STATES)})\]"
_LOCATION = r"(?:\[\w++\] )?\S{1,500}\.go:\d++$"
_IS_LOCATION = lazy(_LOCATION)
_NODE = lazy(r"\[(?:It|(?:Just)?(?:Before|After)(?:Each|All))\] ?")
_BEFORE_REASON = lazy(r"Test Panicked$|In \[\w++\] at: ")
_AFTER_REASON = lazy(rf"In \[\w++\] at: |{_LOCATION}|Full Stack Trace|-{{30}}")


class Ginkgo(ListingRunner):
    runner, title = "ginkgo", "ginkgo"
    signs = ("Running Suite: ", " Specs in ", "• [FAILED]", "• Failure")
    before_reason, after_reason = _BEFORE_REASON, _AFTER_REASON

    def forget(self) -> None:
        super().forget()
        self.announced: tuple[int, float, bool] | None = None  # a heading: line, time, version 2
        self.words: list[str] = []  # of the name under that heading
        self.awaited: int | None = None  # the attempt whose tagged reason is to come
        self.early: BodyLine | None = None  # under -vv, the reason comes before the heading
        self.first_reason: FailureLine | None = None

    @on("Running Suite: ", r"Running Suite: \S")
    def header(self, line: Line, match: Match) -> None:
        self.begin(line.number)

    @on(
        " seconds]",
        rf"(?:(?:[•+]|\[\w++\]) (?P<tagged>{_STATE})"
        r"|(?:[•+](?:!|\.\.\.)? )?(?:Failure|Panic|Timeout)(?: in [\w ()]{1,50}\))?)"
        rf"[\w #]{{0,40}} \[(?P<took>{SECONDS}) seconds\]$",
    )
    def heading(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.current_session(line.number)
        self.announced = line.number, float(match["took"]), bool(match["tagged"])
        self.words = []
        self.scope.watch(self, True)

    def watch(self, line: Line) -> None:
        if self.announced is None:
            super().watch(line)
            return
        text = line.text[:MAX_MESSAGE].strip()
        if not text or text == _RULE or line.number - self.announced[0] > self.body_lines:
            self._named(line, *self.announced)
        elif not _IS_LOCATION.match(text):
            self.words.append(_NODE.sub("", text).strip())

    @on(tuple(f"[{state}] " for state in _STATES), rf" *+{_STATE} (?!in \[)(.+)")
    def tagged_reason(self, line: Line, match: Match) -> None:
        if self.awaited is not None:
            self.begin_body(line, self.awaited)
            self.body.append(BodyLine(line.number, match[1]))
            self.awaited = None
        elif self.early is None:
            self.early = BodyLine(line.number, match[1])

    @on(_RULE, f"{_RULE}$")
    def report_ends(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.awaited = self.early = None

    @on(
        (" Passed", "A BeforeSuite node"),
        r"(SUCCESS|FAIL)!.{0,200}? -- (\d++ Passed .+|A BeforeSuite node failed)",
    )
    def totals(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.current_session(line.number)
        self.red = match[1] == "FAIL"
        count = tally(match[2].lower()).get
        if not self.red:  # version 1 shows the failed attempts of flaky specs
            for test in self.tests.values():
                self.attempts.passed_unseen(test)
        self.conclude(
            line,
            {
                Status.PASSED: count("passed", 0) - count("flaked", 0),
                Status.FLAKY: count("flaked", 0),
                Status.FAILED: count("failed", 0),
                Status.SKIPPED: count("pending", 0) + count("skipped", 0),
            },
        )

    @on("SUCCESS!", r"\[\d++\] .{1,300}? - (\d{1,9})/\d++ specs .* SUCCESS! ")
    def succinct_success(self, line: Line, match: Match) -> None:
        self.conclude(line, {Status.PASSED: int(match[1])})

    @on("--- FAIL: ", r"--- FAIL: ")
    def go_test_failed(self, line: Line, match: Match) -> None:
        go, reason, self.first_reason = self.scope.peer(Go), self.first_reason, None
        if go and go.package and reason:
            self.tree.report(reason._replace(group=go.current, weight=weights.SUMMARY_ROW))

    def found_reason(self, failure: FailureLine) -> None:
        self.first_reason = self.first_reason or failure
        super().found_reason(failure)

    def session_ended(self, session: int, at: int) -> None:
        super().session_ended(session, at)
        self.announced = self.awaited = None
        self.scope.watch(self, False)

    def _named(self, line: Line, heading: int, seconds: float, tagged: bool) -> None:
        self.announced = None
        self.scope.watch(self, False)
        name = " ".join(self.words).removeprefix("TOP-LEVEL ") or "spec"
        if test := self.tests.get(name):
            self.attempts.add_attempt(test, heading)
        test = self.test(name, Status.FAILED, heading)
        self.result(line, test, Status.FAILED, seconds)
        attempt = self.attempts.latest(test)
        self.scope.claim(heading, line.number, attempt)
        if tagged and self.early and line.text == _RULE:
            start = self.early.number
            self.scope.claim(start, heading, attempt)
            texts = self.tree.lines.texts(start + 1, min(heading, start + self.body_lines))
            below = [BodyLine(n, text.strip()) for n, text in enumerate(texts, start + 1)]
            self.explaining, self.body = [attempt], [self.early, *below]
        elif tagged:
            self.scope.focus(attempt, line.number)
            self.awaited = attempt
        else:
            self.begin_body(line, attempt)
