"""Turns groups and failures into the records of `entries`."""

from collections.abc import Iterator
from functools import lru_cache

from logtui.model.failure import FailureLine
from logtui.model.status import Kind, Status
from logtui.model.tree import ROOT
from logtui.query import entries, groups
from logtui.query.query import Query


class Records:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._tree = query.tree
        self._around = lru_cache(256)(self._file_and_backend)

    def steps(self) -> Iterator[entries.Step]:
        return map(self.step, self._query.groups(Kind.STEP))

    def files(self) -> Iterator[entries.File]:
        tree = self._tree
        for file in self._query.groups(Kind.FILE):
            source, line = self._query.place(tree.first(file))
            backend, took = tree.inherited(tree.backends, file), groups.duration(tree, file)
            yield entries.File(tree.name(file), self._status(file), backend, line, took, source)

    def tests(self) -> Iterator[entries.Test]:
        return map(self.test, self._query.groups(Kind.TEST))

    def failures(self) -> Iterator[entries.Failure]:
        return map(self._failure, self._query.failures)

    def step(self, step: int) -> entries.Step:
        tree = self._tree
        source, line = self._query.place(tree.first(step))
        took, job = groups.duration(tree, step), self._name_of(step, Kind.JOB)
        return entries.Step(tree.name(step), self._status(step), line, took, job, source)

    def test(self, test: int) -> entries.Test:
        tree = self._tree
        file, backend = self._around(tree.parent(test))
        failure = self._query.failure_of_test.get(test)
        source, line = self._query.place(tree.first(test))
        return entries.Test(
            id=tree.name(test),
            file=file,
            status=tree.status(test).label,
            run=tree.run(test),
            attempts=tree.attempts.get(test, 1),
            duration=tree.duration(test),
            backend=tree.backends.get(test, backend),
            line=line,
            message=failure.message if failure else tree.notes.get(test),
            source=source,
        )

    def _failure(self, failure: FailureLine) -> entries.Failure:
        source, line = self._query.place(failure.line)
        table = failure.table
        return entries.Failure(
            line=line,
            source=source,
            message=failure.message,
            kind=failure.kind,
            role=failure.role.value,
            ranks=sorted(failure.ranks),
            test=self._name_of(failure.group or ROOT, Kind.TEST),
            evidence=failure.evidence or None,
            copies=len(failure.copies),
            table=[list(row) for row in (table.header, *table.rows)] if table else None,
            new=self._query.is_new(failure.line) if self._query.baseline else None,
        )

    def _status(self, container: int) -> str:
        """One that ended with nothing said against it has passed."""
        return (self._query.status(container) or Status.PASSED).label

    def _name_of(self, group: int, kind: Kind) -> str | None:
        found = self._tree.enclosing(group, kind)
        return None if found is None else self._tree.name(found)

    def _file_and_backend(self, parent: int) -> tuple[str | None, str | None]:
        return self._name_of(parent, Kind.FILE), self._tree.inherited(self._tree.backends, parent)
