r"""PHPUnit.

    PHPUnit 9.6.7 by Sebastian Bergmann and contributors.
    .F.                                                  3 / 3 (100%)
    There was 1 failure:
    1) Shop\CartTest::testTax with data set "low" (11)
    Failed asserting that 11 is identical to 12.
    FAILURES!
    Tests: 3, Assertions: 3, Failures: 1.

A green run ends with `OK (3 tests, 3 assertions)`. Warnings, deprecations and risky tests have
lists of the same form. With `--testdox` a failure is ` ✘ Tax`, and its body is behind `│`.
"""

from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import LIST_NUMBERS, tally, totals_in
from logtui.parsers.text.patterns import lazy

# From version 12 it is `#1` or `@low`. The set's values follow, in brackets.
_DATA_SET = (
    r' with data set (?:#\d++|"[^"]*+(?:"[^"]*+"[^"]*+)*?"(?= \(|$))|#\d++|@.+?(?= with data |$)'
)
_NUMBERED = rf"\d++\) (?P<name>(?P<file>[\w\\]++)(?:::\w++)?(?:{_DATA_SET})?)"
_OF_TESTS = r"(?P<status>failure|error|skipped|incomplete)(?!.* suite)"
_DOUBT = "PHPUnit does not print whether its settings let warnings or risky tests fail the run."


class PHPUnit(Runner):
    runner, title = "phpunit", "phpunit"
    after_reason = lazy(r"$|\S{1,500}\.php:\d++$")
    margin = "│├┐┊╵┴ "
    rules = (
        table.header("PHPUnit ", r"PHPUnit \d++\.\d\S*+ (?:by Sebastian|#)"),
        table.title("There w", rf"There w(?:as|ere) \d++ (?:{_OF_TESTS}|\w)[\w ]*+:$"),
        table.title(" triggered ", r"\d++ tests? triggered \d++ [\w ]++:$"),
        table.heading(LIST_NUMBERS, _NUMBERED, when=lambda self: self.is_open and self.listing),
        table.heading("✘", r" ?(?P<status>✘) (?P<name>.+)"),
        table.divider(tuple("✔↩☢∅⚠"), r" ?[✔↩☢∅⚠] ."),
        table.divider(("FAILURES!", "ERRORS!"), r"(?:FAILURES|ERRORS)!$"),
        table.divider("Time: ", r"Time: [^,]++, Memory: "),
        table.totals("OK (", r"OK \((?P<counts>\d++ tests?), \d++ assertions?\)"),
    )

    @on(", Assertions: ", r"Tests: \d++, Assertions: \d++.*")
    def totals_with_issues(self, line: Line, match: Match) -> None:
        self.conclude(line, totals_in(match[0]))
        if self.outcome() is Status.PASSED and tally(match[0]).keys() & {"warnings", "risky"}:
            self.tree.set_status(self.session, Status.NONE)
            if self.scope.top == self.scope.root:  # no CI system will say
                self.tree.doubts[self.session] = _DOUBT
