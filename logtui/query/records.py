"""Turns groups and failures into the records of `entries`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import STATUSES, Kind, Status
from logtui.model.tree import ROOT
from logtui.parsers.text.envelope import plain
from logtui.query import entries, groups
from logtui.query.cluster.records import cluster_records
from logtui.query.comparing.changes import Change, Changed, ChangesByKind, against
from logtui.query.comparing.differences import differences_of
from logtui.query.failures import describing
from logtui.query.failures.reasons import main_reasons, seen_before, shared_words
from logtui.query.failures.rerun import rerun_command
from logtui.query.query import Query
from logtui.query.runs import jobs, run_summary
from logtui.query.runs.setups import setup_of


def by_label(counts: list[int]) -> dict[str, int]:
    return {status.label: counts[status] for status in STATUSES if status}


class Records:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._tree = query.tree
        self._around = lru_cache(256)(self._file_backend_and_job)

    def facts(self) -> dict[str, Any]:
        """By their keys in the JSON and their names in a `Report`. Long lists are iterators."""
        query, tree = self._query, self._tree
        cluster = cluster_records(query)  # first, since it may find the duration
        return {
            "verdict": query.verdict.value,
            "partial": query.log.partial,
            "lines": len(tree.lines),
            "duration": run_summary.duration(query),
            "counts": by_label(tree.counts(ROOT)),
            "ranks": tree.speakers.ranks(),
            "backends": query.backends,
            "skip_reasons": [{"reason": r, "count": n} for r, n in describing.skip_reasons(query)],
            "config": query.log.setup.config_file,
            "notices": query.notices,
            "broken_parsers": list(query.log.broken),
            "jobs": map(self._job, run_summary.shown_jobs(query)),
            "reasons": self._reasons(),
            **cluster,
            "steps": map(self._step, query.groups(Kind.STEP)),
            "files": map(self._file, query.groups(Kind.FILE)),
            "tests": map(self._test, query.groups(Kind.TEST)),
            "failures": map(self._failure, query.failures),
            "changes": self._changes(Kind.TEST),
            "step_changes": self._changes(Kind.STEP),
            "setting_changes": self._setting_changes(),
        }

    def _changes(self, kind: Kind) -> dict[str, Iterator[object]]:
        changes = against(self._query, kind) if self._query.baseline else ChangesByKind()
        records = cache(Records)

        def record(what: Change, changed: Changed) -> object:
            side, group = changed
            if kind is Kind.STEP:
                return records(side)._step(group)
            test = records(side)._test(group)
            if what is Change.FIXED and side is not self._query:  # now it is only counted
                return replace(test, status=Status.PASSED.label, message=None)
            return test

        return {what.name.lower(): map(partial(record, what), changes[what]) for what in Change}

    def _reasons(self) -> Iterator[entries.Reason]:
        query = self._query
        for reason in main_reasons(query):
            source, line = query.place(reason.first.line)
            yield entries.Reason(
                message=reason.first.message,
                jobs=[query.jobs[number].name for number in reason.jobs],
                tests=reason.tests,
                seen_before=seen_before(query, reason),
                role=reason.first.role.value,
                shared_words=shared_words(query, reason),
                source=source,
                line=line,
            )

    def _file(self, file: int) -> entries.File:
        tree = self._tree
        source, line = self._query.place(tree.first(file))
        backend, took = tree.inherited(tree.backends, file), groups.duration(tree, file)
        return entries.File(tree.name(file), self._status(file), backend, line, took, source)

    def _setting_changes(self) -> Iterator[entries.SettingChange]:
        found = differences_of(self._query.log, self._query.baseline)
        for name, was, now, line in (*found.settings, *found.versions):
            yield entries.SettingChange(name, was, now, *self._query.place(line))

    def _step(self, step: int) -> entries.Step:
        tree = self._tree
        source, line = self._query.place(tree.first(step))
        took, job = groups.duration(tree, step), self._name_of(step, Kind.JOB)
        job = job or (self._job_name(step) if self._query.is_run else None)
        return entries.Step(tree.name(step), self._status(step), line, took, job, source)

    def _test(self, test: int) -> entries.Test:
        tree = self._tree
        file, backend, job = self._around(tree.parent(test))
        failure, baseline = self._query.failure_of_test.get(test), self._query.baseline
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
            job=job,
            seen_before=baseline.history.of_test(tree, test) if baseline else None,
        )

    def _job(self, job: JobResult) -> entries.Job:
        query, tree = self._query, self._tree
        setup, before = setup_of(tree, job), run_summary.setup_before(query, job)
        return entries.Job(
            name=job.name,
            status=job.status.value,
            source=plain(tree.lines.sources[job.source].name),
            line=query.place(tree.first(job.groups[0]))[1] if job.groups else None,
            duration=jobs.duration(tree, job),
            log_missing=job.log_missing,
            commit=setup.commit,
            runner=setup.runner,
            image=setup.image,
            changed=None if before is None else setup.changes_since(before),
        )

    def _failure(self, failure: FailureLine) -> entries.Failure:
        source, line = self._query.place(failure.line)
        table, test = failure.table, self._query.test_of(failure)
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
            job=self._query.jobs[failure.job].name if self._query.jobs else None,
            rerun=None if test is None else rerun_command(self._tree, test),
            hosts=list(failure.hosts),
            hint=failure.hint or None,
            guess=failure.guess,
            transient=failure.transient,
        )

    def _status(self, container: int) -> str:
        """One that ended with nothing said against it has passed."""
        return (self._query.status(container) or Status.PASSED).label

    def _name_of(self, group: int, kind: Kind) -> str | None:
        found = self._tree.enclosing(group, kind)
        return None if found is None else self._tree.name(found)

    def _job_name(self, group: int) -> str | None:
        job = self._query.job_of(group)
        return job.name if job else None

    def _file_backend_and_job(self, parent: int) -> tuple[str | None, str | None, str | None]:
        backend = self._tree.inherited(self._tree.backends, parent)
        return self._name_of(parent, Kind.FILE), backend, self._job_name(parent)
