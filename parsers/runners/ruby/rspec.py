"""RSpec.

    Failures:
      1) Cart adds tax
         Failure/Error: expect(total).to eq(12)

           expected: 12
                got: 11
         # ./spec/cart_spec.rb:3:in `block (2 levels) in <top (required)>'
    Finished in 0.01591 seconds (files took 0.10532 seconds to load)
    5 examples, 1 failure, 1 pending
    Failed examples:
    rspec ./spec/cart_spec.rb:3 # Cart adds tax

Nothing marks the start, so the fold holds only the report. parallel_tests adds up the totals of its
processes on a line of the same form, but with no `Finished` before it.
"""

from itertools import dropwhile

from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import LIST_NUMBERS
from logtui.parsers.text.patterns import lazy

# A list's first example comes within this many lines of its title.
MAX_TITLE_GAP = 40


class RSpec(Runner):
    runner, title = "rspec", "rspec"
    before_reason = lazy(r"Got \d++ failure|(?:[\d.]++\) )?Failure/Error: ")
    after_reason = lazy(r"# |\(compared using |Diff:|Shared Example Group: ")
    rules = (
        table.title("Failures:\n", r"(?P<status>Failures):$"),
        table.title("Pending: (", r"(?P<status>Pending): \(Failures listed here"),
        table.subtotal(" (files took ", r"Finished in (?P<took>[^()]{1,50}) \(files took "),
        table.totals(
            " example",
            r"(?P<counts>\d++ examples?, \d++ failures?(?:, \d++ pending)?)"
            r"(?P<red>.{0,99} outside of examples)?",
            when=table.is_open,
        ),
        table.trailer("Failed examples:"),
    )

    @on(LIST_NUMBERS, r"  (\d++)\) (.+?)(?: FIXED)?$")
    def heading(self, line: Line, match: Match) -> None:
        at, status = line.number, self.listing
        if not self.is_open and (match[1] != "1" or at - self.title_line > MAX_TITLE_GAP):
            self.listing = None  # the title was some other tool's
        elif status:
            self.carry_on(at)
            test, self.listing = self.add_test(match[2], status, at), status
            if status is Status.FAILED:
                self.awaited.push(match[2], test)  # only its rerun command names its file
            self.begin_body(line, test)

    @on(
        "An error occurred ", r"An error occurred (while loading \S+\.rb|in an? `\w+\(:\w+\)` hook)"
    )
    def error(self, line: Line, match: Match) -> None:
        self.carry_on(line.number)
        self.stray_error(line, f"error {match[1]}", Status.ERROR)

    @on("rspec ", r"(rspec '?(?:\./)?([^\s:\[]++)\S*+) # (.+)")
    def rerun(self, line: Line, match: Match) -> None:
        if test := self.awaited.pop(match[3]):
            self.trail(line)
            self.tree.reruns[test] = match[1]
            self.tree.move(test, self.file(match[2], self.tree.first(test)))

    def reason(self, body: list[PastLine]) -> PastLine | None:
        if body and body[0].text.startswith("# "):  # why an example is pending
            return body[0]._replace(text=body[0].text.removeprefix("# "))
        if body and body[0].text == "Failure/Error:":  # a statement of several lines follows
            body = list(dropwhile(lambda line: line.text, body))
        found = super().reason(body)
        return body[0] if found and found.text.startswith("# ") else found  # it has no message

    def session_ended(self, at: int) -> None:
        self.listing = None
