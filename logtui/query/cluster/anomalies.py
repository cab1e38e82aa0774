"""What is worth a look in the metrics: a NaN, a slowdown, a straggler, a skewed clock.

A healthy job must have none, so each asks for a difference that nobody would dispute.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import median, median_low

import numpy as np
from numpy.typing import NDArray

from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.parsers.ranks.network import Aspect
from logtui.parsers.text.metric_names import Measure, is_model_rate
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK
from logtui.query import wording
from logtui.query.cluster.facts import ClusterFacts, FoundAnomaly
from logtui.query.cluster.metrics import LOSS, Reading, Series, metrics_in
from logtui.query.cluster.network import network_of
from logtui.query.cluster.survey import Survey, evenly
from logtui.query.times.clock import Clock

MIN_FACTOR = 1.5
# On each side of a slowdown; and for each rank that is compared with the others.
MIN_STEPS = 5
MIN_READINGS = 3
MIN_SKEW = 2.0  # seconds
_MAX_TIMED_STEPS, _MAX_STAMPS, _MAX_SKEWS_TOLD = 400, 600, 3
_OWN_RANK = lazy(rf"(?i)(?<![a-z_])(?:global_|)rank[ =:]{{0,2}}+({RANK})\b")


def with_survey(facts: ClusterFacts, tree: Tree, survey: Survey, clock: Clock) -> ClusterFacts:
    metrics, network = metrics_in(tree, survey), network_of(tree.speakers, survey.network)
    found, ranks_on = list(_in_metrics(tree, metrics, clock)), dict(facts.hosts)
    for odd in (each for each in network if each.oddity):
        kind = "version" if odd.aspect is Aspect.VERSION else "transport"
        ranks = tuple(rank for host in odd.hosts for rank in ranks_on[host])
        found.append(FoundAnomaly(kind, odd.line, ranks, odd.hosts, odd.oddity))
    return facts._replace(
        metrics=tuple(metrics),
        anomalies=tuple(sorted(found, key=lambda each: each.line)),
        network=tuple(network),
        clock_notes=tuple(_skews(tree, metrics[0], clock)) if metrics else (),
        sampled=survey.sampled,
    )


def _in_metrics(tree: Tree, metrics: Sequence[Series], clock: Clock) -> Iterator[FoundAnomaly]:
    loss = next((each for each in metrics if each.name == LOSS), None)
    evaluations = [each for each in metrics if each.measure is Measure.EVALUATION_LOSS]
    # An evaluation's loss is often NaN or infinite until there has been one.
    broken = [each for each in evaluations if math.isnan(each.values[-1]) and len(each.finite)]
    nans = (_first_nan(tree, each) for each in ([loss] if loss else []) + broken)
    speeds = [each for each in metrics if each.is_speed and _is_of_training(each)]
    # Throughputs before step times, which also rise when the batch grows.
    speeds.sort(key=lambda each: (not is_model_rate(each.name), each.measure))
    slowdown = _slowdown_by_clock(loss, clock) if loss and not speeds else None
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


def _slowdown_by_clock(loss: Series, clock: Clock) -> FoundAnomaly | None:
    firsts = loss.firsts()
    kept = [firsts[at] for at in np.flatnonzero(_comparable(firsts))]
    timed = [
        (r, t) for r in evenly(kept, _MAX_TIMED_STEPS) if (t := clock.time(r.line)) is not None
    ]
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
    for step in speed.shared_steps():
        values = ((reading.values[speed.printed_as], reading) for reading in step)
        costs = [(1 / v if is_rate else v, reading) for v, reading in values if 0 < v < math.inf]
        usual = median_low(cost for cost, _ in costs) if costs else 0
        for cost, reading in costs:
            ratios[reading.rank].append((cost / usual, reading.line))
    ratios.pop(NO_RANK, None)
    slow = {
        rank: found
        for rank, found in ratios.items()
        if len(found) >= MIN_READINGS and median_low(found)[0] >= MIN_FACTOR
    }
    if not slow:
        return None
    late = [each for found in slow.values() for each in found if each[0] >= MIN_FACTOR]
    ranks, factor = tuple(sorted(slow)), median(ratio for ratio, _ in late)
    hosts = _hosts(tree, ranks)
    remark = f"{wording.ranks(ranks)} {factor:.1f}x slower"
    who = wording.ranks(ranks) + (f" on {wording.hosts(hosts)}" if hosts else "")
    verb, line = "are" if ranks[1:] else "is", min(line for _, line in late)
    message = f"{who} {verb} {factor:.1f}x slower than the rest, by {speed.name}"
    return FoundAnomaly("straggler", line, ranks, hosts, message, speed.name, remark)


def _at(reading: Reading) -> str:
    return f" at {reading.when}" if reading.when else ""


def _hosts(tree: Tree, ranks: Sequence[int]) -> tuple[str, ...]:
    return tuple(sorted({tree.speakers.rank_hosts.get(rank, "") for rank in ranks} - {""}))


def _skews(tree: Tree, metric: Series, clock: Clock) -> Iterator[str]:
    """Ranks print a step together, so their stamps for it should agree."""
    most = max(_MAX_STAMPS * len(metric) // len(metric.readings), MIN_READINGS)
    offsets: defaultdict[str, list[float]] = defaultdict(list)
    for step in evenly(metric.shared_steps(), most):
        readings = {_where(tree, each): each for each in step}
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
        if len(found) >= MIN_READINGS
        and abs(offset := median_low(found)) >= MIN_SKEW
        and max(found) - min(found) <= max(abs(offset) / 10, 1)
    ]
    for where, offset in steady[:_MAX_SKEWS_TOLD]:
        way = "ahead of" if offset > 0 else "behind"
        yield f"the clock of {where} seems {wording.span(abs(offset))} {way} the others"
    if more := steady[_MAX_SKEWS_TOLD:]:
        yield f"the clocks of {len(more):,} more disagree too"


def _where(tree: Tree, reading: Reading) -> str:
    host = tree.speakers.host(tree.speakers.of_line.cells[reading.line])
    return host or ("" if reading.rank == NO_RANK else f"rank {reading.rank}")
