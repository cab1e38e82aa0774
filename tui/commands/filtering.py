"""Commands that search, stack filters, and take them off one at a time."""

from functools import partial

from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.query.filtering.conditions import Inside, Matching, NotMatching, NotShapedLike
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.row import What
from logtui.query.wording import plural
from logtui.tui.commands.base import NEEDS_BASELINE, Base
from logtui.tui.commands.pattern_prompt import PatternPrompt
from logtui.tui.drawing import styles
from logtui.tui.lists import pickers
from logtui.tui.lists.entries import Entry
from logtui.tui.lists.panel import Panel
from logtui.tui.notices import need

_NO_FILTER = "no filter is set: s, r, b, z and & set one"


class FilteringCommands(Base):
    def search(self) -> None:
        # With nothing typed, the last search goes on from its match.
        prompt = PatternPrompt("/", self._viewer, lambda typed: self.to_match(0 if typed else 1))
        self._viewer.mode = prompt

    def to_match(self, by: int) -> None:
        viewer = self._viewer
        if viewer.search is None and viewer.patterns:
            viewer.set_search(viewer.patterns[-1])
        if viewer.search:
            viewer.search.pending = by
            self._auto_cursor.pause()
        else:
            self._say("nothing to search for yet: / starts a search")

    def grep(self) -> None:
        def accepted(pattern: Pattern | None) -> None:
            wanted = self._document.filter
            if pattern:
                condition = NotMatching if prompt.label == "&!" else Matching
                self._document.set_filter(wanted.plus(condition(pattern)))
            elif patterns := [each for each in wanted.stack if isinstance(each, Matching)]:
                self._document.set_filter(wanted.without(patterns[-1]))

        self._viewer.mode = prompt = PatternPrompt("&", self._viewer, accepted)

    def hide_alike(self) -> None:
        document, line = self._document, self._document.cursor_line
        need(line >= 0, "the cursor is not on a line")
        document.set_filter(document.filter.plus(NotShapedLike(self._log, line)))

    def pick_statuses(self) -> None:
        self._viewer.mode = pickers.status_picker(self._document)

    def pick_ranks(self) -> None:
        picker = pickers.RankPicker(self._document)
        self._show(picker, "no line of this log names its rank or process")

    def pick_backends(self) -> None:
        self._show(pickers.backend_picker(self._document), "this log names no backend")

    def only_new(self) -> None:
        need(self._document.baseline, NEEDS_BASELINE)
        self._document.change_filter(only_new=not self._document.applied.only_new)

    def zoom(self) -> None:
        document = self._document
        zoomed = [each for each in document.filter.stack if isinstance(each, Inside)]
        wanted = document.filter.without(*zoomed)
        if not (zoomed and document.filtering):
            group = need(self._group_to_zoom(), "the cursor is not in a group")
            wanted = wanted.plus(Inside(self._log.tree, group))
        document.set_filter(wanted)

    def unique(self) -> None:
        """With no rank or host chosen, it takes those of the cursor's failure or line."""
        document, wanted = self._document, self._document.filter
        if wanted.picks_speakers:
            document.change_filter(unique=not (wanted.unique and document.filtering))
        elif (failure := document.query.failure_at.get(document.line)) and failure.ranks:
            document.change_filter(ranks=frozenset(failure.ranks), unique=True)
        else:
            speakers = self._log.tree.speakers
            rank = speakers.rank_of_line(document.line) if document.cursor else NO_RANK
            need(rank != NO_RANK, "choose a rank or host first, with r")
            document.change_filter(ranks=frozenset({rank}), unique=True)

    def context(self, by: int) -> None:
        document, lines = self._document, max(self._document.filter.context + by, 0)
        document.set_filter(document.filter._replace(context=lines), document.filtering)
        if not document.applied.finds:
            self._say(f"{plural(lines, 'line')} of context around what & finds")

    def list_filters(self) -> None:
        entries = [
            Entry([(text, styles.CYAN)], choose=partial(self._document.set_filter, rest))
            for text, rest in self._document.filter.parts()
        ]
        self._show(Panel("Filters", entries, "X", "Enter take it off · Esc close"), _NO_FILTER)

    def toggle_filters(self) -> None:
        need(self._document.filter.active, _NO_FILTER)
        self._document.set_filter(self._document.filter, not self._document.filtering)

    def clear(self) -> None:
        document, wanted = self._document, self._document.filter
        if document.anchor:
            document.anchor = None
        elif self._viewer.search:
            self._viewer.set_search(None)
        elif wanted.stack:
            document.set_filter(wanted.without(wanted.stack[-1]), document.filtering)
        elif wanted.active:
            document.set_filter(Filter(context=wanted.context))

    def _group_to_zoom(self) -> int | None:
        """A header's own group. For a line, the one that the breadcrumb ends with."""
        cursor, tree = self._document.cursor, self._log.tree
        if cursor is None or cursor.what is What.GROUP:
            return cursor.id if cursor else None
        around = list(tree.path(self._document.group))
        if len(tree.lines.sources) == 1:
            around = around[:-1]
        named = [group for group in around if tree.kind(group) <= Kind.TEST]
        return next(iter(named or around), None)
