"""Retries, for every runner. A test counts once, and is flaky if it passes after it has failed."""

from logtui.model.containers import JournalDict
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.scope import Scope


class Attempts:
    """A test that is tried once has no attempt groups, and stands for its own attempt."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.tree = scope.tree
        self._retried = JournalDict[int, tuple[int, int]](self.tree.journal)  # first and latest
        self._has_failed = JournalDict[int, bool](self.tree.journal)

    def latest(self, test: int) -> int:
        """The group for the lines of a test's latest attempt."""
        return self._retried[test][1] if test in self._retried else test

    def resolve(self, group: int) -> int:
        """What `latest` gave earlier, now: a test that has been retried since becomes attempt 1."""
        return self._retried[group][0] if group in self._retried else group

    def numbered(self, test: int, number: int, at: int) -> int:
        """A test's attempt by its number from 1. If there is none yet, the next begins here."""
        if number == 1:
            return self.resolve(test)
        children = self.tree.children(test)
        attempts = children[self.tree.kinds.array[children] == Kind.ATTEMPT]
        return int(attempts[number - 1]) if number <= len(attempts) else self.add_attempt(test, at)

    def add_attempt(self, test: int, at: int) -> int:
        """The test keeps its status until this attempt has a result."""
        if self.tree.status(self.latest(test)) in BAD:
            self._has_failed[test] = True
        self.scope.flush(at)
        attempt = self.tree.add_attempt(test, at)
        first = self._retried[test][0] if test in self._retried else attempt - 1
        self._retried[test] = first, attempt
        return attempt

    def failed_unseen(self, test: int, attempts: int) -> None:
        """The runner says only that this many attempts failed before the latest."""
        if attempts:
            self._has_failed[test] = True
            self.tree.attempts[test] = max(self.tree.attempts.get(test, 1), attempts + 1)

    def settle(self, test: int, status: Status) -> None:
        """The result of a test's latest attempt."""
        if test in self._retried:
            self.tree.set_status(self._retried[test][1], status)
        flaky = test in self._has_failed and status is Status.PASSED
        self.tree.set_status(test, Status.FLAKY if flaky else status)

    def passed_unseen(self, test: int) -> None:
        """A last attempt passed, and printed nothing."""
        self.tree.attempts[test] = self.tree.attempts.get(test, 1) + 1
        self.tree.set_status(test, Status.FLAKY)

    def time(self, test: int, seconds: float) -> None:
        """Add to the duration of a test's latest attempt. The test's is that of all attempts."""
        tree = self.tree
        for group in (test, self.latest(test)) if test in self._retried else (test,):
            tree.set_duration(group, tree.durations.cells[group] + seconds)
