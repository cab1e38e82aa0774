"""The panels that list failures, durations and changes. Choosing an entry jumps to it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind, Status
from logtui.query import digest, groups, timing, wording
from logtui.query.changes import Changes, against
from logtui.query.outline import Row, What
from logtui.query.query import Query
from logtui.tui import styles
from logtui.tui.panel import Entry, Panel, heading

# Nobody reads further down a list than this; `e` and the filters still reach the rest.
MAX_LISTED = 5000
_BAR_WIDTH = 12
_TIMED = (("Steps", Kind.STEP, 5), ("Files", Kind.FILE, 10), ("Tests", Kind.TEST, 20))
_SILENCES = 5

GoToRow = Callable[[Row], object]
GoToFailure = Callable[[FailureLine], object]


def failures(query: Query, go: GoToRow, go_to_failure: GoToFailure) -> Panel | None:
    entries = [_reason(query, r, go_to_failure) for r in digest.reasons(query)[:MAX_LISTED]]
    for title, status in (("Flaky", Status.FLAKY), ("Unfinished", Status.UNFINISHED)):
        if tests := list(islice(query.groups(Kind.TEST, status), MAX_LISTED)):
            entries += [heading(title), *(_with_attempts(query, test, go) for test in tests)]
    if skips := digest.skip_reasons(query)[:MAX_LISTED]:
        entries.append(heading("Skipped"))
        for reason, count in skips:
            left = [(f"{wording.plural(count, 'test')}: ", styles.DIM), (reason, styles.PLAIN)]
            entries.append(Entry(left, inner=partial(_skipped_for, query, reason, go)))
    title = "Failures, causes first" if query.failures else "No failures"
    return Panel(title, entries, "f") if entries else None


def durations(query: Query, go: GoToRow) -> Panel | None:
    entries: list[Entry] = []
    for title, kind, most in _TIMED:
        timed = timing.slowest(query, kind, most)
        names = [_with_run(query, group) for _, group in timed]
        entries += _bars(title, timed, names, What.GROUP, go)
    quiet = timing.silences(query, _SILENCES)
    lines = query.log.lines
    names = [f"after {query.where(line)}: {lines.text(line)[:300]}" for _, line in quiet]
    entries += _bars("Silences", quiet, names, What.LINE, go)
    if not entries:
        return None
    panel = Panel("Where the time went", entries, "d")
    panel.hint = "Enter go there · Esc close"
    return panel


def changes(query: Query, go: GoToRow) -> Panel | None:
    (tests, old), (steps, _) = against(query, Kind.TEST), against(query, Kind.STEP)

    def members(found: Changes, ours: list[int], theirs: list[int]) -> list[Entry]:
        entries = [_group(query, group, go) for group in ours[:MAX_LISTED]]
        if ours is found.slower:
            times = ([(found.slowdown(query, group), styles.YELLOW)] for group in ours)
            entries = [entry._replace(right=r) for entry, r in zip(entries, times, strict=False)]
        return entries + [
            Entry([(f"    {old.tree.name(g)}", styles.DIM)]) for g in theirs[:MAX_LISTED]
        ]

    entries = []
    for pair in zip(tests.titled(), steps.titled(), strict=True):
        for found, noun, (title, ours, theirs) in zip(
            (tests, steps), ("test", "step"), pair, strict=True
        ):
            if count := len(ours) + len(theirs):
                left = [(f"{title}: {wording.plural(count, noun)}", styles.BOLD)]
                entries.append(Entry(left, inner=partial(members, found, ours, theirs)))
    if not entries:
        return None
    panel = Panel("Changes", entries, "C")
    panel.press("l")  # the weightiest list starts unfolded
    return panel


def _reason(query: Query, reason: digest.AlikeFailures, go: GoToFailure) -> Entry:
    first = reason.first
    symbol = ("✗ ", styles.CAUSE) if first.role is Role.CAUSE else ("↳ ", styles.YELLOW)
    message = (first.message, styles.PLAIN if first.role is Role.CAUSE else styles.DIM)
    who = wording.ranks(first.ranks) if first.ranks else ""
    role = "" if first.role is Role.CAUSE else first.role.value
    if not reason.size:
        test = query.test_of(first)
        name = "" if test is None else wording.shorten(groups.title(query.tree, test), 40) + ": "
        right = " · ".join(filter(None, [who, role, str(query.place(first.line)[1])]))
        return Entry(
            [symbol, (name, styles.BOLD), message], [(right, styles.DIM)], partial(go, first)
        )

    def members() -> list[Entry]:
        return [
            Entry(
                [(digest.subject(query, failure) or failure.message, styles.PLAIN)],
                [(str(query.place(failure.line)[1]), styles.DIM)],
                partial(go, failure),
            )
            for failure in reason.failures[:MAX_LISTED]
        ]

    left = [symbol, (f"{reason.size}: ", styles.BOLD), message]
    return Entry(left, [(role, styles.DIM)] if role else [], inner=members)


def _group(query: Query, group: int, go: GoToRow) -> Entry:
    symbol, style = styles.STATUS[query.status(group)]
    left = [(f"{symbol} ", style), (groups.title(query.tree, group), styles.PLAIN)]
    line = query.place(query.tree.first(group))[1]
    return Entry(left, [(str(line), styles.DIM)], partial(go, Row(What.GROUP, group)))


def _with_attempts(query: Query, test: int, go: GoToRow) -> Entry:
    tree = query.tree
    attempts = [g for g in tree.children(test).tolist() if tree.kind(g) is Kind.ATTEMPT]
    entry = _group(query, test, go)
    if not attempts:
        return entry
    right = [(f"{len(attempts)} attempts", styles.YELLOW)]
    return Entry(entry.left, right, inner=lambda: [_group(query, g, go) for g in attempts])


def _skipped_for(query: Query, reason: str, go: GoToRow) -> list[Entry]:
    tests = (
        t for t in query.groups(Kind.TEST, Status.SKIPPED) if query.tree.notes.get(t) == reason
    )
    return [_group(query, test, go) for test in islice(tests, MAX_LISTED)]


def _with_run(query: Query, group: int) -> str:
    """One file or test can run many times; its backend and shard tell the runs apart."""
    tree = query.tree
    note = tree.notes.get(group) if tree.kind(group) is Kind.FILE else None
    facts = ", ".join(filter(None, [tree.inherited(tree.backends, group), note]))
    return groups.title(tree, group) + (f" ({facts})" if facts else "")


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
