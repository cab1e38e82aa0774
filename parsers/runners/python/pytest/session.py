"""What is known about one pytest session, and how its report is matched to its tests.

With `-v` each test is named as it runs. Among dots, a test gets its name late: first a title from
its part of the report, with a guess at its file, then its id from the short summary.
"""

from collections import Counter

from logtui.model import weights
from logtui.model.containers import JournalDict, JournalQueues
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import Parser
from logtui.parsers.runners.python.pytest.ids import file_of, name_from, split_id, title_of
from logtui.parsers.runners.python.pytest.tally import Tally
from logtui.parsers.runners.python.reasons import kind_of
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.session import Session
from logtui.parsers.runners.tool import past_lines
from logtui.parsers.runners.words import status_of
from logtui.parsers.text.patterns import lazy

RESULTS = {
    word: status_of(word)
    for word in ("PASSED", "FAILED", "ERROR", "SKIPPED", "XFAIL", "XPASS", "xfail")
}
WORDS = (*RESULTS, "RERUN", "SUBPASS", "SUBFAIL", "SUBSKIP")
# The sections of the report that have a part for each test. A rerun alone makes a test flaky.
PARTS = {
    "FAILURES": Status.FAILED,
    "ERRORS": Status.ERROR,
    "RERUNS": Status.FLAKY,
    "PASSES": Status.PASSED,
    "XFAILURES": Status.XFAILED,
    "XPASSES": Status.XPASSED,
}
# A summary row cuts its reason to fit, but keeps at least this many characters.
SHORTEST_REASON = 6
_LOCATED = lazy(r"(?:[A-Z]:)?(?:[^\s:]++ ){0,8}+[^\s:]++:\d++: (.+)")


class PytestSession(Session):
    runner = "pytest"

    def __init__(self, parser: Parser, at: int, host: Run | None) -> None:
        super().__init__(parser, at, host)
        self.has_header = False
        self.root_directory = ""
        self.selected = 0  # how many tests it set out to run, if it said so plainly
        self.capturing = False  # it shows percentages, so the tests' output is not passing by
        self.red = False  # it fails whatever the footer says
        self.interrupted = False
        self.calls_errors_failed = False  # in its summary, as pytest-sugar does
        self.had_reruns = False  # by its footer
        self.timed = False  # each result states its duration
        self.banner = ""  # the title of the report's current section
        self.heading = at  # the line of the last banner, or of the last part's title
        self.after_rerun = False  # the last dot was an R
        self.dotted_passes = 0
        journal = self.tree.journal
        self.flaky_passes = JournalDict[int, bool](journal)  # which of those, from 1, followed an R
        self.early_rerun: int | None = None  # the line of a RERUN whose id is not in the log
        self.workers: dict[str, tuple[str, int]] = {}  # each one's last test
        self.crashed_workers: dict[str, int] = {}  # the line that says so
        self.tally = Tally(self.tree, self.group)
        # How often each status was given to a named test: as it ran, in parts and in summary rows.
        self.results: Counter[Status] = Counter()
        self.parts: Counter[Status] = Counter()
        self.rows: Counter[Status] = Counter()
        self._due = JournalQueues(journal)  # attempts whose part is to come, by status and title
        self._guessed = JournalQueues(journal)  # tests whose id is to come, by status and title
        self._one_liners = JournalQueues(journal)  # lines, by how their reasons start
        self._titled = JournalDict[str, int](journal)
        self._late = JournalDict[int, Status](journal)  # named late; what the footer counts each as
        self._titles_indexed = False

    def expect_part(self, name: str, test: int, status: Status) -> None:
        title = title_of(name)
        self._due.push((status, title), self.run.latest(test))
        self._titled[title] = test

    def expects_part(self, title: str) -> bool:
        return any(self._due.peek((status, title)) is not None for status in BAD)

    def owner_of_part(self, title: str, status: Status, at: int, *, teardown: bool) -> int | None:
        """The test or attempt that a part of the report is about."""
        self.parts[status] += 1
        if (attempt := self._due.pop((status, title))) is not None:
            return self.run.resolve(attempt)
        whole, subtest = split_id(title)
        if title in self._titled or not subtest.startswith(("[", "(")):
            whole, subtest = title, ""
        test = self._titled.get(whole)
        if test is None and self.tests:
            self._index_titles()
            test = self._titled.get(whole)
        # Two files can each have a failing test of the same title.
        if test is None or (not subtest and self._late.get(test) is status and status in BAD):
            if self.tests and status not in BAD:
                return None
            test = self._guess(whole, status, at)
        if test in self._late:
            self._count_late(test, Status.PASSED if subtest or teardown else status)
            self._guessed.push((status, whole), test)
        if status in BAD or test in self._late:
            self._conclude(test, status)
        return self.run.latest(test)

    def owner_of_row(self, name: str, status: Status, at: int, *, subtest: bool) -> int | None:
        """The test that a row of the summary is about."""
        run, title = self.run, title_of(name)
        if self.calls_errors_failed and self._guessed.peek((Status.ERROR, title)) is not None:
            status = Status.ERROR
        self.rows[status] += 1
        flaky = status is Status.PASSED and self._passed_after_rerun(self.rows[status])
        test = run.known.get(name)
        guess = None
        if test is None or test in self._late:
            guess = self._guessed.pop((status, title))
        if test is None and guess is not None:
            test = self._give_id(guess, name, at)
        elif test is None:
            titled = self._titled.get(title, 0)
            # Its only part was about its teardown or a subtest, or this row is about a rerun.
            elsewhere = self._late.get(titled) is Status.PASSED or status is Status.FLAKY
            if elsewhere and titled in self._late and self._is_guess(titled):
                test = self._give_id(titled, name, at)
        if test is None and self.tests:
            test = run.find(name, file_of(name))
        if test is None:
            if self.tests and status not in BAD:
                return None
            test = self.add_late(name, status, at)
            self.expect_part(name, test, status)  # before version 4, the summary came first
        if test in self._late and guess is None:
            self._count_late(test, Status.PASSED if subtest else status)
        if status in BAD or test in self._late:
            self._conclude(test, Status.FLAKY if flaky else status)
        return test

    def expect_one_liners(self, start: int, stop: int) -> None:
        """`--tb=line` gives each failure no title, and ends it with `path:line: reason`."""
        for number, text in past_lines(self.scope, start, stop):
            if located := _LOCATED.match(text):
                self._one_liners.push(located[1][:SHORTEST_REASON], number)

    def claim_one_liner(self, test: int, message: str) -> None:
        """A summary row starts as the reason does, but may be cut short."""
        line = self._one_liners.pop(message[:SHORTEST_REASON])
        if line is not None and (located := _LOCATED.match(self.tree.lines.text(line))):
            self.scope.claim(line, line + 1, self.run.latest(test))
            self.tree.report(
                FailureLine(line, located[1], kind_of(located[1]), weight=weights.REASON)
            )

    def add_late(self, name: str, status: Status, at: int) -> int:
        file = self.run.file(file_of(name), at)
        test = self._add_late(name, file, status, at)
        self.run.known[name] = test
        return test

    def settle(self, footer: Counter[Status]) -> None:
        """Make the counts agree with the footer, which counts results rather than tests."""
        late = Counter(self._late.values())
        named_or_red = self.tests or self._late or footer.keys() & BAD
        if self.had_reruns and self.parallel and not named_or_red:
            # Workers' dots do not say how many tests shared the reruns, but it was at least one.
            self.tally.settle(Status.FLAKY, 1)
        unnamed_passes = footer[Status.PASSED] - late[Status.PASSED] - late[Status.FLAKY]
        self.tally.settle(Status.FLAKY, min(self.tally.total(Status.FLAKY), unnamed_passes))
        flaky = late[Status.FLAKY] + self.tally.total(Status.FLAKY)
        for status in set(RESULTS.values()):
            if status in BAD:
                named = max(self.results[status], self.parts[status], self.rows[status])
            else:
                named = self.results[status] + late[status]
            if status is Status.PASSED:
                named += flaky
            self.tally.settle(status, footer[status] - named)
        if self.selected and footer[Status.ERROR] and not (self.parts or self.tests):
            # With no tracebacks, only the total shows which errors came after a pass.
            surplus = len(self._late) + sum(map(self.tally.total, Status)) - self.selected
            surplus = min(max(surplus, 0), footer[Status.ERROR])
            self.tally.settle(Status.PASSED, self.tally.total(Status.PASSED) - surplus)

    def _passed_after_rerun(self, row: int) -> bool:
        """`-rA` lists the passes in the order of their dots."""
        named = self.rows[Status.FLAKY] or self.parts[Status.FLAKY]
        return row in self.flaky_passes and self.has_header and self.capturing and not named

    def _conclude(self, test: int, status: Status) -> None:
        if self.running:
            self.running.pop(self.tree.name(test), None)
        self.run.record(test, status)

    def _guess(self, title: str, status: Status, at: int) -> int:
        file = self.tally.first_file(status) or self.group
        name = title if file == self.group else name_from(self.tree.name(file), title)
        test = self._add_late(name, file, status, at)
        self._titled[title] = test
        return test

    def _add_late(self, name: str, file: int, status: Status, at: int) -> int:
        self.tally.take(file, status)
        test = self.tree.add_test(file, at, name, self.run.number, status)
        self._late[test] = Status.NONE
        return test

    def _is_guess(self, test: int) -> bool:
        return self.run.known.get(self.tree.name(test)) != test

    def _count_late(self, test: int, status: Status) -> None:
        if self._late[test] not in BAD:
            self._late[test] = status

    def _give_id(self, test: int, name: str, at: int) -> int:
        file = self.run.file(file_of(name), self.tree.first(test))
        self.tree.rename(test, name)
        if file != self.tree.parent(test):
            self.tree.move(test, file)
        self.run.known[name] = test
        return test

    def _index_titles(self) -> None:
        if not self._titles_indexed:
            self._titles_indexed = True
            for file in (self.group, *self.run.files.values()):
                self.run.index(file)
            for name, test in self.run.known.items():
                if (title := title_of(name)) not in self._titled:
                    self._titled[title] = test
