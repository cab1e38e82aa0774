"""Turns what a query finds into the records of `entries`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult, JobStatus
from logtui.model.outcome import AttemptResult
from logtui.model.status import STATUSES, Kind, Status, Verdict
from logtui.model.tree import ROOT
from logtui.parsers.text.envelope import plain
from logtui.query import entries, groups, wording
from logtui.query.cluster.facts import FoundAnomaly, facts_of
from logtui.query.cluster.states import RankGroup
from logtui.query.comparing.changes import Change, against
from logtui.query.ending import doubts, last_error
from logtui.query.failures import describing
from logtui.query.failures.reasons import DistinctReason, main_reasons, seen_before, shared_words
from logtui.query.failures.rerun import rerun_command
from logtui.query.query import Query
from logtui.query.runs import jobs, run_summary
from logtui.query.runs.setups import setup_of
from logtui.query.secrets.masking import Secrets

_LABELS = [status.label for status in STATUSES]


def by_label(counts: list[int]) -> dict[str, int]:
    return {status.label: counts[status] for status in STATUSES if status}


def facts(query: Query, secrets: Secrets) -> dict[str, Any]:
    """By their keys in the JSON and their names in a `Report`. Long lists are iterators."""
    cluster = facts_of(query.log)
    changed = query.baseline.compare(query.log) if query.baseline else None
    return {
        "verdict": query.verdict.value,
        "partial": query.log.partial,
        "lines": len(query.log.lines),
        "duration": run_summary.duration(query),
        "counts": by_label(query.tree.counts(ROOT)),
        "ranks": query.tree.speakers.ranks(),
        "backends": query.backends,
        "skip_reasons": [{"reason": r, "count": n} for r, n in describing.skip_reasons(query)],
        "config": query.log.setup.config_file,
        "notices": [*query.notices, *_doubts(query, secrets)],
        "broken_parsers": list(query.log.broken),
        "jobs": (_job(query, job) for job in query.shown_jobs),
        "reasons": (_reason(query, reason) for reason in main_reasons(query)),
        "attempts": [_attempt(query, each) for each in query.attempts],
        "hosts": [entries.HostRanks(name, ranks) for name, ranks in cluster.hosts],
        "states": [_state(query, group) for group in cluster.states],
        "metrics": [
            entries.Metric(m.name, m.first, m.last, m.low, m.high, len(m), m.printed_as)
            for m in cluster.metrics
        ],
        "anomalies": [_anomaly(query, each) for each in cluster.anomalies],
        "network": [
            entries.NetworkSetting(each.aspect.name.lower(), each.value, list(each.hosts))
            for each in cluster.network
        ],
        "clock_notes": list(cluster.clock_notes),
        "steps": (_step(query, step) for step in query.groups(Kind.STEP)),
        "files": (_file(query, file) for file in query.groups(Kind.FILE)),
        "tests": map(partial(_test, query, around=cache(_around)), query.groups(Kind.TEST)),
        "failures": (_failure(query, failure) for failure in query.failures),
        "changes": _changes(query, Kind.TEST),
        "step_changes": _changes(query, Kind.STEP),
        "setting_changes": (
            entries.SettingChange(name, was, now, *query.place(line))
            for name, was, now, line in ((*changed.settings, *changed.versions) if changed else ())
        ),
    }


def _doubts(query: Query, secrets: Secrets) -> Iterator[str]:
    """For each job whose log cannot tell whether it failed: why not, and the error in question."""
    for group, why in doubts(query.tree).items():
        job = query.job_of(group)
        if job.status is JobStatus.UNKNOWN if job else query.verdict is Verdict.UNKNOWN:
            said = [query.job_name(group), secrets.mask(why)]
            if error := last_error(query.tree, {group}):
                said += query.where(error.line), secrets.mask(error.message, error.line)
            yield wording.joined(": ", *said)


def _changes(query: Query, kind: Kind) -> dict[str, Iterator[object]]:
    def records(what: Change) -> Iterator[object]:
        for side, group, _ in changes.get(what, ()):
            if kind is Kind.STEP:
                yield _step(side, group)
            elif what is Change.FIXED and side is not query:  # now it is only counted
                yield replace(_test(side, group), status=Status.PASSED.label, message=None)
            else:
                yield _test(side, group)

    changes = against(query, kind) if query.baseline else {}
    return {what.name.lower(): records(what) for what in Change}


def _attempt(query: Query, attempt: AttemptResult) -> entries.Attempt:
    source, line = query.place(attempt.lines.start)
    failure = attempt.failure
    message = failure.message if failure else None
    ranks, hosts = (list(failure.ranks), list(failure.hosts)) if failure else ([], [])
    return entries.Attempt(attempt.verdict.value, source, line, attempt.step, message, ranks, hosts)


def _state(query: Query, group: RankGroup) -> entries.RankState:
    source, line = (None, None) if group.line is None else query.place(group.line)
    collective = group.collective or None
    return entries.RankState(
        group.state, group.ranks, group.hosts, group.step, line, source, collective, group.processes
    )


def _anomaly(query: Query, odd: FoundAnomaly) -> entries.Anomaly:
    source, line = query.place(odd.line)
    return entries.Anomaly(odd.kind, line, source, list(odd.ranks), list(odd.hosts), odd.message)


def _reason(query: Query, reason: DistinctReason) -> entries.Reason:
    first, names = reason.first, [query.jobs[number].name for number in reason.jobs]
    seen, shared = seen_before(query, reason), shared_words(query, reason)
    place = query.place(first.line)
    return entries.Reason(
        first.message, names, reason.tests, seen, first.role.value, shared, *place
    )


def _file(query: Query, file: int) -> entries.File:
    tree = query.tree
    source, line = query.place(tree.first(file))
    backend, took = tree.inherited(tree.backends, file), groups.duration(tree, file)
    return entries.File(tree.name(file), _status(query, file), backend, line, took, source)


def _step(query: Query, step: int) -> entries.Step:
    tree = query.tree
    source, line = query.place(tree.first(step))
    job = _name_of(query, step, Kind.JOB) or query.job_name(step) or None
    took = groups.duration(tree, step)
    return entries.Step(tree.name(step), _status(query, step), line, took, job, source)


def _around(query: Query, parent: int) -> tuple[str | None, ...]:
    """The file, backend and job that a group's tests share."""
    job, backend = query.job_of(parent), query.tree.inherited(query.tree.backends, parent)
    return _name_of(query, parent, Kind.FILE), backend, job.name if job else None


def _test(
    query: Query, test: int, around: Callable[..., tuple[str | None, ...]] = _around
) -> entries.Test:
    tree, failure = query.tree, query.failure_of_test.get(test)
    file, backend, job = around(query, tree.parent(test))
    source, line = query.place(tree.first(test))
    return entries.Test(
        id=tree.name(test),
        file=file,
        status=_LABELS[tree.status(test)],
        run=tree.run(test),
        attempts=tree.attempts.get(test, 1),
        duration=tree.duration(test),
        backend=tree.backends.get(test, backend),
        line=line,
        message=failure.message if failure else tree.notes.get(test),
        source=source,
        job=job,
        seen_before=query.baseline.history.of_test(tree, test) if query.baseline else None,
    )


def _job(query: Query, job: JobResult) -> entries.Job:
    setup, before = setup_of(query.tree, job), run_summary.setup_before(query, job)
    return entries.Job(
        name=job.name,
        status=job.status.value,
        source=plain(query.log.lines.sources[job.source].name),
        line=query.place(query.tree.first(job.groups[0]))[1] if job.groups else None,
        duration=jobs.duration(query.tree, job),
        log_missing=job.log_missing,
        changed=None if before is None else setup.changes_since(before),
        **setup._asdict(),
    )


def _failure(query: Query, failure: FailureLine) -> entries.Failure:
    source, line = query.place(failure.line)
    table, test = failure.table, query.test_of(failure)
    return entries.Failure(
        line=line,
        source=source,
        message=failure.message,
        kind=failure.kind,
        role=failure.role.value,
        ranks=sorted(failure.ranks),
        test=None if test is None else query.tree.name(test),
        evidence=failure.evidence or None,
        copies=len(failure.copies),
        table=[list(row) for row in (table.header, *table.rows)] if table else None,
        new=query.is_new(failure.line) if query.baseline else None,
        job=query.jobs[failure.job].name if query.jobs else None,
        rerun=None if test is None else rerun_command(query.tree, test),
        hosts=list(failure.hosts),
        hint=failure.hint or None,
        guess=failure.guess,
        transient=failure.transient,
    )


def _status(query: Query, container: int) -> str:
    """One that ended with nothing said against it has passed."""
    return (query.status(container) or Status.PASSED).label


def _name_of(query: Query, group: int, kind: Kind) -> str | None:
    found = query.tree.enclosing(group, kind)
    return None if found is None else query.tree.name(found)
