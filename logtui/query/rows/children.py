"""The visible children of one group, in line order, and the stretches of them that are bundled."""

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among
from logtui.model.status import TROUBLE, Kind, Status
from logtui.query.query import Query
from logtui.query.rows.row import Row, What

# Fewer than this are as quick to read past as to unfold.
MIN_BUNDLE = 4
_BUNDLED_KINDS = (Kind.SOURCE, Kind.JOB, Kind.STEP, Kind.FILE, Kind.TEST)


class Children:
    """A row's *key* is its line and then its group's id, so keys sort as the screen does."""

    def __init__(self, query: Query, group: int, bundling: bool) -> None:
        tree = self._tree = query.tree
        ids = tree.children(group)
        if query.selection:
            ids = ids[query.selection.groups[ids]]
        self._keys = tree.firsts.array[ids].astype(np.int64) << 32 | ids
        self._keys.sort(kind="stable")  # which is quickest where they are in order already
        self._ids = self._keys.astype(np.int32)
        self._starts = self._stops = np.zeros(0, np.intp)  # of the bundles, as indexes
        if bundling and len(ids) > MIN_BUNDLE:
            self._find_bundles(query)

    def beside(self, row: Row | None, backwards: bool) -> int | None:
        """The next or previous child, from a row or else from the edge."""
        if row is None:
            index = len(self._ids) - 1 if backwards else 0
        else:
            index = self._before(row) - 1 if backwards else self._up_to(row)
        return int(self._ids[index]) if 0 <= index < len(self._ids) else None

    def bundle_of(self, row: Row) -> Row | None:
        """One of the group's own lines is in a bundle too, if it lies between two members."""
        if len(self._starts):
            bundle = int(self._starts.searchsorted(self._up_to(row))) - 1
            if bundle >= 0 and self._before(row) < self._stops[bundle]:
                return Row(What.BUNDLE, int(self._ids[self._starts[bundle]]))
        return None

    def members(self, bundle: Row) -> NDArray[np.int32]:
        start = self._before(bundle)
        return self._ids[start : self._stops[self._starts.searchsorted(start)]]

    def _before(self, row: Row) -> int:
        return int(self._keys.searchsorted(self._key(row)))

    def _up_to(self, row: Row) -> int:
        return int(self._keys.searchsorted(self._key(row), "right"))

    def _key(self, row: Row) -> int:
        return row.line(self._tree) << 32 | (0 if row.what is What.LINE else row.id)

    def _find_bundles(self, query: Query) -> None:
        tree, children = self._tree, self._ids
        kinds, statuses = tree.kinds.array[children], tree.statuses.array[children]
        stands_out = among(statuses, TROUBLE)
        containers = np.flatnonzero(kinds != int(Kind.TEST))
        if len(containers):
            troubled = tree.troubled() | query.index.failing_containers
            stands_out[containers] |= among(children[containers], troubled)
        if not stands_out.any():
            return
        known = (statuses != int(Status.NONE)) | (kinds == int(Kind.FILE))
        calm = np.where(known & ~stands_out & among(kinds, _BUNDLED_KINDS), kinds, 0)
        edges = np.flatnonzero(np.concatenate(([True], calm[1:] != calm[:-1], [True])))
        starts, stops = edges[:-1], edges[1:]
        long = (stops - starts >= MIN_BUNDLE) & (calm[starts] != 0)
        self._starts, self._stops = starts[long], stops[long]
