"""A run: the tests among which an id is unique, and their attempts.

A run is one session of a runner, or all the processes in which a script ran one test file.
"""

import numpy as np

from logtui.model.containers import JournalDict
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.attempts import Attempts

# Ids of passing tests are only indexed when something refers back to them, and cost 200 bytes each.
MAX_INDEXED = 300_000

# Of two results in one attempt, such as a failure and an error in teardown, the more severe holds.
_SEVERITY = {Status.FLAKY: 1, Status.ERROR: 2, Status.FAILED: 3, Status.CRASHED: 4}


class Run(Attempts):
    def __init__(self, scope: Scope, home: int, *, hosted: bool) -> None:
        super().__init__(scope)
        journal = self.tree.journal
        self.number = self.tree.new_run()
        self.home = home
        self.hosted = hosted  # `home` is a script's test file, and holds the tests itself
        self.retrying = False  # the next process begins with a test that has run before
        self.repeating = False  # and may run all the others again too
        self.process_start: int | None = None  # the first line of a process with no session yet
        self.ending: tuple[int, int] | None = None  # the last session's last group, and its stop
        self.green = False  # the last process ended well
        self.last_failed: int | None = None  # the last test to go wrong in the last process
        self.files = JournalDict[str, int](journal)
        self.known = JournalDict[str, int](journal)  # those that went wrong, and those indexed
        self._indexed = JournalDict[int, int](journal)  # by file, the first group not yet indexed
        self._processes = JournalDict[int, int](journal)

    def file(self, name: str, at: int) -> int:
        """The group for the tests of a file."""
        if self.hosted or not name:
            return self.home
        group = self.files.get(name)
        if group is None:
            group = self.tree.add(Kind.FILE, self.home, at, name)
            self.files[name] = group
        return group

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
                self.known[tree.name(test)] = test

    def retry(self, test: int, at: int, *, new_process: bool) -> int:
        tree = self.tree
        attempt = self.add_attempt(test, at)
        processes = self._processes.get(test, 1)
        if new_process:
            processes += 1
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
        so_far = self.tree.statuses.cells[self.latest(test)]
        if so_far in _SEVERITY and _SEVERITY[so_far] > _SEVERITY.get(status, 0):
            return
        self.settle(test, status)
        if status in BAD:
            self.last_failed = test
