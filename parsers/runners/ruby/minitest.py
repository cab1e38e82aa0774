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

from logtui.model.status import BAD
from logtui.parsers.engine.rules import Line, Match
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import SECONDS, status_of
from logtui.parsers.text.patterns import lazy

_TEST = r"(?P<name>(?P<file>[^\s#][^#]{0,300}+)#test_.{0,999}?)"
_COUNTS = r"(?P<counts>\d++ (?:runs|tests), \d++ assertions, .+ skips)"
_CLASS = lazy(r"[A-Z][\w:]{0,300}+")


class Minitest(Runner):
    runner, title = "minitest", "minitest"
    after_reason = lazy(r"$|\S{1,500}:\d++:in ")
    rules = (
        table.header(
            "--seed ",
            r"(?:Run options:|(?:Started|# Running tests) with run options) "
            r"(?:\S++ ){0,20}?--seed \d",
            when=lambda self: not self.is_open or self.tests,  # minitest-reporters prints both
        ),
        table.row(" s = ", rf"{_TEST} = (?P<took>{SECONDS} s) = (?P<status>[.FES])$"),
        table.heading("#test_", rf" *+(?P<status>FAIL|ERROR|SKIP) {_TEST} \({SECONDS}s\)$"),
        table.title(
            ("Failure:\n", "Error:\n", "Skipped:\n"),
            r" *+(?:\d++\) )?(?P<status>Failure|Error|Skipped):$",
            when=table.is_open,
        ),
        table.divider("Finished ", rf"Finished (?:tests )?in (?P<took>{SECONDS}s)\b"),
        table.totals(" assertions, ", _COUNTS),
    )

    @table.in_session("#test_", rf"{_TEST}(?: \[[^\[\]]++\]:?|:)$")
    def heading(self, line: Line, match: Match) -> None:
        """Each has a title of its own."""
        if status := self.listing:
            at, self.listing = self.title_line, None
            test = self.test(match["name"], status, at, self.file(match["file"], at))
            self.scope.claim(at, at + 1, test)
            self.begin_body(line, test)

    @table.in_session("s)\n", rf"  (test_.{{1,999}}?) *+(PASS|FAIL|ERROR|SKIP) \(({SECONDS}s)\)$")
    def spec_row(self, line: Line, match: Match) -> None:
        """minitest-reporters names a class once, above its tests."""
        at, status = line.number, status_of(match[2])
        if _CLASS.fullmatch(above := self.scope.text_before(at)):
            self.end_body(at - 1)
            self.file_name = above
        test = self.test(f"{self.file_name}#{match[1]}", status, at, self.file(self.file_name, at))
        self.result(line, test, status, match[3])
        if status in BAD:
            self.begin_body(line, test)

    @table.in_session("test ", r"(?:bin/rails |rails |bin/)test \S+\.rb:\d++$")
    def rerun(self, line: Line, match: Match) -> None:
        if self.scope.owner != self.scope.top:
            self.tree.reruns[self.scope.owner] = line.text
            self.end_body(line.number + 1)
