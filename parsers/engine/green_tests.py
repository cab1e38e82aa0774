r"""Takes a run of passed or skipped tests in one step. A long log is little else.

The lines that wake a rule are laid side by side, without the output between them. A runner gives
one pattern for those of a green test, such as `ok (\w++)\n(?=ok )`. Each match becomes a status
and a range of lines, and wakes no rule. The pattern has the groups `skip`, `reason` and `seconds`;
or it matches the group `rows`, each line of which is a pass. It looks ahead for the next test, so
that the rules read a run's last.

This is only a fast path: the rules give the same tree.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from logtui.model.tree import TestLines
from logtui.parsers.engine.chunk import Chunk, Line
from logtui.parsers.engine.scanner import Hits, Scanner

GreenTest = re.Match[bytes]
# In a pattern: a character that is displayed as it is, which `^[` is not.
PRINTABLE = rb"[ -\]_-~]"


class WokenLines:
    """Those of one chunk."""

    def __init__(self, chunk: Chunk, hits: Hits, scanner: Scanner) -> None:
        indexes = np.array(hits.lines, np.int64)
        if scanner.assumed_bits:  # every line wakes
            woken, lines = np.arange(chunk.size), chunk
        else:
            woken, lines = indexes, chunk.picked(indexes)
        self._data, self._starts, self._numbers = lines.data, lines.offsets, woken + chunk.first
        unforeseen = indexes[scanner.wakes_unforeseen(hits)]
        if scanner.assumed_bits & scanner.unforeseen_bits:
            unforeseen = woken
        # The offsets that no run goes past.
        self._stops = [*lines.starts[woken.searchsorted(unforeseen)].tolist(), len(self._data)]

    def green_tests(self, line: Line, pattern: re.Pattern[bytes]) -> Iterator[GreenTest]:
        """Those that follow one another from this line on."""
        start = self._starts[bisect_left(self._numbers.data, line.number)]
        stop = self._stops[bisect_left(self._stops, start)]
        matches = pattern.scanner(self._data, start, stop)  # type: ignore[attr-defined]
        return iter(matches.match, None)

    def lines_trailing(self, test: GreenTest) -> int:
        """How many lie between the last that it matched and the next test."""
        following = bisect_left(self._starts, test.end())
        return int(self._numbers[following] - self._numbers[following - 1] - 1)

    def read(self, found: list[GreenTest]) -> TestLines:
        first = low = bisect_left(self._starts, found[0].start())
        later: list[int] = []  # the lines that begin no test, counted from the first
        skipped, seconds = {}, {}
        for match in found:
            high = bisect_left(self._starts, match.end(), low)
            if match.lastgroup != "rows":
                place = low - first - len(later)
                skip, reason, took = match.group("skip", "reason", "seconds")
                if skip:
                    skipped[place] = reason.decode() if reason else ""
                if took:
                    seconds[place] = float(took)
                later += range(low + 1 - first, high - first)
            low = high
        edges = self._numbers[first : low + 1]
        return TestLines(np.delete(edges, later) if later else edges, skipped, seconds)
