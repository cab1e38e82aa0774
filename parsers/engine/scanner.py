"""One pass over a chunk that finds the markers of every awake parser and the signs of the rest."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import distinct, starts_of_runs
from logtui.model.journal import Shared
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.hooks import MAX_MATCHED, Handler, Match, Rule
from logtui.parsers.engine.matcher import ONCE, Matcher
from logtui.parsers.engine.setup import Format
from logtui.parsers.text.json_rows import json_spellings
from logtui.parsers.text.layers import SPELT_ESCAPES

# What may follow a marker that ends a line: the newline, a CR, a colour reset or padding.
_LINE_ENDS = ("\n", "\r", "\x1b", *SPELT_ESCAPES, " \n", " \r", "  ")

_WORD_BITS = 64
# Real logs need a few hundred.
_MAX_PLANS = 50_000


class Hits(NamedTuple):
    lines: list[int]  # indexes into the chunk, ascending
    # For each of them, `Scanner.mask_bytes` bytes with a bit for every rule that it wakes. Most
    # lines of a dense log are skimmed, so a mask becomes a number only when it is needed.
    masks: bytes
    signs: dict[int, int]  # for each sleeping parser that was seen, the first such line


# A step of a plan: its parser, its pattern's method (or None for `watch`), how far that may look,
# whether at the raw line, and the handler.
Call = tuple[int, Callable[[str, int, int], Match | None] | None, int, bool, Handler]


def _call(parser: int, rule: Rule | None) -> Call:
    if rule is None:
        return parser, None, 0, False, lambda *_: None
    _, pattern, anywhere, raw, handler = rule
    if anywhere:
        return parser, pattern.search, sys.maxsize, raw, handler
    return parser, pattern.match, MAX_MATCHED, raw, handler


class Scanner(Shared):
    def __init__(
        self,
        formats: tuple[Format, ...],
        awake: frozenset[int],
        assumed: frozenset[str] = frozenset(),
    ) -> None:
        """The `assumed` markers are not looked for, but taken to be on every line."""
        parsers = {index: formats[index].parser for index in sorted(awake)}
        # Each has a bit. A step with no rule is its parser's `watch`.
        self._steps = [(i, rule) for i, each in parsers.items() for rule in (None, *each.rules)]
        self._plans: dict[object, tuple[Call, ...]] = {}
        self.watch_bits: dict[int, int] = {}
        self.parser_bits = dict.fromkeys(awake, 0)  # of each parser's rules
        self.unforeseen_bits = 0
        masks: defaultdict[str, int] = defaultdict(int)
        for place, (index, rule) in enumerate(self._steps):
            bit = 1 << place
            if rule is None:
                self.watch_bits[index] = bit
                continue
            self.parser_bits[index] |= bit
            if not hasattr(rule.handler, "foreseen"):
                self.unforeseen_bits |= bit
            for literal in _spellings(rule.markers):
                masks[literal] |= bit
        self.rule_bits = sum(self.parser_bits.values())
        self.unstreamed_bits = sum(self.parser_bits[i] for i in awake if not formats[i].streamed)
        self.assumed_bits = reduce(or_, (masks.pop(literal, 0) for literal in assumed), 0)
        self._markers = list(masks)
        signs = [
            (literal, index)
            for index, each in enumerate(formats)
            if index not in awake
            for literal in _spellings(each.signs)
        ]
        self._signs = [index for _, index in signs]
        self._sets = [literals for each in parsers.values() for literals in each.surveyed]
        surveyed = [(text, index) for index, texts in enumerate(self._sets) for text in texts]
        # The ids of markers come first, then those of signs, then those of surveyed literals.
        self._first_sign, self._first_surveyed = len(masks), len(masks) + len(signs)
        self._set_of = np.array([-1] * self._first_surveyed + [index for _, index in surveyed])
        # A mask is split into words, so that numpy can combine those of a line's markers.
        self.mask_bytes = (len(self._steps) // _WORD_BITS + 1) * 8
        words = b"".join(mask.to_bytes(self.mask_bytes, "little") for mask in masks.values())
        self._words = np.frombuffer(words, "<u8").reshape(len(masks), self.mask_bytes // 8)
        self._matcher = Matcher(
            [text.encode() for text in (*masks, *(text for text, _ in (*signs, *surveyed)))],
            [0] * len(masks) + [ONCE] * len(signs) + [0] * len(surveyed),
            literal=True,
            keep=True,
        )

    def scan(self, chunk: Chunk) -> Hits:
        ends, ids = self._matcher.find(chunk.data)
        lines = chunk.starts.searchsorted(ends) - 1
        signs: dict[int, int] = {}
        if len(others := np.flatnonzero(ids >= self._first_sign)):
            sets = self._set_of[ids[others]]
            for hit in others[sets < 0].tolist():
                signs.setdefault(self._signs[ids[hit] - self._first_sign], int(lines[hit]))
            for index in distinct(sets[sets >= 0]):
                own = others[sets == index]
                own = own[starts_of_runs(lines[own])]
                chunk.surveyed[self._sets[index]] = lines[own], ends[own]
            markers = ids < self._first_sign
            lines, ids = lines[markers], ids[markers]
        firsts = starts_of_runs(lines)
        masks = np.bitwise_or.reduceat(self._words[ids], firsts) if len(ids) else self._words[:0]
        return Hits(lines[firsts].tolist(), masks.tobytes(), signs)

    def wakes_unforeseen(self, hits: Hits) -> NDArray[np.bool_]:
        """For each of their lines."""
        words = np.frombuffer(self.unforeseen_bits.to_bytes(self.mask_bytes, "little"), "<u8")
        masks = np.frombuffer(hits.masks, "<u8").reshape(-1, len(words))
        return np.asarray((masks & words).any(axis=1))

    def commonest(self, chunk: Chunk) -> frozenset[str]:
        """The markers that are on most lines of a chunk."""
        counts = np.bincount(self._matcher.find(chunk.data).ids)[: self._first_sign]
        return frozenset(self._markers[id] for id in np.flatnonzero(counts > chunk.size / 2))

    def plan(self, mask: bytes, also: int) -> tuple[Call, ...]:
        """The watchers and rules that a line's mask and further bits wake, in running order."""
        key = (mask, also) if also else mask
        plan = self._plans.get(key)
        if plan is None:
            bits = int.from_bytes(mask, "little") | also
            plan = tuple(_call(*step) for bit, step in enumerate(self._steps) if bits >> bit & 1)
            if len(self._plans) < _MAX_PLANS:
                self._plans[key] = plan
        return plan


# Compiling takes milliseconds, and a folder of rank logs needs the same scanner for each.
scanner_for: Callable[..., Scanner] = lru_cache(64)(Scanner)


def _spellings(markers: tuple[str, ...]) -> Iterator[str]:
    return chain.from_iterable(map(_spellings_of, markers))


@cache
def _spellings_of(marker: str) -> tuple[str, ...]:
    ends = _LINE_ENDS if marker.endswith("\n") else ("",)
    literals = [marker.removesuffix("\n") + end for end in ends]
    return tuple(dict.fromkeys(chain(literals, *map(json_spellings, literals))))
