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
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.bodies import FailureBody
from logtui.parsers.runners.go.plain import Go
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import SECONDS, totals_in
from logtui.parsers.text.patterns import lazy

# Under a heading, each container takes two lines.
MAX_NAME_LINES = 40

_RULE = "-" * 30
_STATES = ("FAILED", "PANICKED", "TIMEDOUT", "INTERRUPTED", "ABORTED")
_STATE = rf"\[(?:{'|'.join(_STATES)})\]"
_LOCATION = lazy(r"(?:\[\w++\] )?\S{1,500}\.go:\d++$")
_NODE = lazy(r"\[(?:It|(?:Just)?(?:Before|After)(?:Each|All))\] ?")


class Ginkgo(Runner):
    runner, title = "ginkgo", "ginkgo"
    before_reason = lazy(r"Test Panicked$|In \[\w++\] at: ")
    after_reason = lazy(rf"In \[\w++\] at: |\S{{1,500}}\.go:\d++$|Full Stack Trace|{_RULE}")
    rules = (table.header("Running Suite: ", r"Running Suite: \S"),)

    def forget(self) -> None:
        super().forget()
        self.announced: tuple[int, str, bool] | None = None  # a heading: line, time, version 2
        self.words: list[str] = []  # of the name under that heading
        self.unexplained = 0  # the attempt whose tagged reason is to come
        self.early: FailureBody | None = None  # under -vv, the reason comes before the heading
        self.first_reason: FailureLine | None = None

    @on(
        " seconds]",
        rf"(?:(?:[•+]|\[\w++\]) (?P<tagged>{_STATE})"
        r"|(?:[•+](?:!|\.\.\.)? )?(?:Failure|Panic|Timeout)(?: in [\w ()]{1,50}\))?)"
        rf"[\w #]{{0,40}} \[(?P<took>{SECONDS} seconds)\]$",
    )
    def heading(self, line: Line, match: Match) -> None:
        self.carry_on(line.number)
        self.announced, self.words = (line.number, match["took"], bool(match["tagged"])), []
        self.scope.watch(self, True)

    def watch(self, line: Line) -> None:
        """Reads the name under a heading."""
        text = line.text[:MAX_MESSAGE].strip()
        if not (self.announced and self.is_open):
            self.scope.watch(self, False)
        elif text in ("", _RULE) or line.number - self.announced[0] > MAX_NAME_LINES:
            self._named(line, *self.announced)
        elif not _LOCATION.match(text):
            self.words.append(_NODE.sub("", text).strip())

    @table.in_session(tuple(f"[{state}] " for state in _STATES), rf" *+{_STATE} (?!in \[)(.+)")
    def tagged_reason(self, line: Line, match: Match) -> None:
        if self.unexplained:
            self.begin_body(line, self.unexplained, says=match[1])
            self.unexplained = 0
        elif self.early is None:
            self.early = FailureBody(line.number, says=match[1])

    @on(_RULE, f"{_RULE}$")
    def spec_ends(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.unexplained, self.early = 0, None

    @on(" Passed", r"(SUCCESS|FAIL)!.{0,200}? -- (\d++ Passed .+)")
    @on("A BeforeSuite node", r"(FAIL)!.{0,200}? -- (A BeforeSuite node failed)")
    @on("SUCCESS!", r"\[\d++\] .{1,300}? - ()(\d{1,9})/\d++ specs .* SUCCESS! ")
    def suite_ends(self, line: Line, match: Match) -> None:
        self.carry_on(line.number)
        self.red = match[1] == "FAIL"
        if not self.red:  # version 1 shows the failed attempts of flaky specs
            for test in self.tests.values():
                self.attempts.passed_unseen(test)
        self.conclude(line, totals_in(match[2] if match[1] else f"{match[2]} passed"))

    @on("--- FAIL: ")
    def go_test_failed(self, line: Line, match: Match) -> None:
        go, reason, self.first_reason = self.scope.peer(Go), self.first_reason, None
        if go and go.package and reason:
            self.tree.report(reason._replace(group=go.current, weight=weights.SUMMARY_ROW))

    def report(self, failure: FailureLine) -> None:
        self.first_reason = self.first_reason or failure
        super().report(failure)

    def _named(self, line: Line, heading: int, took: str, tagged: bool) -> None:
        self.announced = None
        name = " ".join(self.words).removeprefix("TOP-LEVEL ") or "spec"
        test = self.test_again(name, Status.FAILED, heading)
        attempt = self.result(line, test, Status.FAILED, took)
        early = self.early if line.text == _RULE else None
        self.scope.claim(early.heading if early else heading, line.number, attempt)
        if early:
            self.body = early._replace(groups=(attempt,))
        elif tagged:
            self.scope.focus(attempt, line.number)
            self.unexplained = attempt
        else:
            self.begin_body(line, attempt)
