"""Failures and totals in words, for the screen and the reports alike."""

from collections import Counter

from logtui.model.failure import FailureLine, Role
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT
from logtui.query import groups, wording
from logtui.query.query import Query


def hidden_cause(query: Query) -> str:
    """A filter must not lose the cause without a word."""
    if not query.all_failures or query.failures[:1] == query.all_failures[:1]:
        return ""
    cause = query.all_failures[0]
    return f"it hides the cause, {headline(cause)} at {query.where(cause.line)}"


def totals(query: Query) -> list[tuple[Status, str]]:
    """The tests by status, and after the failed ones, the files that failed without any."""
    counted = wording.tally(query.tree.counts(ROOT))
    if files := query.index.failed_files:
        bad = len([status for status, _ in counted if status in BAD])
        text = f"{wording.plural(files, 'more file' if bad else 'file')} failed"
        counted.insert(bad, (Status.FAILED, text))
    return counted


def skip_reasons(query: Query) -> list[tuple[str, int]]:
    notes = query.tree.notes
    found = Counter(map(notes.get, query.groups(Kind.TEST, Status.SKIPPED)))
    return [(reason, count) for reason, count in found.most_common() if reason]


def subject(query: Query, failure: FailureLine) -> str:
    """What failed: the test, else the innermost file, step or job."""
    tree = query.tree
    for kind in (Kind.TEST, Kind.FILE, Kind.STEP, Kind.JOB):
        if (group := tree.enclosing(failure.group or ROOT, kind)) is not None:
            return tree.name(group)
    return ""


def headline(failure: FailureLine) -> str:
    """ "out of memory on rank 1"."""
    words = "no cause stated" if failure.kind == "unstated" else failure.kind.replace("-", " ")
    # A symptom's ranks are those suspected of causing it, and not those that show it.
    link = ", suspect" if failure.role is Role.SYMPTOM else " on"
    words += f"{link} {wording.ranks(failure.ranks)}" if failure.ranks else ""
    if failure.role is Role.CAUSE and len(failure.copies) >= max(len(failure.ranks), 1):
        words += f", {len(failure.copies) + 1:,} times"
    return words if failure.role is Role.CAUSE else f"{words} ({failure.role})"


def trail(query: Query, group: int) -> list[str]:
    """The titles down to the test that a group is in. In a run, the first is the job's name."""
    tree = query.tree
    # An attempt or a block is named by its header, close by; the test's name is what gets lost.
    group = next((g for g in tree.path(group) if tree.kind(g) <= Kind.TEST), ROOT)
    path, job = list(tree.path(group))[::-1], query.job_of(group) if query.is_run else None
    if job is None:
        several = len(tree.lines.sources) > 1  # a lone source goes without saying
        return [groups.title(tree, g) for g in path if several or tree.kind(g) is not Kind.SOURCE]
    if len(job.groups) == 1:
        path = path[path.index(job.groups[0]) + 1 :]
    titles = (groups.title(tree, each) for each in path)
    return [job.name, *(title for title in titles if title != job.name)]


def table_lines(failure: FailureLine) -> list[tuple[str, bool]]:
    """A failure's table as aligned text, with whether each row is one that differs."""
    if failure.table is None:
        return []
    rows = [failure.table.header, *failure.table.rows]
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(max(map(len, rows)))]
    lines = []
    for index, row in enumerate(rows, -1):
        differs = index in failure.table.marked
        cells = "  ".join(map(str.ljust, row, widths))
        lines.append((f"{cells}  ← differs" if differs else cells.rstrip(), differs))
    return lines


def config_notice(query: Query) -> str:
    config = query.log.setup.config_file
    return f"read with the configuration {config}" if config else ""
