"""A run in the overview: its reasons with their jobs, the other jobs, and what has changed."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import BAD, Kind, Status
from logtui.query import groups, wording
from logtui.query.failures import describing, reasons
from logtui.query.failures.reasons import DistinctReason, main_reasons, seen_in_words
from logtui.query.runs import jobs, run_summary
from logtui.query.runs.setups import JobSetup, setup_of
from logtui.tui.drawing import cells, styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.scene import LABEL_WIDTH, Scene, label

# The first reason starts unfolded if all the others then still fit on a screen of 24 rows.
ROWS_AT_FIRST = 19
_MAX_MESSAGE_ROWS = 3
_DURATION_WIDTH = 9
_TESTS = (("Failed", BAD), ("Flaky", {Status.FLAKY}))


def entries(scene: Scene) -> Iterator[Entry]:
    query = scene.query
    if not query.is_run:
        return
    leading, rest = run_summary.leading_reasons(query)
    others = [*_other_jobs(scene), *_tests(scene)]
    if rest:
        more = [(f"{wording.plural(len(rest), 'more reason')} in those jobs", styles.RED)]
        inner = partial(map, partial(_reason, scene._replace(width=scene.width - 2)), rest)
        others.insert(0, Entry(more, inner=inner, key="more"))
    count_width = max((len(wording.plural(len(each.jobs), "job")) for each in leading), default=0)
    room = ROWS_AT_FIRST - len(leading) - len(others) - _MAX_MESSAGE_ROWS
    for reason in leading:
        row = _reason(scene, reason, count_width)
        yield row._replace(starts_open=reason is leading[0] and len(reason.jobs) <= room)
    yield from others


def changes(scene: Scene) -> Iterator[Entry]:
    """Is it my change? This is for a single job too."""
    query = scene.query
    if not query.is_run and query.baseline:
        for reason in main_reasons(query)[:1]:
            seen = seen_in_words(query, reason)
            visit = partial(scene.go_to_failure, reason.first)
            yield Entry([label("Reason"), styles.seen(seen)], choose=visit)
    for change in run_summary.setup_changes(query):
        what = " ".join([change.fact, run_summary.extent(query, change)]).strip()
        left = [label("Changed"), (f"{what}: ", styles.YELLOW), (change.in_words(), styles.PLAIN)]
        yield Entry(left, inner=partial(_jobs, scene, change.jobs), key=change.fact)
    if len(query.jobs) == 1 and (facts := setup_of(query.tree, query.jobs[0]).in_words()):
        yield Entry([label("Ran on"), (facts, styles.DIM)], choose=scene.going_to(0), key="setup")


def _reason(scene: Scene, reason: DistinctReason, count_width: int = 0) -> Entry:
    first, count = reason.first, wording.plural(len(reason.jobs), "job")
    left = [(f"{count:>{count_width}}  ", styles.BOLD)]
    if shared := reasons.shared_in_words(scene.query, reason):
        left.append((f"{shared}  ", styles.CYAN))
    left.append((f"like {first.message}" if reason.varies else first.message, styles.RED))
    right = [styles.seen(seen)] if (seen := seen_in_words(scene.query, reason)) else []
    go = partial(scene.go_to_failure, first)

    def inner() -> Iterator[Entry]:
        if cells.width_of([*left, *right]) > scene.width + (-2 if right else 1):
            width = max(scene.width - 2, 10)
            rows = textwrap.wrap(first.message, width, max_lines=_MAX_MESSAGE_ROWS, placeholder="…")
            yield from (Entry([(row, styles.RED)], choose=go) for row in rows)
        failed = [scene.query.jobs[number] for number in reason.jobs]
        names, by_job = jobs.ShortNames(failed), defaultdict(list)
        for failure in reason.failures:
            by_job[failure.job].append(failure)
        for number, job in zip(reason.jobs, failed, strict=True):
            yield _job(scene, job, by_job[number], names)

    return Entry(left, right, go, inner, key=first.line)


def _other_jobs(scene: Scene) -> Iterator[Entry]:
    for heading, members in run_summary.apart(scene.query).items():
        style = styles.DIM if heading in run_summary.UNREMARKABLE else styles.YELLOW
        title = f"{heading}: {wording.plural(len(members), 'job')}  "
        more = _and_more(members)
        name = scene.fit_job(members[0].name, scene.width - len(title + more))
        left = [(title, style), (name + more, styles.DIM)]
        yield Entry(left, inner=partial(_jobs, scene, members), key=heading)


def _and_more(things: Sequence[object]) -> str:
    return f" and {len(things) - 1:,} more" if things[1:] else ""


def _jobs(scene: Scene, members: Sequence[JobResult]) -> Iterator[Entry]:
    names = jobs.ShortNames(members)
    return (_job(scene, job, job.failures[:1], names) for job in members)


def _job(
    scene: Scene, job: JobResult, failures: Sequence[FailureLine], names: jobs.ShortNames
) -> Entry:
    """Its name, what failed in it, and how long it took."""
    query, room = scene.query, scene.width - _DURATION_WIDTH - 5
    what = "no log" if job.log_missing else _subject(scene, failures)
    what = cells.squeeze_test(what, max(room - len(job.name) - 2, room // 3))
    name = names.fit(job.name, room - len(what) - (2 if what else 0))
    seconds = jobs.duration(query.tree, job)
    took = (wording.span(seconds) if seconds else "").rjust(_DURATION_WIDTH)
    symbol, style = styles.JOB_STATUS[job.status]
    left = [(f"{symbol} ", style), (name, styles.PLAIN)]
    row = Entry(left, words=job.name, key=(job.source, job.name))
    if failures:
        row = row._replace(choose=partial(scene.go_to_failure, failures[0]))
    elif job.groups:
        row = row._replace(choose=scene.going_to_group(job.groups[0]))
    else:
        return row
    return row._replace(right=[(what + took, styles.DIM)], inner=partial(_setup, scene, job, row))


def _subject(scene: Scene, failures: Sequence[FailureLine]) -> str:
    query = scene.query
    if not failures:
        return ""
    test = query.test_of(failures[0])
    if test is None:
        return describing.subject(query, failures[0])
    return groups.title(query.tree, test) + (f" +{len(failures) - 1:,}" if failures[1:] else "")


def _setup(scene: Scene, job: JobResult, row: Entry) -> Iterator[Entry]:
    now = setup_of(scene.query.tree, job)
    before = run_summary.setup_before(scene.query, job) or JobSetup()
    changed = now.changes_since(before)
    for fact, value in now.shown().items():
        was = [(f"  was {before.shown()[fact]}", styles.YELLOW)] if fact in changed else []
        left = [(fact.ljust(LABEL_WIDTH), styles.DIM), (value, styles.PLAIN), *was]
        yield Entry(left, choose=row.choose, key=fact)
    if not now.shown():
        missing = job.stated.missing if job.stated else ""
        text = missing or "Its log names no commit, runner or image."
        yield Entry([(text, styles.DIM)], choose=row.choose)


def _tests(scene: Scene) -> Iterator[Entry]:
    query = scene.query
    for title, statuses in _TESTS:
        tests = sorted(test for status in statuses for test in query.groups(Kind.TEST, status))
        if gathered := run_summary.by_name(query, tests):
            text = f"{title} tests: {len(gathered):,}  "
            names = wording.shorten(groups.title(query.tree, gathered[0][0]), scene.width)
            names += _and_more(gathered)
            left = [(text, styles.STATUS[min(statuses)][1]), (names, styles.DIM)]
            yield Entry(left, inner=partial(map, partial(_test, scene), gathered), key=title)


def _test(scene: Scene, results: list[int]) -> Entry:
    query, name = scene.query, scene.query.tree.name(results[0])

    def inner() -> Iterator[Entry]:
        for test in results:
            for job in run_summary.jobs_of(query, [test]):
                left = [(scene.fit_job(job, scene.width - 4), styles.PLAIN)]
                yield Entry(left, choose=scene.going_to_group(test), words=job, key=test)

    count = wording.plural(len(run_summary.jobs_of(query, results)), "job"), styles.DIM
    right = cells.joined([count, styles.seen(run_summary.test_seen(query, results[0]))])
    shown = cells.squeeze_test(name, scene.width - cells.width_of(right) - 4)
    go = scene.going_to_group(results[0])
    return Entry([(shown, styles.PLAIN)], right, go, inner, words=name, key=name)
