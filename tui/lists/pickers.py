"""The pickers of statuses and backends."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.style import Style

from logtui.model.status import BAD, Status
from logtui.model.tree import ROOT
from logtui.query import wording
from logtui.query.filtering import choices
from logtui.query.filtering.choices import Choice
from logtui.query.query import Query
from logtui.tui.drawing import styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.panel import Entry, Panel, has_words

V = TypeVar("V")


class Picker(Panel, Generic[V]):
    """Enter alone picks the entry under the cursor; Space picks several."""

    hint = "Enter apply · Space pick several · / find · a all · Esc close"

    def __init__(
        self,
        title: str,
        key: str,
        values: Sequence[V],
        describe: Callable[[int], list[Piece]],
        picked: frozenset[V],
        apply: Callable[[frozenset[V]], None],
    ) -> None:
        super().__init__(title, [], key)
        self.picked = set(picked)
        self._values, self._describe, self._apply = values, describe, apply
        self._all = values, describe
        self._edited = False
        self.index = next((i for i, value in enumerate(values) if value in picked), 0)

    @property
    def size(self) -> int:
        return len(self._values)

    def entry(self, index: int) -> Entry:
        box = ("[x] ", styles.BOLD) if self._values[index] in self.picked else ("[ ] ", styles.DIM)
        return Entry([box, *self._describe(index)])

    def press(self, key: str) -> None:
        if key == "space" and self.size:
            self._edited = True
            self.picked ^= {self._values[self.index]}
            self.move(1)
        elif key == "a":
            self.closed = True
            self._apply(frozenset())
        else:
            super().press(key)

    def narrow(self, words: list[str]) -> None:
        values, describe = self._all
        kept = [n for n in range(len(values)) if has_words(Entry(describe(n)), words)]
        self._values = [values[n] for n in kept]
        self._describe = lambda index: describe(kept[index])

    def activate(self) -> None:
        self.closed = True
        self._apply(frozenset(self.picked if self._edited else [self._values[self.index]]))


def status_picker(
    query: Query, picked: frozenset[Status], apply: Callable[[frozenset[Status]], None]
) -> Panel:
    counts = list(query.tree.counts(ROOT))
    counts[Status.FAILED] = sum(counts[status] for status in BAD)
    always = (Status.FAILED, Status.PASSED)
    values = [status for status in wording.STATUS_ORDER if counts[status] or status in always]
    outside = sum(query.test_of(failure) is None for failure in query.all_failures)

    def describe(index: int) -> list[Piece]:
        status = values[index]
        symbol, style = styles.STATUS[status]
        text = f"{status.label:<12}{wording.plural(counts[status], 'test'):>16}"
        more = f"  and {wording.plural(outside, 'failure')} outside tests"
        more *= status is Status.FAILED and outside > 0
        return [(f"{symbol} ", style), (text, styles.PLAIN), (more, styles.DIM)]

    def widened(statuses: frozenset[Status]) -> None:
        apply(statuses | BAD if Status.FAILED in statuses else statuses)

    shown = picked - BAD | {Status.FAILED} if Status.FAILED in picked else picked
    return Picker("Statuses", "s", values, describe, shown, widened)


def backend_picker(
    query: Query, picked: frozenset[str], apply: Callable[[frozenset[str]], None]
) -> Panel | None:
    found = choices.backend_choices(query)

    def describe(index: int) -> list[Piece]:
        return counted(query.backends[index], styles.CYAN, found[index])

    return Picker("Backends", "b", query.backends, describe, picked, apply) if found else None


def counted(name: str, style: Style, choice: Choice) -> list[Piece]:
    return [
        (f"{name:<18}", style),
        (f"{wording.plural(choice.lines, 'line'):>16}", styles.PLAIN),
        (f"   {wording.plural(choice.failures, 'failure')}" * bool(choice.failures), styles.RED),
        (f"   {choice.blame}", styles.CAUSE),
    ]
