"""The row of a group or a bundle: fold mark, status, title, details, counts and duration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from rich.style import Style

from logtui.model.failure import Role
from logtui.model.jobs import JobResult, JobStatus
from logtui.model.speakers import NO_RANK
from logtui.model.status import BAD, STATUSES, TROUBLE, Kind, Status
from logtui.query import groups, wording
from logtui.query.rows.name_search import job_headed_by
from logtui.query.rows.outline import Outline
from logtui.query.rows.row import Row, What
from logtui.query.runs import jobs, run_summary
from logtui.tui.drawing import Piece, cells, styles

_DURATION_WIDTH = 9
_MIN_WIDTH_FOR_DURATIONS = 50
_MIN_TITLE = 24
_MIN_DETAILS = 6
_NO_COUNTS = (0,) * len(STATUSES)
# Summing the durations of more members than this would be felt on every key.
_MAX_TIMED_MEMBERS = 500


class _Description(NamedTuple):
    status: Status
    title: str
    details: list[Piece]
    counts: Sequence[int] = _NO_COUNTS
    seconds: float | None = None
    shorten: Callable[[str, int], str] = cells.squeeze  # its title, to a width


def header(outline: Outline, row: Row, width: int, live: bool) -> list[Piece]:
    described = (_bundle if row.what is What.BUNDLE else _group)(outline, row)
    status, seconds = described.status, described.seconds
    running = live and status is Status.UNFINISHED
    symbol, colour = styles.RUNNING if running else styles.STATUS[status]
    fold = " " if outline.is_empty(row) else "▾" if outline.is_open(row) else "▸"
    indent = " " * min(1 + 2 * len(outline.ancestors(row)), width // 4)
    lead = (f"{indent}{fold} ", styles.DIM), (symbol if status else "", colour)
    kind = outline.tree.kind(row.id)
    # A container's time comes from stamps, which tell nothing about milliseconds.
    shortest = 0.0005 if kind in (Kind.TEST, Kind.ATTEMPT) else 0.1
    took = wording.span(seconds) if seconds and seconds >= shortest else ""
    timed = width >= _MIN_WIDTH_FOR_DURATIONS and kind < Kind.BLOCK
    tail = took.rjust(_DURATION_WIDTH) if timed else "", styles.DIM
    middle = _middle(described, kind, width - cells.width_of([*lead, tail]))
    return [*lead, *middle, tail]


def _middle(described: _Description, kind: Kind, room: int) -> list[Piece]:
    """As the room shrinks, the milder counts go first, then the details, then part of the title."""
    status, title, details, counts, _, shorten = described
    style = styles.BOLD if status in BAD else styles.PLAIN
    extra: list[Piece] = details and ["  ", *cells.joined(details)]
    # What tells one run of a file from another is worth more than its counts, or its name's middle.
    wanted = cells.width_of([title, *(extra if kind is Kind.FILE else extra[:2])]) + 2
    tally = [(text, count_style(status)) for status, text in wording.tally(counts)]
    vital = max(len([status for status in TROUBLE if counts[status]]), 1)
    vital_ones = cells.fitting(tally[:vital], room - min(wanted, _MIN_TITLE))
    right = max(cells.fitting(tally, room - wanted), vital_ones, key=len)
    right = right and ["  ", *right]
    room -= cells.width_of(right)
    name: Piece
    if kind >= Kind.BLOCK:  # a message: its start says most, and its details matter
        name = cells.cut([(title, style)], max(room - cells.width_of(extra), _MIN_TITLE))
    else:
        most = {Kind.FILE: room - _MIN_TITLE, Kind.SOURCE: room * 2 // 5, Kind.JOB: room * 2 // 5}
        reserved = min(cells.width_of(extra), most.get(kind, 0))
        squeeze = cells.squeeze_test if kind is Kind.TEST else shorten
        name = squeeze(title, room - max(reserved, 0)), style
    shown = extra if room - cells.width_of([name]) >= _MIN_DETAILS else []
    return [cells.row([name, *shown], room), *right]


def count_style(status: Status) -> Style:
    return styles.STATUS[status][1] + Style(bold=False) if status in TROUBLE else styles.DIM


def _group(outline: Outline, row: Row) -> _Description:
    query, tree, group = outline.query, outline.tree, row.id
    if job := job_headed_by(query, group):
        return _job(outline, row, job)
    kind, status = tree.kind(group), query.status(group)
    details: list[Piece] = []
    title = groups.title(tree, group)
    if kind in (Kind.BLOCK, Kind.ALIKE):
        who = groups.printers(tree, group)
        one_of_many = tree.kind(tree.parent(group)) is Kind.ALIKE  # whose header has the message
        copy = f"at {query.where(tree.first(group))}"
        title = f"{who or 'copy'} {copy}" if one_of_many else f"{who}: {title}" if who else title
        roles = query.index.roles_within.get(group, set())
        if roles and Role.CAUSE not in roles:
            status = Status.NONE
            details.append(("symptom" if Role.SYMPTOM in roles else "not the cause", styles.YELLOW))
    if kind is Kind.ALIKE:
        alike = len(tree.children(group)) or len(tree.own_lines(group))
        if alike > 1:  # the others may lie in later attempts
            details.append((f"{alike:,} alike", styles.CYAN))
    if kind is Kind.SOURCE:
        start, stop = tree.span(group)
        rank = tree.speakers.rank_of_line(start)
        if rank != NO_RANK and rank == tree.speakers.rank_of_line(max(stop - 1, start)):
            details.append((wording.ranks([rank]), styles.of_rank(rank)))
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
    return _Description(status, title, details, tree.counts(group), groups.duration(tree, group))


def _job(outline: Outline, row: Row, job: JobResult) -> _Description:
    """Folded, it gives its reason in place of its counts."""
    tree, status = outline.tree, outline.query.status(row.id)
    counts, details = tree.counts(row.id), list[Piece]()
    if job.status is JobStatus.CANCELLED:
        status, details = Status.SKIPPED, [("cancelled", styles.YELLOW)]
    elif job.failures and not outline.is_open(row):
        counts, details = [*_NO_COUNTS], [(job.failures[0].message, styles.RED)]
    elif job.log_missing:
        details = [("no log", styles.YELLOW)]
    took, shorten = jobs.duration(tree, job), run_summary.short_names(outline.query).fit
    return _Description(status, job.name, details, counts, took, shorten)


def _bundle(outline: Outline, row: Row) -> _Description:
    tree, members = outline.tree, outline.members(row)
    kind = tree.kind(row.id)
    source = "job" if outline.query.is_run else "log"
    noun = wording.plural(len(members), source if kind is Kind.SOURCE else kind.name.lower())
    of_members = tree.statuses.array[members]
    statuses = [int(np.count_nonzero(of_members == int(status))) for status in STATUSES]
    seconds = None
    if kind is Kind.TEST:
        seconds = float(tree.durations.array[members].sum())
    elif len(members) <= _MAX_TIMED_MEMBERS:
        seconds = sum(groups.duration(tree, member) or 0 for member in members.tolist())
    if statuses[Status.SKIPPED] == len(members):
        return _Description(Status.SKIPPED, f"{noun} skipped", [], seconds=seconds)
    if statuses[Status.PASSED] + statuses[Status.NONE] == len(members):
        return _Description(Status.PASSED, f"{noun} passed", [], seconds=seconds)
    return _Description(Status.PASSED, noun, [], statuses, seconds)
