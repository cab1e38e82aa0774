"""`-C`: the lines around those that were found, counted among the lines that other filters show."""

import numpy as np

from logtui.model.lines import Block, Lines
from logtui.query.filtering.conditions import Mask

# Lines are worked on in stretches of about this many, so that temporary arrays stay small.
_STRETCH = 1 << 18


def with_context(lines: Lines, found: Mask, eligible: Mask, reach: int) -> Mask:
    """The found lines, and `reach` eligible ones on each side, within each one's source."""
    shown = np.zeros(len(found), np.bool_)
    for stretches in map(_stretches, lines.blocks_by_source().values()):
        views = [(found[part], eligible[part], shown[part]) for part in stretches]
        _spread(views, reach)
        _spread([(f[::-1], e[::-1], s[::-1]) for f, e, s in reversed(views)], reach)
    return shown


def _spread(views: list[tuple[Mask, Mask, Mask]], reach: int) -> None:
    """Show each found line and those that follow it."""
    last = -reach - 1  # the place of the last found line, counted from this stretch's start
    for found, eligible, shown in views:
        if last < -reach and not found.any():
            continue
        indexes = np.flatnonzero(eligible)
        if len(indexes):
            places = np.arange(len(indexes))
            latest = np.maximum.accumulate(np.where(found[indexes], places, last))
            shown[indexes[places - latest <= reach]] = True
            last = int(latest[-1]) - len(indexes)


def _stretches(blocks: list[Block]) -> list[slice]:
    stretches: list[slice] = []
    for block in blocks:
        start = block.first
        if stretches and stretches[-1].stop == start and start - stretches[-1].start < _STRETCH:
            start = stretches.pop().start
        stretches.append(slice(start, block.stop))
    return stretches
