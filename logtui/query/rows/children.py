"""The visible children of one group, in line order, and the stretches of them that are bundled."""

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among
from logtui.model.status import TROUBLE, Kind, Status
from logtui.query.query import Query

# Fewer than this are as quick to read past as to unfold.
MIN_BUNDLE = 4
_BUNDLED_KINDS = (Kind.SOURCE, Kind.JOB, Kind.STEP, Kind.FILE, Kind.TEST)


class Level:
    def __init__(self, query: Query, group: int, bundling: bool) -> None:
        tree = self._tree = query.tree
        children = tree.children(group)
        if query.selection:
            children = children[query.selection.groups[children]]
        firsts = tree.firsts.array[children]
        if (firsts[1:] < firsts[:-1]).any():
            order = np.argsort(firsts, kind="stable")
            children, firsts = children[order], firsts[order]
        self._children = children.astype(np.int32)
        self._firsts = firsts
        self._starts = self._stops = np.zeros(0, np.intp)  # of the bundles, as indexes
        if bundling and len(children) > MIN_BUNDLE:
            self._find_bundles(query)

    def beside(self, line: int | None, child: int | None, backwards: bool) -> int | None:
        """The next or previous child, from a child, else from a line, else from the edge."""
        if child is not None:
            index = self._index(child) + (-1 if backwards else 1)
        elif line is not None:
            index = self._listed_before(line) - (1 if backwards else 0)
        else:
            index = len(self._children) - 1 if backwards else 0
        return int(self._children[index]) if 0 <= index < len(self._children) else None

    def bundle_of(self, child: int) -> int | None:
        """The first member of the bundle that holds a child."""
        index = self._index(child) if len(self._starts) else 0
        return self._bundle_over(index, index)

    def bundle_at(self, line: int) -> int | None:
        """The same for one of the group's own lines, which is inside if it lies between members."""
        index = self._listed_before(line) if len(self._starts) else 0
        return self._bundle_over(index - 1, index)

    def members(self, first: int) -> NDArray[np.int32]:
        start = self._index(first)
        return self._children[start : self._stops[self._starts.searchsorted(start)]]

    def _listed_before(self, line: int) -> int:
        return int(self._firsts.searchsorted(np.int32(line)))

    def _index(self, child: int) -> int:
        line = self._tree.first(child)
        low, high = self._listed_before(line), self._listed_before(line + 1)
        return low + int(self._children[low:high].searchsorted(np.int32(child)))

    def _bundle_over(self, low: int, high: int) -> int | None:
        bundle = int(self._starts.searchsorted(low, "right")) - 1 if len(self._starts) else -1
        if bundle < 0 or high >= self._stops[bundle]:
            return None
        return int(self._children[self._starts[bundle]])

    def _find_bundles(self, query: Query) -> None:
        tree, children = self._tree, self._children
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
