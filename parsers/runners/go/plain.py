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
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners.go.events import GoJson
from logtui.parsers.runners.go.package import BOILERPLATE, MESSAGE_MARKERS, Package
from logtui.parsers.runners.runner import MAX_SESSION_GAP, Runner
from logtui.parsers.runners.tool import PastLine, past_lines
from logtui.parsers.runners.words import SECONDS, status_of

# `coverage:` and `exit status 1` can come between a bare PASS or FAIL and the package's line.
LAST_LINES = 4
_PANICS = ("panic: ", "fatal error: ")


class Go(Runner):
    runner, title = "go", "go test"

    package: Package | None = None
    current = 0  # the test that messages belong to
    just_ended: tuple[int, int] | None = None  # a package that awaits its name, and its last line
    named = 0  # the line after the latest package's last
    searched = 0  # for compiler errors, up to this line

    @on("=== ", r"=== (RUN|CONT|NAME|PAUSE) ++(\S++)\s*$")
    def switch(self, line: Line, match: Match) -> None:
        if package := self._package(line):
            if match[1] == "RUN":
                self.current = package.start(match[2], line.number)
            else:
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
            self.current = package.settle(match[2], status, float(match[3]), line.number)
            self.take(line, self.current)
            # A test that passed must not take, and so excuse, a crash that follows it.
            self.scope.focus(self.current if status in BAD else package.group, line.number + 1)

    @on(MESSAGE_MARKERS, r"(panic: test timed out)?")
    def message(self, line: Line, match: Match) -> None:
        package = self._package(line) if match[1] or self.package else None
        if package is None:
            return
        if line.text[:1].isspace():
            if package.read(line, self.current):
                self.take(line, self.current)
        else:
            package.read(line, self.current if self.scope.owner == self.current else package.group)

    @on("s)\n", r"\s++((?:Test|Fuzz|Example)\S*+) \([\dhm.]{1,20}s\)\s*$")
    def hung(self, line: Line, match: Match) -> None:
        """Since Go 1.20, a time-out lists the tests that were running."""
        if self.package and self.package.timeout:
            self.package.hung = self.package.test(match[1], line.number)
            self.take(line, self.package.hung)

    @on(("PASS\n", "FAIL\n"), r"(PASS|FAIL)$")
    def binary_ends(self, line: Line, match: Match) -> None:
        package = self.package
        if package and not package.running:
            self.take(line, package.group)
            self._end(package, status_of(match[1]), line.number + 1)
            self.just_ended = package.group, line.number

    @on(
        ("ok ", "ok\t", "FAIL", "[no test files]"),
        rf"(ok|FAIL|\?)\s++([\w./@~+-]++)\s++(?:({SECONDS}s)\b|\(cached\)"
        r"|\[(build failed|setup failed|no test files)\])",
    )
    def package_ends(self, line: Line, match: Match) -> None:
        if self._is_event(line):
            return
        tree, at = self.tree, line.number
        status = {"ok": Status.PASSED, "?": Status.SKIPPED}.get(match[1], Status.FAILED)
        if status is Status.FAILED and match[4]:
            status = Status.ERROR
        if package := self.package:
            group = package.group
            self.take(line, group)
            self._end(package, status, at + 1)
        else:
            start = self.stop if self.is_near(at) else at
            if self.just_ended and at - self.just_ended[1] <= LAST_LINES:
                group = self.just_ended[0]
            else:
                group = self.loose_file(match[2], at)
                start = start if status is Status.FAILED else at
            self.adopt(start, at + 1, self.scope.owner, group)
            tree.set_status(group, status)
        tree.rename(group, match[2])
        self.time(group, match[3])
        if status is Status.ERROR:
            self._find_compiler_errors(at, group)
        elif status is Status.FAILED and not tree.counts(group)[Status.FAILED]:
            self._find_last_error(at)
        self.just_ended, self.stop, self.named = None, at + 1, at + 1

    def closed(self, group: int, at: int) -> None:
        if self.package and group == self.package.group:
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

    def _end(self, package: Package, status: Status, at: int) -> None:
        package.end(at, status)
        self.scope.close(package.group, at)
        self.stop = at

    def _above(self, start: int, at: int) -> Iterator[PastLine]:
        start = max(start, at - MAX_SESSION_GAP, self.tree.first(self.scope.root))
        return past_lines(self.scope, start, at)

    def _find_compiler_errors(self, at: int, package: int) -> None:
        """They come under `# package`, perhaps before the results of other packages."""
        first = at
        for heading, line in pairwise(self._above(self.searched, at)):
            if heading.text.startswith("# ") and not line.text.startswith("#"):
                self.explain(line, kinds.COMPILE_ERROR, weights.STATED)
                first = min(first, heading.number)
        self.adopt(first, at, self.scope.owner, package)
        self.searched = at

    def _find_last_error(self, at: int) -> None:
        """No test failed, so the process died: of a panic, or after `log.Fatal`."""
        said = [line for line in self._above(self.named, at) if not BOILERPLATE.match(line.text)]
        panic = next((line for line in said if line.text.startswith(_PANICS)), None)
        if panic and "test timed out" not in panic.text:
            self.explain(panic, "panic", weights.STATED)
        elif not panic and said and at - said[-1].number <= LAST_LINES:
            self.explain(said[-1], kinds.TEST_FAILURE, weights.HINT)
