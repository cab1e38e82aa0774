"""Minitest, also as Rails and minitest-reporters print it.

    Run options: --seed 1
    CartTest#test_empty = 0.00 s = .
      1) Failure:
    CartTest#test_tax [cart_test.rb:4]:
    Expected: 12
      Actual: 11
    2 runs, 3 assertions, 1 failures, 0 errors, 0 skips

Only `-v` names the tests that pass. Rails prints each failure at once and unnumbered, and then the
command that runs it again.
"""

from logtui.model.status import BAD, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import SECONDS
from logtui.parsers.runners.listing import ListingRunner, totals_of
from logtui.parsers.text.patterns import lazy

# By the first letter of the word.
_RESULTS = {".": Status.PASSED, "F": Status.FAILED, "E": Status.ERROR, "S": Status.SKIPPED}
_TEST = r"(?P<name>(?P<owner>[^\s#][^#]{0,300}+)#test_.{0,999}?)"
_CLASS = lazy(r"[A-Z][\w:]{0,300}+")
_AFTER_REASON = lazy(r"$|\S{1,500}:\d++:in ")


class Minitest(ListingRunner):
    runner, title = "minitest", "minitest"
    signs = ("Run options: ", " with run options ", " assertions, ")
    after_reason = _AFTER_REASON

    announced: tuple[Status, int] | None = None  # a heading's first line, which has no name
    owner = ""  # the class of the rows that are going by

    @on(
        "--seed ",
        r"(?:Run options:|(?:Started|# Running tests) with run options) (?:\S++ ){0,20}?--seed \d",
    )
    def header(self, line: Line, match: Match) -> None:
        if self.session is None or self.tests:  # minitest-reporters prints both
            self.begin(line.number)

    @on(" s = ", rf"{_TEST} = (?P<took>{SECONDS}) s = (?P<result>[.FES])$")
    def row(self, line: Line, match: Match) -> None:
        if self.session is not None:
            status = _RESULTS[match["result"]]
            self.result(line, self._named(match, status, line.number), status, float(match["took"]))

    @on(("Failure:\n", "Error:\n", "Skipped:\n"), r" *+(?:\d++\) )?(Failure|Error|Skipped):$")
    def announcement(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.end_body(line.number)
            self.announced = _RESULTS[match[1][0]], line.number

    @on("#test_", rf"{_TEST}(?: \[[^\[\]]++\]:?|:)$")
    def heading(self, line: Line, match: Match) -> None:
        if self.announced and self.session is not None:
            (status, at), self.announced = self.announced, None
            test = self._named(match, status, at)
            self.scope.claim(at, at + 1, test)
            self.begin_body(line, test)

    @on("#test_", rf" *+(?P<result>FAIL|ERROR|SKIP) {_TEST} \({SECONDS}s\)$")
    def reporters_heading(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.begin_body(line, self._named(match, _RESULTS[match["result"][0]], line.number))

    @on(
        "s)\n",
        rf"  (test_.{{1,999}}?) *+(PASS|FAIL|ERROR|SKIP) \(({SECONDS})s\)$",
    )
    def spec_row(self, line: Line, match: Match) -> None:
        """minitest-reporters names a class once, above its tests."""
        if self.session is None:
            return
        at, status = line.number, _RESULTS.get(match[2][0], Status.PASSED)
        above = self.scope.text_before(at)
        if _CLASS.fullmatch(above):
            self.end_body(at - 1)
            self.owner = above
        test = self.test(f"{self.owner}#{match[1]}", status, at, self.file(self.owner, at))
        self.result(line, test, status, float(match[3]))
        if status in BAD:
            self.begin_body(line, test)

    @on("test ", r"(?:bin/rails |rails |bin/)test \S+\.rb:\d++$")
    def rerun(self, line: Line, match: Match) -> None:
        if self.session is not None and self.scope.owner != self.scope.top:
            self.tree.reruns[self.scope.owner] = line.text
            self.end_body(line.number + 1)

    @on("Finished ", rf"Finished (?:tests )?in ({SECONDS})s\b")
    def finished(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.end_body(line.number)
            self.tree.set_duration(self.session, float(match[1]))

    @on(
        " assertions, ",
        r"(\d{1,9}) (?:runs|tests), \d++ assertions, (\d{1,9}) failures, (\d{1,9}) errors, "
        r"(\d{1,9}) skips",
    )
    def totals(self, line: Line, match: Match) -> None:
        run, failed, errors, skipped = map(int, match.groups())
        self.conclude(line, totals_of(run, failed, skipped, errors))

    def _named(self, match: Match, status: Status, at: int) -> int:
        return self.test(match["name"], status, at, self.file(match["owner"], at))
