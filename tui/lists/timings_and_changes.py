"""The panels that list durations and changes. Choosing an entry jumps to it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from logtui.model.status import Kind
from logtui.query import groups, wording
from logtui.query.cluster.facts import known_facts
from logtui.query.comparing.changes import Change, ChangesByKind, against
from logtui.query.query import Query
from logtui.query.rows.outline import Row, What
from logtui.query.runs import run_summary
from logtui.query.times import timing
from logtui.query.times.clock import clock_of
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import MAX_LISTED, Entry, heading
from logtui.tui.lists.panel import Panel

_BAR_WIDTH = 12
_JOB_WIDTH = 36
_TIMED = (("Steps", Kind.STEP, 5), ("Files", Kind.FILE, 10), ("Tests", Kind.TEST, 20))
_SILENCES = 5

GoToRow = Callable[[Row], object]


def durations(query: Query, go: GoToRow) -> Panel:
    entries = _clock(query)
    for title, kind, most in _TIMED:
        timed = timing.slowest(query, kind, most)
        names = [_with_run(query, group) for _, group in timed]
        entries += _bars(title, timed, names, What.GROUP, go)
    quiet = timing.silences(query, _SILENCES)
    lines = query.log.lines
    names = [f"after {query.where(line)}: {lines.text(line)[:300]}" for _, line in quiet]
    entries += _bars("Silences", quiet, names, What.LINE, go)
    hint = "Enter go there · / find · Esc close"
    return Panel("Where the time went", entries, "d", hint)


def changes(query: Query, go: GoToRow) -> Panel:
    by_noun = {"test": against(query, Kind.TEST), "step": against(query, Kind.STEP)}

    def members(changes: ChangesByKind, what: Change) -> list[Entry]:
        entries = []
        for side, group in changes[what][:MAX_LISTED]:
            if side is not query:
                entries.append(Entry([(f"    {side.tree.name(group)}", styles.DIM)]))
            elif what is Change.SLOWER:
                times = [(changes.slowdowns[group], styles.YELLOW)]
                entries.append(group_entry(query, group, go)._replace(right=times))
            else:
                entries.append(group_entry(query, group, go))
        return entries

    entries: list[Entry] = []
    for what in Change:
        for noun, found in by_noun.items():
            if found[what]:
                left = [(f"{what}: {wording.plural(len(found[what]), noun)}", styles.BOLD)]
                inner = partial(members, found, what)
                entries.append(Entry(left, inner=inner, starts_open=not entries))
    return Panel("Changes", entries, "C")


def group_entry(query: Query, group: int, go: GoToRow) -> Entry:
    symbol, style = styles.STATUS[query.status(group)]
    left = [(f"{symbol} ", style), (groups.title(query.tree, group), styles.PLAIN)]
    line = query.place(query.tree.first(group))[1]
    job = query.job_of(group) if query.is_run else None
    where = run_summary.short_names(query).fit(job.name, _JOB_WIDTH) if job else str(line)
    visit = partial(go, Row(What.GROUP, group))
    return Entry(left, [(where, styles.DIM)], visit, words=job.name if job else "")


def _clock(query: Query) -> list[Entry]:
    clock = clock_of(query.log.lines)
    first, last = clock.ends() or (0, 0)
    if query.is_run or first == last:
        return []
    span = f"{wording.exact_span(last - first)}, from {clock.show(first)} to {clock.show(last)}"
    notes = (Entry([(note, styles.YELLOW)]) for note in known_facts(query.log).clock_notes)
    label = "Job  " if run_summary.duration(query) else "Stamps  "  # of only a part of it
    return [Entry([(label, styles.BOLD), (span, styles.PLAIN)]), *notes]


def _with_run(query: Query, group: int) -> str:
    """One file or test can run many times; its job, backend and shard tell the runs apart."""
    tree = query.tree
    note = tree.notes.get(group) if tree.kind(group) is Kind.FILE else None
    facts = ", ".join(filter(None, [tree.inherited(tree.backends, group), note]))
    name = groups.title(tree, group) + (f" ({facts})" if facts else "")
    job = query.job_of(group) if query.is_run else None
    return f"{run_summary.short_names(query).fit(job.name, _JOB_WIDTH)} › {name}" if job else name


def _bars(
    title: str, timed: Sequence[timing.Timed], names: Sequence[str], what: What, go: GoToRow
) -> Iterator[Entry]:
    if timed:
        yield heading(title)
    for (seconds, at), name in zip(timed, names, strict=True):
        eighths = max(round(seconds / timed[0].seconds * _BAR_WIDTH * 8), 1)
        bar = "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
        left = [
            (f"{wording.exact_span(seconds):>10} ", styles.PLAIN),
            (bar.ljust(_BAR_WIDTH + 1), styles.CYAN),
            (name, styles.PLAIN),
        ]
        yield Entry(left, choose=partial(go, Row(what, at)))
