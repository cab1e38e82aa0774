"""Where the time went: the slowest steps, files and tests, and the longest silences."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from logtui.model.lines import Block, Lines
from logtui.model.status import Kind
from logtui.parsers.text.envelope import envelope_at
from logtui.query import groups
from logtui.query.query import Query
from logtui.query.times.clock import Clock, clock_of

# Silences are sought in the blocks that span the most time, and in no more than this many.
MAX_BLOCKS_SEARCHED = 256
MIN_SILENCE = 1.0
_RECENT = 8


class Timed(NamedTuple):
    seconds: float
    at: int  # a group; for a silence, the last line before it


def slowest(query: Query, kind: Kind, most: int) -> list[Timed]:
    tree = query.tree
    candidates: list[int] = []
    for ids in query.ids(kind):
        if kind is Kind.TEST:  # there can be millions, and only printed durations count
            ids = ids[tree.durations.array[ids] > 0]
            if len(ids) > most:
                ids = np.sort(ids[np.argpartition(tree.durations.array[ids], -most)[-most:]])
        candidates += ids.tolist()
    timed = (Timed(groups.duration(tree, group) or 0, group) for group in candidates)
    return heapq.nlargest(most, (each for each in timed if each.seconds), key=lambda t: t.seconds)


def silences(query: Query, most: int) -> list[Timed]:
    lines, selection = query.log.lines, query.selection
    clock = clock_of(lines)
    found: list[Timed] = []
    left = MAX_BLOCKS_SEARCHED
    for span, blocks in sorted(_stretches(lines, clock), reverse=True) if clock.exists else ():
        if left <= 0 or (len(found) == most and span <= found[-1].seconds):
            break
        left -= len(blocks)
        gaps = _gaps(lines, clock, blocks[:MAX_BLOCKS_SEARCHED])
        shown = (gap for gap in gaps if selection is None or selection.has_line(gap.at))
        found = heapq.nlargest(most, [*found, *islice(shown, most)])
    return found


def _stretches(lines: Lines, clock: Clock) -> Iterator[tuple[float, list[Block]]]:
    """Runs of a source's blocks, from one whose time is known to the next, and the time between."""
    for blocks in lines.blocks_by_source().values():
        few = len(lines.blocks) <= MAX_BLOCKS_SEARCHED
        starts = () if few else enumerate(map(clock.at_edge, blocks))
        known = [(index, time) for index, time in starts if time is not None]
        if not known or known[0][0]:
            yield math.inf, blocks[: known[0][0] + 1 if known else None]
        for (index, time), (later, then) in pairwise(known):
            yield abs(then - time), blocks[index : later + 1]
        if known:
            ended = np.fmax.reduce(clock.times(blocks[-1])) - known[-1][1]
            yield math.inf if np.isnan(ended) else float(ended), blocks[known[-1][0] :]


def _gaps(lines: Lines, clock: Clock, blocks: list[Block]) -> Iterator[Timed]:
    """The longest first."""
    times = np.concatenate([clock.times(block) for block in blocks])
    numbers = np.concatenate([np.arange(block.first, block.stop) for block in blocks])
    stamped = np.flatnonzero(~np.isnan(times))
    # Against the latest of the last few, so that two clocks that disagree make no silences.
    times = latest = times[stamped]
    for back in range(1, _RECENT):
        latest = np.maximum(latest, np.concatenate((times[:back], times[:-back]))[: len(times)])
    gaps = times[1:] - latest[:-1]
    long = np.flatnonzero(gaps >= MIN_SILENCE)
    for at in long[np.argsort(-gaps[long], kind="stable")].tolist():
        line, after = numbers[stamped[at : at + 2]].tolist()
        if envelope_at(lines, line).job == envelope_at(lines, after).job:
            yield Timed(round(float(gaps[at]), 6), line)
