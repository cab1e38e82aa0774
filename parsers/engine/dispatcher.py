"""Runs the parsers of one source over its chunks."""

from bisect import bisect_left
from collections.abc import Iterable

from logtui.model.tree import Tree
from logtui.parsers.engine.chunk import Chunk, Line
from logtui.parsers.engine.scanner import Call, Hits, scanner_for
from logtui.parsers.engine.scope import Scope
from logtui.parsers.engine.setup import Setup
from logtui.parsers.engine.unprefixing import Unprefixer
from logtui.parsers.text.envelope import decode

_MAX_SHARE_UNSKIMMED = 0.1
_MIN_LINES_TO_ADAPT = 500


class Dispatcher:
    def __init__(self, tree: Tree, source: int, name: str, first: int, setup: Setup) -> None:
        self.scope = Scope(tree, source, name, first, setup)
        self.broken = self.scope.broken
        self._setup = setup
        self._unprefixer = Unprefixer(setup) if setup.learns_prefixes else None
        self._stop = first
        self._dispatched = 0  # lines of the current chunk
        self._awake = frozenset(i for i, each in enumerate(setup.formats) if not each.signs)
        # The first chunk nearly always wakes a parser. So it is first scanned for signs alone, with
        # a scanner that is compiled in a third of the time.
        self._scanner = self._first_scanner = scanner_for(setup.formats, frozenset())
        self._wake(sorted(self._awake))

    def feed(self, data: bytes, first: int, size: int, is_last: bool = False) -> None:
        """Read `size` whole lines, the first of which has the number `first`.

        The last few may wait for the next call or for `finish`, unless none will follow them.
        """
        if self._unprefixer is None:
            self._feed(Chunk(data, first), is_last)
            return
        for chunk in self._unprefixer.feed(data, range(first, first + size), is_last):
            self._feed(chunk, is_last)

    def _feed(self, chunk: Chunk, is_last: bool) -> None:
        first = chunk.first
        if first != self._stop:
            self.scope.resume(self._stop, first)
        if chunk.cuts is not None:
            self.scope.tree.cut_prefixes(first, chunk.cuts)
        hits = self._scanner.scan(chunk)
        signs = hits.signs
        if signs or self._scanner is self._first_scanner:
            self._awake = self._awake.union(signs)
            self._scanner = scanner_for(self._setup.formats, self._awake)
            hits = self._scanner.scan(chunk)
        start = self._dispatched = 0
        for stop in sorted({*signs.values(), chunk.size}):
            self._read(chunk, hits, start, stop)
            self._wake([index for index, line in sorted(signs.items()) if line == stop])
            start = stop
        self._stop = first + chunk.size
        self.scope.flush(self._stop)
        if not is_last:
            self._adapt_to_skimming(chunk, len(hits.lines))
        if self._awake & self.scope.retired:
            self._awake -= self.scope.retired
            self._scanner = scanner_for(self._setup.formats, self._awake)

    def finish(self, at_end: bool = True) -> None:
        """Draw the end-of-log conclusions. Without `at_end`, the lines stop but the log goes on."""
        for chunk in self._unprefixer.finish() if self._unprefixer else ():
            self._feed(chunk, is_last=True)
        scope = self.scope
        scope.at_end = at_end
        for index, parser in sorted(scope.parsers.items()):
            try:
                parser.finish(self._stop)
            except Exception as error:
                self._drop(index, error)
        while scope.top != scope.root:
            opener = scope.opened()[0][1]
            try:
                scope.close(scope.top, self._stop)
            except Exception as error:
                self._drop(opener.place, error)
        scope.flush(self._stop)
        scope.tree.stops[scope.root] = self._stop

    def _adapt_to_skimming(self, chunk: Chunk, woken: int) -> None:
        """Where nearly all lines are skimmed, it is cheaper to wake on all the rest."""
        few = self._dispatched < chunk.size * _MAX_SHARE_UNSKIMMED
        mostly_skimmed = few and not self.scope.watchers
        if self._scanner.assumed_bits and not mostly_skimmed:
            self._scanner = scanner_for(self._setup.formats, self._awake)
        elif mostly_skimmed and woken > chunk.size / 2 > _MIN_LINES_TO_ADAPT:
            common = self._scanner.commonest(chunk)
            self._scanner = scanner_for(self._setup.formats, self._awake, common)

    def _wake(self, indexes: list[int]) -> None:
        for index in indexes:
            self.scope.set_parser(index, self._setup.formats[index].parser(self.scope))

    def _read(self, chunk: Chunk, hits: Hits, start: int, stop: int) -> None:
        if start == stop:
            return
        scope, scanner = self.scope, self._scanner
        for index, parser in sorted(scope.parsers.items()):
            try:
                parser.survey(chunk, start, stop)
            except Exception as error:
                self._drop(index, error)

        always = scanner.rule_bits if self._setup.every_line else scanner.assumed_bits
        # Skimming could jump over the line that wakes a parser, so it waits for the last stretch.
        scope.chunk = chunk if stop == chunk.size and not self._setup.every_line else None
        woken = self._woken_bits()
        if woken:
            hits, scope.chunk = self._with_lines(hits, woken), None
        scope.hits = (hits, scanner) if scope.chunk else None
        scope.watchers_changed = True
        lines, masks, width = [*hits.lines, chunk.size], hits.masks, scanner.mask_bytes
        hit = bisect_left(lines, start)
        every = 0
        index, first, plan = start, chunk.first, scanner.plan
        data, offsets = chunk.data, chunk.offsets
        while True:
            if scope.watchers_changed:
                every = always | self._watch_bits()
            if scope.skimmed > first + index:
                index = scope.skimmed - first
                hit = bisect_left(lines, index, hit)
            if not every:
                index = lines[hit]
            if index >= stop:
                break
            mask = b""
            if index == lines[hit]:
                mask = masks[hit * width : (hit + 1) * width]
                hit += 1
            line = Line(first + index, data[offsets[index] : offsets[index + 1] - 1])
            self._dispatch(line, plan(mask, every | woken.get(index, 0) if woken else every))
            self._dispatched += 1
            index += 1
        scope.chunk = scope.hits = scope.side_by_side = None

    def _woken_bits(self) -> dict[int, int]:
        """By line, the rules that `Scope.wake` asked for."""
        woken: dict[int, int] = {}
        while self.scope.woken:
            parser, indexes = self.scope.woken.pop()
            bits = self._scanner.parser_bits[parser.place]
            for index in indexes:
                woken[index] = woken.get(index, 0) | bits
        return woken

    def _with_lines(self, hits: Hits, more: Iterable[int]) -> Hits:
        width = self._scanner.mask_bytes
        masks = dict.fromkeys(more, bytes(width))
        masks |= {
            line: hits.masks[n * width : (n + 1) * width] for n, line in enumerate(hits.lines)
        }
        lines = sorted(masks)
        return Hits(lines, b"".join(map(masks.__getitem__, lines)), hits.signs)

    def _dispatch(self, line: Line, plan: tuple[Call, ...]) -> None:
        parsers = self.scope.parsers
        for place, find, reach, raw, handler in plan:
            try:
                match = find and find(decode(line.raw) if raw else line.text, 0, reach)
                if find and not match:
                    continue
                parser = parsers.get(place)
                if parser is None or (line.in_stream and self._setup.formats[place].streamed):
                    continue
                if match:
                    if handler(parser, line, match):
                        return
                elif parser in self.scope.watchers and parser.watch(line):
                    return
            except Exception as error:
                self._drop(place, error)

    def _watch_bits(self) -> int:
        scope = self.scope
        scope.watchers_changed = False
        bits = 0
        for watcher in scope.watchers:
            bits |= self._scanner.watch_bits[watcher.place]
        return bits

    def _drop(self, index: int, error: Exception) -> None:
        if not self._setup.safety_net:
            raise error
        self.broken.setdefault(self._setup.formats[index].parser.__name__, repr(error)[:200])
        self.scope.set_parser(index, None)
