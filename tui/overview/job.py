"""The overview's rows on one job: why it failed, its restarts, ranks, network and metrics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from logtui.model.failure import Role
from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import keeper_of, known_facts
from logtui.query.cluster.metrics import Series
from logtui.query.cluster.states import BEHIND, FINISHED, NO_ERROR, Participant, RankGroup, time_of
from logtui.query.times.clock import clock_of
from logtui.tui.document.notes import MAX_MESSAGE_ROWS, says_more
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.lists.entries import LABEL_WIDTH, Entry, Scene, folded, label
from logtui.tui.overview.plot import show_plot

# Of the ranks' states and of the metrics, the rest are folded into one row.
_MAX_SHOWN = 5
_MAX_NAME, _MAX_REMARK = 18, 28
_MIN_SPARKLINE, _MAX_SPARKLINE = 10, 60


def cause(scene: Scene) -> Iterator[Entry]:
    if scene.query.is_run or not scene.query.all_failures:  # a run has a row for each reason
        return
    failure = scene.query.all_failures[0]
    title, parts = "Cause", [(failure.message, styles.CAUSE), (failure.evidence, styles.CYAN)]
    if failure.role is not Role.CAUSE:  # who is suspected says more than a symptom does
        title = "Failure"
        parts = [(failure.evidence, styles.CAUSE), (failure.message, styles.YELLOW)]
    if says_more(failure.hint, failure.message):
        parts.append((failure.hint, styles.DIM))
    for text, style in parts:
        for row in cells.wrapped(text, max(scene.width - LABEL_WIDTH, 10), MAX_MESSAGE_ROWS):
            yield Entry([label(title), (row, style)], choose=scene.going_to(failure))
            title = ""


def attempts(scene: Scene) -> Iterator[Entry]:
    if scene.query.attempts:
        restarts = phrases.restarts(scene.query.attempts, scene.query.tree.speakers)
        text = f"{phrases.RESTART} {restarts}", styles.WARNING
        yield Entry([label("Starts"), text], inner=_attempts(scene), key="restarts")


def _attempts(scene: Scene) -> Iterator[Entry]:
    for number, attempt in enumerate(scene.query.attempts, 1):
        left: list[Piece] = [(f"attempt {number}  ", styles.BOLD), phrases.attempt_course(attempt)]
        failure = attempt.failure
        go = scene.going_to(failure.line if failure else attempt.lines.start)
        reason = [(f"  {failure.message}", styles.RED)] if failure else []
        fits = cells.width_of([*left, *reason]) <= scene.width - 2
        yield Entry([*left, *reason] if fits else left, choose=go)
        if reason and not fits:
            yield Entry(reason, choose=go)


def anomalies(scene: Scene) -> Iterator[Entry]:
    """The network's have a row of their own."""
    facts = known_facts(scene.query.log)
    for number, each in enumerate(each for each in facts.anomalies if each.metric):
        left = [label("" if number else "Anomaly"), (f"⚠ {each.message}", styles.WARNING)]
        copy = "" if each.kind == "nan" else phrases.exclusion(each.hosts)
        yield Entry(left, choose=scene.going_to(each.line), copy=copy, key=each.kind)


def ranks(scene: Scene) -> Iterator[Entry]:
    groups = known_facts(scene.query.log).states
    # One more state takes no more room than the row that would fold it.
    shown = phrases.telling(groups, len(groups) if len(groups) <= _MAX_SHOWN + 1 else _MAX_SHOWN)
    yield from _states(scene, shown, "Ranks")
    if rest := [group for group in groups if not any(group is each for each in shown)]:
        count = sum(len(group.members) for group in rest)
        text = f"{'':{LABEL_WIDTH}}{count:,} more, in {len(rest):,} other states"
        yield folded(text, _states(scene, rest, ""), "more")


def _states(scene: Scene, groups: Sequence[RankGroup], title: str) -> Iterator[Entry]:
    log = scene.query.log
    clock, copy = clock_of(log.lines), phrases.exclusion(known_facts(log).to_exclude)
    times = (time_of(log.tree, clock, group.line) for group in groups)
    table = [
        (
            f"{len(group.members):,}",
            "running" if scene.live and group.state == NO_ERROR else group.state,
            "" if group.step is None else f"step {group.step:,}",
            "" if time is None else clock.show(time),
        )
        for group, time in zip(groups, times, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    colours = {BEHIND: styles.YELLOW, FINISHED: styles.GREEN, NO_ERROR: styles.GREEN}
    for group, row in zip(groups, table, strict=True):
        count, state, *rest = (
            f"{text:{'<' if index else '>'}{width}}  " if width else ""
            for index, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        remark = group.collective or ("no lines" if group.line is None else "")
        left = [
            label(title),
            (count, styles.BOLD),
            (state, styles.CAUSE if group.blame else colours.get(group.state, styles.PLAIN)),
            *rest,
            (phrases.who(group), styles.BOLD if group.blame else styles.PLAIN),
            (remark and f"  {remark}", styles.DIM),
        ]
        go, key = scene.going_to(group.line), (group.state, group.members[0].who)
        inner = _by_host(scene, group.members)
        yield Entry(left, [(group.blame, styles.CAUSE)], go, inner, key, copy=copy)
        title = ""


def _by_host(scene: Scene, members: list[Participant]) -> Iterator[Entry]:
    hosts = defaultdict(list)
    for member in members:
        hosts[member.host].append(member)
    if len(hosts) == 1:
        yield from _each(scene, members)
        return
    for host, there in sorted(hosts.items()):
        ranks = [each.who for each in there if isinstance(each.who, int)]
        names = wording.ranks(ranks) if ranks else f"{len(there):,} of its processes"
        left = [label(""), (host or "no known host", styles.CYAN), f"  {names}"]
        yield Entry(left, inner=_each(scene, there), key=host)


def _each(scene: Scene, members: list[Participant]) -> Iterator[Entry]:
    for who, _, line, lines in members:
        name = (f"rank {who}", styles.of_rank(who)) if isinstance(who, int) else who
        left = [label(""), name, (f"  {wording.plural(lines, 'line')}", styles.DIM)]
        where = "" if line is None else scene.query.where(line)
        yield Entry(left, [(where, styles.DIM)], scene.going_to(line), key=who)


def network(scene: Scene) -> Iterator[Entry]:
    facts = known_facts(scene.query.log)
    copy = phrases.exclusion(facts.to_exclude)
    if parts := phrases.network(facts.network):
        pieces, details = list[Piece](), []
        for text, each, differs in parts:
            pieces.append((f"⚠ {text}", styles.WARNING) if differs else text)
            left = [" " * LABEL_WIDTH, pieces[-1], (f"  {each.detail}", styles.DIM)]
            odd_hosts = phrases.exclusion(each.hosts) if differs else ""
            details.append(Entry(left, choose=scene.going_to(each.line), copy=odd_hosts, key=text))
        line = next((each for _, each, differs in parts if differs), parts[0][1]).line
        left = [label("Network"), *cells.fitting(pieces, scene.width - LABEL_WIDTH, least=1)]
        yield Entry(left, choose=scene.going_to(line), inner=details, copy=copy, key=0)
    elif facts.to_exclude and not facts.states:  # no other row offers it
        yield Entry([label("Exclude"), copy], copy=copy)
    for number, note in enumerate(facts.clock_notes):
        yield Entry([label("" if number else "Clock"), (note, styles.YELLOW)])


def metrics(scene: Scene) -> Iterator[Entry]:
    facts = known_facts(scene.query.log)
    if keeper_of(scene.query.log).outcome is None and not scene.query.is_run:
        yield Entry([("reading the ranks and metrics…", styles.DIM)])
    few = len(facts.metrics) <= _MAX_SHOWN
    shown = facts.metrics if few else phrases.leading(facts, _MAX_SHOWN)
    yield from _sparklines(scene, shown)
    if rest := [each for each in facts.metrics if each not in shown]:
        yield folded(wording.plural(len(rest), "more metric"), _sparklines(scene, rest), "more")


def _sparklines(scene: Scene, metrics: Sequence[Series]) -> Iterator[Entry]:
    facts = known_facts(scene.query.log)
    remarks = {each.metric: f"⚠ {each.remark}" for each in reversed(facts.anomalies)}
    courses = list(map(phrases.course, metrics))
    longest = max((len(each.name) for each in metrics), default=0)
    name_width = max(min(longest, max(_MAX_NAME, scene.width // 4)), LABEL_WIDTH - 1)
    course_width = max(map(len, courses), default=0)
    remark_width = max((len(remarks.get(each.name, "")) for each in metrics), default=0)
    room = scene.width - name_width - course_width - min(remark_width, _MAX_REMARK) - 7
    most = max(min(room, _MAX_SPARKLINE), _MIN_SPARKLINE)
    width = min(most, max(map(len, metrics), default=0))
    for metric, course in zip(metrics, courses, strict=True):
        name = cells.squeeze(metric.name, name_width).ljust(name_width + 1)
        left: list[Piece] = [(name, styles.BOLD)]
        marked = phrases.after_restarts(scene.query.attempts, metric.points(width))
        for index, bar in enumerate(phrases.sparkline(metric, width).ljust(width + 2)):
            is_restart = index in marked and bar != phrases.NOT_FINITE
            left.append((phrases.RESTART, styles.WARNING) if is_restart else (bar, styles.CYAN))
        left += [course.ljust(course_width + 2), (remarks.get(metric.name, ""), styles.WARNING)]
        yield Entry(left, choose=partial(show_plot, scene, metric), verb="plot", key=metric.name)
