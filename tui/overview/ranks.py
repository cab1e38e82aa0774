"""The overview's rows on the ranks, grouped by state, and on the network."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import known_facts
from logtui.query.cluster.hosts import exclusion
from logtui.query.cluster.states import BEHIND, FINISHED, NO_ERROR, Participant, RankGroup, time_of
from logtui.query.rows.outline import Row, What
from logtui.query.times.clock import clock_of
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.overview.cause import LABEL_WIDTH
from logtui.tui.overview.items import OverviewRow, Scene

_MAX_STATES = 5


def states(scene: Scene) -> Iterator[OverviewRow]:
    groups = known_facts(scene.query.log).states
    shown = phrases.telling(groups, _MAX_STATES + (len(groups) == _MAX_STATES + 1))
    yield from _table(scene, shown, "Ranks")
    if rest := [group for group in groups if not any(group is each for each in shown)]:
        count = sum(len(group.members) for group in rest)
        text = f"{'':{LABEL_WIDTH}}{count:,} more, in {len(rest):,} other states"
        yield OverviewRow("more", [(text, styles.DIM)], inner=partial(_table, scene, rest, ""))


def network(scene: Scene) -> Iterator[OverviewRow]:
    facts = known_facts(scene.query.log)
    if parts := phrases.network(facts.network):
        pieces = [
            (f"⚠ {text}", styles.YELLOW + styles.BOLD) if differs else (text, styles.PLAIN)
            for text, _, differs in parts
        ]
        line = next((each for _, each, differs in parts if differs), parts[0][1]).line
        details = [
            OverviewRow(
                text,
                [(" " * LABEL_WIDTH, styles.PLAIN), piece, (f"  {each.detail}", styles.DIM)],
                choose=_going(scene, each.line),
                copy=exclusion(each.hosts) * differs,
            )
            for piece, (text, each, differs) in zip(pieces, parts, strict=True)
        ]
        while pieces[1:] and cells.width_of([_label(""), *cells.joined(pieces)]) > scene.width:
            pieces.pop()
        left = [_label("Network"), *cells.joined(pieces)]
        copy = exclusion(facts.to_exclude)
        yield OverviewRow(0, left, choose=_going(scene, line), inner=lambda: details, copy=copy)
    if facts.to_exclude and not (parts or facts.states):  # no other row offers it
        copy = exclusion(facts.to_exclude)
        yield OverviewRow(copy, [_label("Exclude"), (copy, styles.PLAIN)], copy=copy)
    for number, note in enumerate(facts.clock_notes, 1):
        yield OverviewRow(number, [_label("Clock" * (number == 1)), (note, styles.YELLOW)])


def _table(scene: Scene, groups: Sequence[RankGroup], label: str) -> Iterator[OverviewRow]:
    log = scene.query.log
    clock, copy = clock_of(log.lines), exclusion(known_facts(log).to_exclude)
    times = (
        None if group.line is None else time_of(log.tree, clock, group.line) for group in groups
    )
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
    for group, row in zip(groups, table, strict=True):
        count, state, *rest = (
            f"{text:{'<' if index else '>'}{width}}  " * bool(width)
            for index, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        odd = styles.YELLOW if group.state == BEHIND else styles.PLAIN
        good = styles.GREEN if group.state in (FINISHED, NO_ERROR) else odd
        left = [
            _label(label),
            (count, styles.BOLD),
            (state, styles.CAUSE if group.blame else good),
            ("".join(rest), styles.PLAIN),
            (phrases.who(group), styles.BOLD if group.blame else styles.PLAIN),
            (f"  {group.collective or 'no lines' * (group.line is None)}".rstrip(), styles.DIM),
        ]
        yield OverviewRow(
            (group.state, group.members[0].who),
            left,
            [(group.blame, styles.CAUSE)] * bool(group.blame),
            choose=None if group.line is None else _going(scene, group.line),
            inner=partial(_by_host, scene, group.members),
            copy=copy,
        )
        label = ""


def _by_host(scene: Scene, members: list[Participant]) -> Iterator[OverviewRow]:
    hosts = defaultdict(list)
    for member in members:
        hosts[member.host].append(member)
    if len(hosts) == 1:
        yield from _each(scene, members)
        return
    for host, there in sorted(hosts.items()):
        ranks = [each.who for each in there if isinstance(each.who, int)]
        names = wording.ranks(ranks) if ranks else f"{len(there):,} of its processes"
        name = host or "no known host"
        left = [_label(""), (name, styles.CYAN), (f"  {names}", styles.PLAIN)]
        yield OverviewRow(host, left, inner=partial(_each, scene, there))


def _each(scene: Scene, members: list[Participant]) -> Iterator[OverviewRow]:
    for who, _, line, lines in members:
        name = (f"rank {who}", styles.of_rank(who)) if isinstance(who, int) else (who, styles.PLAIN)
        where = "" if line is None else scene.query.where(line)
        left = [_label(""), name, (f"  {wording.plural(lines, 'line')}", styles.DIM)]
        go = None if line is None else _going(scene, line)
        yield OverviewRow(who, left, [(where, styles.DIM)], go)


def _label(text: str) -> Piece:
    return text.ljust(LABEL_WIDTH), styles.BOLD


def _going(scene: Scene, line: int) -> partial[object]:
    return partial(scene.go, Row(What.LINE, line))
