"""A run in the overview: its reasons with their jobs, the other jobs, and what has changed."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import BAD, Kind, Status
from logtui.query import groups, wording
from logtui.query.comparing import history
from logtui.query.failures import digest
from logtui.query.rows.outline import Row, What
from logtui.query.runs import jobs, run_digest
from logtui.query.runs.setups import JobSetup, setup_of
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.overview.items import OverviewRow, Scene

# The first reason starts unfolded if all the others then still fit on a screen of 24 rows.
ROWS_AT_FIRST = 19
_LABEL_WIDTH = 8
_MAX_MESSAGE_ROWS = 3
_DURATION_WIDTH = 9
_TESTS = (("Failed", BAD), ("Flaky", {Status.FLAKY}))


def items(scene: Scene) -> Iterator[OverviewRow]:
    query = scene.query
    if not query.is_run:
        return
    reasons, rest = run_digest.leading(run_digest.reasons(query))
    others = [*_other_jobs(scene), *_tests(scene)]
    if rest:
        more = [(f"{wording.plural(len(rest), 'more reason')} in those jobs", styles.RED)]
        inner = partial(map, partial(_reason, scene._replace(width=scene.width - 2)), rest)
        others.insert(0, OverviewRow("more", more, inner=inner))
    count_width = max((len(wording.plural(len(each.jobs), "job")) for each in reasons), default=0)
    room = ROWS_AT_FIRST - len(reasons) - len(others) - _MAX_MESSAGE_ROWS
    for reason in reasons:
        row = _reason(scene, reason, count_width)
        yield row._replace(starts_open=reason is reasons[0] and len(reason.jobs) <= room)
    yield from others


def changes(scene: Scene) -> Iterator[OverviewRow]:
    """Is it my change? This is for a single job too."""
    query = scene.query
    if not query.is_run and query.baseline:
        for reason in digest.main_reasons(query)[:1]:
            seen = history.in_words(digest.seen_before(query, reason))
            go = partial(scene.go_to_failure, reason.first)
            yield OverviewRow("seen", [_label("Reason"), styles.seen(seen)], choose=go)
    for change in run_digest.setup_changes(query):
        what = " ".join([change.fact, run_digest.extent(query, change)]).strip()
        left = [_label("Changed"), (f"{what}: ", styles.YELLOW)]
        left.append((change.in_words(), styles.PLAIN))
        yield OverviewRow(change.fact, left, inner=partial(_jobs, scene, change.jobs))
    if len(query.jobs) == 1 and (facts := setup_of(query.tree, query.jobs[0]).in_words()):
        go = partial(scene.go, Row(What.LINE, 0))
        yield OverviewRow("setup", [_label("Ran on"), (facts, styles.DIM)], choose=go)


def _label(text: str) -> Piece:
    return text.ljust(_LABEL_WIDTH), styles.BOLD


def _reason(scene: Scene, reason: run_digest.RunReason, count_width: int = 0) -> OverviewRow:
    first, count = reason.alike.first, wording.plural(len(reason.jobs), "job")
    left = [(f"{count:>{count_width}}  ", styles.BOLD)]
    left += [(f"{reason.shared}  ", styles.CYAN)] * bool(reason.shared)
    left.append((first.message, styles.RED))
    right = [styles.seen(reason.seen)] * bool(reason.seen)
    go = partial(scene.go_to_failure, first)

    def inner() -> Iterator[OverviewRow]:
        if cells.width_of([*left, *right]) + 2 * bool(right) > scene.width + (not right):
            width = max(scene.width - 2, 10)
            rows = textwrap.wrap(first.message, width, max_lines=_MAX_MESSAGE_ROWS, placeholder="…")
            yield from (OverviewRow(row, [(row, styles.RED)], choose=go) for row in rows)
        names, by_job = jobs.ShortNames(reason.jobs), defaultdict(list)
        for failure in reason.alike.failures:
            by_job[failure.job].append(failure)
        for number, job in zip(reason.alike.jobs, reason.jobs, strict=True):
            yield _job(scene, job, by_job[number], names)

    return OverviewRow(first.line, left, right, go, inner)


def _other_jobs(scene: Scene) -> Iterator[OverviewRow]:
    for heading, members in run_digest.apart(scene.query).items():
        style = styles.DIM if heading in run_digest.UNREMARKABLE else styles.YELLOW
        label = f"{heading}: {wording.plural(len(members), 'job')}  "
        more = f" and {len(members) - 1:,} more" * (len(members) > 1)
        name = run_digest.short_names(scene.query).fit(
            members[0].name, scene.width - len(label + more)
        )
        left = [(label, style), (name + more, styles.DIM)]
        yield OverviewRow(heading, left, inner=partial(_jobs, scene, members))


def _jobs(scene: Scene, members: Sequence[JobResult]) -> Iterator[OverviewRow]:
    names = jobs.ShortNames(members)
    return (_job(scene, job, job.failures[:1], names) for job in members)


def _job(
    scene: Scene, job: JobResult, failures: Sequence[FailureLine], names: jobs.ShortNames
) -> OverviewRow:
    """Its name, what failed in it, and how long it took."""
    query, room = scene.query, scene.width - _DURATION_WIDTH - 5
    what = "no log" if job.log_missing else _subject(scene, failures)
    what = cells.squeeze_test(what, max(room - len(job.name) - 2, room // 3))
    name = names.fit(job.name, room - len(what) - 2 * bool(what))
    seconds = jobs.duration(query.tree, job)
    took = (wording.span(seconds) if seconds else "").rjust(_DURATION_WIDTH)
    symbol, style = styles.JOB_STATUS[job.status]
    left = [(f"{symbol} ", style), (name, styles.PLAIN)]
    row = OverviewRow((job.source, job.name), left, words=job.name)
    if failures:
        row = row._replace(choose=partial(scene.go_to_failure, failures[0]))
    elif job.groups:
        row = row._replace(choose=partial(scene.go, Row(What.GROUP, job.groups[0])))
    else:
        return row
    return row._replace(right=[(what + took, styles.DIM)], inner=partial(_setup, scene, job, row))


def _subject(scene: Scene, failures: Sequence[FailureLine]) -> str:
    query = scene.query
    if not failures:
        return ""
    test = query.test_of(failures[0])
    if test is None:
        return digest.subject(query, failures[0])
    return groups.title(query.tree, test) + f" +{len(failures) - 1:,}" * (len(failures) > 1)


def _setup(scene: Scene, job: JobResult, row: OverviewRow) -> Iterator[OverviewRow]:
    now = setup_of(scene.query.tree, job)
    before = digest.setup_before(scene.query, job) or JobSetup()
    changed = now.changes_since(before)
    for fact, value in now.shown().items():
        was = [(f"  was {before.shown()[fact]}", styles.YELLOW)] if fact in changed else []
        left = [(fact.ljust(_LABEL_WIDTH), styles.DIM), (value, styles.PLAIN), *was]
        yield OverviewRow(fact, left, choose=row.choose)
    if not now.shown():
        missing = job.stated.missing if job.stated else ""
        text = missing or "Its log names no commit, runner or image."
        yield OverviewRow("", [(text, styles.DIM)], choose=row.choose)


def _tests(scene: Scene) -> Iterator[OverviewRow]:
    query = scene.query
    for label, statuses in _TESTS:
        tests = sorted(test for status in statuses for test in query.groups(Kind.TEST, status))
        if gathered := run_digest.by_name(query, tests):
            text = f"{label} tests: {len(gathered):,}  "
            names = wording.shorten(groups.title(query.tree, gathered[0][0]), scene.width)
            names += f" and {len(gathered) - 1:,} more" * (len(gathered) > 1)
            left = [(text, styles.STATUS[min(statuses)][1]), (names, styles.DIM)]
            yield OverviewRow(label, left, inner=partial(map, partial(_test, scene), gathered))


def _test(scene: Scene, results: list[int]) -> OverviewRow:
    query, name = scene.query, scene.query.tree.name(results[0])

    def inner() -> Iterator[OverviewRow]:
        for test in results:
            for job in run_digest.jobs_of(query, [test]):
                left = [(run_digest.short_names(query).fit(job, scene.width - 4), styles.PLAIN)]
                go = partial(scene.go, Row(What.GROUP, test))
                yield OverviewRow(test, left, choose=go, words=job)

    count = wording.plural(len(run_digest.jobs_of(query, results)), "job"), styles.DIM
    right = cells.joined([count, styles.seen(run_digest.test_seen(query, results[0]))])
    shown = cells.squeeze_test(name, scene.width - cells.width_of(right) - 4)
    go = partial(scene.go, Row(What.GROUP, results[0]))
    return OverviewRow(name, [(shown, styles.PLAIN)], right, go, inner, words=name)
