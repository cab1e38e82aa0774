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
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.table import in_session
from logtui.parsers.runners.words import LIST_NUMBERS, status_of, tally, totals_in
from logtui.parsers.text.patterns import lazy

# From version 12 it is `#1` or `@low`. The set's values follow, in brackets.
_DATA_SET = (
    r' with data set (?:#\d++|"[^"]*+(?:"[^"]*+"[^"]*+)*?"(?= \(|$))|#\d++|@.+?(?= with data |$)'
)
_DOUBT = "PHPUnit does not print whether its settings let warnings or risky tests fail the run."


class PHPUnit(Runner):
    runner, title = "phpunit", "phpunit"
    after_reason = lazy(r"$|\S{1,500}\.php:\d++$")
    margin = "│├┐┊╵┴ "
    rules = (
        table.header("PHPUnit ", r"PHPUnit \d++\.\d\S*+ (?:by Sebastian|#)"),
        table.heading("✘", r" ?✘ (?P<name>.+)"),
        table.divider(tuple("✔↩☢∅⚠"), r" ?[✔↩☢∅⚠] ."),
        table.divider(("FAILURES!", "ERRORS!"), r"(?:FAILURES|ERRORS)!$"),
        table.divider("Time: ", r"Time: [^,]++, Memory: "),
        table.totals("OK (", r"OK \((?P<counts>\d++ tests?), \d++ assertions?\)"),
    )

    def forget(self) -> None:
        super().forget()
        self.listing: Status | None = None  # of the numbered tests

    @on("There w", r"There w(?:as|ere) \d++ (?:(failure|error|skipped|incomplete)|\w)[\w ]*+:$")
    @on(" triggered ", r"\d++ tests? triggered \d++ [\w ]++:$()")
    def list_begins(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.listing = status_of(match[1]) if match[1] and " suite" not in line.text else None

    @in_session(LIST_NUMBERS, rf"\d++\) (([\w\\]++)(?:::\w++)?(?:{_DATA_SET})?)")
    def heading(self, line: Line, match: Match) -> None:
        if self.listing:
            file = self.file(match[2], line.number)
            self.begin_body(line, self.test(match[1], self.listing, line.number, file))

    @on(", Assertions: ", r"Tests: \d++, Assertions: \d++.*")
    def totals(self, line: Line, match: Match) -> None:
        self.conclude(line, totals_in(match[0]))
        if self.outcome() is Status.PASSED and tally(match[0]).keys() & {"warnings", "risky"}:
            self.tree.set_status(self.session, Status.NONE)
            if self.scope.top == self.scope.root:  # no CI system will say
                self.tree.doubts[self.session] = _DOUBT
