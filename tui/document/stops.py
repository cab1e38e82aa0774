"""Where `e` stops: at each distinct reason, then at a guess's rivals, then at each anomaly."""

from functools import lru_cache
from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.query.cluster.facts import FoundAnomaly
from logtui.query.failures.reasons import distinct_reasons, rivals_of
from logtui.query.query import Query

# Grouping more failures than this for each round of a live log would be felt. It waits for `e`.
_MAX_GROUPED_UNASKED = 2000


class CursorStop(NamedTuple):
    target: FailureLine | FoundAnomaly
    name: str  # "reason 2/3"
    alike: str = ""  # how many share it


class Stops:
    def __init__(self, query: Query) -> None:
        reasons, odd = distinct_reasons(query), query.anomalies
        self.reasons = len(reasons)
        self.all: list[CursorStop] = []
        self.at_line: dict[int, int] = {}  # an index into `all`; a copy has its reason's
        for number, reason in enumerate(reasons, 1):
            lines = [line for each in reason.failures for line in (each.line, *each.copies)]
            name = f"reason {number:,}/{len(reasons):,}"
            self._add(CursorStop(reason.first, name, reason.size), lines)
        for rival in rivals_of(query, reasons[0].first) if reasons else ():
            self._add(CursorStop(rival, "another candidate"), [rival.line])
        for number, each in enumerate(odd, 1):
            self._add(CursorStop(each, f"anomaly {number}/{len(odd)}"), [each.line])

    def _add(self, stop: CursorStop, lines: list[int]) -> None:
        known = self.at_line.get(stop.target.line)
        if known is None or self.all[known].target.line != stop.target.line:
            self.at_line |= {line: len(self.all) for line in lines if line not in self.at_line}
            self.at_line[stop.target.line] = len(self.all)
            self.all.append(stop)


stops_of = lru_cache(1)(Stops)


def stops_if_cheap(query: Query) -> Stops | None:
    cheap = len(query.failures) <= _MAX_GROUPED_UNASKED and not query.provisional
    return stops_of(query) if cheap else None
