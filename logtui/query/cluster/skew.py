"""Hosts whose clocks disagree. Ranks print a step together, so their stamps for it should agree."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.query import wording
from logtui.query.cluster.metrics import Reading, Series
from logtui.query.cluster.survey import evenly
from logtui.query.times.clock import Clock

MIN_SKEW = 2.0
_MIN_STEPS = 3
_MAX_STAMPS = 600
_MAX_TOLD = 3


def skews(tree: Tree, metric: Series, clock: Clock) -> Iterator[str]:
    shared = [(start, stop) for start, stop in pairwise(metric.starts) if stop - start > 1]
    most = max(_MAX_STAMPS * len(metric) // len(metric.readings), _MIN_STEPS)
    offsets: defaultdict[str, list[float]] = defaultdict(list)
    for start, stop in evenly(shared, most):
        readings = {_where(tree, each): each for each in metric.readings[start:stop]}
        readings.pop("", None)
        stamps = ((where, clock.time(each.line)) for where, each in readings.items())
        times = {where: time for where, time in stamps if time is not None}
        usual = median_low(times.values()) if len(times) > 1 else None
        for where, time in times.items():
            offsets[where] += [] if usual is None else [time - usual]
    # A rank that is merely slow falls further and further behind, or is late by varying amounts.
    steady = [
        (where, offset)
        for where, found in offsets.items()
        if len(found) >= _MIN_STEPS
        and abs(offset := median_low(found)) >= MIN_SKEW
        and max(found) - min(found) <= max(abs(offset) / 10, 1)
    ]
    for where, offset in steady[:_MAX_TOLD]:
        way = "ahead of" if offset > 0 else "behind"
        yield f"the clock of {where} seems {wording.span(abs(offset))} {way} the others"
    if more := steady[_MAX_TOLD:]:
        yield f"the clocks of {len(more):,} more disagree too"


def _where(tree: Tree, reading: Reading) -> str:
    host = tree.speakers.host(tree.speakers.of_line.cells[reading.line])
    return host or ("" if reading.rank == NO_RANK else f"rank {reading.rank}")
