"""When each line was printed: by its envelope's stamp, or else by the program's own clock.

A time is the wall clock as the log prints it, in seconds, as if it were UTC. What stamps leave out
(the year, the date, which number is the month) is settled once, from a sample of the log.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from itertools import chain, pairwise
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numpy.typing import NDArray

from logtui.model.lines import Block, Lines
from logtui.model.slicing import paced, pause
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.text.clock_columns import times_of_day
from logtui.parsers.text.clocks import DAY, ClockStamp, stamp_of

_HOUR = 3600
_SAMPLED_BLOCKS, _SAMPLED_LINES = 8, 24
_STEADY = 4  # one line in so many has a stamp
_ZONE_SLACK, _MAX_ZONE = 600, 14
_MAX_KEYS = 100_000
# A source's first and last stamps are sought this far from its ends. The sources share the blocks.
_END_LINES, _END_BYTES, _END_BLOCKS = 8, 2048, 256
_LEAP_YEAR = 2000  # stands in where no stamp has one
_EPOCH = date(1970, 1, 1).toordinal()
# Lines with alike stamps share a key. In place of its offset: they have no time, or read each one.
_NONE, _ASK = float("nan"), float("inf")


class Clock:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self.sampled_at = len(lines)
        self._sampled = self._timed = 0  # lines, and those of them with a time of day
        stamped = dict(self._sample())
        sample = list(stamped.values())
        dated = [stamp for stamp in sample if stamp.month and not stamp.counted]
        # Beside dated stamps, a few others are durations, or are in another zone.
        self._undated = 2 * len([stamp for stamp in sample if not stamp.month]) > len(sample)
        self._counted = 2 * len([stamp for stamp in sample if stamp.counted]) > len(sample)
        self.exists = bool(dated or self._undated or self._counted)
        self.has_dates = bool(dated or self._counted)
        self.zone = next((s.zone for s in dated if s.zone is not None), 0)
        self._day_first, self.notes = _order_of_dates(dated)
        self._year = next((stamp.year for stamp in dated if stamp.year), 0)
        self.has_years = bool(self._year or self._counted)
        self._near: float | None = None
        known = chain((stamp for stamp in dated if stamp.year), dated, sample)
        self._near = next((time for s in known if (time := self.resolved(s)) is not None), None)
        # Otherwise the stamps are those of the start-up, or of some tool that the job ran.
        self.is_steady = _STEADY * self._timed >= self._sampled or self._counted
        self.stamped = range(min(stamped, default=0), max(stamped, default=0))  # in the sample
        jump = self._zone_jump(stamped)
        self.has_one_zone = not jump
        if jump:
            self.notes.append(f"stamps jump by {jump}h, so their time zones seem to differ")
        self._offsets: dict[tuple[int, int], float] = {}
        self._ends: tuple[int, tuple[float, float] | None] = -1, None

    def time(self, line: int) -> float | None:
        """By its own stamp."""
        return self.read(self._lines.raw(line))

    def read(self, raw: bytes) -> float | None:
        stamp = stamp_of(raw) if self.exists else None
        return None if stamp is None else self.resolved(stamp)

    def times(self, block: Block) -> NDArray[np.float64]:
        """`time` for each line of a block or a chunk, with NaN for None."""
        times = np.full(block.size, _NONE)
        if not self.exists:
            return times
        pause()
        chunk = Chunk(self._lines.data(block), block.first)
        if self._counted:
            times[:] = _ASK
        else:
            indexes, seconds, keys = times_of_day(chunk.data, chunk.starts[: block.size + 1])
            changes = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
            distinct, firsts, inverse = np.unique(keys[changes], True, True)
            offsets = [
                self._offset((block.source, key), chunk, int(indexes[at]), seconds[at])
                for key, at in paced(zip(distinct.tolist(), changes[firsts], strict=True))
            ]
            seconds += np.repeat(np.array(offsets)[inverse], np.diff(changes, append=len(keys)))
            inside = indexes < block.size
            times[indexes[inside]] = seconds[inside]
        for index in paced(np.flatnonzero(times == _ASK).tolist()):
            times[index] = self.read(chunk.raw(index))
        return times

    def ends(self) -> tuple[float, float] | None:
        """The earliest of the sources' first times, and the latest of their last."""
        if self.exists and self._ends[0] != len(self._lines):
            sources, by_source = self._lines.sources, self._lines.blocks_by_source()
            current = [blocks for n, blocks in by_source.items() if not sources[n].superseded]
            found = [self._end(blocks, way) for blocks in current for way in (1, -1)]
            times = [time for time in found if time is not None]
            self._ends = len(self._lines), (min(times), max(times)) if times else None
        return self._ends[1]

    def first_of(self, source: int) -> float:
        """NaN if it has no stamp."""
        blocks = (block for block in self._lines.blocks if block.source == source)
        return next(self._known_times(blocks), _NONE)

    def show(self, time: float, dated: bool = False) -> str:
        """With the date if that is asked for, or if the log runs over more than one day."""
        first, last = self.ends() or (time, time)
        dated = self.has_dates and (dated or first // DAY != last // DAY)
        return datetime.fromtimestamp(time, UTC).strftime("%m-%d %H:%M:%S" if dated else "%H:%M:%S")

    def at_edge(self, block: Block, way: int = 1) -> float | None:
        """By a block's first few lines, or with `way` -1 its last. The rest is not read."""
        size = min(block.length, _END_BYTES)
        offset = block.offset if way > 0 else block.offset + block.length - size
        raws = self._lines.sources[block.source].read(offset, size).split(b"\n")
        whole = (raws[1:] if offset > block.offset else raws)[::way][:_END_LINES]
        return next((time for time in map(self.read, whole) if time is not None), None)

    def _end(self, blocks: list[Block], way: int) -> float | None:
        near = blocks[::way][: _END_BLOCKS // len(self._lines.sources) + 2]
        time = self.at_edge(near[0], way)
        return next(self._known_times(near, way), None) if time is None else time

    def _known_times(self, blocks: Iterable[Block], way: int = 1) -> Iterator[float]:
        for times in map(self.times, blocks):
            yield from map(float, times[~np.isnan(times)][::way])

    def _sample(self) -> Iterator[tuple[int, ClockStamp]]:
        blocks = self._lines.blocks
        last = len(blocks) - 1
        spread = {last * n // (_SAMPLED_BLOCKS - 1) for n in range(_SAMPLED_BLOCKS) if blocks}
        for index in sorted(spread):
            block = blocks[index]
            if block.length < 1024:  # a followed log has many small blocks
                block = self._lines.joined(index, min(index + 64, last + 1))[0]
            chunk = Chunk(self._lines.data(block), 0)
            timed = times_of_day(chunk.data, chunk.starts).indexes.tolist()
            self._sampled, self._timed = self._sampled + chunk.size, self._timed + len(timed)
            # The first few may have a stamp with no time of day, such as UCX's.
            first_few = range(min(chunk.size, _END_LINES))
            spaced = timed[:: len(timed) // _SAMPLED_LINES + 1]
            for at in sorted({*first_few, *spaced, *timed[-1:]}):
                if stamp := stamp_of(chunk.raw(at)):
                    yield block.first + at, stamp

    def _zone_jump(self, stamped: dict[int, ClockStamp]) -> int:
        """In hours, or 0. A container is often on UTC while its scheduler is not."""
        known = [
            (self._lines.locate(line)[0], time, stamp.zone is None)
            for line, stamp in stamped.items()
            if (time := self.resolved(stamp)) is not None
        ]
        for (source, time, local), (same, later, local_too) in pairwise(known):
            # A jump forwards is a silence, unless only one of the two stamps says what its zone is.
            jump = time - later if local == local_too else abs(time - later)
            hours = round(jump / _HOUR)
            is_whole = abs(jump - hours * _HOUR) < _ZONE_SLACK
            if source == same and is_whole and 0 < hours <= _MAX_ZONE:
                return hours
        return 0

    def _offset(self, key: tuple[int, int], chunk: Chunk, index: int, seconds: float) -> float:
        """What to add to the time of day on lines with this key."""
        if key not in self._offsets:
            if len(self._offsets) > _MAX_KEYS:
                self._offsets.clear()
            time = self.read(chunk.raw(index))
            offset = _NONE
            # Zones differ by quarters of an hour. Any other difference is of two different times.
            if time is not None:
                rounded = round((time - seconds) / 900) * 900
                offset = rounded if abs(time - seconds - rounded) < 1e-3 else _ASK
            self._offsets[key] = offset
        return self._offsets[key]

    def resolved(self, stamp: ClockStamp) -> float | None:
        if (stamp.counted and not self._counted) or not (stamp.month or self._undated):
            return None
        seconds = stamp.seconds + (0 if stamp.zone is None else self.zone - stamp.zone)
        if not stamp.month:  # within the day that begins an hour or two before the log does
            start = ((self._near or seconds + DAY) // _HOUR - 1) * _HOUR
            return start + (seconds - start) % DAY
        swapped = stamp.swappable and (self._day_first or stamp.month > 12)
        month, day = (stamp.day, stamp.month) if swapped else (stamp.month, stamp.day)
        year = stamp.year or self._year or _LEAP_YEAR
        time = _midnight(year, month, day)
        if time is not None and not stamp.year and self._near is not None:
            time = _midnight(year + round((self._near - time) / (365 * DAY)), month, day)
        return None if time is None else time + seconds


def _midnight(year: int, month: int, day: int) -> float | None:
    try:
        return (date(year, month, day).toordinal() - _EPOCH) * DAY if 1970 < year < 3000 else None
    except ValueError:
        return None


def _order_of_dates(dated: list[ClockStamp]) -> tuple[bool, list[str]]:
    """Whether the day comes first; and if nothing settles that, a note that says so."""
    doubtful = [stamp for stamp in dated if stamp.swappable and stamp.month != stamp.day]
    certain = {(stamp.month, stamp.day) for stamp in dated if not stamp.swappable}
    for stamp in doubtful:
        if stamp.month > 12 or (stamp.day, stamp.month) in certain:
            return True, []
        if stamp.day > 12 or (stamp.month, stamp.day) in certain:
            return False, []
    # Whichever number changes in the course of a job is the day.
    firsts, seconds = ({stamp[part] for stamp in doubtful} for part in (1, 2))
    if len(firsts) != len(seconds):
        return len(firsts) > len(seconds), []
    dates = [f"{stamp.month:02}/{stamp.day:02}" for stamp in doubtful[:1]]
    return False, [f"the date {each} is ambiguous, and is read as month/day" for each in dates]


_CLOCKS: WeakKeyDictionary[Lines, Clock] = WeakKeyDictionary()


def clock_of(lines: Lines) -> Clock:
    """A growing log is sampled again when it has doubled, or at once if it had shown no clock."""
    clock = _CLOCKS.get(lines)
    if clock is None or len(lines) > clock.sampled_at * (2 if clock.exists else 1):
        clock = _CLOCKS[lines] = Clock(proxy(lines))
    return clock
