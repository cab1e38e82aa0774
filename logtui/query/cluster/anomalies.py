"""What is worth a look in the metrics: the first NaN, a lasting slowdown, a straggler.

A healthy job must have none, so each asks for a difference that nobody would dispute.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.parsers.text.metric_names import Measure, is_model_rate
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK
from logtui.query import wording
from logtui.query.cluster.hosts import name_hosts
from logtui.query.cluster.metrics import LOSS, Reading, Series
from logtui.query.cluster.survey import evenly

MIN_FACTOR = 1.5
# On each side of a slowdown; and for each rank that is compared with the others.
MIN_STEPS = 5
MIN_READINGS = 3
_MAX_TIMED_STEPS = 400
_OWN_RANK = lazy(rf"(?i)(?<![a-z_])(?:global_|)rank[ =:]{{0,2}}+({RANK})\b")

TimeOf = Callable[[int], float | None]  # a line


class FoundAnomaly(NamedTuple):
    """`entries.Anomaly` is its public record."""

    kind: str
    line: int
    ranks: tuple[int, ...]
    hosts: tuple[str, ...]
    message: str
    metric: str = ""
    remark: str = ""  # the message, for beside that metric's sparkline


def in_metrics(tree: Tree, metrics: Sequence[Series], time_of: TimeOf) -> Iterator[FoundAnomaly]:
    loss = next((each for each in metrics if each.name == LOSS), None)
    evaluations = [each for each in metrics if each.measure is Measure.EVALUATION_LOSS]
    # An evaluation's loss is often NaN or infinite until there has been one.
    broken = [each for each in evaluations if math.isnan(each.values[-1]) and len(each.finite)]
    nans = (_first_nan(tree, each) for each in ([loss] if loss else []) + broken)
    speeds = _speeds(metrics)
    slowdown = _slowdown_by_clock(loss, time_of) if loss and not speeds else None
    stragglers = (_straggler(tree, each) for each in speeds)
    for candidates in (nans, [slowdown, *map(_slowdown, speeds[:1])], stragglers):
        yield from islice(filter(None, candidates), 1)


def _first_nan(tree: Tree, loss: Series) -> FoundAnomaly | None:
    # A bar that shows NaN and then a number on the same line was waiting for its first value.
    shown = {reading.line: reading.values[loss.printed_as] for reading in loss.readings}
    not_finite = (loss.readings[at] for at in np.flatnonzero(~np.isfinite(loss.values)))
    bad = [reading for reading in not_finite if not math.isfinite(shown[reading.line])]
    if not bad:
        return None
    first = bad[0]
    together = [r for r in bad if r.turn == first.turn] if first.step is not None else [first]
    ranks = tuple(sorted({_rank_of(tree, reading) for reading in together} - {NO_RANK}))
    value = "NaN" if math.isnan(first.values[loss.printed_as]) else "infinite"
    remark = f"{value}{_at(first)}" + (f" on {wording.ranks(ranks)}" if ranks else "")
    if math.isfinite(loss.values[-1]) and loss.readings[-1].turn > bad[-1].turn:
        then = "; it is finite again later"
    elif others := {reading.rank for reading in bad} - {NO_RANK, *ranks}:
        then = f", then on {wording.plural(len(others), 'other')}"
    else:
        then = ""
    message = f"{loss.name} is {remark}{then}"
    return FoundAnomaly("nan", first.line, ranks, _hosts(tree, ranks), message, loss.name, remark)


def _rank_of(tree: Tree, reading: Reading) -> int:
    if reading.rank != NO_RANK:
        return reading.rank
    found = _OWN_RANK.search(tree.lines.text(reading.line)[:300])
    return int(found[1]) if found else NO_RANK


def _speeds(metrics: Sequence[Series]) -> list[Series]:
    """Throughputs before step times, which also rise when the batch grows."""
    speeds = [each for each in metrics if each.is_speed and _is_of_training(each)]
    return sorted(speeds, key=lambda each: (not is_model_rate(each.name), each.measure))


def _is_of_training(speed: Series) -> bool:
    """A server's throughput follows its load, and a download's is no measure of the job."""
    with_steps = [reading for reading in speed.readings if reading.step is not None]
    return len(speed) >= MIN_READINGS and 10 * len(with_steps) >= 9 * len(speed.readings)


def _slowdown(speed: Series) -> FoundAnomaly | None:
    firsts, values = speed.firsts(), speed.by_step()
    kept = np.flatnonzero(_comparable(firsts) & np.isfinite(values) & (values > 0))
    is_rate = speed.measure is Measure.RATE
    found = _lasting_rise(1 / values[kept] if is_rate else values[kept])
    if found is None:
        return None
    at, factor = firsts[kept[found[0]]], found[1]
    remark = f"{'fell' if is_rate else 'rose'} {factor:.1f}x{_at(at)}"
    return FoundAnomaly("slowdown", at.line, (), (), f"{speed.name} {remark}", speed.name, remark)


def _slowdown_by_clock(loss: Series, time_of: TimeOf) -> FoundAnomaly | None:
    firsts = loss.firsts()
    kept = [firsts[at] for at in np.flatnonzero(_comparable(firsts))]
    timed = [(r, t) for r in evenly(kept, _MAX_TIMED_STEPS) if (t := time_of(r.line)) is not None]
    paces = [
        (reading, (time - earlier) / (reading.turn.step - before.turn.step))
        for (before, earlier), (reading, time) in pairwise(timed)
        if reading.turn.epoch == before.turn.epoch and reading.turn.step > before.turn.step
    ]
    # A clock that gives whole seconds cannot time what is quicker.
    if not paces or min(pace for _, pace in paces) <= 0:
        return None
    found = _lasting_rise(np.array([pace for _, pace in paces]))
    if found is None:
        return None
    at = paces[found[0]][0]
    remark = f"steps take {found[1]:.1f}x as long from step {at.turn.step:,}"
    return FoundAnomaly("slowdown", at.line, (), (), remark, loss.name, remark)


def _comparable(readings: list[Reading]) -> NDArray[np.bool_]:
    """Those of the last stage: an earlier one may have been another model's."""
    attempt = readings[-1].turn.attempt
    return np.array([each.turn.attempt == attempt and each.step is not None for each in readings])


def _lasting_rise(costs: NDArray[np.float64]) -> tuple[int, float] | None:
    """Where the costs rise and stay up to the end, and by what factor."""
    count = len(costs)
    least = max(MIN_STEPS, count // 100)
    if count < 2 * least:
        return None
    # The split that best parts low from high. By their order, so that one stall counts for little.
    order = np.searchsorted(np.sort(costs), costs).astype(np.float64)
    sizes = np.arange(1, count)
    scores = -np.cumsum(order - order.mean())[:-1] / np.sqrt(sizes * (count - sizes))
    split = int(scores.argmax()) + 1
    before, after = np.sort(costs[:split]), np.sort(costs[split:])
    if min(len(before), len(after)) < least:
        return None
    factor = float(after[len(after) // 2] / before[len(before) // 2])
    apart = after[len(after) // 10] > before[len(before) * 4 // 5] * math.sqrt(MIN_FACTOR)
    still = median(costs[-MIN_READINGS:].tolist()) >= before[len(before) // 2] * MIN_FACTOR
    return (split, factor) if factor >= MIN_FACTOR and apart and still else None


def _straggler(tree: Tree, speed: Series) -> FoundAnomaly | None:
    """Ranks that are slower than the rest at most of the steps that they print."""
    is_rate = speed.measure is Measure.RATE
    ratios: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for start, stop in pairwise(speed.starts):
        costs = [
            (1 / value if is_rate else value, reading)
            for reading in (speed.readings[start:stop] if stop - start > 1 else ())
            if 0 < (value := reading.values[speed.printed_as]) < math.inf
        ]
        usual = sorted(cost for cost, _ in costs)[(len(costs) - 1) // 2] if costs else 0
        for cost, reading in costs:
            ratios[reading.rank].append((cost / usual, reading.line))
    ratios.pop(NO_RANK, None)
    slow = {
        rank: found
        for rank, found in ratios.items()
        if len(found) >= MIN_READINGS and sorted(found)[(len(found) - 1) // 2][0] >= MIN_FACTOR
    }
    if not slow:
        return None
    late = [each for found in slow.values() for each in found if each[0] >= MIN_FACTOR]
    ranks, factor = tuple(sorted(slow)), median(ratio for ratio, _ in late)
    hosts = _hosts(tree, ranks)
    remark = f"{wording.ranks(ranks)} {factor:.1f}x slower"
    who = wording.ranks(ranks) + (f" on {name_hosts(hosts)}" if hosts else "")
    verb, line = "are" if ranks[1:] else "is", min(line for _, line in late)
    message = f"{who} {verb} {factor:.1f}x slower than the rest, by {speed.name}"
    return FoundAnomaly("straggler", line, ranks, hosts, message, speed.name, remark)


def _at(reading: Reading) -> str:
    return f" at {reading.when}" if reading.when else ""


def _hosts(tree: Tree, ranks: Sequence[int]) -> tuple[str, ...]:
    return tuple(sorted({tree.speakers.rank_hosts.get(rank, "") for rank in ranks} - {""}))
