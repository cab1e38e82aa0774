"""One line's text as coloured cells: a window of it, or wrapped, with search matches marked."""

from bisect import bisect_right
from functools import cached_property, lru_cache

from rich.ansi import AnsiDecoder
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from logtui.parsers.text.envelope import clean, coloured
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import IN_GUTTER
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.short_paths import path_cuts
from logtui.tui.drawing import styles

# A longer line is drawn without colour, a window at a time, so that 50 MB cost what 1 kB does.
MAX_STYLED_BYTES = 20_000
# How far around a window of such a line matches are sought.
_MATCH_MARGIN = 500
_RANK_PREFIX = lazy(IN_GUTTER)
_CONSOLE = Console()
_clean_long = lru_cache(16)(clean)  # or each letter typed into a search would clean them again


class LineText:
    def __init__(self, raw: bytes, pattern: Pattern | None, style: Style, hide_rank: bool) -> None:
        """With `hide_rank`, prefixes that only say what the gutter does are left out."""
        self._hide_rank = hide_rank
        self._raw, self._pattern, self._style = raw, pattern, style
        self._breaks: dict[int, list[int]] = {}
        self._shortened: dict[int, Strip] = {}

    @property
    def cells(self) -> int:
        return self._whole.cell_length

    def window(self, start: int, width: int) -> Strip:
        return self._whole.crop(start, start + width)

    def shortened(self, width: int) -> Strip:
        """From its start, with one cell too many if even a shorter path leaves it too long."""
        if width not in self._shortened:
            self._shortened[width] = self._with_short_path(width).crop(0, width + 1)
        return self._shortened[width]

    def height(self, width: int) -> int:
        return len(self._row_starts(width)) - 1

    def wrapped(self, index: int, width: int) -> Strip:
        starts = self._row_starts(width)
        return self._whole.crop(starts[index], starts[index + 1])

    def rest(self, index: int, width: int) -> Strip:
        """From the start of a wrapped row, with one cell too many if there is more."""
        return self.window(self._row_starts(width)[index], width + 1)

    def first_match(self) -> int:
        """The cell at which it starts."""
        text = self._whole.text
        span = self._pattern.first_span(text) if self._pattern else None
        return cell_len(text[: span[0]]) if span else 0

    def row_of(self, cell: int, width: int) -> int:
        return min(bisect_right(self._row_starts(width), cell), self.height(width)) - 1

    def _with_short_path(self, width: int) -> Strip:
        """An ellipsis that stands for a match is marked as one."""
        whole, text = self._whole, self._whole.text.rstrip()
        cuts = path_cuts(text, excess) if (excess := cell_len(text) - width) > 0 else []
        spans = self._pattern.spans(text) if cuts and self._pattern else []
        parts, kept = [], 0
        for start, stop in cuts:
            matches = any(low < stop and start < high for low, high in spans)
            ellipsis = Strip([Segment("…", styles.MATCH if matches else styles.DIM)])
            parts += [whole.crop(kept, cell_len(text[:start])), ellipsis]
            kept = cell_len(text[:stop])
        return Strip.join([*parts, whole.crop(kept)]) if cuts else whole

    @cached_property
    def _whole(self) -> Strip:
        text = AnsiDecoder().decode_line(coloured(self._raw))
        prefix = _RANK_PREFIX.match(text.plain) if self._hide_rank else None
        found = self._pattern.first_span(text.plain) if prefix and self._pattern else None
        if prefix and not (found and found[0] < prefix.end()):
            text = text[prefix.end() :]
        return self._paint(text)

    def _paint(self, text: Text) -> Strip:
        if self._style:
            text.stylize(self._style)
        for start, stop in self._pattern.spans(text.plain) if self._pattern else ():
            text.stylize(styles.MATCH, start, stop)
        text.expand_tabs(8)
        return Strip(
            s if s.style else s._replace(style=styles.PLAIN) for s in text.render(_CONSOLE)
        )

    def _row_starts(self, width: int) -> list[int]:
        if width not in self._breaks:
            rest, starts = self._whole.text.rstrip(), [0]
            while rest or len(starts) == 1:
                row = _first_row(rest, width)
                starts.append(starts[-1] + cell_len(row))
                rest = rest[len(row) :]
            self._breaks[width] = starts
        return self._breaks[width]


class LongLineText(LineText):
    """Positions count characters here, not cells."""

    @cached_property
    def _text(self) -> str:
        return _clean_long(self._raw)

    @property
    def cells(self) -> int:
        return len(self._text)

    def window(self, start: int, width: int) -> Strip:
        lead = min(start, _MATCH_MARGIN)
        around = self._text[start - lead : start + width + _MATCH_MARGIN].replace("\t", " ")
        skipped = cell_len(around[:lead])
        return self._paint(Text(around)).crop(
            skipped, skipped + cell_len(around[lead : lead + width])
        )

    def shortened(self, width: int) -> Strip:
        return self.window(0, width + 1)

    def height(self, width: int) -> int:
        return max(-(-len(self._text) // self._per_row(width)), 1)

    def wrapped(self, index: int, width: int) -> Strip:
        return self.window(index * self._per_row(width), self._per_row(width))

    def rest(self, index: int, width: int) -> Strip:
        return self.window(index * self._per_row(width), width + 1)

    def first_match(self) -> int:
        span = self._pattern.first_span(self._text) if self._pattern else None
        return span[0] if span else 0

    def row_of(self, cell: int, width: int) -> int:
        return cell // self._per_row(width)

    def _per_row(self, width: int) -> int:
        return width if self._text.isascii() else max(width // 2, 1)  # any may be wide


def _first_row(text: str, width: int) -> str:
    """As much as fits, cut after a space if that leaves most of the row filled."""
    row = (chop_cells(text[: 2 * width], width) or [""])[0] or text[:1]
    space = row.rfind(" ") + 1
    return row[:space] if len(row) < len(text) and space > len(row) * 2 // 3 else row


def line_text(raw: bytes, pattern: Pattern | None, style: Style, hide_rank: bool) -> LineText:
    return (LongLineText if len(raw) > MAX_STYLED_BYTES else LineText)(
        raw, pattern, style, hide_rank
    )
