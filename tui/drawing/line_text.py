"""One line's text as coloured cells: a window of it, or wrapped, with search matches marked."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from rich.ansi import AnsiDecoder
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from logtui.parsers.text.diffs import DiffLine
from logtui.parsers.text.envelope import clean, coloured
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.logger_prefix import LoggerPrefix
from logtui.query.rows.source_places import path_cuts
from logtui.tui.drawing import styles

# A longer line is drawn without colour, a window at a time, so that 50 MB cost what 1 kB does.
MAX_STYLED_BYTES = 20_000
# How far around a window of such a line matches are sought.
_MATCH_MARGIN = 500
_AROUND_CHANGE = 12
_CONSOLE = Console()
_clean_long = lru_cache(16)(clean)  # or each letter typed into a search would clean them again


class Markup(NamedTuple):
    """How a line is drawn, over any colours of its own."""

    style: Style
    pattern: Pattern | None
    hidden: LoggerPrefix  # unless the pattern matches there
    diff: DiffLine | None
    shorten_to: int = 0  # a line that wraps only because it is a failure loses its folders first


class LineText:
    def __init__(self, raw: bytes, markup: Markup) -> None:
        self._raw = raw
        self._style, self._pattern, self._hidden, self._diff, self._shorten_to = markup
        self._breaks: dict[int, list[int]] = {}

    @property
    def cells(self) -> int:
        return self._whole.cell_length

    def window(self, start: int, width: int) -> Strip:
        return self._whole.crop(start, start + width)

    def shortened(self, width: int) -> Strip:
        """From its start, with one cell too many if even a shorter path leaves it too long."""
        return self._abridged(self._whole, width).crop(0, width + 1)

    def height(self, width: int) -> int:
        return len(self._row_starts(width)) - 1

    def wrapped(self, index: int, width: int) -> Strip:
        starts = self._row_starts(width)
        return self.window(starts[index], starts[index + 1] - starts[index])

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

    def _abridged(self, whole: Strip, width: int) -> Strip:
        """An ellipsis that stands for a match is marked as one."""
        text, cuts = whole.text.rstrip(), []
        if (excess := cell_len(text) - width) > 0:
            cuts = self._cut_before_change(whole.text, width) or path_cuts(text, excess)
        spans = self._pattern.spans(text) if cuts and self._pattern else []
        parts, kept = [], 0
        for start, stop in cuts:
            matches = any(low < stop and start < high for low, high in spans)
            ellipsis = Strip([Segment("…", styles.MATCH if matches else styles.DIM)])
            parts += [whole.crop(kept, cell_len(text[:start])), ellipsis]
            kept = cell_len(text[:stop])
        return Strip.join([*parts, whole.crop(kept)]) if cuts else whole

    def _cut_before_change(self, text: str, width: int) -> list[tuple[int, int]]:
        """What both sides of a diff start with gives way, if the change would be off the screen."""
        if not (self._diff and self._diff.other and text.endswith(self._diff.value)):
            return []
        start = len(text) - len(self._diff.value)
        change = start + self._diff.first_change()
        cut = start + _AROUND_CHANGE, change - _AROUND_CHANGE
        return [cut] if change > width - _AROUND_CHANGE and cut[0] < cut[1] else []

    @cached_property
    def _whole(self) -> Strip:
        text = AnsiDecoder().decode_line(coloured(self._raw))
        if self._diff and text.plain.endswith(self._diff.value):
            offset = len(text) - len(self._diff.value)
            for start, stop in self._diff.changed_words():
                text.stylize(styles.CHANGED_WORD, offset + start, offset + stop)
        start, stop, _ = self._hidden
        spans = self._pattern.spans(text.plain) if self._pattern and start < stop else ()
        if start < stop and not any(low < stop and start < high for low, high in spans):
            text = text[:start] + text[stop:]
        whole = self._paint(text)
        return self._abridged(whole, self._shorten_to) if self._shorten_to else whole

    def _paint(self, text: Text) -> Strip:
        if self._style:
            text.stylize(self._style)
        for start, stop in self._pattern.spans(text.plain) if self._pattern else ():
            text.stylize(styles.MATCH, start, stop)
        text.expand_tabs(8)
        return Strip(Segment(s.text, styles.legible(s.style)) for s in text.render(_CONSOLE))

    def _row_starts(self, width: int) -> Sequence[int]:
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
        stop = skipped + cell_len(around[lead : lead + width])
        return self._paint(Text(around)).crop(skipped, stop)

    def shortened(self, width: int) -> Strip:
        return self.window(0, width + 1)

    def first_match(self) -> int:
        span = self._pattern.first_span(self._text) if self._pattern else None
        return span[0] if span else 0

    def _row_starts(self, width: int) -> Sequence[int]:
        per_row = width if self._text.isascii() else max(width // 2, 1)  # any may be wide
        return range(0, max(len(self._text), 1) + per_row, per_row)


def _first_row(text: str, width: int) -> str:
    """As much as fits, cut after a space if that leaves most of the row filled."""
    row = (chop_cells(text[: 2 * width], width) or [""])[0] or text[:1]
    space = row.rfind(" ") + 1
    return row[:space] if len(row) < len(text) and space > len(row) * 2 // 3 else row


@lru_cache(512)
def line_text(raw: bytes, markup: Markup) -> LineText:
    return (LongLineText if len(raw) > MAX_STYLED_BYTES else LineText)(raw, markup)
