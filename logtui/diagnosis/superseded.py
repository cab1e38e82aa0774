"""When a job is run again into the same file, the old text stays as history and decides nothing."""

import numpy as np
from numpy.typing import NDArray

from logtui.model.tree import Tree


def current_groups(tree: Tree) -> NDArray[np.bool_]:
    """By group, whether it lies outside all history."""
    parents = tree.parents.array[: tree.size]
    old = np.zeros(tree.size, np.bool_)
    old[list(tree.superseded)] = True
    while tree.superseded and (below := old[parents] & ~old).any():
        old |= below
    return ~old
