"""The entries of the lists of `d` and `C`."""

from collections.abc import Iterator

from logtui.model.status import Kind
from logtui.query import groups, wording
from logtui.query.cluster.facts import known_facts
from logtui.query.comparing.changes import Change, ChangesByKind, against
from logtui.query.runs import run_summary
from logtui.query.times import timing
from logtui.query.times.clock import clock_of
from logtui.tui.drawing import Piece, styles
from logtui.tui.lists.entries import MAX_LISTED, Entry, Scene, heading

_BAR_WIDTH = 12
_TIMED = (("Steps", Kind.STEP, 5), ("Files", Kind.FILE, 10), ("Tests", Kind.TEST, 20))
_SILENCES = 5


def durations(scene: Scene) -> Iterator[Entry]:
    query, clock = scene.query, clock_of(scene.query.log.lines)
    first, last = clock.ends() or (0, 0)
    if first != last and not query.is_run:
        label = "Job  " if run_summary.duration(query) else "Stamps  "  # of only a part of it
        span = f"{wording.exact_span(last - first)}, from {clock.show(first)} to {clock.show(last)}"
        yield Entry([(label, styles.BOLD), span])
        yield from (Entry([(note, styles.YELLOW)]) for note in known_facts(query.log).clock_notes)
    for title, kind, most in _TIMED:
        if timed := timing.slowest(query, kind, most):
            yield heading(title)
        for seconds, group in timed:
            left = [*_bar(seconds, timed[0].seconds), _with_run(scene, group)]
            yield Entry(left, choose=scene.going_to_group(group))
    if timed := timing.silences(query, _SILENCES):
        yield heading("Silences")
    for seconds, line in timed:
        after = f"after {query.where(line)}: {query.log.lines.text(line)[:300]}"
        yield Entry([*_bar(seconds, timed[0].seconds), after], choose=scene.going_to(line))


def _bar(seconds: float, longest: float) -> list[Piece]:
    eighths = max(round(seconds / longest * _BAR_WIDTH * 8), 1)
    bar = "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
    return [f"{wording.exact_span(seconds):>10} ", (bar.ljust(_BAR_WIDTH + 1), styles.CYAN)]


def _with_run(scene: Scene, group: int) -> str:
    """One file or test can run many times; its job, backend and shard tell the runs apart."""
    tree, job = scene.query.tree, scene.query.job_name(group)
    note = tree.notes.get(group) if tree.kind(group) is Kind.FILE else None
    facts = ", ".join(filter(None, [tree.inherited(tree.backends, group), note]))
    name = groups.title(tree, group) + (f" ({facts})" if facts else "")
    return f"{scene.fit_job(job)} › {name}" if job else name


def changes(scene: Scene) -> Iterator[Entry]:
    by_noun = {"test": against(scene.query, Kind.TEST), "step": against(scene.query, Kind.STEP)}
    found = ((what, noun) for what in Change for noun in by_noun if by_noun[noun][what])
    for number, (what, noun) in enumerate(found):
        left = [(f"{what}: {wording.plural(len(by_noun[noun][what]), noun)}", styles.BOLD)]
        yield Entry(left, inner=_changed(scene, by_noun[noun], what), is_open=number == 0)


def _changed(scene: Scene, changes: ChangesByKind, what: Change) -> Iterator[Entry]:
    for side, group, times in changes[what][:MAX_LISTED]:
        if side is not scene.query:
            yield Entry([(f"    {side.tree.name(group)}", styles.DIM)])
        elif what is Change.SLOWER:
            yield scene.group_entry(group)._replace(right=[(times, styles.YELLOW)])
        else:
            yield scene.group_entry(group)
