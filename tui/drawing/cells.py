"""Fitting styled text into a number of terminal cells.

All text reaches the screen as segments made here or in `line_text`, never as markup.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from logtui.parsers.text.envelope import plain
from logtui.tui.drawing import Piece, styles

# No terminal is wider, and measuring a megabyte-long name would take a while.
MAX_CHARACTERS = 2000
ELLIPSIS = "…", styles.DIM


def _segments(pieces: Iterable[Piece]) -> Iterator[Segment]:
    for piece in pieces:
        if isinstance(piece, Strip):
            yield from piece
        else:
            text, style = (piece, styles.PLAIN) if isinstance(piece, str) else piece
            if text:
                yield Segment(plain(text[:MAX_CHARACTERS]), style)


def strip(pieces: Iterable[Piece]) -> Strip:
    return Strip(_segments(pieces))


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(segment.text for segment in _segments(pieces))


def width_of(pieces: Iterable[Piece]) -> int:
    return sum(segment.cell_length for segment in _segments(pieces))


def joined(pieces: Iterable[Piece], separator: str = " · ") -> list[Piece]:
    """Without the empty ones."""
    kept = (piece for piece in pieces if text_of([piece]))
    return [part for piece in kept for part in ((separator, styles.DIM), piece)][1:]


def fitting(pieces: Sequence[Piece], room: int, least: int = 0) -> list[Piece]:
    """Joined, without as many of the last as it takes to fit."""
    counts = range(len(pieces), least, -1)
    count = next((n for n in counts if width_of(joined(pieces[:n])) <= room), least)
    return joined(pieces[:count])


def cut(pieces: Iterable[Piece], width: int) -> Strip:
    """With an ellipsis, if they are too wide."""
    line = strip(pieces)
    if line.cell_length <= width:
        return line
    return strip([line.crop(0, width - 1), ELLIPSIS] if width > 0 else [])


def row(pieces: Iterable[Piece], width: int) -> Strip:
    """Cut or padded to the width."""
    return cut(pieces, width).adjust_cell_length(max(width, 0), styles.PLAIN)


def spread(left: Sequence[Piece], right: Sequence[Piece], width: int) -> Strip:
    """One row with `right` at its right edge. If they do not both fit, `left` is cut."""
    room = width_of(right)
    if room > max(width // 2, width - width_of(left)):
        return row(left, width)
    return strip([row(left, width - room), *right])


def wrapped(text: str, width: int, most: int | None = None, indent: str = "") -> list[str]:
    """`indent` is for the rows after the first."""
    width = max(width, 1)
    return textwrap.wrap(text, width, subsequent_indent=indent, max_lines=most, placeholder="…")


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
