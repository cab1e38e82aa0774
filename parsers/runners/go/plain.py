"""`go test`, with and without `-v`.

    === RUN   TestTotal
    === RUN   TestTotal/discount
    === CONT  TestTotal/discount
        cart_test.go:14: total = 90, want 85
    --- FAIL: TestTotal (0.00s)
        --- FAIL: TestTotal/discount (0.02s)
    FAIL
    FAIL<TAB>example.com/shop/cart<TAB>0.052s
    ok  <TAB>example.com/shop/tax<TAB>(cached)

A package is named only by its last line. Without `-v`, only failed tests are printed, each before
its messages. Parents and subtests each count.
"""

from collections.abc import Iterator
from itertools import pairwise

from logtui.model import kinds, weights
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.go.events import GoJson
from logtui.parsers.runners.go.package import BOILERPLATE, MESSAGE_MARKERS, PANICS, Package
from logtui.parsers.runners.runner import MAX_SESSION_GAP, Runner
from logtui.parsers.runners.tool import PastLine, past_lines
from logtui.parsers.runners.words import SECONDS, status_of

# `coverage:` and `exit status 1` can come between a bare PASS or FAIL and the package's line.
LAST_LINES = 4


class Go(Runner):
    runner, title = "go", "go test"

    package: Package | None = None
    current = 0  # the test that messages belong to
    nameless = 0  # a package that has printed its bare PASS or FAIL
    named = 0  # the line after the latest package's last
    searched = 0  # for compiler errors, up to this line

    @on("=== ", r"=== (RUN|CONT|NAME|PAUSE) ++(\S++)\s*$")
    def switch(self, line: Line, match: Match) -> None:
        if package := self._package(line):
            if match[1] == "RUN":
                package.start(match[2], line.number)
            self.current = package.tests.get(match[2], package.group)
            self.scope.focus(self.current, line.number)

    @on(
        ("--- PASS: ", "--- FAIL: ", "--- SKIP: "),
        rf"--- (PASS|FAIL|SKIP): (\S{{1,4096}}+) \(({SECONDS}) ?s(?:econds)?\)\s*$",
        anywhere=True,
    )
    def row(self, line: Line, match: Match) -> None:
        glued = line.text[: match.start()].strip()
        if glued and not (self.package and match[2] in self.package.tests) and glued[-1] in ":|]":
            return  # quoted in another test's message, or behind another tool's prefix
        if package := self._package(line):
            status = status_of(match[1])
            self.current = package.settle(match[2], status, line.number)
            self.tree.set_duration(self.current, float(match[3]))
            self.take(line, self.current)
            # A test that passed must not take, and so excuse, a crash that follows it.
            self.scope.focus(self.current if status in BAD else package.group, line.number + 1)

    @on(MESSAGE_MARKERS, r"(panic: test timed out)?")
    def message(self, line: Line, match: Match) -> None:
        package = self._package(line) if match[1] else self.package
        if package and not line.text[:1].isspace():
            package.read(line, self.current if self.scope.owner == self.current else package.group)
        elif package and package.read(line, self.current):
            self.take(line, self.current)

    @on("s)\n", r"\s++((?:Test|Fuzz|Example)\S*+) \([\dhm.]{1,20}s\)\s*$")
    def hung(self, line: Line, match: Match) -> None:
        """Since Go 1.20, a time-out lists the tests that were running."""
        package = self.package
        if package and package.timeout:
            test = package.test(match[1], line.number)
            package.timeout = package.timeout._replace(group=test)
            self.take(line, test)

    @on(("PASS\n", "FAIL\n"), r"(PASS|FAIL)$")
    def binary_ends(self, line: Line, match: Match) -> None:
        if self.package and not self.package.running:
            self.nameless = self._end(self.package, status_of(match[1]), line)

    @on(
        ("ok ", "ok\t", "FAIL", "[no test files]"),
        rf"(ok|FAIL|\?)\s++([\w./@~+-]++)\s++(?:({SECONDS}s)\b|\(cached\)"
        r"|\[(build failed|setup failed|no test files)\])",
    )
    def package_ends(self, line: Line, match: Match) -> None:
        if self._is_event(line):
            return
        at, failed = line.number, Status.ERROR if match[4] else Status.FAILED
        status = {"ok": Status.PASSED, "?": Status.SKIPPED}.get(match[1], failed)
        if self.package:
            group = self._end(self.package, status, line)
        elif self.nameless and at - self.stop < LAST_LINES:
            group = self.nameless
            self.adopt(self.stop, at, group)
        else:
            start = self.stop if status is Status.FAILED and self.is_near(at) else at
            group = self.loose_file(match[2], at)
            self.adopt(start, at, group)
        self.tree.rename(group, match[2])
        self.state(line, group, status, match[3])
        if status is Status.ERROR:
            self._find_compiler_errors(at, group)
        elif status is Status.FAILED and not self.tree.counts(group)[Status.FAILED]:
            self._find_last_error(at)
        self.nameless, self.stop, self.named = 0, at + 1, at + 1

    def closed(self, group: int, at: int) -> None:
        if self.package:
            self.package.end(at, None, self.scope.at_end)
            self.package = None

    def _is_event(self, line: Line) -> bool:
        events = self.scope.peer(GoJson)
        return events is not None and events.latest == line.number

    def _package(self, line: Line) -> Package | None:
        if self.package is None and not self._is_event(line):
            self.current = self.loose_file("go package", line.number)
            self.package = Package(self.scope, self.current)
            self.scope.enter(self, self.current, line.number)
        return self.package

    def _end(self, package: Package, status: Status, line: Line) -> int:
        self.take(line, package.group)
        self.stop = line.number + 1
        package.end(self.stop, status)
        self.scope.close(package.group, self.stop)
        return package.group

    def _above(self, start: int, at: int) -> Iterator[PastLine]:
        return past_lines(self.scope, max(start, at - MAX_SESSION_GAP), at)

    def _find_compiler_errors(self, at: int, package: int) -> None:
        """They come under `# package`, perhaps before the results of other packages."""
        for heading, line in pairwise(self._above(self.searched, at)):
            if heading.text.startswith("# ") and not line.text.startswith("#"):
                self.explain(line, kinds.COMPILE_ERROR, weights.STATED)
                self.adopt(heading.number, at, package)
        self.searched = at

    def _find_last_error(self, at: int) -> None:
        """No test failed, so the process died: of a panic, or after `log.Fatal`."""
        said = [line for line in self._above(self.named, at) if not BOILERPLATE.match(line.text)]
        panic = next((line for line in said if line.text.startswith(PANICS)), None)
        if panic and "test timed out" not in panic.text:
            self.explain(panic, "panic", weights.STATED)
        elif not panic and said and at - said[-1].number <= LAST_LINES:
            self.explain(said[-1], kinds.TEST_FAILURE, weights.HINT)
