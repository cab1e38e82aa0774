"""The rows of the folding document, and how to step from one to the next.

Rows are never numbered or listed: the view walks from its cursor. So opening a million groups costs
nothing, and a screen costs the same in any log.

Inside a group, its own lines and its children are merged in line order. A stretch of children that
all went well, beside one that did not, is *bundled* under one row: "41 files passed". A closed fold
of lines has the row of its first line.

The flat view has only the lines, in file order or else in clock order. A line's *place* is its
index in that order.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from logtui.model.status import Kind
from logtui.model.tree import ROOT
from logtui.query.filtering.line_masks import next_true
from logtui.query.query import Query
from logtui.query.rows.children import Children
from logtui.query.rows.line_folds import LineFold, LineFolds
from logtui.query.rows.row import Row, What
from logtui.query.times.time_order import TimeOrder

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

    def is_open(self, row: Row, by_default: bool) -> bool:
        return row in self.peeked or self.chosen.get(row, by_default)


class Outline:
    def __init__(
        self, query: Query, folds: FoldState, flat: bool = False, order: TimeOrder | None = None
    ) -> None:
        self.query, self.tree, self.folds, self.order = query, query.tree, folds, order
        self.flat = flat or order is not None
        self.line_folds = LineFolds(query)
        self._size, self._groups = len(query.log.lines), self.tree.size
        everything = np.broadcast_to(True, self._size)
        self._shown = query.selection.lines if query.selection else everything
        self._known_children: dict[int, Children] = {}
        narrowed = query.filter.narrowing.active
        self._bundling = folds.open_below == ALL_CLOSED and not (narrowed or self.flat)
        # The only source needs no header. It is always the first group.
        self._hidden = Row(What.GROUP, 1) if len(self.tree.lines.sources) == 1 else None

    # What a row is

    def exists(self, row: Row) -> bool:
        if row.what is What.LINE:
            return row.id < self._size and bool(self._shown[row.id])
        if self.flat or row.id >= self._groups or row == self._hidden:
            return False
        if not self.tree.exists(row.id):
            return False
        if row.what is What.BUNDLE:
            return self._bundle(Row(What.GROUP, row.id)) == row
        return self.query.selection is None or self.query.selection.has_group(row.id)

    def is_fold(self, row: Row) -> bool:
        """Whether it is drawn as a header."""
        return row.what is not What.LINE or self.closed_fold(row) is not None

    def is_open(self, row: Row) -> bool:
        if row.what is What.LINE:
            return False
        by_default = row.what is What.GROUP and self.tree.kind(row.id) < self.folds.open_below
        return self.folds.is_open(row, by_default) or row == self._hidden

    def is_empty(self, row: Row) -> bool:
        return self._edge(row, backwards=False) is None

    def members(self, bundle: Row) -> NDArray[np.int32]:
        return self._children(self._holder(bundle)).members(bundle)

    def ancestors(self, row: Row) -> list[Row]:
        """The headers that it is under, innermost first."""
        found = []
        while (above := self._parent(row)) and above != self._hidden:
            found.append(row := above)
        return found

    def place_of(self, row: Row) -> int:
        return self.order.place(row.line(self.tree)) if self.order else row.line(self.tree)

    def position(self, row: Row) -> list[tuple[int, bool, int]]:
        """A key that sorts rows as the screen does."""
        way = [*reversed(self.ancestors(row)), row]
        return [(self.place_of(each), each.what is not What.LINE, each.id) for each in way]

    def reveal(self, row: Row, itself: bool = False) -> None:
        """With `itself`, a line that stands for a closed fold is shown as the line that it is."""
        self.folds.peeked.update(r for r in self.ancestors(row) if not self.is_open(r))
        if self.closed_fold(row) and (head := self.fold_of(row)) and (itself or head != row):
            self.folds.peeked.add(head)

    # Folds of lines

    def fold_of(self, row: Row) -> Row | None:
        """For a line in a fold of lines, the first that passes the filter."""
        fold = self._fold_at(row)
        return fold and next(filter(self.exists, (Row(What.LINE, n) for n in fold.lines)), None)

    def closed_fold(self, row: Row) -> LineFold | None:
        """The fold that this line is in, if that is closed."""
        folds = self.folds
        if folds.line_folds_open and not folds.chosen:  # so copying need not look for any
            return None
        head = self.fold_of(row)
        is_closed = head and not folds.is_open(head, folds.line_folds_open)
        return self._fold_at(row) if is_closed else None

    def _fold_at(self, row: Row) -> LineFold | None:
        if self.flat or row.what is not What.LINE or row.id >= self._size:
            return None
        return self.line_folds.fold_at(row.id, self.folds.explaining)

    # Finding a line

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

    # Stepping

    def first(self) -> Row | None:
        row = self._edge(Row(What.GROUP, ROOT), backwards=False)
        return self.step(row) if row and row == self._hidden else row

    def step(self, row: Row, backwards: bool = False) -> Row | None:
        found = self._previous(row) if backwards else self._next(row)
        return self.step(found, backwards) if found and found == self._hidden else found

    def after(self, row: Row) -> Row | None:
        """The row that follows this one and all that is inside it."""
        sibling = self._sibling(row, backwards=False)
        return sibling or ((above := self._parent(row)) and self.after(above))

    def _next(self, row: Row) -> Row | None:
        inner = self._edge(row, backwards=False) if self.is_open(row) else None
        found, left = inner or self.after(row), self.closed_fold(row)
        while found and left and self._fold_at(found) is left:
            found = self.after(found)
        return found

    def _previous(self, row: Row) -> Row | None:
        found = self._sibling(row, backwards=True)
        if found is None:
            return self._parent(row)
        while self.is_open(found) and (inner := self._edge(found, backwards=True)):
            found = inner
        return self.fold_of(found) if self.closed_fold(found) else found

    def _holder(self, row: Row) -> int:
        """The group that lists it."""
        if self.flat:
            return ROOT
        return self.tree.owner(row.id) if row.what is What.LINE else self.tree.parent(row.id)

    def _children(self, group: int) -> Children:
        if group not in self._known_children:
            self._known_children[group] = Children(self.query, group, self._bundling)
        return self._known_children[group]

    def _parent(self, row: Row) -> Row | None:
        group = self._holder(row)
        return self._bundle(row) or (None if group == ROOT else Row(What.GROUP, group))

    def _bundle(self, row: Row) -> Row | None:
        """The one that it is in."""
        if not self._bundling or row.what is What.BUNDLE:
            return None
        group = self._holder(row)
        return self._children(group).bundle_of(row) if self.tree.has_children(group) else None

    def _edge(self, row: Row, backwards: bool) -> Row | None:
        """The first or last row directly inside this one."""
        if row.what is What.BUNDLE:
            return Row(What.GROUP, int(self.members(row)[-1 if backwards else 0]))
        entry = self._entry(row.id, None, backwards)
        return entry and (self._bundle(entry) or entry)

    def _sibling(self, row: Row, backwards: bool) -> Row | None:
        start = self._edge(row, not backwards) if row.what is What.BUNDLE else row
        entry = self._entry(self._holder(row), start, backwards)
        if entry is None:
            return None
        inside, bundle = self._bundle(row), self._bundle(entry)
        return (entry if bundle == inside else None) if inside else bundle or entry

    def _entry(self, group: int, after: Row | None, backwards: bool) -> Row | None:
        """The group's next own line or child. A child comes after the line it is listed at."""
        tree = self.tree
        if self.flat:
            place = self.place_of(after) if after else -1
            return self.find(self._shown.__getitem__, place, backwards)
        start, stop = tree.span(group)
        child = self._children(group).beside(after, backwards) if tree.has_children(group) else None
        if backwards:
            if after:
                stop = min(stop, after.id if after.what is What.LINE else tree.first(after.id) + 1)
            start = start if child is None else max(start, tree.first(child) + 1)
        else:
            start = max(start, after.line(tree) + 1) if after else start
            stop = stop if child is None else min(stop, tree.first(child) + 1)

        def owned(lines: slice) -> NDArray[np.bool_]:
            mine: NDArray[np.bool_] = tree.owners.array[lines] == group
            return mine & self._shown[lines] if self.query.selection else mine

        line = next_true(owned, start, min(stop, self._size), backwards)
        if line is not None:
            return Row(What.LINE, line)
        return None if child is None else Row(What.GROUP, child)
