"""What pytest and unittest have in common: one process runs tests, then reports on them.

On its own, a session is a section that holds its files. Under a script such as run_test.py it is
*hosted*: its tests join the script's file, and if it ran just one, that test gets all its lines.
"""

from itertools import islice
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from logtui.model.failure import FailureLine
from logtui.model.status import Kind, Status
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.python.reasons import report_reason
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.tool import ToolParser, past_lines
from logtui.parsers.text.patterns import lazy

# More than any machine has workers. Past it, the oldest test's result is taken to be lost.
MAX_RUNNING = 1024
# How far below a crash its stack may name the test.
MAX_STACK_LINES = 2000

_TEST_FRAME = lazy(r'\s*+File "([^"]++)", line \d++,? in (test\w*+)')
_UNFINISHED, _PASSED, _TEST = Status.UNFINISHED, Status.PASSED, Kind.TEST
_GREEN = _PASSED, Status.NONE


class ReportPart(NamedTuple):
    """A test's traceback, in the report."""

    start: int
    weight: int
    kind: str = ""


class Session:
    runner: ClassVar[str]

    def __init__(self, parser: Parser, at: int, host: Run | None) -> None:
        self.scope = scope = parser.scope
        self.tree = tree = parser.tree
        if host is None:
            self.run = Run(scope, scope.open(parser, Kind.SECTION, self.runner, at), hosted=False)
        else:
            self.run = host
            scope.focus(host.home, at)
            if host.process_start is not None:
                at = host.process_start
            host.process_start = host.ending = host.last_failed = None
            host.green = False
        self.group = self.run.home
        if self.group not in tree.runners:
            tree.runners[self.group] = self.runner
        self.start = at
        self.reporting = False  # the tests have run
        self.parallel = False  # workers run several tests at once
        self.abandoned = False  # it was stopped because something else had failed
        self.death: FailureLine | None = None  # a sign of it, which counts if no result follows
        self.part: ReportPart | None = None  # the one that is going by
        self.tests = 0
        self.name = ""  # of the last test to begin
        self.test: int | None = None
        self.file_name = ""
        self.running: dict[str, int] = {}
        self.to_retry: dict[str, int] = {}
        self.header_stop: int | None = None
        self._first_attempt: int | None = None  # the first test's attempt
        self._sections: dict[str, int] = {}

    def begin(self, name: str, file: str, at: int) -> int:
        """A test begins, or is named again. The lines from `at` on are its own."""
        run = self.run
        test = self.running.get(name)
        if test is None:
            if name in self.to_retry:
                test = self.to_retry.pop(name)
                run.retry(test, at, new_process=False)
            elif name == self.name and self.test is not None:
                self.scope.focus(run.latest(self.test), at)
                return self.test
            else:
                test = self._add(name, file, at)
            self.running[name] = test
            if len(self.running) > MAX_RUNNING:
                self.result(lost := next(iter(self.running)), self.running[lost], _PASSED)
        self.name, self.test, self.file_name = name, test, file
        self.scope.focus(run.latest(test), at)
        return test

    def _add(self, name: str, file: str, at: int) -> int:
        run = self.run
        test = None
        if run.repeating or (run.retrying and not self.tests):
            test = run.find(name, file)
        if test is None:
            test = self.tree.add_test(run.file(file, at), at, name, run.number, _UNFINISHED)
        else:
            run.retry(test, at, new_process=True)
        if not self.tests:
            self._first_attempt = run.latest(test)
            if self.header_stop is None:
                self.header_stop = at
        self.tests += 1
        return test

    def result(self, name: str, test: int, status: Status) -> None:
        self.running.pop(name, None)
        self.run.record(test, status)
        if status is not _PASSED and self.run.last_failed == test:
            self.run.known[name] = test
        if not self.parallel:
            self.death = None

    def rerun(self, name: str, test: int) -> None:
        """The attempt failed, and another will follow in this process."""
        self.result(name, test, Status.FAILED)
        if len(self.to_retry) < MAX_RUNNING:
            self.to_retry[name] = test

    def section(self, name: str, at: int) -> int:
        """Send the lines from `at` on to a section of the report."""
        if not self.reporting:
            self._end_progress(at)
        if self.run.hosted and self.tests == 1 and self.test is not None:
            group = self.run.latest(self.test)
        else:
            name = f"{self.runner} summary" if self.run.hosted else name
            if name not in self._sections:
                self._sections[name] = self.tree.add(Kind.SECTION, self.group, at, name)
            group = self._sections[name]
        self.scope.focus(group, at)
        return group

    def end(self, at: int, status: Status | None, *, killed: bool) -> None:
        """The session is over. With no `status`, nothing says how it came out."""
        scope, run = self.scope, self.run
        if not self.reporting:
            self._end_progress(at)
        if killed:
            self._crash_running_tests(at)
        for name, test in list(self.running.items()):
            # Its result was lost in its output. Had it failed, the report would have said so.
            if not killed or not (self.parallel or test == self.test):
                self.result(name, test, _PASSED)
        run.ending = None if killed else (scope.owner, at)
        if run.hosted:
            run.retrying = run.repeating = False
            run.green = not killed and status in _GREEN
            scope.focus(scope.top, at)
        else:
            scope.close(self.group, at, status)

    def _crash_running_tests(self, at: int) -> None:
        death = self.death
        if death is None and (self.scope.at_end or self.abandoned):
            return
        if death and not self.running:
            self._name_crashed_test(death, at)
        dead = [(n, t) for n, t in self.running.items() if self.parallel or t == self.test]
        for name, test in dead:
            self.result(name, test, Status.CRASHED)
        if death:
            self.report_death(self.run.latest(dead[-1][1]) if dead else self.group, death)
            if not dead and not self.run.hosted:
                self.tree.set_status(self.group, Status.FAILED)

    def report_death(self, group: int, death: FailureLine | None) -> None:
        self.death = None
        if death:
            self.tree.report(death._replace(group=group))

    def _name_crashed_test(self, death: FailureLine, at: int) -> None:
        """Among dots, only the dumped stack tells which test was running."""
        for _, text in islice(past_lines(self.scope, death.line, at), MAX_STACK_LINES):
            if frame := _TEST_FRAME.match(text):
                file = self.file_name or frame[1].rpartition("/")[2]
                test = self.begin(f"{file}::{frame[2]}", file, at)
                self.scope.claim(death.line, at, self.run.latest(test))
                self.scope.focus(self.scope.top, at)
                return

    def _end_progress(self, at: int) -> None:
        self.reporting = True
        tree, start = self.tree, self.start
        stop = at if self.header_stop is None else self.header_stop
        if stop <= start:
            return
        if self.run.hosted and self.tests == 1 and self._first_attempt is not None:
            header = self.run.resolve(self._first_attempt)
        else:
            name = f"{self.runner} header" if self.run.hosted else "header"
            header = tree.add(Kind.SECTION, self.group, start, name)
        self.scope.flush(stop)
        owners = tree.owners.cells[start:stop].tolist()
        if owners.count(self.group) == len(owners):
            self.scope.claim(start, stop, header)
        else:  # other parsers have taken some of them
            tree.give_each(np.flatnonzero(np.array(owners) == self.group) + start, header)


S = TypeVar("S", bound=Session)


class Host(ToolParser):
    """A script that starts the runners' processes, and may retry their tests."""

    run: Run | None = None  # of the file whose output is going by
    has_failed = False  # so the sessions that it prints from now on were cut short


class SessionRunner(Generic[S], ToolParser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.session: S | None = None
        self.last_run: Run | None = None

    def start(self, kind: type[S], at: int) -> S:
        """Begin a session, which ends any other."""
        host, has_failed = None, False
        for script in self.scope.peers(Host):
            host, has_failed = host or script.run, has_failed or script.has_failed
        stop_runners(self.scope, at)
        self.session = session = kind(self, at, host)
        session.abandoned = has_failed and host is None
        self.last_run = session.run
        return session

    def stop(self, at: int, status: Status | None = None, *, killed: bool = True) -> None:
        if session := self.session:
            self.end_part(at)
            self.session = None
            session.end(at, status, killed=killed)

    def end_part(self, at: int) -> None:
        """A test's part of the report, if one is being read, ends here."""
        if (session := self.session) and (part := session.part):
            session.part = None
            report_reason(self.scope, part.start, at, part.weight, part.kind)

    def in_foreign_test(self) -> bool:
        """Whether this is the output of another runner's test, which is counted already."""
        owner = self.scope.owner
        return (
            self.tree.kinds.cells[owner] >= _TEST
            and self.session is None
            and self.tree.enclosing(owner, _TEST) is not None
        )

    def closed(self, group: int, at: int) -> None:
        if self.session and self.session.group == group:
            self.stop(at)
            self.scope.focus(self.scope.top, at)

    def finish(self, at: int) -> None:
        self.stop(at)


def runners(scope: Scope) -> list[SessionRunner[Any]]:
    return scope.peers(SessionRunner)


def stop_runners(scope: Scope, at: int) -> None:
    """Their process has ended, so one that is still going has died."""
    for runner in runners(scope):
        runner.stop(at)
