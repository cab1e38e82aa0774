"""Paints the rows of the document: headers, and lines with their gutters and notes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from textual.strip import Strip

from logtui.model.failure import Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.parsers.text.envelope import clean, envelope
from logtui.query import groups
from logtui.query.cluster.facts import known_facts
from logtui.query.filtering.pattern import Pattern
from logtui.query.query import Query
from logtui.query.rows.logger_prefix import LoggerPrefix, logger_prefix, message_of
from logtui.query.rows.outline import Outline
from logtui.query.rows.row import Row, What
from logtui.tui.document.headers import header
from logtui.tui.document.notes import notes
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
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


class Painter:
    def __init__(self, outline: Outline, look: Look) -> None:
        self.outline, self._look = outline, look
        self._query, self._lines = outline.query, outline.tree.lines
        self._number_width = max(len(str(len(self._lines))), 3) + 1
        self._by_time = outline.order is not None
        is_mixed = outline.flat and len({source.name for source in self._lines.sources}) > 1
        self._names_sources = self._by_time or is_mixed
        self._rank_width = _gutter_width(outline.query, self._names_sources)
        self._odd_lines = {each.line for each in known_facts(outline.query.log).anomalies}
        self._header = lru_cache(512)(lambda row, is_open, *how: header(outline, row, *how))
        self._is_new = lru_cache(512)(self._query.is_new)

    def height(self, row: Row) -> int:
        return 1 if self.outline.is_fold(row) else self.text_rows(row.id) + len(self._notes(row.id))

    def paint(self, row: Row, part: int) -> Strip:
        look, line = self._look, row.id
        if row.what is not What.LINE:
            return self._header(row, self.outline.is_open(row), look.width, look.live)
        gutter = cells.strip(self._gutter(line))
        if fold := self.outline.closed_fold(row):
            first = message_of(self._lines.text(fold.lines[0])).expandtabs()
            indent = " " * min(len(first) - len(first.lstrip()), _MAX_FOLD_INDENT)
            return cells.row([gutter, (f"{indent}▸ {fold.title}", styles.DIM)], look.width)
        text, width, rows = self.text(line), self.text_width(line), self.text_rows(line)
        skipped = self._skipped_rows(line)
        if part >= rows:
            body = self._notes(line)[part - rows]
        elif look.wrap or part < rows - 1:
            body = text.wrapped(skipped + part, width)
        elif skipped + part:
            body = text.rest(skipped + part, width)
        elif look.shift:  # one cell too many, so that the cut is marked
            body = text.window(look.shift, width + 1)
        else:
            body = text.shortened(width)
        if part:
            gutter = cells.strip([("│ ".rjust(gutter.cell_length), styles.DIM)])
        elif skipped or look.shift:
            gutter = cells.cut([gutter, " "], gutter.cell_length)  # so it ends in an ellipsis
        return cells.row([gutter, body], look.width)

    def is_note(self, row: Row, part: int) -> bool:
        return part > 0 and part >= self.text_rows(row.id)

    def text(self, line: int) -> LineText:
        failure = self._query.failure_at.get(line)
        style, diff = styles.PLAIN, self.outline.line_folds.diff_at(line)
        if diff and (diff.sign in styles.DIFF or not failure):
            style = styles.DIFF.get(diff.sign, styles.GREYED)
        elif failure:
            style = styles.CAUSE if failure.role is Role.CAUSE else styles.YELLOW
        elif line in self._odd_lines:
            style = styles.YELLOW
        elif self.outline.line_folds.is_library(line):
            style = styles.DIM
        look = self._look
        as_it_is = not failure or look.wrap or look.shift or line == look.match[0]
        shorten_to = 0 if as_it_is else self.text_width(line)
        markup = Markup(style, look.pattern, self.hidden_prefix(line), diff, shorten_to)
        return line_text(self._raw(line), markup)

    def hidden_prefix(self, line: int) -> LoggerPrefix:
        if self._look.timestamps:
            return LoggerPrefix()
        # Lines that are merged by their clocks keep them.
        return _prefix(self._raw(line), bool(self._name(line)), self._by_time)

    def hides_prefix(self, line: int) -> bool:
        start, stop, _ = self.hidden_prefix(line)
        return start < stop or len(self._raw(line)) < len(self._lines.raw(line))

    def _raw(self, line: int) -> bytes:
        """Without a prefix that was learnt from the log, unless it is wanted or has a match."""
        lines, pattern = self._lines, self._look.pattern
        raw, rest = lines.raw(line), lines.unprefixed(line)
        if len(raw) == len(rest) or self._look.timestamps or self._by_time:
            return raw
        return raw if pattern and pattern.first_span(clean(raw[: len(raw) - len(rest)])) else rest

    def text_width(self, line: int) -> int:
        gutter = self._number_width + self._rank_width + 3 + len(self._stamp(line))
        return max(self._look.width - gutter, _MIN_TEXT_WIDTH)

    def text_rows(self, line: int) -> int:
        if self._look.wrap:
            return self.text(line).height(self.text_width(line))
        if self._look.shift or not self._wraps_anyway(line):
            return 1
        rows = self.text(line).height(self.text_width(line)) - self._skipped_rows(line)
        return rows if rows <= _MAX_WHOLE_ROWS else MAX_WRAPPED_ROWS

    def _wraps_anyway(self, line: int) -> bool:
        """Of a fold of like lines only one is, or a thousand ranks would each take four rows."""
        failure, tree = self._query.failure_at.get(line), self._query.tree
        if line == self._look.match[0] or (failure and failure.line == line):
            return True
        if failure and tree.kind(tree.owner(line)) is Kind.ALIKE:
            return not self.outline.exists(Row(What.LINE, failure.line))
        return failure is not None

    def _skipped_rows(self, line: int) -> int:
        """A match far into a line is shown without the line's start."""
        found_in, cell = self._look.match
        if line != found_in or self._look.wrap or self._look.shift:
            return 0
        row = self.text(line).row_of(cell, self.text_width(line))
        return row - 1 if row >= MAX_WRAPPED_ROWS - 1 else 0

    def _gutter(self, line: int) -> list[Piece]:
        number = self._lines.locate(line)[1]
        new = self._query.baseline is not None and self._is_new(line)
        level = self.hidden_prefix(line).level
        if level:
            bar = f"{'+' if new else ' '}{level} ", styles.LEVEL[level]
        else:
            bar = (" + ", styles.GREEN + styles.BOLD) if new else (" │ ", styles.DIM)
        return [
            (str(number).rjust(self._number_width), styles.LEVEL.get(level, styles.DIM)),
            self._speaker(line),
            bar,
            (self._stamp(line), styles.DIM),
        ]

    def _speaker(self, line: int) -> Piece:
        speakers, lines, width = self._query.tree.speakers, self._lines, self._rank_width
        speaker, name = speakers.of_line.cells[line], self._name(line)
        if self._names_sources and not name:
            title = groups.source_title(lines, lines.locate(line)[0])
            stem = title.removesuffix(".log").removesuffix(".txt")
            return " " + cells.squeeze(stem, width - 1).rjust(width - 1), styles.DIM
        name = name or ("?" if width > 0 and bool(speakers.processes[speaker]) else "")
        rank = speakers.rank(speaker)
        return name.rjust(width), styles.of_rank(speaker if rank == NO_RANK else rank)

    def _name(self, line: int) -> str:
        """Who printed it, if the gutter has room to say."""
        speakers = self._query.tree.speakers
        speaker = speakers.of_line.cells[line]
        if (rank := speakers.rank(speaker)) != NO_RANK:
            return f"r{rank}"
        pid = speakers.processes[speaker].rpartition(":")[2]
        return pid if len(pid) < self._rank_width else ""

    def _stamp(self, line: int) -> str:
        return envelope(self._lines.raw(line)).prefix if self._look.timestamps else ""

    def _notes(self, line: int) -> list[Piece]:
        width, cut_to = self.text_width(line), ""
        if line in self._query.failure_at and not self._look.wrap:
            text = self.text(line)
            if text.height(width) > _MAX_WHOLE_ROWS:
                cut_to = "".join(text.wrapped(n, width).text for n in range(MAX_WRAPPED_ROWS))
        return notes(self._query, line, width, cut_to)


@lru_cache(512)
def _prefix(raw: bytes, in_gutter: bool, keep_clock: bool) -> LoggerPrefix:
    if len(raw) > MAX_STYLED_BYTES:
        return LoggerPrefix()
    return logger_prefix(clean(raw), in_gutter, keep_clock)


def _gutter_width(query: Query, names_sources: bool) -> int:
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
