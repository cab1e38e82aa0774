"""The failures of one outcome, by line and by group, so that no frame has to go through them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.status import BAD, Kind
from logtui.model.tree import ROOT, Tree


class FailureIndex:
    """Where several failures share a line or a group, the likeliest cause is given."""

    def __init__(self, tree: Tree, failures: Sequence[FailureLine] = ()) -> None:
        self.failures = list(failures)
        self.last_part: tuple[object, FailureIndex] | None = None  # a filter, and its result
        self._tree = tree

    def completed(self) -> Self:
        """With everything worked out now, rather than when it is first asked for."""
        for name, member in vars(FailureIndex).items():
            if isinstance(member, cached_property):
                getattr(self, name)
        return self

    @cached_property
    def of_test(self) -> dict[int, FailureLine]:
        tests = ((self._tree.enclosing(f.group or ROOT, Kind.TEST), f) for f in self._backwards())
        return {test: failure for test, failure in tests if test is not None}

    @cached_property
    def outside_tests(self) -> list[FailureLine]:
        enclosing = self._tree.enclosing
        return [f for f in paced(self.failures) if not enclosing(f.group or ROOT, Kind.TEST)]

    @cached_property
    def outside_tests_at(self) -> dict[int, FailureLine]:
        """By line."""
        return {f.line: f for f in paced(reversed(self.outside_tests))}

    @cached_property
    def lines(self) -> NDArray[np.int64]:
        return np.fromiter((f.line for f in paced(self.failures)), np.int64)

    @cached_property
    def at_line(self) -> dict[int, FailureLine]:
        """By line, also by the lines of each failure's copies."""
        return {line: f for f in self._backwards() for line in (*f.copies, f.line)}

    @cached_property
    def number(self) -> dict[int, int]:
        """By line, the place in `failures`."""
        return {self.failures[n].line: n for n in paced(reversed(range(len(self.failures))))}

    @cached_property
    def marked_lines(self) -> NDArray[np.int64]:
        """In order, those of the causes and of the first failure."""
        causes = (f.line for f in paced(self.failures) if f.role is Role.CAUSE)
        first = np.array([f.line for f in self.failures[:1]], np.int64)
        return np.sort(np.append(np.fromiter(causes, np.int64), first))

    @cached_property
    def roles_within(self) -> dict[int, set[Role]]:
        """For each block, and each fold of blocks, the roles of the failures that it holds."""
        tree = self._tree
        roles: dict[int, set[Role]] = {}
        for line, failure in paced(self.at_line.items()):
            for group in tree.path(tree.owner(line)):
                if tree.kind(group) < Kind.BLOCK:
                    break
                roles.setdefault(group, set()).add(failure.role)
        return roles

    @cached_property
    def failing(self) -> set[int]:
        """The groups that hold a failure."""
        found: set[int] = set()
        for failure in paced(self.failures):
            for holder in (failure.group or ROOT, *map(self._tree.owner, failure.copies)):
                for group in self._tree.path(holder):
                    if group in found:
                        break
                    found.add(group)
        return found

    @cached_property
    def failing_containers(self) -> set[int]:
        """The groups that hold a failure, but for tests."""
        return {group for group in paced(self.failing) if self._tree.kind(group) is not Kind.TEST}

    @cached_property
    def failed_files(self) -> int:
        """How many test files failed with no failed test, and so are in no count of tests."""
        tree = self._tree
        files = (g for g in paced(self.failing_containers) if tree.kind(g) is Kind.FILE)
        failed = (tree.counts(file) for file in files if tree.status(file) in BAD)
        return sum(not any(counts[status] for status in BAD) for counts in failed)

    def _backwards(self) -> Iterable[FailureLine]:
        return paced(reversed(self.failures))
