"""The pickers of statuses, ranks and backends."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.style import Style
from textual.strip import Strip

from logtui.model.speakers import NO_RANK
from logtui.model.status import BAD, Status
from logtui.model.tree import ROOT
from logtui.query import choices, wording
from logtui.query.choices import Choice
from logtui.query.filters import describe_ranks, parse_ranks
from logtui.query.query import Query
from logtui.tui import cells, styles
from logtui.tui.cells import Piece
from logtui.tui.panel import Entry, Panel, has_words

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


class RankPicker(Picker[int | str]):
    hint = "Enter apply · Space pick several · type 0-3,7 · a all · Esc close"
    _typed = ""
    _problem = ""

    def press(self, key: str) -> None:
        if key == "backspace":
            self._type(self._typed[:-1])
        elif len(key) == 1 and key in "0123456789,-":
            self._type(self._typed + key)
        elif key != "enter" or not self._problem:
            self._typed = self._problem = ""
            super().press(key)

    def paste(self, text: str) -> None:
        self._type(self._typed + text.strip())

    def bottom_bar(self, width: int) -> Strip:
        if not self._typed:
            return super().bottom_bar(width)
        typed = [(" ranks ", styles.BOLD), (self._typed, styles.PLAIN), (" ", styles.CARET)]
        return cells.fit(cells.strip([*typed, (f"  {self._problem}", styles.RED)]), width)

    def _type(self, text: str) -> None:
        self._typed, self._problem, self._edited = text, "", bool(text)
        try:
            self.picked = set(parse_ranks(text.rstrip(",-"))) if text else set()
        except ValueError as error:
            self._problem = str(error)
        self.index = next((i for i, v in enumerate(self._values) if v in self.picked), self.index)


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


def rank_picker(
    query: Query, picked: frozenset[int | str], apply: Callable[[frozenset[int | str]], None]
) -> Panel | None:
    found = choices.rank_choices(query)

    def describe(index: int) -> list[Piece]:
        value = found[index].value
        if value == NO_RANK and any(isinstance(choice.value, str) for choice in found[-2:]):
            also = ("   with the processes above", styles.DIM)
            return [*_counted("no rank", styles.PLAIN, found[index]), also]
        if isinstance(value, str) or value == NO_RANK:
            return _counted(
                "no rank" if value == NO_RANK else str(value), styles.PLAIN, found[index]
            )
        return _counted(
            f"rank {describe_ranks(frozenset({value}))}", styles.of_rank(value), found[index]
        )

    if not found:
        return None
    picker = RankPicker("Ranks", "r", [choice.value for choice in found], describe, picked, apply)
    if not picked:
        picker.index = next((i for i, choice in enumerate(found) if choice.blame), 0)
    return picker


def backend_picker(
    query: Query, picked: frozenset[str], apply: Callable[[frozenset[str]], None]
) -> Panel | None:
    found = choices.backend_choices(query)

    def describe(index: int) -> list[Piece]:
        return _counted(query.backends[index], styles.CYAN, found[index])

    return Picker("Backends", "b", query.backends, describe, picked, apply) if found else None


def _counted(name: str, style: Style, choice: Choice) -> list[Piece]:
    return [
        (f"{name:<18}", style),
        (f"{wording.plural(choice.lines, 'line'):>16}", styles.PLAIN),
        (f"   {wording.plural(choice.failures, 'failure')}" * bool(choice.failures), styles.RED),
        (f"   {choice.blame}", styles.CAUSE),
    ]
