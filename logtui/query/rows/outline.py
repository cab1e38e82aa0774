"""The rows of the folding document, and how to step from one to the next.

Rows are never numbered or listed: the view walks from its cursor. So opening a million groups costs
nothing, and a screen costs the same in any log.

Inside a group, its own lines and its children are merged in line order. A stretch of children that
all went well, beside one that did not, is *bundled* under one row: "41 files passed".
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from logtui.model.status import Kind
from logtui.model.tree import ROOT
from logtui.query.filtering.line_masks import next_true
from logtui.query.query import Query
from logtui.query.rows.children import Level
from logtui.query.rows.line_folds import LineFold, LineFolds
from logtui.query.rows.row import Row, What
from logtui.query.times.time_order import TimeOrder

__all__ = ["ALL_CLOSED", "ALL_OPEN", "FoldState", "FoldingOutline", "Outline", "Row", "What"]

ALL_CLOSED = 0
ALL_OPEN = len(Kind)

LineNumbers = slice | NDArray[np.int32]
LineTest = Callable[[LineNumbers], NDArray[np.bool_]]


class FoldState:
    """Which rows are open: a default by kind, the user's choices, and those opened by a jump."""

    def __init__(self, open_below: int = ALL_CLOSED) -> None:
        self.open_below = open_below  # groups of a lower kind are open unless chosen otherwise
        self.line_folds_open = open_below == ALL_OPEN  # and so are folds of lines
        self.chosen: dict[Row, bool] = {}
        self.peeked: set[Row] = set()  # these close again at the next jump
        self.explaining: tuple[int, ...] = ()  # the lines between these fold, until the next jump

    def choose(self, row: Row, is_open: bool) -> None:
        self.chosen |= dict.fromkeys(self.peeked, True)
        self.peeked.clear()
        self.chosen[row] = is_open


class Outline:
    """The flat view: every visible line, with no groups, in file order or else in clock order.

    A line's *place* is its index in that order.
    """

    def __init__(self, query: Query, folds: FoldState, order: TimeOrder | None = None) -> None:
        self.query = query
        self.tree = query.tree
        self.folds = folds
        self.order = order
        self.line_folds = LineFolds(query)
        self._size = len(query.log.lines)
        self._shown = (
            query.selection.lines if query.selection else np.broadcast_to(True, self._size)
        )

    def first(self) -> Row | None:
        return self.from_place(0)

    def step(self, row: Row, backwards: bool = False) -> Row | None:
        return self.find(self._shown.__getitem__, self.place_of(row), backwards)

    def after(self, row: Row) -> Row | None:
        """The row that follows this one and all that is inside it."""
        return self.step(row)

    def nearest(self, line: int) -> Row | None:
        """The first line from here on that passes the filter, else the last before it."""
        row = Row(What.LINE, min(line, self._size))
        return row if self.exists(row) else self.from_place(self.place_of(row))

    def from_place(self, place: int) -> Row | None:
        is_shown = self._shown.__getitem__
        return self.find(is_shown, place - 1) or self.find(is_shown, place, backwards=True)

    def find(self, passes: LineTest, place: int, backwards: bool = False) -> Row | None:
        """The first line after this place that passes, or the last before it."""
        start, stop = (0, min(place, self._size)) if backwards else (place + 1, self._size)
        if self.order is None:
            line = next_true(passes, start, stop, backwards)
            return None if line is None else Row(What.LINE, line)
        lines = self.order.order

        def passes_at(places: slice) -> NDArray[np.bool_]:
            known = lines[places] < self._size  # the order may be newer than this outline
            return known & passes(np.where(known, lines[places], 0))

        found = next_true(passes_at, start, min(stop, len(lines)), backwards)
        return None if found is None else Row(What.LINE, int(lines[found]))

    def exists(self, row: Row) -> bool:
        return row.what is What.LINE and row.id < self._size and bool(self._shown[row.id])

    def parent(self, row: Row) -> Row | None:
        return None

    def is_open(self, row: Row) -> bool:
        return False

    def ancestors(self, row: Row) -> list[Row]:
        found = []
        while above := self.parent(row):
            found.append(row := above)
        return found

    def is_fold(self, row: Row) -> bool:
        """Whether it is drawn as a header."""
        return row.what is not What.LINE or self.closed_fold(row) is not None

    def fold_of(self, row: Row) -> Row | None:
        """For a line in a fold of lines, the first that passes the filter."""
        return None

    def closed_fold(self, row: Row) -> LineFold | None:
        """The fold that this line is in, if that is closed."""
        return None

    def reveal(self, row: Row, itself: bool = False) -> None:
        """With `itself`, a line that stands for a closed fold is shown as the line that it is."""
        self.folds.peeked.update(r for r in self.ancestors(row) if not self.is_open(r))

    def line_of(self, row: Row) -> int:
        return row.id if row.what is What.LINE else self.tree.first(row.id)

    def place_of(self, row: Row) -> int:
        return self.order.place(self.line_of(row)) if self.order else self.line_of(row)

    def position(self, row: Row) -> list[tuple[int, bool, int]]:
        """A key that sorts rows as the screen does."""
        way = [*reversed(self.ancestors(row)), row]
        return [(self.place_of(each), each.what is not What.LINE, each.id) for each in way]

    def group_of(self, row: Row) -> int:
        if row.what is What.LINE:
            return self.tree.owner(row.id)
        return row.id if row.what is What.GROUP else self.tree.parent(row.id)


class FoldingOutline(Outline):
    def __init__(self, query: Query, folds: FoldState) -> None:
        super().__init__(query, folds)
        self._groups = self.tree.size
        self._levels: dict[int, Level] = {}
        self._bundling = not query.filter.narrowing.active and folds.open_below == ALL_CLOSED
        # The only source needs no header. It is always the first group.
        self._hidden = Row(What.GROUP, 1) if len(self.tree.lines.sources) == 1 else None

    def first(self) -> Row | None:
        row = self._edge(Row(What.GROUP, ROOT), backwards=False)
        return self.step(row) if row and row == self._hidden else row

    def step(self, row: Row, backwards: bool = False) -> Row | None:
        inner = self._edge(row, backwards) if self.is_open(row) and not backwards else None
        found = self._previous(row) if backwards else inner or self.after(row)
        return self.step(found, backwards) if found and found == self._hidden else found

    def exists(self, row: Row) -> bool:
        if row.what is What.LINE:
            return super().exists(row)
        if row.id >= self._groups or not self.tree.exists(row.id) or row == self._hidden:
            return False
        if row.what is What.BUNDLE:
            return self.level(self.tree.parent(row.id)).bundle_of(row.id) == row.id
        return self.query.selection is None or self.query.selection.has_group(row.id)

    def parent(self, row: Row) -> Row | None:
        above = self._parent(row)
        return None if above == self._hidden else above

    def is_open(self, row: Row) -> bool:
        if row.what is What.LINE:
            return False
        if row in self.folds.peeked or row == self._hidden:
            return True
        by_default = row.what is What.GROUP and self.tree.kind(row.id) < self.folds.open_below
        return self.folds.chosen.get(row, by_default)

    def is_empty(self, row: Row) -> bool:
        return self._edge(row, backwards=False) is None

    def members(self, bundle: Row) -> NDArray[np.int32]:
        return self.level(self.tree.parent(bundle.id)).members(bundle.id)

    def level(self, group: int) -> Level:
        if group not in self._levels:
            self._levels[group] = Level(self.query, group, self._bundling)
        return self._levels[group]

    def after(self, row: Row) -> Row | None:
        at: Row | None = row
        while at:
            if sibling := self._sibling(at, backwards=False):
                return sibling
            at = self._parent(at)
        return None

    def _previous(self, row: Row) -> Row | None:
        found = self._sibling(row, backwards=True)
        if found is None:
            return self._parent(row)
        while self.is_open(found) and (inner := self._edge(found, backwards=True)):
            found = inner
        return found

    def _parent(self, row: Row) -> Row | None:
        group = self.tree.owner(row.id) if row.what is What.LINE else self.tree.parent(row.id)
        bundle = None if row.what is What.BUNDLE else self._bundle(group, row)
        return bundle or (None if group == ROOT else Row(What.GROUP, group))

    def _bundle(self, group: int, row: Row) -> Row | None:
        if not self._bundling or not self.tree.has_children(group):
            return None
        level = self.level(group)
        found = level.bundle_at(row.id) if row.what is What.LINE else level.bundle_of(row.id)
        return None if found is None else Row(What.BUNDLE, found)

    def _edge(self, row: Row, backwards: bool) -> Row | None:
        """The first or last row directly inside this one."""
        if row.what is What.BUNDLE:
            return Row(What.GROUP, int(self.members(row)[-1 if backwards else 0]))
        entry = self._entry(row.id, None, backwards)
        return entry and (self._bundle(row.id, entry) or entry)

    def _sibling(self, row: Row, backwards: bool) -> Row | None:
        group = self.tree.owner(row.id) if row.what is What.LINE else self.tree.parent(row.id)
        inside = None
        if row.what is What.BUNDLE:
            row = Row(What.GROUP, int(self.members(row)[0 if backwards else -1]))
        else:
            inside = self._bundle(group, row)
        entry = self._entry(group, row, backwards)
        if entry is None:
            return None
        bundle = self._bundle(group, entry)
        return (entry if bundle == inside else None) if inside else bundle or entry

    def _entry(self, group: int, after: Row | None, backwards: bool) -> Row | None:
        """The group's next own line or child. A child comes after the line it is listed at."""
        start, stop = self.tree.span(group)
        child = None
        if self.tree.has_children(group):
            listed = after.id if after and after.what is What.GROUP else None
            child = self.level(group).beside(after and self.line_of(after), listed, backwards)
        if backwards:
            if after:
                at = self.line_of(after)
                stop = min(stop, at + 1 if after.what is What.GROUP else at)
            start = start if child is None else max(start, self.tree.first(child) + 1)
        else:
            start = max(start, self.line_of(after) + 1) if after else start
            stop = stop if child is None else min(stop, self.tree.first(child) + 1)

        def owned(lines: slice) -> NDArray[np.bool_]:
            mine: NDArray[np.bool_] = self.tree.owners.array[lines] == group
            return mine & self._shown[lines] if self.query.selection else mine

        line = next_true(owned, start, min(stop, self._size), backwards)
        if line is not None:
            return Row(What.LINE, line)
        return None if child is None else Row(What.GROUP, child)
