"""A run: the tests among which an id is unique, and their attempts.

A run is one session of a runner, or all the processes in which a script ran one test file.
"""

import numpy as np

from logtui.model.containers import JournalDict
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.scope import Scope

# Ids of passing tests are only indexed when something refers back to them, and cost 200 bytes each.
MAX_INDEXED = 300_000

# Of two results in one attempt, such as a failure and an error in teardown, the graver holds.
_GRAVITY = {Status.FLAKY: 1, Status.ERROR: 2, Status.FAILED: 3, Status.CRASHED: 4}


class Run:
    def __init__(self, scope: Scope, home: int, *, hosted: bool) -> None:
        self.scope = scope
        self.tree = scope.tree
        self.number = self.tree.new_run()
        self.home = home
        self.hosted = hosted  # `home` is a script's test file, and holds the tests itself
        self.retrying = False  # the next process begins with a test that has run before
        self.repeating = False  # and may run all the others again too
        self.process_start: int | None = None  # the first line of a process with no session yet
        self.ending: tuple[int, int] | None = None  # the last session's last group, and its stop
        self.green = False  # the last process ended well
        self.victim: int | None = None  # the last test to go wrong in the last process
        self.files = JournalDict[str, int](self.tree.journal)
        self.known = JournalDict[str, int](
            self.tree.journal
        )  # those that went wrong, and those indexed
        self._indexed = JournalDict[int, int](
            self.tree.journal
        )  # for a file, the first group not yet indexed
        self._attempts = JournalDict[int, tuple[int, int]](
            self.tree.journal
        )  # a test's first and last
        self._processes = JournalDict[int, int](self.tree.journal)
        self._stumbled = JournalDict[int, bool](self.tree.journal)

    def file(self, name: str, at: int) -> int:
        """The group for the tests of a file."""
        if self.hosted or not name:
            return self.home
        group = self.files.get(name)
        if group is None:
            group = self.tree.add(Kind.FILE, self.home, at, name)
            self.files[name] = group
        return group

    def remember(self, name: str, test: int) -> None:
        self.known[name] = test

    def find(self, name: str, file: str) -> int | None:
        """Any test by its id, even one that passed."""
        if name not in self.known:
            self.index(self.home if self.hosted else self.files.get(file))
        return self.known.get(name)

    def index(self, file: int | None) -> None:
        """Remember a file's tests that are new since the last call."""
        tree = self.tree
        if file is None or (start := self._indexed.get(file, file)) == tree.size:
            return
        self._indexed[file] = tree.size
        new = slice(start, tree.size)
        mine = (tree.parents.array[new] == file) & (tree.kinds.array[new] == Kind.TEST)
        if len(self.known) + np.count_nonzero(mine) <= MAX_INDEXED:
            for test in (np.flatnonzero(mine) + start).tolist():
                self.remember(tree.name(test), test)

    def latest(self, test: int) -> int:
        """The group for the lines of a test's latest attempt."""
        return self._attempts[test][1] if test in self._attempts else test

    def resolve(self, group: int) -> int:
        """What `latest` gave earlier, now: a test that has been retried since becomes attempt 1."""
        return self._attempts[group][0] if group in self._attempts else group

    def retry(self, test: int, at: int, *, new_process: bool) -> int:
        tree = self.tree
        if tree.status(self.latest(test)) in BAD:
            self._stumbled[test] = True
        self.scope.flush(at)
        attempt = tree.add_attempt(test, at)
        first = self._attempts[test][0] if test in self._attempts else attempt - 1
        self._attempts[test] = (first, attempt)
        processes = self._processes.get(test, 1) + new_process
        if new_process:
            self._processes[test] = processes
            for earlier in tree.children(test).tolist() if processes == 2 else ():
                tree.set_note(earlier, "process 1")
        elif processes == 1:
            tree.set_status(test, Status.UNFINISHED)
        if processes > 1:
            tree.set_note(attempt, f"process {processes}")
        return attempt

    def record(self, test: int, status: Status) -> None:
        """A result of a test's latest attempt."""
        tree = self.tree
        attempt = self.latest(test)
        so_far = tree.statuses.cells[attempt]
        if so_far in _GRAVITY and _GRAVITY[so_far] > _GRAVITY.get(status, 0):
            return
        if attempt != test:
            tree.set_status(attempt, status)
            if status is Status.PASSED and test in self._stumbled:
                status = Status.FLAKY
        tree.set_status(test, status)
        if status in BAD:
            self.victim = test

    def time(self, test: int, seconds: float) -> None:
        """Add to the duration of a test's latest attempt. The test's is that of all attempts."""
        tree = self.tree
        tree.set_duration(test, tree.durations.cells[test] + seconds)
        if test in self._attempts:
            attempt = self.latest(test)
            tree.set_duration(attempt, tree.durations.cells[attempt] + seconds)
