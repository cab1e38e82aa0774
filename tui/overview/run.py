"""A run in the overview: its reasons with their jobs, the other jobs, and what has changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.status import BAD, Kind, Status
from logtui.query import groups, wording
from logtui.query.comparing.differences import Difference, Differences
from logtui.query.failures import describing, reasons
from logtui.query.failures.reasons import DistinctReason, main_reasons, seen_in_words
from logtui.query.runs import jobs, run_summary
from logtui.query.runs.setups import JobSetup, setup_of
from logtui.tui.document.notes import MAX_MESSAGE_ROWS
from logtui.tui.drawing import cells, styles
from logtui.tui.lists.entries import LABEL_WIDTH, Entry, Scene, label

# The first reason starts unfolded if all the others then still fit on a screen of 24 rows.
ROWS_AT_FIRST = 19
# Under each heading, the rest are folded into one row.
_MAX_DIFFERENCES = 4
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
        inner = (_reason(scene._replace(width=scene.width - 2), reason) for reason in rest)
        others.insert(0, Entry(more, inner=inner, key="more"))
    count_width = max((len(wording.plural(len(each.jobs), "job")) for each in leading), default=0)
    room = ROWS_AT_FIRST - len(leading) - len(others) - MAX_MESSAGE_ROWS
    for reason in leading:
        row = _reason(scene, reason, count_width)
        yield row._replace(is_open=reason is leading[0] and len(reason.jobs) <= room)
    yield from others


def changes(scene: Scene) -> Iterator[Entry]:
    """Is it my change? This is for a single job too."""
    query = scene.query
    if not query.is_run and query.baseline:
        for reason in main_reasons(query)[:1]:
            seen = styles.seen(seen_in_words(query, reason))
            yield Entry([label("Reason"), seen], choose=scene.going_to(reason.first))
    for change in run_summary.setup_changes(query):
        what = " ".join([change.fact, run_summary.extent(query, change)]).strip()
        left = [label("Changed"), (f"{what}: ", styles.YELLOW), change.in_words()]
        yield Entry(left, inner=_jobs(scene, change.jobs), key=change.fact)
    if len(query.jobs) == 1 and (facts := setup_of(query.tree, query.jobs[0]).in_words()):
        yield Entry([label("Ran on"), (facts, styles.DIM)], choose=scene.going_to(0), key="setup")


def differences(scene: Scene) -> Iterator[Entry]:
    def entry(difference: Difference) -> Entry:
        name, was, now, line = difference
        left = [label("Changed"), (f"{name}: ", styles.YELLOW), f"{was} → {now}"]
        return Entry(left, choose=scene.going_to(line), key=(name, line))

    known = scene.query.baseline.differences if scene.query.baseline else Differences()
    for heading, found in known.by_heading().items():
        yield from map(entry, found[:_MAX_DIFFERENCES])
        if rest := found[_MAX_DIFFERENCES:]:
            more = [label("Changed"), (f"{len(rest):,} more {heading.lower()}", styles.DIM)]
            yield Entry(more, inner=map(entry, rest), key=heading)
    yield from (Entry([label("Note"), (notice, styles.DIM)]) for notice in known.notices)


def _reason(scene: Scene, reason: DistinctReason, count_width: int = 0) -> Entry:
    first, count = reason.first, wording.plural(len(reason.jobs), "job")
    left = [(f"{count:>{count_width}}  ", styles.BOLD)]
    if shared := reasons.shared_in_words(scene.query, reason):
        left.append((f"{shared}  ", styles.CYAN))
    left.append((f"like {first.message}" if reason.varies else first.message, styles.RED))
    right = [styles.seen(seen)] if (seen := seen_in_words(scene.query, reason)) else []
    go = scene.going_to(first)

    def inner() -> Iterator[Entry]:
        if cells.width_of([*left, *right]) > scene.width + (-2 if right else 1):
            rows = cells.wrapped(first.message, max(scene.width - 2, 10), MAX_MESSAGE_ROWS)
            yield from (Entry([(row, styles.RED)], choose=go) for row in rows)
        failed = [scene.query.jobs[number] for number in reason.jobs]
        names, by_job = jobs.ShortNames(failed), defaultdict(list)
        for failure in reason.failures:
            by_job[failure.job].append(failure)
        for number, job in zip(reason.jobs, failed, strict=True):
            yield _job(scene, job, by_job[number], names)

    return Entry(left, right, go, inner(), key=first.line)


def _other_jobs(scene: Scene) -> Iterator[Entry]:
    for heading, members in run_summary.apart(scene.query).items():
        style = styles.DIM if heading in run_summary.UNREMARKABLE else styles.YELLOW
        title = f"{heading}: {wording.plural(len(members), 'job')}  "
        more = _and_more(members)
        name = scene.fit_job(members[0].name, scene.width - len(title + more))
        left = [(title, style), (name + more, styles.DIM)]
        yield Entry(left, inner=_jobs(scene, members), key=heading)


def _and_more(things: Sequence[object]) -> str:
    return f" and {len(things) - 1:,} more" if things[1:] else ""


def _jobs(scene: Scene, members: Sequence[JobResult]) -> Iterator[Entry]:
    names = jobs.ShortNames(members)
    for job in members:
        yield _job(scene, job, job.failures[:1], names)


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
    left, key = (styles.JOB_STATUS[job.status], name), (job.source, job.name)
    if not (failures or job.groups):
        return Entry(left, key=key, words=job.name)
    go = scene.going_to(failures[0]) if failures else scene.going_to_group(job.groups[0])
    setup = (entry._replace(choose=go) for entry in _setup(scene, job))
    return Entry(left, [(what + took, styles.DIM)], go, setup, key, words=job.name)


def _subject(scene: Scene, failures: Sequence[FailureLine]) -> str:
    query = scene.query
    if failures and (test := query.test_of(failures[0])):
        return groups.title(query.tree, test) + (f" +{len(failures) - 1:,}" if failures[1:] else "")
    return describing.subject(query, failures[0]) if failures else ""


def _setup(scene: Scene, job: JobResult) -> Iterator[Entry]:
    now = setup_of(scene.query.tree, job)
    before = run_summary.setup_before(scene.query, job) or JobSetup()
    changed = now.changes_since(before)
    for fact, value in now.shown().items():
        was = f"  was {before.shown()[fact]}" if fact in changed else "", styles.YELLOW
        yield Entry([(fact.ljust(LABEL_WIDTH), styles.DIM), value, was], key=fact)
    if not now.shown():
        missing = job.stated.missing if job.stated else ""
        yield Entry([(missing or "Its log names no commit, runner or image.", styles.DIM)])


def _tests(scene: Scene) -> Iterator[Entry]:
    query = scene.query
    for title, statuses in _TESTS:
        tests = sorted(test for status in statuses for test in query.groups(Kind.TEST, status))
        if gathered := run_summary.by_name(query, tests):
            text = f"{title} tests: {len(gathered):,}  "
            names = wording.shorten(groups.title(query.tree, gathered[0][0]), scene.width)
            names += _and_more(gathered)
            left = [(text, styles.STATUS[min(statuses)][1]), (names, styles.DIM)]
            yield Entry(left, inner=(_test(scene, each) for each in gathered), key=title)


def _test(scene: Scene, results: list[int]) -> Entry:
    query, name = scene.query, scene.query.tree.name(results[0])

    def inner() -> Iterator[Entry]:
        for test in results:
            for job in run_summary.jobs_of(query, [test]):
                left = [scene.fit_job(job, scene.width - 4)]
                yield Entry(left, choose=scene.going_to_group(test), words=job, key=test)

    count = wording.plural(len(run_summary.jobs_of(query, results)), "job"), styles.DIM
    right = [count, styles.seen(run_summary.test_seen(query, results[0]))]
    shown = cells.squeeze_test(name, scene.width - cells.width_of(cells.joined(right)) - 4)
    return Entry([shown], right, scene.going_to_group(results[0]), inner(), name, words=name)
