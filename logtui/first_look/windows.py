"""Which blocks of a big log are worth folding first.

A marker that is all over a log is part of its ordinary output, and one that is in a single place
stands out. So each marker's worth is divided among its places, and most goes to the first and the
last of them: the first failure tends to be the cause, and the last is where a runner sums up.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest

from logtui.first_look.markers import FAILURE, VERDICT, worth_of_markers
from logtui.first_look.scanning import BLOCKS_PER_SCAN, MarkerScan, ScanAhead
from logtui.model.lines import Block, Lines

# A window, in blocks around that of its marker. Errors come before the line that sums them up.
BEFORE, AFTER = 2, 1
# About 3 MB, or a tenth of a second; and more for each further source that states a failure.
BUDGET, BUDGET_PER_VERDICT, MAX_BUDGET = 48, 8, 400
# Up to this many sources, the end of each is read, so that a run's green jobs show as green.
MAX_ENDS = 300


class Sightings:
    """Where the markers are."""

    def __init__(self, lines: Lines, ahead: ScanAhead | None = None) -> None:
        """Blocks that come later are left out."""
        worth = worth_of_markers()
        self.new_failures = 0  # how often a verdict, or a new kind of failure, has been seen
        self._lines, self._scanned, self._stop = lines, 0, len(lines.blocks)
        self._worth = list(worth.values())
        self._scan = MarkerScan(lines, ahead)
        # By source and marker, the indexes of blocks.
        self._places: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )

    @property
    def complete(self) -> bool:
        return self._scanned == self._stop

    def scan(self) -> None:
        """Scan the next few blocks, if there are any."""
        if self.complete:
            return
        blocks, index = self._lines.blocks, self._scanned
        piece, self._scanned = self._lines.joined(index, min(index + BLOCKS_PER_SCAN, self._stop))
        ends, markers = self._scan.find(piece)
        for end, marker in zip(ends.tolist(), markers.tolist(), strict=True):
            while end > blocks[index].offset + blocks[index].length:
                index += 1
            places, worth = self._places[piece.source][marker], self._worth[marker]
            if worth == VERDICT or (worth == FAILURE and not places):
                self.new_failures += 1
            places.append(index)

    def windows(self) -> list[list[Block]]:
        """For each source, the blocks to fold, in order."""
        blocks = self._lines.blocks
        by_source: list[list[int]] = [[] for _ in self._lines.sources]
        position = []  # of each block, in its source
        for index, block in enumerate(blocks[: self._stop]):
            position.append(len(by_source[block.source]))
            by_source[block.source].append(index)

        def windows_of(source: int) -> Iterator[list[int]]:
            own = by_source[source]
            yield own[:1] + own[-1 - BEFORE :]
            for index in self._likeliest(source):
                yield own[max(position[index] - BEFORE, 0) : position[index] + AFTER + 1]

        red = [s for s, places in self._places.items() if self._has_verdict(places)]
        chosen = {own[-1] for own in by_source if own and len(by_source) <= MAX_ENDS}
        budget = len(chosen) + min(BUDGET + BUDGET_PER_VERDICT * len(red[1:]), MAX_BUDGET)
        sources = red or self._most_unusual_first() or [len(by_source) - 1]
        # Each source in turn gets its next best window.
        for window in chain.from_iterable(zip_longest(*map(windows_of, sources), fillvalue=[])):
            if len(chosen) >= budget:
                break
            chosen.update(window)
        return [[blocks[index] for index in own if index in chosen] for own in by_source]

    def _has_verdict(self, places: dict[int, list[int]]) -> bool:
        return any(self._worth[marker] == VERDICT for marker in places)

    def _most_unusual_first(self) -> list[int]:
        """The sources with markers. Of a job's ranks, the one unlike the others comes first."""
        having = Counter(chain.from_iterable(self._places.values()))

        def rarity(source: int) -> float:
            return sum(self._worth[marker] / having[marker] for marker in self._places[source])

        return sorted(self._places, key=rarity, reverse=True)

    def _likeliest(self, source: int) -> list[int]:
        scores: defaultdict[int, float] = defaultdict(float)
        for marker, places in self._places.get(source, {}).items():
            worth = self._worth[marker]
            for index in places:
                scores[index] += worth / len(places)
            for index in {places[0], places[-1]}:
                scores[index] += worth / len(places) ** 0.5
        return sorted(scores, key=scores.__getitem__, reverse=True)
