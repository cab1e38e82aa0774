"""Many failures and skips made few: those with the same reason are one entry."""

from collections import Counter
from typing import NamedTuple

from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind, Status
from logtui.model.tree import ROOT
from logtui.query import groups, wording
from logtui.query.query import Query
from logtui.query.shapes import shape

# The start of a message names the reason; its end tends to hold the values of one case.
COMPARED_CHARACTERS = 100
_COMPARISONS = ("assert ", "assertion `left", "expect(", "Expected equality of")
_ROLES = list(Role)


class Reason(NamedTuple):
    failures: list[FailureLine]  # likeliest first
    tests: int  # how many of them are a test's

    @property
    def first(self) -> FailureLine:
        return self.failures[0]

    @property
    def size(self) -> str:
        """ "45 tests", or "" for a single failure."""
        count = len(self.failures)
        return wording.plural(count, "test" if self.tests == count else "time") if count > 1 else ""


def reasons(query: Query) -> list[Reason]:
    """Causes before symptoms and wrappers; among each, the largest first."""
    alike: dict[tuple[Role, str], list[FailureLine]] = {}
    shapes: dict[str, str] = {}
    for failure in query.failures:
        if failure.message not in shapes:
            shapes[failure.message] = _reason(failure.message)
        alike.setdefault((failure.role, shapes[failure.message]), []).append(failure)
    found = [
        Reason(failures, sum(query.test_of(f) is not None for f in failures))
        for failures in alike.values()
    ]
    return sorted(found, key=lambda r: (_ROLES.index(r.first.role), -max(r.tests, 1)))


def _reason(message: str) -> str:
    # Two bare comparisons that differ only in their numbers have nothing in common.
    bare = message.removeprefix("AssertionError: ").startswith(_COMPARISONS)
    return message if bare else shape(message)[:COMPARED_CHARACTERS]


def hidden_cause(query: Query) -> str:
    """A filter must not lose the cause without a word."""
    if not query.all_failures or query.failures[:1] == query.all_failures[:1]:
        return ""
    cause = query.all_failures[0]
    return f"it hides the cause, {headline(cause)} at {query.where(cause.line)}"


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


def whereabouts(query: Query, failure: FailureLine) -> str:
    tree = query.tree
    group = next((g for g in tree.path(failure.group or ROOT) if tree.kind(g) <= Kind.TEST), ROOT)
    return " › ".join(dict.fromkeys(groups.trail(tree, group)))


def excerpt(query: Query, failure: FailureLine, before: int, after: int) -> list[int]:
    """The failure's line among its neighbours of the same group and speaker."""
    tree, line = query.tree, failure.line
    reach = 50 * (before + after)  # interleaved ranks put many lines between one rank's
    owners, speakers = tree.owners.array, tree.speakers.of_line.array
    around = slice(max(line - reach, 0), min(line + reach, len(tree.lines)))
    alike = (owners[around] == owners[line]) & (speakers[around] == speakers[line])
    near = alike.nonzero()[0] + around.start
    at = int(near.searchsorted(line))
    shown = near[max(at - before, 0) : at + after + 1].tolist()
    return [n for n in shown if n == line or tree.lines.text(n).strip()]


def table_lines(failure: FailureLine) -> list[tuple[str, bool]]:
    """A failure's table as aligned text, with whether each row is one that differs."""
    if failure.table is None:
        return []
    rows = [failure.table.header, *failure.table.rows]
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(max(map(len, rows)))]
    lines = []
    for index, row in enumerate(rows, -1):
        differs = index in failure.table.marked
        cells = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False))
        lines.append((f"{cells}  ← differs" if differs else cells.rstrip(), differs))
    return lines
