"""The pickers of statuses and backends."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar, cast

from rich.style import Style

from logtui.model.status import BAD, Status
from logtui.model.tree import ROOT
from logtui.query import wording
from logtui.query.filtering import choices
from logtui.query.filtering.choices import Choice
from logtui.query.query import Query
from logtui.tui.drawing import styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.foldable import Entry, ListRow
from logtui.tui.lists.panel import Panel

V = TypeVar("V")


class Picker(Panel, Generic[V]):
    """Each entry's key is the set of values that it stands for. Space picks several entries."""

    hint = "Enter apply · Space pick several · / find · a all · Esc close"

    def __init__(
        self,
        title: str,
        key: str,
        entries: Iterable[Entry],
        picked: frozenset[V],
        apply: Callable[[frozenset[V]], None],
    ) -> None:
        super().__init__(title, entries, key)
        self.picked, self._apply = picked, apply
        self._edited = False
        self._go_to_picked(0)

    def row(self, index: int) -> ListRow:
        row, values = self.rows[index], self._values(index)
        box = "[x] " if values <= self.picked else "[-] " if values & self.picked else "[ ] "
        left = [(box, styles.BOLD if values & self.picked else styles.DIM), *row.entry.left]
        return row._replace(entry=row.entry._replace(left=left))

    def press(self, key: str) -> None:
        if key == "space" and self.size:
            self._edited, values = True, self._values(self.index)
            self.picked = self.picked - values if values <= self.picked else self.picked | values
            self.move(1)
        elif key == "a":
            self.closed = True
            self._apply(frozenset())
        else:
            super().press(key)

    def activate(self) -> None:
        if self.size:
            self.closed = True
            self._apply(self.picked if self._edited else self._values(self.index))

    def _values(self, index: int) -> frozenset[V]:
        return cast(frozenset[V], self.rows[index].entry.key)

    def _go_to_picked(self, start: int) -> None:
        having = (i for i in range(start, self.size) if self.picked & self._values(i))
        self.index = next(having, self.index)


def status_picker(
    query: Query, picked: frozenset[Status], apply: Callable[[frozenset[Status]], None]
) -> Panel:
    counts = list(query.tree.counts(ROOT))
    counts[Status.FAILED] = sum(counts[status] for status in BAD)
    always = (Status.FAILED, Status.PASSED)
    values = [status for status in wording.STATUS_ORDER if counts[status] or status in always]
    outside = sum(query.test_of(failure) is None for failure in query.all_failures)

    def entry(status: Status) -> Entry:
        symbol, style = styles.STATUS[status]
        text = f"{status.label:<12}{wording.plural(counts[status], 'test'):>16}"
        left = [(f"{symbol} ", style), (text, styles.PLAIN)]
        if status is Status.FAILED and outside:
            left.append((f"  and {wording.plural(outside, 'failure')} outside tests", styles.DIM))
        return Entry(left, key=frozenset({status}))

    def widened(statuses: frozenset[Status]) -> None:
        apply(statuses | BAD if Status.FAILED in statuses else statuses)

    shown = picked - BAD | {Status.FAILED} if Status.FAILED in picked else picked
    return Picker("Statuses", "s", map(entry, values), shown, widened)


def backend_picker(
    query: Query, picked: frozenset[str], apply: Callable[[frozenset[str]], None]
) -> Panel:
    entries = [
        Entry(counted(name, styles.CYAN, choice), key=frozenset({name}))
        for name, choice in zip(query.backends, choices.backend_choices(query), strict=False)
    ]
    return Picker("Backends", "b", entries, picked, apply)


def counted(name: str, style: Style, choice: Choice) -> list[Piece]:
    return [
        (f"{name:<18}", style),
        (f"{wording.plural(choice.lines, 'line'):>16}", styles.PLAIN),
        (f"   {wording.plural(choice.failures, 'failure')}" if choice.failures else "", styles.RED),
        (f"   {choice.blame}", styles.CAUSE),
    ]
