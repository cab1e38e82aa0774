"""Commands that stack filters, and take them off one at a time."""

from functools import partial

from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.query.filtering.conditions import (
    Condition,
    Inside,
    Matching,
    NotMatching,
    NotShapedLike,
)
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.outline import What
from logtui.query.wording import plural
from logtui.tui.commands.base import Base
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.panel import Panel
from logtui.tui.prompts import FilterPrompt

_NO_FILTER = "no filter is set: s, r, b, z and & set one"


class FilteringCommands(Base):
    def grep(self) -> None:
        def done(pattern: Pattern | None, accepted: bool) -> None:
            patterns = [each for each in self._document.filter.stack if isinstance(each, Matching)]
            if pattern:
                self._add((NotMatching if prompt.hiding else Matching)(pattern))
            elif accepted and patterns:
                self._document.set_filter(self._document.filter.without(patterns[-1]))

        prompt = self._ask_pattern(FilterPrompt, "&", done, keep=False)

    def hide_alike(self) -> None:
        cursor = self._document.cursor
        if cursor and cursor.what is What.LINE:
            self._add(NotShapedLike(self._viewer.log, cursor.id))
        else:
            self._say("the cursor is not on a line")

    def zoom(self) -> None:
        document = self._document
        zoomed = [each for each in document.filter.stack if isinstance(each, Inside)]
        if zoomed and document.filtering:
            document.set_filter(document.filter.without(*zoomed))
        elif group := self._group_to_zoom():
            inside = Inside(self._viewer.log.tree, group)
            document.set_filter(document.filter.without(*zoomed).plus(inside))
        else:
            self._say("the cursor is not in a group")

    def unique(self) -> None:
        """With no rank or host chosen, it takes those of the cursor's failure or line."""
        document, wanted = self._document, self._document.filter
        if wanted.unique and wanted.picks_speakers and document.filtering:
            document.set_filter(wanted._replace(unique=False))
        elif wanted.picks_speakers:
            document.set_filter(wanted._replace(unique=True))
        elif ranks := self._ranks_in_view():
            document.set_filter(wanted._replace(ranks=ranks, unique=True))
        else:
            self._say("choose a rank or host first, with r")

    def more_context(self) -> None:
        self._set_context(self._document.filter.context + 1)

    def less_context(self) -> None:
        self._set_context(max(self._document.filter.context - 1, 0))

    def list_filters(self) -> None:
        document = self._document
        entries = [
            Entry([(text, styles.CYAN)], choose=partial(document.set_filter, rest))
            for text, rest in document.filter.parts()
        ]
        panel = Panel("Filters", entries, "X", "Enter take it off · Esc close")
        self._show(panel, _NO_FILTER)

    def toggle_filters(self) -> None:
        document = self._document
        if document.filter.active:
            document.set_filter(document.filter, not document.filtering)
        else:
            self._say(_NO_FILTER)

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

    def _add(self, condition: Condition) -> None:
        self._document.set_filter(self._document.filter.plus(condition))

    def _ranks_in_view(self) -> frozenset[int | str]:
        document = self._document
        failure = document.query.failure_at.get(document.line)
        if failure and failure.ranks:
            return frozenset(failure.ranks)
        rank = (
            document.log.tree.speakers.rank_of_line(document.line) if document.cursor else NO_RANK
        )
        return frozenset() if rank == NO_RANK else frozenset({rank})

    def _set_context(self, lines: int) -> None:
        document = self._document
        document.set_filter(document.filter._replace(context=lines), document.filtering)
        if not document.applied.finds:
            self._say(f"{plural(lines, 'line')} of context around what & finds")

    def _group_to_zoom(self) -> int | None:
        """A header's own group. For a line, the one that the breadcrumb ends with."""
        cursor, tree = self._document.cursor, self._viewer.log.tree
        if cursor is None or cursor.what is What.GROUP:
            return cursor.id if cursor else None
        around = list(tree.path(self._document.outline.group_of(cursor)))
        if len(tree.lines.sources) == 1:
            around = around[:-1]
        named = [group for group in around if tree.kind(group) <= Kind.TEST]
        return next(iter(named or around), None)
