"""The panel of `T`: the list narrows as a name is typed."""

import re
import time
from collections.abc import Callable
from functools import partial

from logtui.model.status import Kind
from logtui.query import groups, wording
from logtui.query.rows.name_search import NameSearch, job_headed_by, own_title, setting
from logtui.query.rows.row import Row, What
from logtui.query.runs import run_summary
from logtui.tui.document.document import Document
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.lists.entries import Entry
from logtui.tui.lists.panel import TypedPanel

# Enter finishes a search this short at once, so that keys typed ahead act on its result.
_ENTER_SECONDS = 0.08
_MARGINS = 6  # of a row, with its symbol


class GoTo(TypedPanel):
    def __init__(self, document: Document, go: Callable[[Row], None]) -> None:
        self._document, self._go = document, go
        self._entered = False  # and waiting for the search
        self.narrow("")
        super().__init__("Tests, files, steps and jobs", "go to: ", [])

    @property
    def size(self) -> int:
        return len(self._search.best)

    @property
    def has_work(self) -> bool:
        return not self._search.done or self._began_early != self._still_reading

    def narrow(self, wanted: str) -> None:
        self._search = NameSearch(self._document.query, " ".join(wanted.lower().split()))
        self._began_early = self._still_reading

    def step(self) -> None:
        """Search a little further, between frames."""
        if self._search.done:  # the rest of the log has been folded since
            self.narrow(self.prompt.text)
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

    def row(self, index: int) -> Entry:
        query, place = self._document.query, self._search.best[index].place
        tree, row = query.tree, place.row(query.tree)
        go = partial(self._go, row)
        if row.what is What.LINE:
            return Entry([(f"  {place.name}", styles.DIM)], choose=go)
        job, status = job_headed_by(query, row.id), query.status(row.id)
        symbol = styles.JOB_STATUS[job.status] if job else styles.STATUS[status]
        title = own_title(query, row.id) or groups.title(tree, row.id)
        number = f"  {query.place(place.line)[1]:>5}"
        room = self._document.look.width - len(number) - _MARGINS
        file = tree.enclosing(row.id, Kind.FILE) if place.kind is Kind.TEST else None
        facts = [*setting(query, row.id), tree.name(file).rpartition("/")[2] if file else ""]
        facts_shown = cells.fitting(list(filter(None, facts)), room - len(title), least=1)
        fit = run_summary.short_names(query).fit if query.is_run else cells.squeeze
        where = fit(cells.text_of(facts_shown), max(room - len(title), room // 3))
        squeeze = cells.squeeze_test if place.kind is Kind.TEST else cells.squeeze
        left = [symbol, *self._marked(squeeze(title, room - len(where)))]
        return Entry(left, [(where + number, styles.DIM)], go)

    def remark(self) -> str:
        search = self._search
        if not search.done:
            return f"{search.count:,} so far, {search.progress:.0%}"
        if self._still_reading:
            return f"{search.count:,} so far; still reading the log"
        if not search.count:
            return "no name has those words" if self.prompt.text else "type part of a name"
        cut = f"the best {self.size:,} of " if search.count > self.size else ""
        return cut + wording.plural(search.count, "name")

    @property
    def _still_reading(self) -> bool:
        """A live log is never read to its end, so there the names so far will do."""
        log = self._document.log
        caught_up = log.settled or (log.outcome is not None and self._document.look.live)
        return bool(log.inputs.busy) or not caught_up

    def _is_decided(self) -> bool:
        """Whether Enter can act on the list as it is now."""
        best = self._search.best
        settled = self._search.done and not self._began_early
        return settled or self.index > 0 or bool(best and best[0][:2] == (0, 0))

    def _marked(self, title: str) -> list[Piece]:
        words = "|".join(map(re.escape, self._search.words))
        parts = re.split(f"(?i)({words})", title) if words else [title]
        return [(part, styles.FOUND if n % 2 else styles.PLAIN) for n, part in enumerate(parts)]
