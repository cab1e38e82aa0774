"""The log as the user has arranged it: the filter, the folds and the cursor."""

from collections.abc import Sequence
from typing import Any

from logtui.loading.log import Log
from logtui.model.outcome import Outcome
from logtui.model.status import Kind
from logtui.model.tree import ROOT
from logtui.query.cluster.facts import keeper_of
from logtui.query.comparing.baseline import Baseline
from logtui.query.filtering.conditions import NEW_LINES, Condition, Inside, Matching
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.line_masks import LineMask
from logtui.query.filtering.pattern import Pattern
from logtui.query.query import Query
from logtui.query.rows.outline import ALL_CLOSED, ALL_OPEN, FoldState, Outline
from logtui.query.rows.row import Bookmark, Row, What
from logtui.query.times.time_order import TimeOrder
from logtui.tui.document.painter import Look, Painter
from logtui.tui.document.viewport import Spot, Viewport

_MIN_ROWS_ABOVE_FAILURE = 3


class Document:
    def __init__(self, log: Log, wanted: Filter, baseline: Baseline | None) -> None:
        self.log, self.baseline = log, baseline
        self.look = Look()
        self.flat = self.by_time = False
        self.order: TimeOrder | None = None  # while the lines are shown in clock order
        self.filter = Filter()  # what was asked for; `filtering` says whether it applies
        self.filtering = True
        self.anchor: Row | None = None  # the other end of the selection
        self.provisional: Outcome | None = None  # the likely one, while a big log is folded
        self.folds = self._unfiltered_folds = FoldState()
        self._scans: dict[Condition, LineMask | None] = {}
        self._built_from: object = None
        self._withdrawn: dict[Row, Bookmark] = {}
        # Where the cursor was when a filter displaced it, and where it was put.
        self._displaced: tuple[Row, Row | None] | None = None
        self.query = Query(log)
        self.outline = Outline(self.query, self.folds)
        self.painter = Painter(self.outline, self.look)
        self.viewport = Viewport(self.painter)
        self.set_filter(wanted)

    @property
    def cursor(self) -> Row | None:
        return self.viewport.cursor

    @property
    def line(self) -> int:
        return self.cursor.line(self.query.tree) if self.cursor else 0

    @property
    def group(self) -> int:
        """The cursor's own, or the one that its line or bundle is in."""
        row, tree = self.cursor or Row(What.GROUP, ROOT), self.query.tree
        if row.what is What.LINE:
            return tree.owner(row.id)
        return row.id if row.what is What.GROUP else tree.parent(row.id)

    @property
    def cursor_line(self) -> int:
        """-1 unless the cursor is on a line."""
        return self.cursor.id if self.cursor and self.cursor.what is What.LINE else -1

    @property
    def applied(self) -> Filter:
        return self.filter if self.filtering else Filter()

    @property
    def awaits_baseline(self) -> bool:
        return self.baseline is not None and not self.baseline.ready

    @property
    def unfinished_scan(self) -> LineMask | None:
        """Of the passes over the lines that the filter depends on."""
        return next((scan for scan in self._applied_scans.values() if not scan.done), None)

    @property
    def pattern(self) -> Pattern | None:
        """The filter's pattern whose matches are marked."""
        found = (c.pattern for c in self.applied.stack[::-1] if isinstance(c, Matching) and c.finds)
        return next(found, None)

    def set_filter(self, wanted: Filter, filtering: bool = True) -> None:
        known = self._scans
        self._scans = {c: known[c] if c in known else c.scan(self.log) for c in wanted.conditions}
        if self.baseline:
            new = known.get(NEW_LINES) or LineMask(self.log, self.baseline.new_lines)
            self._scans[NEW_LINES] = new
        before = self.applied.narrowing
        if not before.active:
            self._unfiltered_folds = self.folds
        self.filter, self.filtering = wanted, filtering
        self._applied_scans = {c: s for c in self.applied.conditions if (s := self._scans.get(c))}
        if (narrowing := self.applied.narrowing) != before:
            self.folds = self._folds_for(narrowing) if narrowing.active else self._unfiltered_folds
            self.viewport.may_end_early = False
        self.anchor = None
        self.rebuild()

    def change_filter(self, **parts: Any) -> None:
        self.set_filter(self.filter._replace(**parts))

    def fold_all(self, is_open: bool) -> None:
        around = self.outline.ancestors(self.cursor) if self.cursor and not is_open else []
        if around:
            self.viewport.place(around[-1])
        self.folds = FoldState(ALL_OPEN if is_open else ALL_CLOSED)
        self.viewport.may_end_early = False
        self.rebuild(reveal=is_open)

    def advance(self) -> None:
        """Let the log catch up. Provisional groups will come back under other numbers."""
        log, tree, outcome = self.log, self.log.tree, self.log.outcome
        if not log.in_round and not self._withdrawn:
            rows = (self.cursor, *self.folds.chosen, *self.folds.peeked)
            rows = rows if self.query.tree is tree else ()
            self._withdrawn = {
                row: Bookmark.of(tree, row)
                for row in rows
                if row and row.what is What.GROUP and tree.is_provisional(row.id)
            }
        log.advance()
        if self._withdrawn and log.outcome is not outcome:
            self._renumber()

    def refresh(self) -> None:
        """Catch up with the log and the filter's passes."""
        if self._built_from != self._inputs():
            self.rebuild()

    def rebuild(self, reveal: bool = True) -> None:
        if self.query.tree is not self.log.tree:  # the file was replaced, and is read anew
            self.folds = FoldState(self.folds.open_below)
            self._unfiltered_folds = FoldState()
            self._withdrawn = {}
            self.viewport.place(None)
        if not self.by_time or len(self.log.lines.sources) < 2:
            self.order = None
        elif self.order is None or self.order.lines is not self.log.lines:
            self.order = TimeOrder(self.log.lines)
        self._built_from = self._inputs()
        scans = self._applied_scans
        self.query = Query(self.log, self.applied, scans, self.baseline, self.provisional)
        self.outline = Outline(self.query, self.folds, self.flat, self.order)
        self.painter = self.viewport.painter = Painter(self.outline, self.look)
        if self.anchor and not self.outline.exists(self.anchor):
            self.anchor = None
        self._keep_cursor(reveal)

    def go(self, row: Row | None, y: int | None = None) -> None:
        """Jump to a row. The way to it opens, and what the last jump opened closes."""
        if row and not self.outline.exists(row):
            row = self.outline.nearest(row.line(self.query.tree))
        if row is None:
            return
        self._displaced = None
        peeked = self.folds.peeked
        explained, self.folds.explaining = self.folds.explaining, ()
        way = {*self.outline.ancestors(row), *filter(None, [self.outline.fold_of(row)])}
        closing = bool(explained or peeked - way)
        peeked &= way
        self.outline.reveal(row, itself=True)
        self.look.shift, self.viewport.may_end_early = 0, False
        if y is None and not closing:
            self.viewport.jump(row, self.viewport.height // 2)
        else:
            self.viewport.place(row, self.viewport.height // 2 if y is None else y)

    def go_through_filter(self, row: Row, y: int | None = None) -> None:
        """Jump even if the filter hides the row, by turning it off."""
        if self.applied.active and not Outline(self.query, self.folds).exists(row):
            self.set_filter(self.filter, filtering=False)
        self.go(row, y)

    def show_failure(self, line: int, explaining: Sequence[int]) -> None:
        """In the upper half, among the lines that explain it. Those in between are folded."""
        row, viewport = Row(What.LINE, line), self.viewport
        self.go_through_filter(row)
        if not self.applied.narrowing.active:
            self.folds.explaining = tuple(explaining)
        # It rises above the middle only to make room for the lines below it.
        lowest = max(viewport.height // 2 - self.painter.layout(line).rows, 0)
        viewport.may_end_early = True
        viewport.place(row, min(lowest, _MIN_ROWS_ABOVE_FAILURE))
        wanted = {Row(What.LINE, each) for each in (line, *explaining)}
        last = max(y for y, spot in enumerate(viewport.lay_out()) if spot.row in wanted)
        viewport.place(row, min(lowest, viewport.y + viewport.height - 1 - last))
        viewport.may_end_early = True

    def go_to_top(self) -> None:
        self.folds.peeked.clear()
        first = self.outline.first()
        if first and first.what is What.GROUP and self.outline.step(first) is None:
            self.folds.peeked.add(first)  # a screen with one folded row says nothing
        self._displaced = None
        self.viewport.place(first, 0)

    def go_to_end(self) -> None:
        shift = self.look.shift
        self.go(self.outline.nearest(len(self.log.lines)), self.viewport.height - 1)
        self.look.shift = shift
        if self.cursor:
            last_part = self.painter.height(self.cursor) - 1
            self.viewport.place(self.cursor, self.viewport.height, last_part)

    def _folds_for(self, wanted: Filter) -> FoldState:
        """A filter opens the folds as far down as what it picks."""
        depth = ALL_OPEN if wanted.picks_lines else Kind.TEST if wanted.statuses else Kind.FILE
        folds, tree = FoldState(depth), self.log.tree
        folds.line_folds_open = wanted.finds
        for group in (g for c in wanted.stack if isinstance(c, Inside) for g in c.groups(tree)):
            folds.chosen |= {Row(What.GROUP, around): True for around in tree.path(group)}
        return folds

    def _inputs(self) -> object:
        compared = self.awaits_baseline, id(self.baseline and self.baseline.differences.outcome)
        passes = self.log, keeper_of(self.log), self.order, *self._applied_scans.values()
        return [each.version for each in passes if each], compared, self.provisional

    def _renumber(self) -> None:
        renamed = {row: place.row(self.log.tree) for row, place in self._withdrawn.items()}
        folds, self._withdrawn = self.folds, {}
        folds.chosen = {renamed.get(row, row): is_open for row, is_open in folds.chosen.items()}
        folds.peeked = {renamed.get(row, row) for row in folds.peeked}
        if self._displaced:  # by a frame that was drawn in the middle of the round
            wanted, instead = self._displaced
            self._displaced = renamed.get(wanted, wanted), instead
        if self.cursor in renamed:
            self.viewport.spot = Spot(renamed[self.cursor])

    def _keep_cursor(self, reveal: bool) -> None:
        outline, viewport = self.outline, self.viewport
        wanted = viewport.cursor
        if self._displaced and self._displaced[1] == wanted:
            wanted = self._displaced[0]
        self._displaced = None
        row = wanted
        if wanted is None:
            row = outline.first()
        elif not outline.exists(wanted):
            row = self._stand_in(wanted)
            if self._line_of(wanted) is not None:
                self._displaced = wanted, row
        if row and reveal:
            outline.reveal(row)
        elif row:
            row = self._outermost_closed(row)
        if row != viewport.cursor:
            viewport.place(row)

    def _stand_in(self, missing: Row) -> Row | None:
        outline, line = self.outline, self._line_of(missing)
        if missing.what is What.BUNDLE and outline.exists(first := Row(What.GROUP, missing.id)):
            return first
        row = outline.nearest(len(self.log.lines) if line is None else line) or outline.first()
        stays_folded = missing.what is What.GROUP or self.applied.active
        return self._outermost_closed(row) if stays_folded else row

    def _line_of(self, row: Row) -> int | None:
        """None for a group that is gone for good."""
        if row in self._withdrawn:
            return self._withdrawn[row].line
        exists = row.what is What.LINE or self.log.tree.exists(row.id)
        return row.line(self.query.tree) if exists else None

    def _outermost_closed(self, row: Row | None) -> Row | None:
        """The row that stands for this one on screen."""
        around = self.outline.ancestors(row) if row else []
        return next((r for r in reversed(around) if not self.outline.is_open(r)), row)
