"""Paints the rows of the document: headers, and lines with their gutters and notes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rich.style import Style
from textual.cache import FIFOCache
from textual.strip import Strip

from logtui.model.failure import Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.parsers.text.diffs import DiffLine
from logtui.parsers.text.envelope import clean, envelope
from logtui.query import groups
from logtui.query.filtering.pattern import Pattern
from logtui.query.query import Query
from logtui.query.rows.logger_prefix import LoggerPrefix, logger_prefix, message_of
from logtui.query.rows.outline import Outline
from logtui.query.rows.row import Row, What
from logtui.tui.document.headers import header
from logtui.tui.document.notes import notes
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.drawing.line_text import MAX_STYLED_BYTES, LineText, Markup, line_text

# A failure's line, and the one that a search went to, wrap when others do not: up to so many rows.
MAX_WRAPPED_ROWS = 4
_MAX_WHOLE_ROWS = 6  # or so many, if that shows all of it
_PID_WIDTH = 7
_SOURCE_WIDTH = 10
_MIN_SHARE_WITH_PID = 0.02
_SAMPLED_LINES = 10_000
_MIN_TEXT_WIDTH = 10
_MAX_FOLD_INDENT = 4
_prefix = lru_cache(512)(logger_prefix)  # a live log has a new painter for each frame


@dataclass
class Look:
    """How the user has asked for rows to be drawn."""

    width: int = 80
    wrap: bool = False
    timestamps: bool = False
    shift: int = 0  # cells scrolled sideways
    pattern: Pattern | None = None
    live: bool = False
    match: tuple[int, int] = (-1, 0)  # the line that a search went to, and the cell of its match


class Layout(NamedTuple):
    """One line on the screen."""

    gutter: Strip
    text: LineText
    width: int  # for the text
    skipped: int  # rows of it, since a match far into a line is shown without the line's start
    rows: int  # of it that are shown
    notes: list[Piece]  # a row each, below those


class Painter:
    def __init__(self, outline: Outline, look: Look) -> None:
        self.outline, self._look = outline, look
        self._query, self._lines = outline.query, outline.tree.lines
        self._number_width = max(len(str(len(self._lines))), 3) + 1
        self._by_time = outline.order is not None
        is_mixed = outline.flat and len({source.name for source in self._lines.sources}) > 1
        self._names_sources = self._by_time or is_mixed
        self._speaker_width = _speaker_width(outline.query, self._names_sources)
        self._layouts: FIFOCache[object, Layout] = FIFOCache(512)
        self._painted: FIFOCache[object, Strip] = FIFOCache(512)

    def layout(self, line: int) -> Layout:
        key = line, *vars(self._look).values()
        if key not in self._layouts:
            self._layouts[key] = self._lay_out(line)
        return self._layouts[key]

    def height(self, row: Row) -> int:
        if self.outline.is_fold(row):
            return 1
        layout = self.layout(row.id)
        return layout.rows + len(layout.notes)

    def paint(self, row: Row, part: int) -> Strip:
        outline = self.outline
        folding = outline.is_open(row), outline.is_fold(row), outline.folds.explaining
        key = row, part, folding, *vars(self._look).values()
        if key not in self._painted:
            self._painted[key] = cells.row(self._pieces(row, part), self._look.width)
        return self._painted[key]

    def hides_prefix(self, line: int) -> bool:
        start, stop, _ = self._hidden_prefix(line)
        return start < stop or len(self._raw(line)) < len(self._lines.raw(line))

    def _pieces(self, row: Row, part: int) -> list[Piece]:
        look = self._look
        if row.what is not What.LINE:
            return header(self.outline, row, look.width, look.live)
        gutter, text, width, skipped, rows, notes = self.layout(row.id)
        if fold := self.outline.closed_fold(row):
            first = message_of(self._lines.text(fold.lines[0])).expandtabs()
            indent = " " * min(len(first) - len(first.lstrip()), _MAX_FOLD_INDENT)
            return [gutter, (f"{indent}▸ {fold.title}", styles.DIM)]
        if part >= rows:
            body = notes[part - rows]
        elif look.wrap or part < rows - 1:
            body = text.wrapped(skipped + part, width)
        elif skipped + part:
            body = text.rest(skipped + part, width)
        elif look.shift:  # one cell too many, so that the cut is marked
            body = text.window(look.shift, width + 1)
        else:
            body = text.shortened(width)
        if part:
            return [("│ ".rjust(gutter.cell_length), styles.DIM), body]
        if skipped or look.shift:
            return [gutter.crop(0, gutter.cell_length - 1), cells.ELLIPSIS, body]
        return [gutter, body]

    def _lay_out(self, line: int) -> Layout:
        look, is_failure = self._look, line in self._query.failure_at
        hidden, is_match = self._hidden_prefix(line), line == look.match[0]
        gutter = cells.strip(self._gutter(line, hidden.level))
        width = max(look.width - gutter.cell_length, _MIN_TEXT_WIDTH)
        diff = self.outline.line_folds.diff_at(line)
        shorten_to = width if is_failure and not (look.wrap or look.shift or is_match) else 0
        markup = Markup(self._style(line, diff), look.pattern, hidden, diff, shorten_to)
        text, skipped, rows, cut_to = line_text(self._raw(line), markup), 0, 1, ""
        if look.wrap:
            rows = text.height(width)
        elif not look.shift and (is_match or self._wraps_as_a_failure(line)):
            match_row = text.row_of(look.match[1], width) if is_match else 0
            skipped = match_row - 1 if match_row >= MAX_WRAPPED_ROWS - 1 else 0
            rows = text.height(width) - skipped
            rows = rows if rows <= _MAX_WHOLE_ROWS else MAX_WRAPPED_ROWS
        if is_failure and not look.wrap and text.height(width) > _MAX_WHOLE_ROWS:
            cut_to = "".join(text.wrapped(n, width).text for n in range(MAX_WRAPPED_ROWS))
        return Layout(gutter, text, width, skipped, rows, notes(self._query, line, width, cut_to))

    def _style(self, line: int, diff: DiffLine | None) -> Style:
        failure = self._query.failure_at.get(line)
        if diff and (diff.sign in styles.DIFF or not failure):
            return styles.DIFF.get(diff.sign, styles.GREYED)
        if failure and failure.role is Role.CAUSE:
            return styles.CAUSE
        if failure or any(each.line == line for each in self._query.anomalies):
            return styles.YELLOW
        return styles.DIM if self.outline.line_folds.is_library(line) else styles.PLAIN

    def _wraps_as_a_failure(self, line: int) -> bool:
        """Of a fold of like lines only one does, or a thousand ranks would each take four rows."""
        failure, tree = self._query.failure_at.get(line), self._query.tree
        if failure and failure.line != line and tree.kind(tree.owner(line)) is Kind.ALIKE:
            return not self.outline.exists(Row(What.LINE, failure.line))
        return failure is not None

    def _hidden_prefix(self, line: int) -> LoggerPrefix:
        raw = self._raw(line)
        if self._look.timestamps or len(raw) > MAX_STYLED_BYTES:
            return LoggerPrefix()
        # Lines that are merged by their clocks keep them.
        return _prefix(clean(raw), bool(self._name(line)), keep_clock=self._by_time)

    def _raw(self, line: int) -> bytes:
        """Without a prefix that was learnt from the log, unless it is wanted or has a match."""
        raw, rest, pattern = self._lines.raw(line), self._lines.unprefixed(line), self._look.pattern
        if len(raw) == len(rest) or self._look.timestamps or self._by_time:
            return raw
        return raw if pattern and pattern.first_span(clean(raw[: len(raw) - len(rest)])) else rest

    def _gutter(self, line: int, level: str) -> list[Piece]:
        number, new = str(self._lines.locate(line)[1]), self._query.is_new(line)
        if level:
            bar = f"{'+' if new else ' '}{level} ", styles.LEVEL[level]
        else:
            bar = (" + ", styles.GREEN + styles.BOLD) if new else (" │ ", styles.DIM)
        stamp = envelope(self._lines.raw(line)).prefix if self._look.timestamps else ""
        numbered = number.rjust(self._number_width), styles.LEVEL.get(level, styles.DIM)
        return [numbered, self._speaker(line), bar, (stamp, styles.DIM)]

    def _speaker(self, line: int) -> Piece:
        speakers, width = self._query.tree.speakers, self._speaker_width
        speaker, name = speakers.of_line.cells[line], self._name(line)
        if self._names_sources and not name:
            title = groups.source_title(self._lines, self._lines.locate(line)[0])
            stem = title.removesuffix(".log").removesuffix(".txt")
            return cells.squeeze(stem, width - 1).rjust(width), styles.DIM
        name = name or ("?" if width and speakers.processes[speaker] else "")
        rank = speakers.rank(speaker)
        return name.rjust(width), styles.of_rank(speaker if rank == NO_RANK else rank)

    def _name(self, line: int) -> str:
        """Who printed it, if the gutter has room to say."""
        speakers = self._query.tree.speakers
        speaker = speakers.of_line.cells[line]
        if (rank := speakers.rank(speaker)) != NO_RANK:
            return f"r{rank}"
        pid = speakers.processes[speaker].rpartition(":")[2]
        return pid if len(pid) < self._speaker_width else ""


def _speaker_width(query: Query, names_sources: bool) -> int:
    """Bare pids take a wide gutter, so they get one only where many lines have them."""
    speakers, lines = query.tree.speakers, len(query.log.lines)
    highest = int(speakers.rank_by_speaker().max())
    if names_sources and highest == NO_RANK:
        return 1 + _SOURCE_WIDTH
    if highest != NO_RANK:
        return len(f" r{highest}")
    sample = speakers.of_line.array[: lines : max(lines // _SAMPLED_LINES, 1)]
    is_a_process = np.array([bool(name) for name in speakers.processes])
    common = np.count_nonzero(is_a_process[sample]) > len(sample) * _MIN_SHARE_WITH_PID
    return 1 + _PID_WIDTH if common or query.filter.ranks else 0
