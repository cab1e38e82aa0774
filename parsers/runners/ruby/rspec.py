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

from logtui.model.containers import JournalQueues
from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import LIST_NUMBERS, seconds_in, tally
from logtui.parsers.runners.listing import BodyLine, ListingRunner, totals_of
from logtui.parsers.text.patterns import lazy

_BEFORE_REASON = lazy(r"Got \d++ failure|(?:[\d.]++\) )?Failure/Error: ")
_AFTER_REASON = lazy(r"# |\(compared using |Diff:|Shared Example Group: ")


class RSpec(ListingRunner):
    runner, title = "rspec", "rspec"
    signs = ("Failures:\n", "(Failures listed here", " (files took ", "error occurred while load")
    before_reason, after_reason = _BEFORE_REASON, _AFTER_REASON

    listing: tuple[Status, int] | None = None  # of the numbered examples, and its title's line

    def forget(self) -> None:
        super().forget()
        self.placeless = JournalQueues(self.tree.journal)  # failed examples, by name

    @on(("Failures:\n", "Pending: ("), r"(Failures):$|Pending: \(Failures listed here")
    def list_begins(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.listing = Status.FAILED if match[1] else Status.SKIPPED, line.number

    @on(LIST_NUMBERS, r"  (\d++)\) (.+?)(?: FIXED)?$")
    def heading(self, line: Line, match: Match) -> None:
        if self.listing is None:
            return
        status, title = self.listing
        if self.session is None:
            if match[1] != "1" or line.number - title > self.body_lines:
                self.listing = None  # the title was some other tool's
                return
            self.begin(line.number)
        test = self.add_test(match[2], status, line.number)
        if status is Status.FAILED:
            self.placeless.push(match[2], test)
        self.begin_body(line, test)

    @on(
        "An error occurred ",
        r"An error occurred (while loading \S+\.rb|in an? `\w++\(:\w++\)` hook)",
    )
    def stray_error(self, line: Line, match: Match) -> None:
        session = self.current_session(line.number)
        name = f"error {match[1]}"
        self.begin_body(line, self.tree.add(Kind.SECTION, session, line.number, name, Status.ERROR))

    @on(" (files took ", r"Finished in ([^()]{1,50}) \(files took ")
    def finished(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.tree.set_duration(self.current_session(line.number), seconds_in(match[1]) or 0)

    @on(" example", r"(\d{1,9}) examples?, (\d{1,9}) failures?(.*)")
    def totals(self, line: Line, match: Match) -> None:
        if self.session is None:
            return
        failed, pending = int(match[2]), tally(match[3]).get("pending", 0)
        self.red |= "outside of examples" in match[3]
        self.conclude(line, totals_of(int(match[1]), failed, pending))

    @on("Failed examples:", r"Failed examples:$")
    def reruns_begin(self, line: Line, match: Match) -> None:
        self.trail(line)

    @on("rspec ", r"(rspec '?(?:\./)?([^\s:\[]++)\S*+) # (.+)")
    def rerun(self, line: Line, match: Match) -> None:
        test = self.placeless.pop(match[3])
        if test is not None:
            self.trail(line)
            self.tree.reruns[test] = match[1]
            self.tree.move(test, self.file(match[2], self.tree.first(test)))

    def reason(self, body: list[BodyLine]) -> BodyLine | None:
        if body and body[0].text.startswith("# "):  # why an example is pending
            return body[0]._replace(text=body[0].text.removeprefix("# "))
        if body and body[0].text == "Failure/Error:":  # a statement of several lines follows
            body = list(dropwhile(lambda line: line.text, body))
        found = super().reason(body)
        return body[0] if found and found.text.startswith("# ") else found  # it has no message

    def session_ended(self, session: int, at: int) -> None:
        super().session_ended(session, at)
        self.listing = None
