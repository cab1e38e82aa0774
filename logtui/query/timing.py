"""Where the time went: the slowest steps, files and tests, and the longest silences."""

import heapq
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logtui.model.lines import Block, Lines
from logtui.model.status import Kind
from logtui.parsers.text.envelope import envelope
from logtui.query import groups
from logtui.query.query import Query

# Silences are sought in the blocks that span the most time, and in no more than this many.
MAX_BLOCKS_SEARCHED = 64
MIN_SILENCE = 1.0
# Enough of a block to hold a stamp, even when its first lines have none.
_HEAD_BYTES = 512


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
    return [
        found for found in heapq.nlargest(most, timed, key=lambda t: t.seconds) if found.seconds
    ]


def silences(query: Query, most: int) -> list[Timed]:
    lines, selection = query.log.lines, query.selection
    if not lines.blocks or groups.first_stamp(lines, range(len(lines))[:1000]) is None:
        return []
    starts = [_start_time(lines, block) for block in lines.blocks]
    spans = [
        float("inf") if start is None or end is None else abs(end - start)
        for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    found: list[Timed] = []
    for index in heapq.nlargest(MAX_BLOCKS_SEARCHED, range(len(spans)), key=spans.__getitem__):
        if len(found) == most and spans[index] <= found[-1].seconds:
            break
        gaps = _gaps(lines, lines.blocks[index])
        found += [gap for gap in gaps if selection is None or selection.has_line(gap.at)]
        found = heapq.nlargest(most, found)
    return found


def _start_time(lines: Lines, block: Block) -> float | None:
    head = lines.sources[block.source].read(block.offset, _HEAD_BYTES)
    times = (envelope(raw).time for raw in head.split(b"\n"))
    return next((time for time in times if time is not None), None)


def _gaps(lines: Lines, block: Block) -> list[Timed]:
    envelopes = enumerate(map(envelope, lines.raws(block.first, block.stop + 1)), block.first)
    stamped = [(line, e.time, e.job) for line, e in envelopes if e.time is not None]
    return [
        Timed(later - time, line)
        for (line, time, job), (after, later, next_job) in pairwise(stamped)
        if later - time >= MIN_SILENCE
        and job == next_job
        and lines.locate(after)[0] == block.source
    ]
