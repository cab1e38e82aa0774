"""From progress lines to metrics: each name's values in the order of the job's steps."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.slicing import paced, pause
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text import metric_names
from logtui.parsers.text.metric_names import Measure
from logtui.parsers.text.progress import Progress
from logtui.query.cluster.survey import Survey

LOSS = "loss"
MAX_METRICS = 40
# A number that is printed less often, and whose name says nothing, is probably a setting.
_MIN_UNKNOWN = 3
_KEPT_POINTS = 200


class Turn(NamedTuple):
    """How far the job has got. Ranks that print the same step have the same turn."""

    attempt: int  # goes up when the steps begin again
    epoch: int
    step: int


class Reading(NamedTuple):
    turn: Turn
    line: int
    rank: int
    step: int | None
    values: dict[str, float]

    @property
    def when(self) -> str:
        epoch = f"epoch {self.turn.epoch:,}" if self.turn.epoch else ""
        return ", ".join(filter(None, [epoch, "" if self.step is None else f"step {self.step:,}"]))


class Point(NamedTuple):
    """One column of a plot, which stands for one or more steps."""

    value: float  # their median, or NaN if none is finite
    low: float
    high: float
    reading: Reading  # the first that is not finite; else the furthest from the median
    broken: bool  # some value is not finite
    first: Reading


class Series:
    def __init__(self, name: str, readings: list[Reading], in_one_file: bool) -> None:
        pause()
        self.name = self.printed_as = name
        self.measure = metric_names.measure(name) or Measure.LOSS
        self.is_speed = self.measure in (Measure.RATE, Measure.STEP_TIME)
        self.readings = readings
        self.values = np.array([reading.values[name] for reading in readings])
        self.finite = np.flatnonzero(np.isfinite(self.values))
        # Where each step's readings begin, and where the last end.
        changes = (i for i, (a, b) in enumerate(pairwise(readings), 1) if _is_later(a, b))
        self.starts = [0, *changes, len(readings)]
        self.first = self.last = self.low = self.high = None
        if len(self.finite):
            finite = self.values[self.finite]
            ends = self.finite.tolist()
            if in_one_file:  # go by the order of the lines, not of the steps
                ends.sort(key=lambda at: readings[at].line)
            self.first, self.last = float(self.values[ends[0]]), float(self.values[ends[-1]])
            self.low, self.high = float(finite.min()), float(finite.max())

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def shown_order(self) -> tuple[bool, Measure]:
        """The terms of a loss, of which there can be dozens, wait for the other known measures."""
        return self.measure in (Measure.LOSS, Measure.OTHER), self.measure

    def firsts(self) -> list[Reading]:
        """Each step's first reading."""
        return [self.readings[start] for start in self.starts[:-1]]

    def shared_steps(self) -> list[list[Reading]]:
        """The readings of each step that has several."""
        return [self.readings[a:b] for a, b in pairwise(self.starts) if b - a > 1]

    def lost_steps(self) -> list[Reading]:
        """The first reading of each step from which on no mean is finite."""
        last_finite = np.flatnonzero(np.isfinite(self.by_step())).max(initial=-1)
        return self.firsts()[last_finite + 1 :]

    def by_step(self) -> NDArray[np.float64]:
        """Each step's mean over the ranks."""
        with np.errstate(all="ignore"):
            return np.add.reduceat(self.values, self.starts[:-1]) / np.diff(self.starts)

    def points(self, most: int) -> list[Point]:
        count = min(most, len(self))
        edges = [self.starts[len(self) * column // count] for column in range(count + 1)]
        return [self._point(start, stop) for start, stop in pairwise(edges)]

    def landmarks(self, most: int) -> set[int]:
        """The lines that its ends, its extremes and its plot rest on."""
        finite = self.values[self.finite]
        places = [0, -1, int(finite.argmin()), int(finite.argmax())] if len(finite) else []
        ends = self.finite[places].tolist()
        plotted = {point.reading.line for point in self.points(most)}
        return plotted | {self.readings[at].line for at in ends}

    def _point(self, start: int, stop: int) -> Point:
        values = self.values[start:stop].tolist()
        finite = sorted(filter(math.isfinite, values)) or [math.nan]
        low, middle, high = finite[0], finite[len(finite) // 2], finite[-1]
        broken = next((i for i, value in enumerate(values) if not math.isfinite(value)), None)
        furthest = high if high - middle >= middle - low else low
        at = values.index(furthest) if broken is None else broken
        telling, first = self.readings[start + at], self.readings[start]
        return Point(middle, low, high, telling, broken is not None, first)


def _is_later(before: Reading, reading: Reading) -> bool:
    return reading.step is None or reading.turn != before.turn


def metrics_in(tree: Tree, survey: Survey) -> list[Series]:
    """Of a survey that has caught up. It is asked for their extremes, if it only sampled."""
    in_one_file = len(tree.lines.sources) - len(tree.superseded) == 1
    metrics = metrics_of(tree, survey.progress, in_one_file)
    main = (each for each in metrics if each.measure < Measure.QUALITY)
    spans = {
        m.printed_as: (m.low, m.high) for m in main if m.low is not None and m.high is not None
    }
    if survey.seek_the_rare(spans):
        metrics = metrics_of(tree, survey.progress, in_one_file)
    survey.thin_out(but=(line for each in metrics for line in each.landmarks(_KEPT_POINTS)))
    return metrics


def _readings(tree: Tree, progress: dict[int, list[Progress]]) -> list[Reading]:
    """In the order of the steps. What a test prints is no measure of the job."""
    lines = [line for line in sorted(progress) if line < len(tree.owners.array)]
    owners = tree.owners.array[lines].tolist()
    tested = {o for o in set(owners) - {ROOT} if tree.enclosing(o, Kind.TEST) is not None}
    ranks = tree.speakers.rank_by_speaker()[tree.speakers.of_line.array[lines]].tolist()
    several = len(tree.lines.sources) > 1
    readings = []
    turns: dict[tuple[int, int], Turn] = {}
    for line, owner, rank in paced(zip(lines, owners, ranks, strict=True)):
        who = tree.lines.locate(line)[0] if several else 0, rank
        for epoch, step, values in progress[line] if owner not in tested else ():
            turn = turns.get(who, Turn(0, 0, 0))
            if values:
                turn = turns[who] = _next_turn(turn, epoch, step)
                readings.append(Reading(turn, line, rank, step, values))
    return sorted(readings, key=lambda reading: reading.turn) if len(turns) > 1 else readings


def _next_turn(turn: Turn, epoch: int | None, step: int | None) -> Turn:
    epoch = turn.epoch if epoch is None else epoch
    if step is None:
        step = turn.step if epoch == turn.epoch else 0
    # Unlabelled ranks are a little out of order, and have not begun again.
    again = epoch < turn.epoch or (epoch == turn.epoch and step < turn.step / 2)
    return Turn(turn.attempt + 1 if again else turn.attempt, epoch, step)


def metrics_of(tree: Tree, progress: dict[int, list[Progress]], in_one_file: bool) -> list[Series]:
    """The main loss first, under the name `loss`."""
    by_name: defaultdict[str, list[Reading]] = defaultdict(list)
    for reading in paced(_readings(tree, progress)):
        for name in reading.values:
            by_name[name].append(reading)
    for name, found in by_name.items():
        if metric_names.measure(name) is Measure.LOSS:
            by_name[name] = _of_training(name, found)
    kept = {name: found for name, found in by_name.items() if _is_a_metric(name, found)}
    names = sorted(kept, key=lambda name: (metric_names.measure(name), -len(kept[name])))
    metrics = [Series(name, kept[name], in_one_file) for name in names[:MAX_METRICS]]
    if all(each.measure is Measure.OTHER for each in metrics):
        return []
    if main := _main_loss([each for each in metrics if each.measure is Measure.LOSS]):
        for each in metrics:
            each.name = LOSS if each is main else "other loss" if each.name == LOSS else each.name
    return sorted(metrics, key=lambda each: (each is not main, each.shown_order))


def _of_training(name: str, readings: list[Reading]) -> list[Reading]:
    """Without an evaluation's or a summary's lines, which use the same name and do not say so.

    They are few, count no steps, and have other numbers beside them.
    """
    shapes = Counter((each.step is not None, frozenset(each.values)) for each in paced(readings))
    (stepped, usual), count = shapes.most_common(1)[0]
    if count < _MIN_UNKNOWN or 2 * count <= len(readings):
        return readings
    others = usual - {name}

    def is_usual(reading: Reading) -> bool:
        if reading.step is not None or not math.isfinite(reading.values[name]):
            return True
        shared = len(others.intersection(reading.values))
        return 2 * shared > len(others) if others else not stepped

    return list(filter(is_usual, readings))


def _is_a_metric(name: str, readings: list[Reading]) -> bool:
    measure = metric_names.measure(name)
    if measure in (Measure.LOSS, Measure.EVALUATION_LOSS):
        # One that is printed once, with no step, is as likely to be a line of source code.
        beside_others = any(reading.when or len(reading.values) > 1 for reading in readings)
        return beside_others or len({reading.values[name] for reading in readings}) > 1
    least = _MIN_UNKNOWN if measure is Measure.OTHER else 2
    return measure is not None and len(readings) >= least


def _main_loss(losses: list[Series]) -> Series | None:
    """Of those that are printed all along, the one whose name is plainest."""
    most = max(map(len, losses), default=0)
    regular = [each for each in losses if 2 * len(each) >= most]
    return min(regular, key=lambda s: (metric_names.loss_order(s.name), -len(s)), default=None)
