"""The overview's rows on the ranks, grouped by state, and on the network."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import known_facts
from logtui.query.cluster.phrases import exclusion
from logtui.query.cluster.states import BEHIND, FINISHED, NO_ERROR, Participant, RankGroup, time_of
from logtui.query.times.clock import clock_of
from logtui.tui.drawing import cells, styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.scene import LABEL_WIDTH, Scene, label

_MAX_STATES = 5


def states(scene: Scene) -> Iterator[Entry]:
    groups = known_facts(scene.query.log).states
    # One more state takes no more room than the row that would fold it.
    shown = phrases.telling(groups, len(groups) if len(groups) <= _MAX_STATES + 1 else _MAX_STATES)
    yield from _table(scene, shown, "Ranks")
    if rest := [group for group in groups if not any(group is each for each in shown)]:
        count = sum(len(group.members) for group in rest)
        text = f"{'':{LABEL_WIDTH}}{count:,} more, in {len(rest):,} other states"
        yield Entry([(text, styles.DIM)], inner=partial(_table, scene, rest, ""), key="more")


def network(scene: Scene) -> Iterator[Entry]:
    facts = known_facts(scene.query.log)
    copy = exclusion(facts.to_exclude)
    if parts := phrases.network(facts.network):
        pieces = [
            (f"⚠ {text}", styles.WARNING) if differs else (text, styles.PLAIN)
            for text, _, differs in parts
        ]
        line = next((each for _, each, differs in parts if differs), parts[0][1]).line
        details = [
            Entry(
                [(" " * LABEL_WIDTH, styles.PLAIN), piece, (f"  {each.detail}", styles.DIM)],
                choose=scene.going_to(each.line),
                copy=exclusion(each.hosts) if differs else "",
                key=text,
            )
            for piece, (text, each, differs) in zip(pieces, parts, strict=True)
        ]
        left = [label("Network"), *cells.fitting(pieces, scene.width - LABEL_WIDTH, least=1)]
        yield Entry(left, choose=scene.going_to(line), inner=lambda: details, copy=copy, key=0)
    if facts.to_exclude and not (parts or facts.states):  # no other row offers it
        yield Entry([label("Exclude"), (copy, styles.PLAIN)], copy=copy)
    for number, note in enumerate(facts.clock_notes, 1):
        yield Entry([label("Clock" if number == 1 else ""), (note, styles.YELLOW)])


def _table(scene: Scene, groups: Sequence[RankGroup], title: str) -> Iterator[Entry]:
    log = scene.query.log
    clock, copy = clock_of(log.lines), exclusion(known_facts(log).to_exclude)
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
    for group, row in zip(groups, table, strict=True):
        count, state, *rest = (
            f"{text:{'<' if index else '>'}{width}}  " if width else ""
            for index, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        remark = group.collective or ("no lines" if group.line is None else "")
        odd = styles.YELLOW if group.state == BEHIND else styles.PLAIN
        good = styles.GREEN if group.state in (FINISHED, NO_ERROR) else odd
        left = [
            label(title),
            (count, styles.BOLD),
            (state, styles.CAUSE if group.blame else good),
            ("".join(rest), styles.PLAIN),
            (phrases.who(group), styles.BOLD if group.blame else styles.PLAIN),
            (remark and f"  {remark}", styles.DIM),
        ]
        yield Entry(
            left,
            [(group.blame, styles.CAUSE)] if group.blame else [],
            choose=None if group.line is None else scene.going_to(group.line),
            inner=partial(_by_host, scene, group.members),
            copy=copy,
            key=(group.state, group.members[0].who),
        )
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
        name = host or "no known host"
        left = [label(""), (name, styles.CYAN), (f"  {names}", styles.PLAIN)]
        yield Entry(left, inner=partial(_each, scene, there), key=host)


def _each(scene: Scene, members: list[Participant]) -> Iterator[Entry]:
    for who, _, line, lines in members:
        name = (f"rank {who}", styles.of_rank(who)) if isinstance(who, int) else (who, styles.PLAIN)
        where = "" if line is None else scene.query.where(line)
        left = [label(""), name, (f"  {wording.plural(lines, 'line')}", styles.DIM)]
        go = None if line is None else scene.going_to(line)
        yield Entry(left, [(where, styles.DIM)], go, key=who)
