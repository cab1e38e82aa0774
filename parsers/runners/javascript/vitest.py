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

from logtui.model.containers import JournalQueues
from logtui.model.status import Kind, Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.base import SECONDS, WORD_ENDS, seconds_in, tally
from logtui.parsers.runners.listing import ListingRunner
from logtui.parsers.text.patterns import lazy

_MARKS = {"✓": Status.PASSED, "×": Status.FAILED, "↓": Status.SKIPPED, "□": Status.SKIPPED}
_PROJECT = r"(?:\|(?P<project>[^|]{1,80}+)\| | (?P<badge>\S[^>]{0,80}?)  )?"
_FILE = r"(?P<file>[^\s>][^>]{0,300}?\.(?:[cm]?[jt]sx?|vue|svelte))"
_NOTES = lazy(r"(?: {1,2}(?P<took>\d{1,9}ms))?(?: \(retry x(?P<retries>\d{1,4})\))?$")
_AFTER_REASON = lazy(r"$|❯ |⎯|at ")


class Vitest(ListingRunner):
    runner, title = "vitest", "vitest"
    signs = (
        *("RUN  v", *(f"RUN {colour}" for colour in WORD_ENDS[1:])),
        *("Test Files ", " Failed Tests ", " Failed Suites "),
    )
    after_reason = _AFTER_REASON

    def forget(self) -> None:
        super().forget()
        self.listed_file = ""  # of the last file's row
        self.headless = JournalQueues(self.tree.journal)  # failed rows, by file and last title
        self.in_suites = False  # the headings are those of files and suites, not of tests

    @on("RUN ", r" *+RUN ++v\d++\.\d++\.\d")
    def header(self, line: Line, match: Match) -> None:
        self.begin(line.number)

    @on(("stdout", "stderr"), rf"std(?:out|err) \| {_FILE}(?: > |$)")
    def output(self, line: Line, match: Match) -> None:
        if self.session is not None and not self.explaining:
            file = self.file(match["file"], line.number)
            passed = self.tree.status(file) is Status.PASSED  # it would excuse a crash
            self.scope.focus(self.session if passed else file, line.number)

    @on(
        " test",
        rf" *+(?P<mark>[✓❯↓]) {_PROJECT}{_FILE} ++\((?P<counts>\d++ tests?[^()]*+)\)(?P<took>.*)",
    )
    def file_row(self, line: Line, match: Match) -> bool:
        if self.session is None:
            return False
        tree, counts = self.tree, tally(match["counts"])
        self.end_body(line.number)
        self.listed_file = match["file"]
        file = self.file(match["file"], line.number)
        skipped = counts.get("skipped", 0) + counts.get("todo", 0)
        run = counts.get("tests", counts.get("test", 0)) - skipped
        tree.count(file, Status.PASSED, max(run - counts.get("failed", 0), 0))
        tree.count(file, Status.SKIPPED, skipped)
        if took := seconds_in(match["took"]):
            tree.set_duration(file, took)
        if match["mark"] == "❯":
            tree.set_status(file, Status.FAILED)
            self.scope.focus(file, line.number)
        elif match["mark"] == "✓" and tree.status(file) is Status.NONE:  # in any other project
            tree.set_status(file, Status.PASSED)
        self.take(line, file)
        return True

    @on(tuple(_MARKS), rf" *+(?P<mark>[✓×↓□]) (?:{_PROJECT}{_FILE} > )?(?P<title>.+)")
    def test_row(self, line: Line, match: Match) -> None:
        path, status = match["file"] or self.listed_file, _MARKS[match["mark"]]
        notes = _NOTES.search(match["title"][-40:])
        if self.session is None or not path or notes is None:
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
        self.result(line, test, status, seconds_in(notes["took"]))
        if status is Status.FAILED:
            self.headless.push((path, title.rpartition(" > ")[2]), test)
            self.scope.focus(test, line.number)

    @on((" Failed Tests ", " Failed Suites "), r"\S++ ++Failed (Tests|Suites) \d++ ++\S++$")
    def failures(self, line: Line, match: Match) -> None:
        self.end_body(line.number)
        if not self.is_current():
            self.begin(line.number)
        self.in_suites = match[1] == "Suites"

    @on("FAIL", rf" *+FAIL  ?{_PROJECT}{_FILE}(?: > (?P<title>.+)| \[ .+ \]$)")
    def heading(self, line: Line, match: Match) -> bool:
        if not self.is_current():
            return False
        path, title = match["file"], match["title"]
        group = file = self.file(path, line.number)
        if self.in_suites or not title:
            self.tree.set_status(file, Status.ERROR)
            self.fail_run()
        else:
            name = _name(match, path, title)
            listed = self.headless.pop((path, title.rpartition(" > ")[2]))
            group = listed or self.test(name, Status.FAILED, line.number, file)
            self.tree.rename(group, name)
            self.tests[name] = group
        alike = self.explaining if len(self.body) == 1 else []
        self.begin_body(line, *alike, group)
        return True

    @on("]⎯", r"⎯++\[\d++/\d++\]⎯")
    def body_ends(self, line: Line, match: Match) -> None:
        self.end_body(line.number + 1)

    @on(
        (" Unhandled ", " Uncaught Exception ", " Startup Error "),
        r"⎯++ ++(Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error) ++⎯",
    )
    def stray_error(self, line: Line, match: Match) -> None:
        if self.is_current():
            self.fail_run()
            group = self.tree.add(Kind.SECTION, self.home, line.number, match[1], Status.ERROR)
            self.begin_body(line, group)

    @on("Test Files ", r" *+Test Files  ++(\d.*)")
    def files_total(self, line: Line, match: Match) -> bool:
        self.end_body(line.number)
        self.current_session(line.number)
        self.red |= "failed" in tally(match[1])
        return True

    @on("Tests ", r" *+Tests  ++(\d.*\)$|no tests)")
    def tests_total(self, line: Line, match: Match) -> None:
        if self.session is None:
            return
        totals, flaky = tally(match[1]), self.tree.counts(self.home)[Status.FLAKY]
        self.conclude(
            line,
            {
                Status.PASSED: totals.get("passed", 0) - flaky,
                Status.FAILED: totals.get("failed", 0),
                Status.XFAILED: totals.get("expected", 0),
                Status.SKIPPED: totals.get("skipped", 0) + totals.get("todo", 0),
            },
        )

    @on(
        ("Errors ", "Start at ", "Duration "),
        rf" *+(?:(Errors)  \d|Start at  \d|Duration  ({SECONDS}m?s))",
    )
    def after_footer(self, line: Line, match: Match) -> None:
        if self.trail(line) is None:
            return
        if match[1]:
            self.fail_run()
        elif took := seconds_in(match[2]):
            self.tree.set_duration(self.home, took)


def _name(match: Match, file: str, title: str) -> str:
    project = match["project"] or match["badge"]
    return f"[{project}] {file} > {title}" if project else f"{file} > {title}"
