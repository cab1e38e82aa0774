"""One metric, as large as the screen. The cursor is on a column, which leads to its line."""

import math

from textual.strip import Strip

from logtui.model.speakers import NO_RANK
from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import known_facts
from logtui.query.cluster.metrics import Point, Series
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.lists.entries import Entry, Scene
from logtui.tui.lists.panel import Panel, title_row

_AXIS = 10
# The title, the steps and what is under the cursor.
_OTHER_ROWS = 3
_MAX_HEIGHT = 30
_JUMP = 10
_HALVES = {(False, False): " ", (True, False): "▄", (False, True): "▀", (True, True): "█"}


def show_plot(scene: Scene, metric: Series) -> None:
    scene.show(Plot(scene, metric))


class Plot(Panel):
    hint = "← → move · H L further · Enter go there · s log scale · Esc close"

    def __init__(self, scene: Scene, metric: Series) -> None:
        self._scene, self._query, self._metric = scene, scene.query, metric
        self._points: list[Point] = []
        super().__init__(metric.name, [], "o")
        self._restarts: set[int] = set()  # the points that follow one
        self._logarithmic = False
        odd = (each for each in known_facts(self._query.log).anomalies if each.metric == self.title)
        lines = [reading.line for reading in metric.readings]
        wanted = next((lines.index(each.line) for each in odd if each.line in lines), -1)
        self._at = metric.readings[wanted].turn, lines[wanted]  # it outlasts new points
        self._at_end = wanted in (-1, len(lines) - 1)

    @property
    def size(self) -> int:
        return len(self._points)

    def row(self, index: int) -> Entry:
        return Entry([], choose=self._scene.going_to(self._points[index].reading.line))

    def press(self, key: str) -> None:
        moves = {"h": -1, "left": -1, "l": 1, "right": 1, "H": -_JUMP, "L": _JUMP}
        if key in moves:
            self.move(moves[key])
        elif key == "s":
            self._logarithmic = not self._logarithmic and (self._metric.low or 0) > 0
        elif key != "/" and (len(key) > 1 or key in "jkgGqo"):
            super().press(key)

    def move(self, rows: int) -> None:
        super().move(rows)
        if self._points:
            reading = self._points[self.index].reading
            self._at, self._at_end = (reading.turn, reading.line), self.index == self.size - 1

    def click(self, x: int, y: int) -> None:
        return

    def paint(self, width: int, height: int) -> list[Strip]:
        room = max(width - _AXIS - 2, 1)
        self._follow(room)
        rows = max(min(height - _OTHER_ROWS, _MAX_HEIGHT), 1)
        owners = [column * self.size // room for column in range(room)]  # each column's point
        cursor = (owners.index(self.index) + room - 1 - owners[::-1].index(self.index)) // 2
        spans = self._spans(owners, 2 * rows)
        painted: list[list[Piece]] = [
            [title_row(self.title, (f"  {self._remark()}", styles.DIM), "", width)],
            *(self._row(level, rows, spans, owners, cursor) for level in reversed(range(rows))),
            self._steps(room),
            self._under_cursor(),
        ]
        return [cells.row(pieces, width).simplify() for pieces in painted][:height]

    def _follow(self, room: int) -> None:
        """A live log's metric grows under the plot."""
        newer = (m for m in known_facts(self._query.log).metrics if m.name == self._metric.name)
        metric = next(newer, self._metric)
        if metric is not self._metric or self.size != min(room, len(metric)):
            self._metric, self._points = metric, metric.points(room)
            self._restarts = phrases.after_restarts(self._query.attempts, self._points)
            starts = [(point.first.turn, point.first.line) for point in self._points]
            reached = sum(start <= self._at for start in starts)
            self.index = self.size - 1 if self._at_end else max(reached - 1, 0)
            self._logarithmic &= (metric.low or 0) > 0

    def _share(self, value: float) -> float:
        scale = math.log if self._logarithmic else float
        return phrases.share(*map(scale, (value, self._metric.low or 0, self._metric.high or 0)))

    def _spans(self, owners: list[int], levels: int) -> list[range]:
        """For each column, the half rows that it fills. It reaches for the column before."""
        spans, before = [], math.nan
        for point in map(self._points.__getitem__, owners):
            values = [] if math.isnan(point.value) else [point.low, point.high, before]
            ends = [round(self._share(v) * (levels - 1)) for v in values if not math.isnan(v)]
            spans.append(range(min(ends), max(ends) + 1) if ends else range(0))
            before = point.value
        return spans

    def _row(
        self, level: int, rows: int, spans: list[range], owners: list[int], cursor: int
    ) -> list[Piece]:
        def cell(column: int) -> Piece:
            mark = _HALVES[2 * level in spans[column], 2 * level + 1 in spans[column]]
            if level == rows - 1 and self._points[owners[column]].broken:
                return phrases.NOT_FINITE, styles.CAUSE
            if owners[column] in self._restarts and owners[column - 1] != owners[column]:
                if level == rows - 1:
                    return phrases.RESTART, styles.WARNING
                if mark == " ":
                    return "╎", styles.YELLOW
            if column == cursor:
                return ("┊", styles.DIM) if mark == " " else (mark, styles.YELLOW)
            return mark, styles.CYAN

        labelled = level in (0, rows // 2, rows - 1) and self._metric.low is not None
        label = phrases.number(self._value_at(level / max(rows - 1, 1))) if labelled else ""
        drawn = map(cell, range(len(spans)))
        return [(f"{label[-_AXIS:]:>{_AXIS}}{'┤' if labelled else '│'}", styles.DIM), *drawn]

    def _value_at(self, share: float) -> float:
        low, high = self._metric.low or 0, self._metric.high or 0
        if self._logarithmic:
            return math.exp(math.log(low) * (1 - share) + math.log(high) * share)
        return low * (1 - share) + high * share

    def _remark(self) -> str:
        metric, sampled = self._metric, known_facts(self._query.log).sampled
        printed = f"printed as {metric.printed_as}" if metric.printed_as != metric.name else ""
        size = wording.plural(len(metric), "point") + (", sampled" if sampled else "")
        return wording.joined(" · ", printed, size, "log scale" if self._logarithmic else "")

    def _steps(self, room: int) -> list[Piece]:
        ends = self._metric.readings[0], self._metric.readings[-1]
        first, last = (each.when or self._query.where(each.line) for each in ends)
        return [(f"{'':{_AXIS}}└{first}{last:>{max(room - len(first), 0)}}", styles.DIM)]

    def _under_cursor(self) -> list[Piece]:
        point = self._points[self.index]
        reading, spread = point.reading, point.low < point.high
        facts = [
            reading.when,
            f"rank {reading.rank}" if reading.rank != NO_RANK else "",
            self._query.where(reading.line),
            "after a restart" if self.index in self._restarts else "",
            f"{phrases.number(point.low)} to {phrases.number(point.high)} here" if spread else "",
        ]
        value = phrases.number(reading.values[self._metric.printed_as])
        return [(f"{value:>{_AXIS}}  ", styles.BOLD), wording.joined(" · ", *facts)]
