"""Where one source's parsers are in the tree: the open groups, and who owns the lines going by.

Open groups form a stack that all parsers share, which is how they nest without knowing each other:
pytest opens its session inside whatever is open, and is told when the step around it ends. Lines
go to the innermost open group, or to the group in *focus*, usually the running test.

Positions are line numbers. `at` is always the first line for which a change holds, so pass
`line.number` to include the current line in what begins, or `line.number + 1` in what ends.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, TypeVar

from logtui.model.status import Kind, Status
from logtui.model.tree import TestLines, Tree
from logtui.parsers.engine.chunk import Chunk, Line
from logtui.parsers.engine.green_tests import WokenLines
from logtui.parsers.engine.hooks import Hooks
from logtui.parsers.engine.scanner import Hits, Scanner
from logtui.parsers.engine.setup import Setup

P = TypeVar("P", bound=Hooks)

# Real logs nest about ten deep. Past this, a new group ends the innermost one and takes its place.
MAX_DEPTH = 32
_TOO_DEEP = f"groups nest more than {MAX_DEPTH} deep; deeper ones are shown side by side"


class CutShort(str):
    """A notice of a limit that may have hidden a failure. A log with one has not `passed`."""


class Scope:
    def __init__(self, tree: Tree, source: int, name: str, first: int, setup: Setup) -> None:
        self.tree = tree
        self.setup = setup
        self.source = source
        self.name = name  # the source's name: a file's path, or a member's within an archive
        self.root = tree.add(Kind.SOURCE, 0, first, name)
        self.top = self.root  # the innermost open group
        self.owner = self.root  # the group that lines are going to
        self.at_end = False
        self.notices: set[str] = set()  # for the user, on limits that were reached
        self.broken: dict[str, str] = {}  # the name of each parser that raised, and what
        self.parsers: dict[int, Hooks] = {}  # the awake ones, by their place in the registry
        self.watchers: list[Hooks] = []
        self.watchers_changed = False
        self.chunk: Chunk | None = None  # the one being read, where `skim` is allowed
        self.hits: tuple[Hits, Scanner] | None = None  # its lines that wake a rule
        self.side_by_side: WokenLines | None = None  # the same, once `woken_lines` is asked
        self.skimmed = 0  # lines before this one are not shown to parsers
        self.woken: list[tuple[Hooks, list[int]]] = []  # see `wake`
        self._peers: dict[type, list[Any]] = {}
        self.retired: set[int] = set()  # see `retire`
        self._open: list[tuple[int, Hooks]] = []
        self._since = first  # lines from here on have not been given to `owner` yet
        self.resumed = first  # all lines from here on are this source's
        self._gaps = [(0, first)] if first else []  # the ranges of other sources' lines

    def peer(self, kind: type[P]) -> P | None:
        """Another parser of this source, if it is awake."""
        peers = self.peers(kind)
        return peers[0] if peers else None

    def peers(self, kind: type[P]) -> list[P]:
        if kind not in self._peers:
            self._peers[kind] = [each for each in self.parsers.values() if isinstance(each, kind)]
        return self._peers[kind]

    def set_parser(self, index: int, parser: Hooks | None) -> None:
        """Add one that has woken, or take out one that is broken."""
        self._peers = {}
        if parser:
            self.parsers[index], parser.place = parser, index
        elif dropped := self.parsers.pop(index, None):
            self.watch(dropped, False)

    def watch(self, parser: Hooks, wanted: bool) -> None:
        """Start or stop showing every following line to `parser.watch`. It is slow: be brief."""
        if wanted != (parser in self.watchers):
            (self.watchers.append if wanted else self.watchers.remove)(parser)
            self.watchers_changed = True

    def retire(self, parser: Hooks) -> None:
        """A parser with no signs has seen enough: later chunks need not be scanned for it."""
        self.retired.add(parser.place)

    def wake(self, parser: Hooks, indexes: list[int]) -> None:
        """From `survey`: try the parser's rules on these lines of the chunk, marker or not."""
        if indexes:
            self.woken.append((parser, indexes))

    def skim(self, line: Line, pattern: re.Pattern[bytes]) -> int:
        """Take the whole raw lines after `line` that `pattern` matches in one go; count them.

        No parser sees them. This is only a fast path: it may take fewer lines than match, or none.
        """
        chunk = self.chunk
        if chunk is None or self.watchers:
            return 0
        after = line.number + 1 - chunk.first
        match = pattern.match(chunk.data, chunk.offsets[after])
        count = bisect_left(chunk.offsets, match.end(), after) - after if match else 0
        self.skimmed = line.number + 1 + count
        return count

    def woken_lines(self) -> WokenLines | None:
        """For `take_green`. None where the rules must see every line."""
        if self.chunk is None or self.hits is None or self.watchers:
            return None
        self.side_by_side = self.side_by_side or WokenLines(self.chunk, *self.hits)
        return self.side_by_side

    def take_green(self, found: TestLines, parent: int, run: int) -> range:
        """Add green tests that begin at the current line, or where the last such ended."""
        self.flush(int(found.edges[0]))
        tests = self.tree.add_test_lines(parent, found, run)
        self.owner = tests[-1]
        self._since = self.skimmed = int(found.edges[-1])
        return tests

    def lines_for_only(self, watcher: Hooks, line: Line, most: int) -> Iterator[bytes]:
        """For the only watcher: the next raw lines, until one wakes an unstreamed parser."""
        if self.chunk is None or self.hits is None or self.watchers != [watcher]:
            return
        (lines, masks, _), scanner = self.hits
        if scanner.assumed_bits & scanner.unstreamed_bits:
            return
        chunk, others, width = self.chunk, scanner.unstreamed_bits, scanner.mask_bytes
        own = line.number - chunk.first  # another parser may begin to watch from this very line
        hit = bisect_left(lines, own)
        data, offsets = chunk.data, chunk.offsets
        for index in range(own, min(own + 1 + most, chunk.size)):
            if hit < len(lines) and lines[hit] == index:
                if int.from_bytes(masks[hit * width : (hit + 1) * width], "little") & others:
                    return
                hit += 1
            if index > own:
                yield data[offsets[index] : offsets[index + 1] - 1]

    def text_before(self, at: int) -> str:
        """The displayed text of line `at - 1`, without reading its block again if it is at hand."""
        chunk, lines = self.chunk, self.tree.lines
        if chunk and chunk.first < at <= chunk.first + chunk.size:
            return lines.clean(chunk.raw(at - 1 - chunk.first))
        return lines.text(at - 1)

    # Open groups

    def open(self, parser: Hooks, kind: Kind, name: str, at: int) -> int:
        """Add a group inside the innermost open one, and open it."""
        if len(self._open) >= MAX_DEPTH:
            self.notices.add(_TOO_DEEP)
            self.close(self.top, at)
        group = self.tree.add(kind, self.top, at, name, Status.UNFINISHED)
        self.enter(parser, group, at)
        return group

    def enter(self, parser: Hooks, group: int, at: int) -> None:
        """Open a group that exists already, such as a file whose output is printed later."""
        self._open.append((group, parser))
        self.top = group
        self.focus(group, at)

    def close(self, group: int, at: int, status: Status | None = None) -> None:
        """End a group, if it is open, and all that is open inside it.

        Without a status, one that is still UNFINISHED becomes NONE, which lets its tests decide.
        """
        if not self.is_open(group):
            return
        self.close_inside(group, at)
        if self.top != group:
            return  # a parser's `closed`, called for an inner group, has closed this one too
        _, parser = self._open.pop()
        self.top = self._open[-1][0] if self._open else self.root
        self.focus(self.top, at)
        tree = self.tree
        tree.stops[group] = at
        if status is not None:
            tree.set_status(group, status)
        elif not self.at_end and tree.status(group) is Status.UNFINISHED:
            tree.set_status(group, Status.NONE)
        parser.closed(group, at)

    def close_inside(self, group: int, at: int) -> None:
        while self.top != group and self.is_open(group):
            self.close(self.top, at)

    def is_open(self, group: int) -> bool:
        return group in (self.top, self.root) or any(group == g for g, _ in self._open)

    def opened(self) -> list[tuple[int, Hooks]]:
        """The open groups with the parsers that opened them, innermost first."""
        return self._open[::-1]

    # Ownership of lines

    def focus(self, group: int, at: int) -> None:
        """Send lines to any group, until the next `focus`, `open` or `close`."""
        if at > self._since:
            self._give(self._since, at, self.owner)
        self.owner, self._since = group, at

    def claim(self, start: int, stop: int, group: int) -> None:
        """Give a range of lines, up to the current one, to a group. The focus stays as it is."""
        self.flush(stop)
        if stop > start:
            self._give(start, stop, group)

    def flush(self, stop: int) -> None:
        """Bring `tree.owners` up to date for the lines before `stop`, so that it can be read."""
        if stop > self._since:
            self._give(self._since, stop, self.owner)
            self._since = stop

    def resume(self, stop: int, first: int) -> None:
        """This source went as far as `stop`, and goes on at `first` after lines of others."""
        self.flush(stop)
        self._gaps.append((stop, first))
        self._since = self.resumed = first

    def own_ranges(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """The parts of a range of lines that are this source's."""
        for low, high in self._gaps[bisect_right(self._gaps, start, key=itemgetter(1)) :]:
            if low >= stop:
                break
            if low > start:
                yield start, low
            start = high
        if stop > start:
            yield start, stop

    def _give(self, start: int, stop: int, group: int) -> None:
        if start >= self.resumed:  # the usual case, without a generator
            self.tree.give(start, stop, group)
            return
        for low, high in self.own_ranges(start, stop):
            self.tree.give(low, high, group)
