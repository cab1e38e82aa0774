"""Commands that search, stack filters, and take them off one at a time."""

from collections.abc import Callable
from functools import partial

from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.query.filtering.conditions import Inside, Matching, NotMatching, NotShapedLike
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.outline import What
from logtui.query.wording import plural
from logtui.tui.commands.base import NEEDS_BASELINE, Base
from logtui.tui.drawing import styles
from logtui.tui.lists import pickers
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.panel import Panel
from logtui.tui.prompts import PatternPrompt

_NO_FILTER = "no filter is set: s, r, b, z and & set one"


class FilteringCommands(Base):
    def search(self) -> None:
        def accepted(pattern: Pattern | None) -> None:
            self._seek(backwards=False, from_here=pattern is not None)

        self._ask_pattern("/", accepted)

    def next_match(self) -> None:
        self._seek(backwards=False)

    def previous_match(self) -> None:
        self._seek(backwards=True)

    def grep(self) -> None:
        document = self._document

        def accepted(pattern: Pattern | None) -> None:
            if pattern:
                condition = NotMatching if prompt.label == "&!" else Matching
                document.set_filter(document.filter.plus(condition(pattern)))
            elif patterns := [each for each in document.filter.stack if isinstance(each, Matching)]:
                document.set_filter(document.filter.without(patterns[-1]))

        prompt = self._ask_pattern("&", accepted)

    def hide_alike(self) -> None:
        document, line = self._document, self._document.cursor_line
        if line >= 0:
            document.set_filter(document.filter.plus(NotShapedLike(document.log, line)))
        else:
            self._say("the cursor is not on a line")

    def pick_statuses(self) -> None:
        self._viewer.mode = pickers.status_picker(self._document)

    def pick_ranks(self) -> None:
        picker = pickers.RankPicker(self._document)
        self._show(picker, "no line of this log names its rank or process")

    def pick_backends(self) -> None:
        self._show(pickers.backend_picker(self._document), "this log names no backend")

    def only_new(self) -> None:
        if self._document.baseline:
            self._document.change_filter(only_new=not self._document.applied.only_new)
        else:
            self._say(NEEDS_BASELINE)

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
        if wanted.picks_speakers:
            document.change_filter(unique=not (wanted.unique and document.filtering))
        elif ranks := self._ranks_in_view():
            document.change_filter(ranks=ranks, unique=True)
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

    def _ask_pattern(self, label: str, accepted: Callable[[Pattern | None], None]) -> PatternPrompt:
        """While it is typed, the pattern is the search, for its highlights and its count."""
        viewer, before = self._viewer, self._viewer.search

        def done(pattern: Pattern | None, is_accepted: bool) -> None:
            if not (pattern and label == "/"):
                viewer.search = before
            if is_accepted:
                accepted(pattern)

        def count() -> str:
            return viewer.search.describe() if viewer.search else ""

        viewer.mode = prompt = PatternPrompt(label, self._patterns, viewer.set_search, count, done)
        return prompt

    def _seek(self, backwards: bool, from_here: bool = False) -> None:
        viewer = self._viewer
        if viewer.search is None and self._patterns:
            viewer.set_search(self._patterns[-1])
        if viewer.search is None:
            self._say("nothing to search for yet: / starts a search")
            return
        self._auto_cursor.pause()
        viewer.search.seek(backwards, from_here)

    def _ranks_in_view(self) -> frozenset[int | str]:
        document = self._document
        failure = document.query.failure_at.get(document.line)
        if failure and failure.ranks:
            return frozenset(failure.ranks)
        speakers = document.log.tree.speakers
        rank = speakers.rank_of_line(document.line) if document.cursor else NO_RANK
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
        around = list(tree.path(self._document.group))
        if len(tree.lines.sources) == 1:
            around = around[:-1]
        named = [group for group in around if tree.kind(group) <= Kind.TEST]
        return next(iter(named or around), None)
