"""The panel of `T`: the list narrows as a name is typed."""

import time
from collections.abc import Callable
from functools import partial

from textual.strip import Strip

from logtui.model.status import Kind
from logtui.query import groups, wording
from logtui.query.bookmarks import Bookmark
from logtui.query.names import NameSearch
from logtui.query.outline import Row, What
from logtui.tui import cells, styles
from logtui.tui.document import Document
from logtui.tui.panel import Entry, TypedPanel

# Enter finishes a search this short at once, so that keys typed ahead act on its result.
_ENTER_SECONDS = 0.08


class GoTo(TypedPanel):
    def __init__(self, document: Document, go: Callable[[Row], None]) -> None:
        super().__init__("Tests, files, steps and jobs", "go to: ")
        self._document, self._go = document, go
        self._width = document.look.width
        self._entered = False  # and waiting for the search
        self.narrow([])

    @property
    def size(self) -> int:
        return len(self._search.best)

    @property
    def has_work(self) -> bool:
        return not self._search.done or self._began_early != self._still_reading

    def narrow(self, words: list[str]) -> None:
        self._search = NameSearch(self._document.log, " ".join(words))
        self._began_early = self._still_reading

    def step(self) -> None:
        if self._search.done:  # the rest of the log has been folded since
            self.narrow(self.prompt.text.split())
        self._search.step()
        self.move(0)
        if self._entered and self._is_decided():
            self._entered = False
            if self.size:
                self.activate()

    def press(self, key: str) -> None:
        self._entered = key == "enter" and not self._is_decided()
        if not self._entered:
            super().press(key)
        deadline = time.monotonic() + _ENTER_SECONDS
        while self._entered and self.has_work and time.monotonic() < deadline:
            self.step()

    def entry(self, index: int) -> Entry:
        query, place = self._document.query, self._search.best[index].place
        tree, row = query.tree, place.row(query.tree)
        if row.what is What.LINE:
            return Entry([(f"  {place.name}", styles.DIM)], choose=partial(self._choose, place))
        symbol, style = styles.STATUS[query.status(row.id)]
        job = query.job_of(row.id) if query.is_run and place.kind > Kind.JOB else None
        file = tree.enclosing(row.id, Kind.FILE) if place.kind is Kind.TEST else None
        around = [job and job.name, file and tree.name(file).rpartition("/")[2]]
        facts = [*around, tree.inherited(tree.backends, row.id)]
        title = cells.squeeze(groups.title(tree, row.id), self._width - 14)
        where = cells.squeeze(
            " · ".join(str(fact) for fact in facts if fact),
            max(self._width - len(title) - 18, self._width // 5),
        )
        right = [(where, styles.DIM), (f"{query.place(place.line)[1]:>8}", styles.DIM)]
        title = cells.squeeze(title, self._width - cells.width_of(right) - 6)
        left = [(f"{symbol} ", style), (title, styles.PLAIN)]
        return Entry(left, right, partial(self._choose, place))

    def paint(self, width: int, height: int) -> list[Strip]:
        self._width = width
        return super().paint(width, height)

    def remark(self) -> str:
        search = self._search
        if not search.done:
            return f"{search.count:,} so far, {search.progress:.0%}"
        if self._still_reading:
            return f"{search.count:,} so far; still reading the log"
        if not search.count:
            return "no name has those words" if self.prompt.text else "type part of a name"
        cut = f"the best {self.size:,} of " * (search.count > self.size)
        return cut + wording.plural(search.count, "name")

    @property
    def _still_reading(self) -> bool:
        return self._document.log.outcome is None

    def _is_decided(self) -> bool:
        """Whether Enter can act on the list as it is now."""
        best = self._search.best
        settled = self._search.done and not self._began_early
        return settled or self.index > 0 or bool(best and best[0][:2] == (0, False))

    def _choose(self, place: Bookmark) -> None:
        self._go(place.row(self._document.log.tree))
