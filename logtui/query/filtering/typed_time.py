"""A time that the user has typed: for `--since` and `--until`, and to go to with `:`."""

import re
from bisect import bisect_left
from calendar import monthrange

import numpy as np

from logtui.loading.log import Log
from logtui.model.lines import Block, Lines
from logtui.parsers.text.clocks import DAY, ClockStamp, zone_seconds
from logtui.parsers.text.layers import ZONE
from logtui.query.filtering.conditions import Condition
from logtui.query.filtering.line_masks import LineMask
from logtui.query.times.clock import Clock, clock_of

NO_CLOCK = "this log has no timestamps"
_EXAMPLES = "10:05, 2026-04-12 10:05:30, 04-12 10:05, +10m after the start, or 10m before the end"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY}
_OFFSET = r"([-+]?)((?:[0-9]{1,9}(?:\.[0-9]+)?[smhd] ?){1,4})"
_STAMP = (
    r"(?:(?:([0-9]{4})[-/])?([0-9]{1,2})[-/]([0-9]{1,2})(?:[T ]+|$))?"
    rf"(?:([0-9]{{1,2}}):([0-9]{{2}})(?::([0-9]{{2}})([.,][0-9]{{1,9}})?)? ?({ZONE})?)?"
)
# A log of more blocks is taken to be in order, and is bisected.
_MAX_SCANNED = 256


class TypedTime:
    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        self.length = 1.0  # `--until 10:05:30` takes in all of that second
        self._stamp: ClockStamp | None = None
        self._from_start, self._offset = text.startswith("+"), 0.0
        if offset := re.fullmatch(_OFFSET, text):
            parts = re.findall(r"([0-9.]+)(\w)", offset[2])
            self._offset = sum(float(number) * _UNITS[unit] for number, unit in parts)
            self.length = 1e-3
            return
        found = re.fullmatch(_STAMP, text) if text else None
        numbers = [int(part or 0) for part in found.groups()[:6]] if found else []
        if not found or not _exists(*numbers, dated=bool(found[2])):
            raise ValueError(f"{text!r} is not a time such as {_EXAMPLES}")
        year, month, day, hour, minute, second = numbers
        seconds = hour * 3600 + minute * 60 + second + float((found[7] or "0").replace(",", "."))
        self._stamp = ClockStamp(year, month, day, seconds, zone_seconds(found[8] or ""))
        self.length = 1e-3 if found[7] else 1.0 if found[4] else DAY

    def on(self, clock: Clock) -> float | None:
        ends, stamp = clock.ends(), self._stamp
        if ends is None:
            return None
        first, last = ends
        if stamp is None:
            return first + self._offset if self._from_start else last - self._offset
        if stamp.month and clock.has_dates:
            return clock.resolved(stamp if clock.has_years else stamp._replace(year=0))
        seconds = stamp.seconds + (0 if stamp.zone is None else clock.zone - stamp.zone)
        # The first such time in the log; or else whichever is nearer, before it or after it.
        later = first + (seconds - first) % DAY
        is_before = later - last > first - (later - DAY) or later > first + DAY - 1
        return later - DAY if is_before else later


def _exists(year: int, month: int, day: int, *time: int, dated: bool) -> bool:
    is_date = 1 <= month <= 12 and 1 <= day <= monthrange(year or 2000, month)[1]
    is_time = all(number < limit for number, limit in zip(time, (24, 60, 60), strict=True))
    return (is_date or not dated) and is_time and (not year or 1970 < year < 3000)


class Since(Condition):
    """A line with no clock goes with the one before."""

    word = "since"

    def __init__(self, text: str) -> None:
        self.time = TypedTime(text)

    def describe(self) -> str:
        return f"{self.word} {self.time.text}"

    def scan(self, log: Log) -> LineMask:
        return _TimeMask(log, self)

    def keeps(self, times: np.ndarray, bound: float) -> np.ndarray:
        return times >= bound - 1e-6

    def why_empty(self, log: Log) -> str:
        clock = clock_of(log.lines)
        ends, bound = clock.ends(), self.time.on(clock)
        if ends is None or bound is None:
            return NO_CLOCK
        if self.keeps(np.array(ends), bound).any():
            return ""
        first, last = (clock.show(end, dated=True) for end in ends)
        return f"this log has no line {self.describe()}; it runs from {first} to {last}"


class Until(Since):
    word = "until"

    def keeps(self, times: np.ndarray, bound: float) -> np.ndarray:
        return times < bound + self.time.length - 1e-6


class _TimeMask(LineMask):
    def __init__(self, log: Log, condition: Since) -> None:
        super().__init__(log, lambda data: ())
        self._condition = condition
        self._clock: Clock | None = None
        self._bound: float | None = None
        self._latest: dict[int, float] = {}  # by source, the time of the last line that had one

    def step(self) -> None:
        clock = clock_of(self._log.lines)
        if clock is not self._clock and (clock.exists or self._clock is None):
            # A followed log's first stamps may have settled the date anew.
            self._clock, self._latest, self._next = clock, {}, 0
            self._bound = self._condition.time.on(clock)
        super().step()

    def _mark(self, block: Block) -> None:
        clock, marks = self._clock, self.mask[block.first : block.stop]
        if clock is None or self._bound is None:
            marks[:] = False
            return
        times = clock.times(block)
        known = ~np.isnan(times)
        before = self._latest.get(block.source)
        if before is None:  # what comes before a source's first stamp goes with that stamp
            before = float(times[known][0]) if known.any() else clock.first_of(block.source)
        filled = np.concatenate(([before], times[known]))[np.cumsum(known)]
        self._latest[block.source] = float(filled[-1])
        marks[:] = self._condition.keeps(filled, self._bound)


def line_at(lines: Lines, source: int, time: float) -> int:
    """A source's first line from that time on, or else its last."""
    clock = clock_of(lines)
    blocks = [block for block in lines.blocks if block.source == source]

    def reaches(index: int) -> bool:
        latest = (np.fmax.reduce(clock.times(block)) for block in blocks[index : index + 8])
        return bool(next((each for each in latest if not np.isnan(each)), np.inf) >= time)

    start = bisect_left(range(len(blocks)), True, key=reaches) if blocks[_MAX_SCANNED:] else 0
    for block in blocks[start:]:
        if len(found := np.flatnonzero(clock.times(block) >= time - 1e-6)):
            return block.first + int(found[0])
    return blocks[-1].stop - 1
