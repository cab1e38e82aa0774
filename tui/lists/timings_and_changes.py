"""The panels that list durations and changes. Choosing an entry jumps to it."""

from collections.abc import Callable, Iterator
from functools import partial

from logtui.model.status import Kind
from logtui.query import groups, wording
from logtui.query.cluster.facts import known_facts
from logtui.query.comparing.changes import Change, ChangesByKind, against
from logtui.query.query import Query
from logtui.query.runs import run_summary
from logtui.query.times import timing
from logtui.query.times.clock import clock_of
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import MAX_LISTED, Entry, heading
from logtui.tui.lists.panel import Panel
from logtui.tui.lists.scene import Scene

_BAR_WIDTH = 12
_TIMED = (("Steps", Kind.STEP, 5), ("Files", Kind.FILE, 10), ("Tests", Kind.TEST, 20))
_SILENCES = 5


def durations(scene: Scene) -> Panel:
    query, entries = scene.query, _clock(scene.query)
    for title, kind, most in _TIMED:
        timed = timing.slowest(query, kind, most)
        entries += _bars(title, timed, partial(_with_run, scene), scene.going_to_group)
    silences = timing.silences(query, _SILENCES)
    entries += _bars("Silences", silences, partial(_after, query), scene.going_to)
    return Panel("Where the time went", entries, "d", "Enter go there · / find · Esc close")


def changes(scene: Scene) -> Panel:
    query = scene.query
    by_noun = {"test": against(query, Kind.TEST), "step": against(query, Kind.STEP)}

    def members(changes: ChangesByKind, what: Change) -> Iterator[Entry]:
        for side, group, times in changes[what][:MAX_LISTED]:
            if side is not query:
                yield Entry([(f"    {side.tree.name(group)}", styles.DIM)])
            elif what is Change.SLOWER:
                yield scene.group_entry(group)._replace(right=[(times, styles.YELLOW)])
            else:
                yield scene.group_entry(group)

    entries: list[Entry] = []
    for what in Change:
        for noun, found in by_noun.items():
            if found[what]:
                left = [(f"{what}: {wording.plural(len(found[what]), noun)}", styles.BOLD)]
                inner = partial(members, found, what)
                entries.append(Entry(left, inner=inner, starts_open=not entries))
    return Panel("Changes", entries, "C")


def _clock(query: Query) -> list[Entry]:
    clock = clock_of(query.log.lines)
    first, last = clock.ends() or (0, 0)
    if query.is_run or first == last:
        return []
    span = f"{wording.exact_span(last - first)}, from {clock.show(first)} to {clock.show(last)}"
    notes = (Entry([(note, styles.YELLOW)]) for note in known_facts(query.log).clock_notes)
    label = "Job  " if run_summary.duration(query) else "Stamps  "  # of only a part of it
    return [Entry([(label, styles.BOLD), (span, styles.PLAIN)]), *notes]


def _after(query: Query, line: int) -> str:
    return f"after {query.where(line)}: {query.log.lines.text(line)[:300]}"


def _with_run(scene: Scene, group: int) -> str:
    """One file or test can run many times; its job, backend and shard tell the runs apart."""
    tree, job = scene.query.tree, scene.job_name(group)
    note = tree.notes.get(group) if tree.kind(group) is Kind.FILE else None
    facts = ", ".join(filter(None, [tree.inherited(tree.backends, group), note]))
    name = groups.title(tree, group) + (f" ({facts})" if facts else "")
    return f"{scene.fit_job(job)} › {name}" if job else name


def _bars(
    title: str,
    timed: list[timing.Timed],
    name: Callable[[int], str],
    going_to: Callable[[int], Callable[[], object]],
) -> Iterator[Entry]:
    if timed:
        yield heading(title)
    for seconds, at in timed:
        eighths = max(round(seconds / timed[0].seconds * _BAR_WIDTH * 8), 1)
        bar = "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
        left = [
            (f"{wording.exact_span(seconds):>10} ", styles.PLAIN),
            (bar.ljust(_BAR_WIDTH + 1), styles.CYAN),
            (name(at), styles.PLAIN),
        ]
        yield Entry(left, choose=going_to(at))
