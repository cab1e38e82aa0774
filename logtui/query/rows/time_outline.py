"""The flat view, with the lines of all the sources in clock order."""

import numpy as np
from numpy.typing import NDArray

from logtui.query.filtering.conditions import Mask
from logtui.query.filtering.line_masks import next_true
from logtui.query.query import Query
from logtui.query.rows.outline import FoldState, Outline, Row, What
from logtui.query.times.time_order import TimeOrder


class TimeOutline(Outline):
    def __init__(self, query: Query, folds: FoldState, order: TimeOrder) -> None:
        super().__init__(query, folds)
        self._order = order

    def first(self) -> Row | None:
        return self.from_place(0)

    def step(self, row: Row, backwards: bool = False) -> Row | None:
        place = self.place_of(row)
        start, stop = (0, place) if backwards else (place + 1, self._size)
        return self._found(self._shown, start, stop, backwards)

    def nearest(self, line: int) -> Row | None:
        row = Row(What.LINE, line)
        return row if self.exists(row) else self.from_place(self.place_of(row))

    def from_time(self, time: float) -> Row | None:
        return self.from_place(self._order.at(time - 1e-6))

    def from_place(self, place: int) -> Row | None:
        after = self._found(self._shown, place, self._size)
        return after or self._found(self._shown, 0, place, backwards=True)

    def place_of(self, row: Row) -> int:
        """A line that has yet to be placed comes after those that are."""
        place = self._order.place(self.line_of(row))
        return len(self._order.order) if place is None else place

    def next_hit(self, hits: Mask, place: int, backwards: bool) -> Row | None:
        """From this place on, or before it; and then round the end."""
        near, far = ((0, place), (place, self._size))[:: 1 if backwards else -1]
        return self._found(hits, *near, backwards) or self._found(hits, *far, backwards)

    def _found(
        self, mask: Mask | None, start: int, stop: int, backwards: bool = False
    ) -> Row | None:
        order = self._order.order

        def passes(places: slice) -> NDArray[np.bool_]:
            known = order[places] < self._size
            return known if mask is None else known & mask.take(order[places], mode="clip")

        place = next_true(passes, start, min(stop, len(order)), backwards)
        return None if place is None else Row(What.LINE, int(order[place]))
