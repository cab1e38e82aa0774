"""The scrollbar: a map of the file, with the part on screen, the failures and the matches."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from logtui.query.query import Query
from logtui.tui.drawing import styles
from logtui.tui.drawing.cells import Piece


def line_at(y: int, height: int, lines: int) -> int:
    return -(-y * lines // max(height, 1))


def marks(query: Query, matches: NDArray[np.bool_] | None, height: int) -> dict[int, Piece]:
    lines = max(len(query.log.lines), 1)
    found: dict[int, Piece] = {}
    edges = [line_at(y, height, lines) for y in range(height + 1)]
    if matches is not None:
        parts = enumerate(pairwise(edges))
        found = {y: ("•", styles.YELLOW) for y, (a, b) in parts if matches[a:b].any()}
    before = query.shown_index.marked_lines.searchsorted(edges)
    return found | dict.fromkeys(np.flatnonzero(np.diff(before)).tolist(), ("■", styles.RED))


def column(marked: dict[int, Piece], top: int, bottom: int, lines: int, height: int) -> list[Piece]:
    """`top` and `bottom` are the lines at the two ends of the screen."""
    first, last = sorted(line * height // max(lines, 1) for line in (top, bottom))
    thumb, track = ("┃", styles.PLAIN), ("│", styles.DIM)
    return [marked.get(y, thumb if first <= y <= last else track) for y in range(height)]
