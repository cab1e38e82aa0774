"""Fitting styled text into a number of terminal cells.

All text reaches the screen as segments made here or in `line_text`, never as markup.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from logtui.parsers.text.envelope import plain
from logtui.tui.drawing import styles

Piece: TypeAlias = tuple[str, Style]

# No terminal is wider, and measuring a megabyte-long name would take a while.
MAX_CHARACTERS = 2000
ELLIPSIS = Strip([Segment("…", styles.DIM)])


def strip(pieces: Iterable[Piece]) -> Strip:
    return Strip([Segment(plain(text[:MAX_CHARACTERS]), style) for text, style in pieces if text])


def width_of(pieces: Iterable[Piece]) -> int:
    return strip(pieces).cell_length


def joined(pieces: Iterable[Piece], separator: str = " · ") -> list[Piece]:
    return [part for piece in pieces if piece[0] for part in ((separator, styles.DIM), piece)][1:]


def fitting(pieces: Sequence[Piece], room: int, least: int = 0) -> list[Piece]:
    """Joined, without as many of the last as it takes to fit."""
    counts = range(len(pieces), least, -1)
    count = next((n for n in counts if width_of(joined(pieces[:n])) <= room), least)
    return joined(pieces[:count])


def fit(line: Strip, width: int) -> Strip:
    """Pad to the width, or cut with an ellipsis."""
    if line.cell_length > width > 0:
        return Strip.join([line.crop(0, width - 1), ELLIPSIS])
    return line.adjust_cell_length(max(width, 0), styles.PLAIN)


def row(pieces: Iterable[Piece], width: int) -> Strip:
    return fit(strip(pieces), width)


def spread(left: Sequence[Piece], right: Iterable[Piece], width: int) -> Strip:
    """One row with `right` at its right edge. If they do not both fit, `left` is cut."""
    tail = strip(right)
    if tail.cell_length > max(width // 2, width - width_of(left)):
        tail = Strip([])
    return fit(Strip.join([row(left, width - tail.cell_length), tail]), width)


def squeeze(name: str, width: int) -> str:
    """Cut from the middle: names that share a start differ at their end."""
    name = plain(name[:MAX_CHARACTERS])
    if cell_len(name) <= width:
        return name
    head = max(width - 1, 0) * 2 // 5
    tail = set_cell_size(name[::-1], max(width - 1 - head, 0))[::-1]
    return f"{set_cell_size(name, head)}…{tail}"


def squeeze_test(title: str, width: int) -> str:
    """A test's class gives way before its own name does."""
    owner, dot, _ = title.partition("[")[0].rpartition(".")
    own = title[len(owner) + len(dot) :]
    if not owner.replace(".", "").isidentifier() or cell_len(title[:MAX_CHARACTERS]) <= width:
        return squeeze(title, width)
    room = width - cell_len(own[:MAX_CHARACTERS]) - 2
    return set_cell_size(owner, max(room, 0)) + "…." + squeeze(own, width - 2)


def highlighted(line: Strip, style: Style) -> Strip:
    """The row as a bar of one colour. Search matches keep their own."""
    keep = styles.MATCH.bgcolor
    return Strip(
        Segment(text, own if own and keep and own.bgcolor == keep else (own or style) + style)
        for text, own, _ in line
    )
