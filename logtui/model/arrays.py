"""Set functions for columns. numpy's own import `numpy.ma`, which adds a tenth to start-up."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FEW = 16
_SLICE = 1 << 18


def distinct(values: NDArray[Any]) -> list[int]:
    """`np.unique`, as a list."""
    ordered = np.sort(values)
    return ordered[starts_of_runs(ordered)].tolist()  # type: ignore[no-any-return]


def starts_of_runs(values: NDArray[Any]) -> NDArray[np.intp]:
    """The index of each value that differs from the one before."""
    changes = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes.nonzero()[0]


def among(values: NDArray[Any], wanted: Iterable[int]) -> NDArray[np.bool_]:
    """`np.isin`, in one byte of memory for each value."""
    ordered = np.array(sorted(wanted), np.int64)
    found = np.zeros(len(values), np.bool_)
    for part in slices(len(values)):
        if len(ordered) <= _FEW:
            for value in ordered.tolist():
                found[part] |= values[part] == value
        else:
            nearest = ordered.take(ordered.searchsorted(values[part]), mode="clip")
            found[part] = nearest == values[part]
    return found


def slices(size: int) -> list[slice]:
    """A column in parts, so that what is made of each takes little memory."""
    return [slice(start, min(start + _SLICE, size)) for start in range(0, size, _SLICE)]
