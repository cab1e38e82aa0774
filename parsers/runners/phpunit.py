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
from logtui.parsers.runners.base import LIST_NUMBERS
from logtui.parsers.runners.listing import BodyLine, ListingRunner, totals_of
from logtui.parsers.text.patterns import lazy

_LISTS = {
    "failure": Status.FAILED,
    "error": Status.ERROR,
    "skipped test": Status.SKIPPED,
    "incomplete test": Status.SKIPPED,
}
_COUNT = lazy(r"(?:^|, )([A-Z][a-z]++): (\d{1,9})")
# From version 12 it is `#1` or `@low`. The set's values follow, in brackets.
_DATA_SET = r' with data set (?:#\d++|".*?"(?= \(|$))|#\d++|@.+?(?= with data |$)'
# These fail a run or not by settings that it does not print, and that new projects turn on.
_MAY_FAIL = lazy(r"Warnings: |Risky: ")
_BOX = "│├┐┊╵┴ "
_AFTER_REASON = lazy(r"$|\S{1,500}\.php:\d++$")


class PHPUnit(ListingRunner):
    runner, title = "phpunit", "phpunit"
    signs = ("PHPUnit ", ", Assertions: ")
    after_reason = _AFTER_REASON

    listing: Status | None = None  # of the numbered tests

    @on("PHPUnit ", r"PHPUnit \d++\.\d\S*+ (?:by Sebastian|#)")
    def header(self, line: Line, match: Match) -> None:
        self.begin(line.number)
        self.listing = None

    @on(
        ("There w", " triggered "),
        r"There w(?:as|ere) \d++ ([\w ]{1,60}?)s?:$|\d++ tests? triggered \d++ [\w ]++:$",
    )
    def list_begins(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.end_body(line.number)
            self.listing = _LISTS.get(match[1])

    @on(LIST_NUMBERS, rf"\d++\) (([\w\\]++)(?:::\w++)?(?:{_DATA_SET})?)")
    def heading(self, line: Line, match: Match) -> None:
        if self.session is not None and self.listing:
            file = self.file(match[2], line.number)
            self.begin_body(line, self.test(match[1], self.listing, line.number, file))

    @on(("✘", "✔", "↩", "☢", "∅", "⚠"), r" ?([✘✔↩☢∅⚠]) (.+)")
    def testdox_row(self, line: Line, match: Match) -> None:
        if self.session is None:
            return
        self.end_body(line.number)
        if match[1] == "✘":
            self.begin_body(line, self.test(match[2], Status.FAILED, line.number))

    @on(("FAILURES!", "ERRORS!", "Time: "), r"(?:FAILURES|ERRORS)!$|Time: [^,]++, Memory: ")
    def report_ends(self, line: Line, match: Match) -> None:
        if self.session is not None:
            self.end_body(line.number)

    @on(", Assertions: ", r"Tests: \d++, Assertions: \d++.*")
    def totals(self, line: Line, match: Match) -> None:
        count = {word: int(number) for word, number in _COUNT.findall(match[0])}.get
        skipped = count("Skipped", 0) + count("Incomplete", 0)
        self.conclude(
            line, totals_of(count("Tests", 0), count("Failures", 0), skipped, count("Errors", 0))
        )
        if self.outcome() is Status.PASSED and _MAY_FAIL.search(match[0]):
            self.tree.set_status(self.home, Status.NONE)

    @on("OK (", r"OK \((\d{1,9}) tests?, \d++ assertions?\)")
    def all_passed(self, line: Line, match: Match) -> None:
        self.conclude(line, {Status.PASSED: int(match[1])})

    def reason(self, body: list[BodyLine]) -> BodyLine | None:
        return super().reason([line._replace(text=line.text.lstrip(_BOX)) for line in body])
