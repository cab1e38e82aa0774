"""The row of a group or a bundle: fold mark, status, title, details, counts and duration."""

import numpy as np
from rich.style import Style
from textual.strip import Strip

from logtui.model.failure import Role
from logtui.model.status import BAD, STATUSES, TROUBLE, Kind, Status
from logtui.query import groups, wording
from logtui.query.outline import FoldingOutline, Row, What
from logtui.tui import cells, styles
from logtui.tui.cells import Piece

_DURATION_WIDTH = 9
_MIN_TITLE = 24
# Summing the durations of more members than this would be felt on every key.
_MAX_TIMED_MEMBERS = 500


def header(outline: FoldingOutline, row: Row, width: int, live: bool) -> Strip:
    describe = _bundle if row.what is What.BUNDLE else _group
    status, title, details, counts, seconds = describe(outline, row)
    symbol, colour = (
        styles.RUNNING if live and status is Status.UNFINISHED else styles.STATUS[status]
    )
    fold = "▾" if outline.is_open(row) else "▸"
    indent = " " * min(1 + 2 * len(outline.ancestors(row)), width // 4)
    lead = [
        (f"{indent}{' ' if outline.is_empty(row) else fold} ", styles.DIM),
        (f"{symbol} " * (status is not Status.NONE), colour),
    ]
    took = wording.span(seconds) if seconds and seconds >= 0.0005 and width >= 50 else ""
    room = width - cells.width_of(lead) - (_DURATION_WIDTH if width >= 50 else 0)

    # As the room shrinks, the milder counts go first, then the details, then the title's middle.
    tally = [(text, count_style(status)) for status, text in wording.tally(counts)]
    vital = sum(counts[status] > 0 for status in TROUBLE)
    extra = [("  ", styles.PLAIN), *cells.joined(details)] if details else []
    wanted = cells.width_of([(title, styles.PLAIN), *extra[:2]]) + 2
    while len(tally) > max(vital, 1) and wanted + cells.width_of(cells.joined(tally)) > room:
        tally.pop()
    while tally and room - cells.width_of(cells.joined(tally)) < min(_MIN_TITLE, wanted):
        tally.pop()
    right = [("  ", styles.PLAIN), *cells.joined(tally)] if tally else []
    room -= cells.width_of(right)
    reserved = min(cells.width_of(extra), room // 3) if status in TROUBLE or row.what else 0
    emphasis = styles.BOLD if status in BAD else styles.PLAIN
    reserved *= outline.tree.kind(row.id) is not Kind.TEST
    middle = cells.strip([(cells.squeeze(title, room - reserved), emphasis), *extra])
    if room - cells.width_of([(title, emphasis)]) < 8 and not reserved:
        middle = middle.crop(0, min(room, cells.width_of([(title, emphasis)])))
    tail = cells.strip([*right, (took.rjust(_DURATION_WIDTH) * (width >= 50), styles.DIM)])
    return cells.fit(Strip.join([cells.strip(lead), cells.fit(middle, room), tail]), width)


def count_style(status: Status) -> Style:
    return styles.STATUS[status][1] + Style(bold=False) if status in TROUBLE else styles.DIM


_Description = tuple[Status, str, list[Piece], list[int], float | None]


def _group(outline: FoldingOutline, row: Row) -> _Description:
    query, tree, group = outline.query, outline.tree, row.id
    kind, status = tree.kind(group), query.status(group)
    details: list[Piece] = []
    title = groups.title(tree, group)
    if kind in (Kind.BLOCK, Kind.ALIKE):
        who = groups.printers(tree, group)
        title = f"{who}: {title}" if who else title
        roles = query.roles_within.get(group, set())
        if roles and Role.CAUSE not in roles:
            status = Status.NONE
            details.append(("symptom" if Role.SYMPTOM in roles else "wrapper", styles.YELLOW))
        if kind is Kind.ALIKE:
            alike = len(tree.children(group)) or len(tree.own_lines(group))
            details.append((f"{alike:,} alike", styles.CYAN))
    if backend := tree.backends.get(group):
        details.append((backend, styles.CYAN))
    if group in tree.attempts:
        details.append((f"{tree.attempts[group]} attempts", styles.YELLOW))
    if kind is Kind.TEST and status not in (Status.PASSED, Status.FAILED, Status.SKIPPED):
        details.append((status.label, count_style(status)))
    if group in query.failure_of_test and not outline.is_open(row):
        details.append((query.failure_of_test[group].message, styles.RED))
    elif note := tree.notes.get(group):
        details.append((note, styles.DIM))
    return status, title, details, tree.counts(group), groups.duration(tree, group)


def _bundle(outline: FoldingOutline, row: Row) -> _Description:
    tree, members = outline.tree, outline.members(row)
    kind = tree.kind(row.id)
    counts = [0] * len(STATUSES)
    noun = wording.plural(len(members), "log" if kind is Kind.SOURCE else kind.name.lower())
    statuses = np.bincount(tree.statuses.array[members], minlength=len(STATUSES)).tolist()
    all_passed = statuses[Status.PASSED] + statuses[Status.NONE] == len(members)
    seconds = None
    if kind is Kind.TEST:
        seconds = float(tree.durations.array[members].sum())
        counts = counts if all_passed else statuses
    elif len(members) <= _MAX_TIMED_MEMBERS:
        seconds = sum(groups.duration(tree, member) or 0 for member in members.tolist())
    if statuses[Status.SKIPPED] == len(members):
        return Status.SKIPPED, f"{noun} skipped", [], [0] * len(STATUSES), seconds
    return Status.PASSED, f"{noun} passed" if all_passed else noun, [], counts, seconds
