"""Vitest.

     RUN  v4.1.0 /src/shop
     ❯ src/cart.test.js (2 tests | 1 failed) 32ms
         × adds tax 19ms
     ✓ src/tax.test.js > is flat 1ms
    ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯
     FAIL  src/cart.test.js > cart > adds tax
    AssertionError: expected 11 to be 12
    ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯
     Test Files  1 failed | 1 passed (2)
          Tests  1 failed | 2 passed (3)

The default reporter has a row for each file, with parts of names under it. The verbose one has a
row for each test. Tests that fail alike have their headings over one body.
"""

from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import SECONDS, status_of, totals_in
from logtui.parsers.text.patterns import lazy

_PROJECT = r"(?:\|(?P<project>[^|]{1,80}+)\| | (?P<badge>\S[^>]{0,80}?)  )?"
_FILE = r"(?P<file>[^\s>][^>]{0,300}?\.(?:[cm]?[jt]sx?|vue|svelte))"
_NOTES = lazy(r"(?: {1,2}(?P<took>\d{1,9}ms))?(?: \(retry x(?P<retries>\d{1,4})\))?$")


class Vitest(Runner):
    runner, title = "vitest", "vitest"
    after_reason = lazy(r"$|❯ |⎯|at ")
    rules = (
        table.header("RUN ", r" *+RUN ++v\d++\.\d++\.\d"),
        table.subtotal("Test Files ", r" *+Test Files  ++\d++(?P<red> failed)?"),
        table.trailer("Errors ", r" *+(?P<red>Errors)  \d"),
        table.trailer("Start at ", r" *+Start at  \d"),
        table.trailer("Duration ", rf" *+Duration  (?P<took>{SECONDS}m?s)"),
    )

    @table.in_session(("stdout", "stderr"), rf"std(?:out|err) \| {_FILE}(?: > |$)")
    def output(self, line: Line, match: Match) -> None:
        if not self.body:
            file = self.file(match["file"], line.number)
            passed = self.tree.status(file) is Status.PASSED  # it would excuse a crash
            self.scope.focus(self.session if passed else file, line.number)

    @table.in_session(
        " test",
        rf" *+(?P<mark>[✓❯↓]) {_PROJECT}{_FILE} ++\((?P<counts>\d++ tests?[^()]*+)\)(?P<took>.*)",
    )
    def file_row(self, line: Line, match: Match) -> bool:
        self.end_body(line.number)
        self.file_name, totals = match["file"], totals_in(match["counts"])
        file = self.file(match["file"], line.number)
        for status in (Status.PASSED, Status.SKIPPED):
            self.tree.count(file, status, totals[status])
        status = self.tree.status(file)  # in any other project
        if match["mark"] == "❯":
            status = Status.FAILED
            self.scope.focus(file, line.number)
        elif match["mark"] == "✓":
            status = status or Status.PASSED
        self.state(line, file, status, match["took"])
        return True

    @table.in_session(tuple("✓×↓□"), rf" *+([✓×↓□]) (?:{_PROJECT}{_FILE} > )?(?P<title>.+)")
    def test_row(self, line: Line, match: Match) -> None:
        path, status = match["file"] or self.file_name, status_of(match[1])
        notes = _NOTES.search(match["title"][-40:])
        if not path or notes is None:
            return
        file, retries = self.file(path, line.number), int(notes["retries"] or 0)
        if not match["file"] and status is not Status.FAILED:  # its file's row has counted it
            if not retries:
                self.take(line, file)
                return
            self.tree.count(file, status, -1)
        title = match["title"].removesuffix(notes[0])
        test = self.add_test(_name(match, path, title), status, line.number, file)
        self.attempts.failed_unseen(test, retries)
        self.result(line, test, status, notes["took"])
        if status is Status.FAILED:
            self.awaited.push((file, title.rpartition(" > ")[2]), test)
            self.scope.focus(test, line.number)

    @on((" Failed Tests ", " Failed Suites "), r"\S++ ++Failed (Tests|Suites) \d++ ++\S++$")
    def list_begins(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        self.begin_unless_current(line.number)
        self.listing = Status.ERROR if match[1] == "Suites" else Status.FAILED

    @on(
        "FAIL",
        rf" *+FAIL  ?{_PROJECT}{_FILE}(?: > (?P<title>.+)| \[ .+ \]$)",
        when=Runner.is_current,
    )
    def heading(self, line: Line, match: Match) -> bool:
        at, title = line.number, match["title"]
        group = file = self.file(match["file"], at)
        if self.listing is Status.ERROR or not title:
            self.tree.set_status(file, Status.ERROR)
            self.fail_run()
        else:
            key = file, title.rpartition(" > ")[2]
            group = self.failed_test(_name(match, match["file"], title), at, file, key)
        alike = self.body.groups if self.body and self.body.heading == at - 1 else ()
        self.begin_body(line, *alike, group)
        return True

    @on("]⎯", r"⎯++\[\d++/\d++\]⎯")
    def body_ends(self, line: Line, match: Match) -> None:
        self.end_body(line.number + 1)

    @on(
        (" Unhandled ", " Uncaught Exception ", " Startup Error "),
        r"⎯++ ++(Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error) ++⎯",
    )
    def error(self, line: Line, match: Match) -> None:
        if self.is_current():
            self.stray_error(line, match[1], Status.ERROR)

    @table.in_session("Tests ", r" *+Tests  ++(\d.*\)$|no tests)")
    def run_ends(self, line: Line, match: Match) -> None:
        self.conclude(line, {Status.SKIPPED: 0, **totals_in(match[1])})

    def session_ended(self, at: int) -> None:
        self.file_name = ""


def _name(match: Match, file: str, title: str) -> str:
    project = match["project"] or match["badge"]
    return f"[{project}] {file} > {title}" if project else f"{file} > {title}"
